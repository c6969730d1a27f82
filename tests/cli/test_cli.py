"""The commands: their output, their files and their exit status."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import exactsp
from exactsp.prove import instance
from exactsp.write.files import write_files

TREES = 'space = "multi-root"\n[distribution]\n"0 1" = 0.4\n"0 0" = 0.3\n"2 0" = 0.3\n'
LOSS = """import exactsp

print("loading")

def heads(w, y):
    return sum(exactsp.logsumexp(w[m, h] for h in w.values(m)) for m in w.slots) - w.score(y)

def inverse(w, y):
    return 1 / w.score(y)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("trees.toml").write_text(TREES)
    Path("mine.py").write_text(LOSS)


@pytest.fixture
def certificate():
    p = {"0 1": 0.4, "0 0": 0.3, "2 0": 0.3}
    exactsp.check(p, space="multi-root").export("good.json")
    Path("bad.json").write_text(Path("good.json").read_text().replace('"incons', '"cons'))
    return "good.json"


@pytest.mark.slow
def test_paper(command):
    run = command("paper", "--all", "--json", "--out", "out")
    assert run.status == 0
    claims = {claim["name"]: claim for claim in run.json["claims"]}
    assert all(claim["holds"] and claim["checked_by"] for claim in claims.values())
    assert {"sympy", "kernel"} <= set(claims["theorem-2"]["checked_by"])
    assert claims["theorem-2"]["kind"] == claims["memm"]["kind"] == "theorem"
    assert claims["erratum-normaliser"]["kind"] == "erratum"
    assert command("verify", *Path("out").glob("*.cert.json")).status == 0
    assert command("check", "out/theorem-2.toml", "--out", "again").status == 0
    first, second = (Path(x, "theorem-2.cert.json").read_bytes() for x in ("out", "again"))
    assert first == second


def test_list(command):
    names = {
        group: [x["name"] for x in rows] for group, rows in command("list", "--json").json.items()
    }
    assert "projective-single-root" in names["spaces"]
    assert {"separable", "nll", "one-vs-all", "one-vs-each"} <= set(names["losses"])
    shown = command("list").out
    assert all(name in shown for group in names.values() for name in group)


def test_check_explains_and_writes_nothing(command):
    run = command("check", "trees.toml")
    assert (run.status, run.err) == (0, "")
    assert run.out.startswith("inconsistent\n")
    assert "7/25 < 21/50" in run.out
    assert sorted(os.listdir()) == ["mine.py", "trees.toml"]


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ([], ("inconsistent", ["0 1"], ["0 0"], "1/10")),
        (["--loss", "NLL"], ("consistent", ["0 1"], ["0 1"], "0")),
        (["--target", "hamming", "--decoder", "marginal"], ("consistent", ["0 0"], ["0 0"], "0")),
        (["--loss", "mine.py:heads"], ("inconsistent", ["0 1"], ["0 0"], "1/10")),
    ],
)
def test_check_json(flags, expected, command):
    answer = command("check", "trees.toml", "--json", *flags).json
    assert tuple(answer[key] for key in ("verdict", "bayes", "predicted", "regret")) == expected


def test_flags_override_the_file(command):
    Path("nll.toml").write_text('loss = "nll"\n' + TREES)
    assert command("check", "nll.toml", "--json").json["verdict"] == "consistent"
    assert command("check", "nll.toml", "--json", "--loss", "separable").json["regret"] == "1/10"


def test_an_ill_formed_output_has_no_regret(command):
    Path("p.toml").write_text('space = "single-root"\n[counts]\n"0 1" = 1\n"2 0" = 1\n')
    answer = command("check", "p.toml", "--decoder", "greedy", "--json").json
    assert (answer["verdict"], answer["regret"]) == ("tie", None)
    assert "2 1" in answer["predicted"]


def test_verify_needs_none_of_the_users_code(command):
    assert command("check", "trees.toml", "--loss", "mine.py:heads", "--out", "out").status == 0
    assert sorted(os.listdir("out")) == [".exactsp-manifest", "trees.cert.json", "trees.tex"]
    Path("mine.py").unlink()
    run = command("verify", "out/trees.cert.json")
    assert run.status == 0
    assert '"heads" is inconsistent' in run.out


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("check absent.toml", "absent.toml: cannot be read"),
        ("check good.json", "use exactsp verify"),
        ("check trees.toml --loss nl", "did you mean 'nll'"),
        ("check trees.toml --loss mine.py:head", "did you mean 'heads'"),
        ("check trees.toml --loss mine.py", "FILE.py:NAME"),
        ("check trees.toml --loss absent.py:f", "absent.py"),
        ("check trees.toml --loss mine.py:inverse", "undefined"),
        ("check trees.toml --loss mine.py:heads --decoder greedy", "use the decoder map"),
        ("check trees.toml --loss one-vs-each --decoder marginal", "one-vs-each defines none"),
        ("check trees.toml --target cost", "needs a table"),
        ("check trees.toml --out mine.py", "cannot be written"),
        ("export good.json --to latex --out good.json", "is an input"),
        ("export good.json --to word --out a", "latex"),
        ("verify absent.json", "cannot be read"),
        ("verify", "Missing argument"),
    ],
)
def test_bad_usage(arguments, said, certificate, command):
    before = {path: path.read_bytes() for path in Path().glob("*.*")}
    run = command(*arguments.split())
    assert (run.status, run.out) == (2, "")
    assert said in run.err
    assert {path: path.read_bytes() for path in Path().glob("*.*")} == before


def test_undecided_has_a_reason_and_no_certificate(command, monkeypatch):
    def give_up(*_):
        raise exactsp.Undecided("no proof was found")

    monkeypatch.setattr(instance, "_attempts", give_up)
    run = command("check", "trees.toml", "--json", "--out", "out")
    assert run.status == 3
    assert (run.json["verdict"], run.json["reason"]) == ("undecided", "no proof was found")
    assert not Path("out").exists()


def test_verify_reports_each_file_in_order(certificate, command):
    run = command("verify", "bad.json", certificate, "trees.toml", "--json")
    assert run.status == 1
    bad, good, other = run.json["results"]
    assert (bad["file"], bad["ok"], good["ok"], other["ok"]) == ("bad.json", False, True, False)
    assert "proves inconsistent" in bad["reason"]
    assert good["claim"] == json.loads(Path(certificate).read_text())["claim"]


def test_export_verifies_first(certificate, command):
    assert command("export", "bad.json", "--to", "latex", "--out", "a.tex").status == 1
    assert not Path("a.tex").exists()
    assert command("export", certificate, "--to", "latex", "--out", "a.tex").status == 0
    assert r"\tfrac{7}{25} < \tfrac{21}{50}" in Path("a.tex").read_text()


def test_a_failed_write_changes_nothing():
    with pytest.raises(exactsp.InputError, match="cannot be written"):
        write_files({Path("trees.toml"): b"new", Path("mine.py/below"): b""})
    assert Path("trees.toml").read_text() == TREES
    assert sorted(os.listdir()) == ["mine.py", "trees.toml"]


def test_a_link_to_an_input_is_not_written_through(command):
    Path("trees.tex").symlink_to("trees.toml")
    assert command("check", "trees.toml", "--out", ".").status == 2
    assert Path("trees.toml").read_text() == TREES


def test_replacing_a_file_keeps_its_permissions():
    Path("mine.py").chmod(0o600)
    write_files({Path("mine.py"): b"new"})
    assert Path("mine.py").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("arguments", "unneeded"),
    [("verify good.json", {"sympy", "flint", "numpy"}), ("check trees.toml", {"sympy"})],
)
def test_a_command_imports_only_what_it_needs(arguments, unneeded, certificate):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "exactsp", *arguments.split()],
        capture_output=True,
        text=True,
    )
    imported = {line.split()[-1] for line in done.stderr.splitlines()}
    assert done.returncode == 0
    assert "exactsp.kernel.verify" in imported
    assert not unneeded & imported
