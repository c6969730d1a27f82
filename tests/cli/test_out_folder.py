"""`--out` replaces only what exactsp wrote for the same question, and nobody has changed."""

import os
import shutil
from pathlib import Path

import pytest

import exactsp
from exactsp.api import bound, decide
from exactsp.corpus import running
from exactsp.prove import instance
from exactsp.scripts import paper
from exactsp.write import files as output
from exactsp.write import folder

TREES = 'space = "multi-root"\n[counts]\n"0 1" = 4\n"0 0" = 3\n"2 0" = 3\n'
OWN = """from exactsp import logsumexp

def mine(w, y):
    return (WEIGHT if y[1] == "2" else 1) * (logsumexp(map(w.score, w.structures)) - w.score(y))

def cost(y, z):
    return (WEIGHT if y[1] == "2" else 1) * (y != z)

def rare(p):
    return p["1"] * 10 <= WEIGHT
"""
CHECK = "check trees.toml --out out"
DECIDE = "decide --space bio --size 2 --out out"
BOUND = "bound --space bio --size 2 --out out"
AUDIT = "audit tags --space bio --annotators --jobs 1 --out out"
EXPORT = "export good.json --to latex --out out/a.tex"
TWO = "decide --space multiclass --size 2 --out out"


@pytest.fixture
def run(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    Path("trees.toml").write_text(TREES)
    Path("tags").write_text("a B B B B B O O O O O\nb I I I I B B B B O O\n")
    for name, weight in (("a.py", "1"), ("b.py", "5")):
        Path(name).write_text(OWN.replace("WEIGHT", weight))
    exactsp.check({"a": 0.6, "b": 0.4}, space="multiclass").export("good.json")
    return lambda line: command(*line.split())


def contents():
    return {path.name: path.read_bytes() for path in Path("out").glob("[!.]*")}


def forbid_work(monkeypatch):
    def work(*_, **__):
        pytest.fail("the work has started")

    for module, name in (
        (instance, "prove"),
        (decide, "answer"),
        (bound, "answer"),
        (paper, "results"),
        (running, "audit_files"),
    ):
        monkeypatch.setattr(module, name, work)


def assert_refused(run, line, name):
    before = contents()
    status, out, err = run(line)
    (message,) = err.splitlines()
    assert (status, out, contents()) == (2, "", before)
    assert name in message and "move or delete it" in message


@pytest.mark.parametrize(
    ("line", "name"),
    [
        (CHECK, "trees.tex"),
        (DECIDE, "bio-2-separable.toml"),
        (BOUND, "bio-2-separable-no-bound.tex"),
        (AUDIT, "report.html"),
        (EXPORT, "a.tex"),
        ("paper --out out", "paper.tex"),
        ("paper --out out", "theorem-2.toml"),
        ("paper --out out", "theorem_2.v"),
    ],
)
def test_a_manuscript_is_refused_before_the_work(line, name, run, monkeypatch):
    os.mkdir("out")
    Path("out", name).write_text("my manuscript")
    forbid_work(monkeypatch)
    assert_refused(run, line, name)
    assert os.listdir("out") == [name]


@pytest.mark.parametrize("line", [CHECK, DECIDE, BOUND, AUDIT, EXPORT])
def test_a_rerun_works_until_a_file_is_edited(line, run, monkeypatch):
    assert run(line).status == 0
    first = contents()
    assert (run(line).status, contents()) == (0, first)
    Path("out", folder.MANIFEST).unlink()  # equal bytes are no loss, and are listed anew
    assert (run(line).status, contents()) == (0, first)
    forbid_work(monkeypatch)
    for name, data in first.items():
        Path("out", name).write_bytes(data + b"% my edit\n")
        assert_refused(run, line, name)
        Path("out", name).write_bytes(data)


def test_an_edit_is_kept_in_a_folder_without_a_manifest(run):
    run(DECIDE)
    Path("out", folder.MANIFEST).unlink()
    Path("out/bio-2-separable.toml").write_text("# my edit\n")
    assert_refused(run, DECIDE, "bio-2-separable.toml")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (CHECK, f"{CHECK} --loss nll"),
        (CHECK, f"{CHECK} --target hamming"),
        (CHECK, f"{CHECK} --decoder marginal"),
        (CHECK, "check other/trees.toml --out out"),
        (f"{TWO} --loss a.py:mine", f"{TWO} --loss b.py:mine"),
        (f"{TWO} --target a.py:cost", f"{TWO} --target b.py:cost"),
        (f"{TWO} --given a.py:rare", f"{TWO} --given b.py:rare"),
        (f"{TWO} --labels cat,dog", f"{TWO} --labels yes,no"),
        (DECIDE, "check out/bio-2-separable.toml --out out"),
    ],
)
@pytest.mark.slow
def test_different_questions_get_different_names(first, second, run):
    os.mkdir("other")
    Path("other/trees.toml").write_text(TREES.replace("4", "9"))
    assert run(first).status == 0
    one = contents()
    assert "went to another question" in run(second).err
    both = contents()
    assert one.items() < both.items()
    assert sum(name.endswith(".cert.json") for name in both) == 2
    assert (run(first).status, run(second).status, contents()) == (0, 0, both)


def test_an_own_loss_is_named_after_its_function(run):
    Path("c.py").write_text(
        "import a, exactsp\nnll = exactsp.loss(a.mine, name='nll')\n"
        "odd = exactsp.loss(a.mine, name='../x y')\n"
    )
    for loss in ("nll", "c.py:nll", "c.py:odd"):
        assert run(f"{TWO} --loss {loss}").status == 0
    names = {f"multiclass-2-{name}.tex" for name in ("nll", "own-nll", "own-x-y")}
    assert {name for name in contents() if name.endswith(".tex")} == names


def test_the_files_follow_an_edit_of_the_distribution(run):
    run(CHECK)
    Path("trees.toml").write_text(TREES.replace("4", "9"))
    assert run(CHECK).status == 0
    assert sorted(contents()) == ["trees.cert.json", "trees.tex"]
    assert exactsp.verify("out/trees.cert.json").verdict == "consistent"


@pytest.mark.slow
def test_a_run_that_gives_up_removes_no_proof(run):
    line = "decide --space multi-root --size 3 --loss one-vs-all --target hamming --out out"
    assert run(line).status == 0
    before = contents()
    assert run(f"{line} --smallest --budget 1").status == 3
    assert before.items() <= contents().items()


def answer():
    return folder.Output(Path("out"), "question", [".cert.json", ".toml"], stem="a")


def test_a_stale_example_is_removed_unless_it_was_edited(run):
    example, proof = {".cert.json": b"example", ".toml": b"counts"}, {".cert.json": b"proof"}
    answer().save(example)
    answer().save(proof)
    assert contents() == {"a.cert.json": b"proof"}
    answer().save(example)
    late = answer()
    late.check()
    Path("out/a.toml").write_text("edited during the work")
    with pytest.raises(exactsp.InputError, match=r"a\.toml has changed"):
        late.save(proof)
    assert contents() == {"a.cert.json": b"example", "a.toml": b"edited during the work"}


def test_an_interrupted_write_can_be_repeated(run, monkeypatch):
    def replace_one(source, target):
        if target.suffix == ".toml":
            raise KeyboardInterrupt
        os.rename(source, target)

    answer().save({".cert.json": b"1", ".toml": b"1"})
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(output.os, "replace", replace_one)
        answer().save({".cert.json": b"2", ".toml": b"2"})
    assert contents() == {"a.cert.json": b"2", "a.toml": b"1"}
    with Path("out", folder.MANIFEST).open("a") as manifest:
        manifest.write('\n["cut sho')
    answer().save({".cert.json": b"3", ".toml": b"3"})
    answer().save({".cert.json": b"4"})
    assert contents() == {"a.cert.json": b"4"}


def test_two_questions_at_once_do_not_share_a_name(run):
    both = [folder.Output(Path("out"), question, [".tex"], stem="a") for question in "xy"]
    for place in both:
        place.check()
    for place, data in zip(both, (b"x", b"y"), strict=True):
        place.save({".tex": data})
    assert sorted(contents().values()) == [b"x", b"y"]


def test_a_name_in_another_case_may_be_the_same_file(run):
    folder.Output(Path("out"), "x", [".tex"], stem="CE").save({".tex": b"x"})
    os.rename("out/CE.tex", "out/ce.tex")  # as a file system that ignores case would find it
    folder.Output(Path("out"), "y", [".tex"], stem="ce").save({".tex": b"y"})
    assert sorted(contents().values()) == [b"x", b"y"]


@pytest.mark.parametrize(("line", "name"), [(CHECK, "trees.tex"), (EXPORT, "a.tex")])
def test_a_link_to_a_manuscript_is_not_written_through(line, name, run):
    os.mkdir("out")
    Path(name).write_text("my manuscript")
    Path("out", name).symlink_to(Path(name).resolve())
    assert_refused(run, line, name)


def test_export_replaces_its_own_file_but_no_certificate(run):
    run(CHECK)
    assert run(EXPORT).status == run(f"{EXPORT} --short").status == 0
    assert ":short" in Path("out/a.tex").read_text()
    assert_refused(run, "export good.json --to latex --out out/trees.cert.json", "trees.cert.json")


def test_a_copied_folder_is_still_ours(run):
    run(CHECK)
    shutil.copytree("out", "copy")
    Path("trees.toml").write_text(TREES.replace("4", "9"))
    assert run("check trees.toml --out copy").status == 0
    assert exactsp.verify("copy/trees.cert.json").verdict == "consistent"


def test_an_audit_in_python_keeps_an_edited_report(run):
    audit = exactsp.audit_files("tags", "bio", column="2-")
    audit.export("out")
    Path("out/report.html").write_text("my notes")
    with pytest.raises(exactsp.InputError, match=r"report\.html has changed"):
        audit.export("out")
    assert Path("out/report.html").read_text() == "my notes"
