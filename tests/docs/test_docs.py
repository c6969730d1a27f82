"""The examples in the README and docs/ run, and print what the pages show.

A `text` block that follows an example holds lines of its output; `...` marks a gap.
"""

import json
import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import pytest

import exactsp
from exactsp.kernel.rules import RULES

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"(?:`(\S+)`:\n\n)?```(\w+)\n(.*?)```(?:\n\n```text\n(.*?)```)?", re.DOTALL)


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page, language):
    return [code for _, kind, code, _ in BLOCK.findall(read(page)) if kind == language]


@pytest.fixture
def follow(tmp_path, monkeypatch, capsys, command):
    """Does what a page says, beside a copy of the examples. Returns the outputs compared."""
    shutil.copytree(ROOT / "docs" / "examples", tmp_path / "docs" / "examples")
    monkeypatch.chdir(tmp_path)

    def run(page, pdf=False):
        names, compared = {"__name__": "__main__"}, 0
        for file, kind, code, shown in BLOCK.findall(read(page)):
            if file:
                Path(file).write_text(code, encoding="utf-8")
            if kind == "python":
                capsys.readouterr()
                exec(code, names)
                printed = capsys.readouterr().out
            elif code.startswith("exactsp ") and (pdf or "--to pdf" not in code):
                status, printed, errors = command(*shlex.split(code)[1:])
                assert status == 0, errors
            else:
                continue
            for lines in shown.split("...\n"):
                assert f"\n{lines}" in f"\n{printed}"
            compared += bool(shown)
        return compared

    return run


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/tutorial.md",
        "docs/api.md",
        "docs/losses.md",
        "docs/decide.md",
        "docs/bound.md",
        "docs/audit.md",
        "docs/coq.md",
    ],
)
def test_examples(page, follow):
    assert follow(page) > 0


@pytest.mark.slow
def test_from_a_training_script_to_a_test(follow, monkeypatch):
    pytest.importorskip("torch")
    monkeypatch.syspath_prepend(".")
    assert follow("docs/torch.md") == 4
    guard = runpy.run_path("test_loss.py")["test_the_loss_is_consistent_for_accuracy"]
    guard()
    del sys.modules["train"]


def test_examples_of_the_rules(follow):
    pages = ["docs/trust.md", *ROOT.glob("docs/rules/*.md")]
    assert sum(follow(page) for page in pages) > 0


@pytest.mark.parametrize("name", RULES)
def test_every_rule_leads_to_its_argument(name):
    table = read("docs/trust.md").split("## The rules")[1]
    (page,) = re.findall(rf"\[[^\]]*`{name}`[^\]]*\]\((rules/[\w-]+\.md)", table)
    assert f"`{name}`" in read(f"docs/{page}")


def test_your_own_problem(follow):
    assert follow("docs/your-own-problem.md") == 11


@pytest.mark.needs("pdflatex")
def test_the_tutorial_ends_with_a_pdf(follow):
    follow("docs/tutorial.md", pdf=True)
    assert Path("phrase.pdf").read_bytes().startswith(b"%PDF")


def test_the_example_certificate_is_accepted():
    first = blocks("docs/certificates.md", "json")[0]
    assert exactsp.verify(json.loads(first)).verdict == "inconsistent"


def test_the_example_problem_is_read(tmp_path, command):
    (tmp_path / "p.toml").write_text(blocks("docs/problems.md", "toml")[0])
    assert command("check", tmp_path / "p.toml", "--json").json["bayes"] == ["0 1 1"]


def test_every_public_name_is_documented():
    page = read("docs/api.md")
    assert [name for name in exactsp.__all__ if not re.search(rf"`{name}\b", page)] == []


@pytest.mark.parametrize(
    ("folder", "page"), [("paper", "paper"), ("beyond", "published"), ("published", "published")]
)
def test_every_proof_is_listed(folder, page):
    scripts = "".join(map(read, ROOT.glob(f"proofs/{folder}/*.py")))
    names = [name.replace("_", "-") for name in re.findall(r"^def test_(\w+)", scripts, re.M)]
    assert names
    assert [name for name in names if f"`{name}`" not in read(f"docs/{page}.md")] == []


@pytest.mark.parametrize("name", ["decide", "audit"])
def test_every_option_is_documented(name, command):
    options = set(re.findall(r"^  (--[\w-]+)", command(name, "--help").out, re.MULTILINE))
    assert "--space" in options
    assert options <= set(re.findall(r"--[\w-]+", read(f"docs/{name}.md")))


def anchors(path):
    text = re.sub(r"```.*?```", "", path.read_text(encoding="utf-8"), flags=re.DOTALL)
    headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *ROOT.glob("docs/**/*.md")], ids=lambda x: x.name
)
def test_every_link_leads_somewhere(page):
    broken = []
    for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", read(page)):
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{name}#{anchor}")
    assert broken == []


def test_ci_runs_the_test_command_of_the_readme():
    (line,) = [code.strip() for code in blocks("README.md", "sh") if "pytest" in code]
    assert line in read(".ci/run")
