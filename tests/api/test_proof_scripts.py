"""A proof script is a program and a test, and fails as either when its claim is false."""

import inspect
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
import sympy

import exactsp
from exactsp.scripts.paper import proofs
from support.typesetting import compile_cleanly

PAPER = Path(__file__).parents[2] / "proofs" / "paper"

# Each change keeps the sum at 1, so that the script fails for its claim and not for its input.
CHANGES = {
    "theorem_2": ('"B I": 0.3, "B B": 0.2', '"B I": 0.31, "B B": 0.19'),
    "theorem_2_nll": ('"B I": 0.3, "B B": 0.2', '"B I": 0.31, "B B": 0.19'),
    "theorem_3": ('"0 1": 0.4, "0 0": 0.3', '"0 1": 0.41, "0 0": 0.29'),
    "theorem_3_nll": ('"0 1": 0.4, "0 0": 0.3', '"0 1": 0.41, "0 0": 0.29'),
    "theorem_4_reconstruction": ('"0 1 1": 0.3, "0 1 2": 0.2', '"0 1 1": 0.31, "0 1 2": 0.19'),
    "theorem_1_condition": ('"B I": 0.1, "B B": 0.3', '"B I": 0.09, "B B": 0.31'),
}


def changed(name, folder):
    old, new = CHANGES[name]
    source = (PAPER / f"{name}.py").read_text(encoding="utf-8")
    assert old in source
    path = folder / f"{name}.py"
    path.write_text(source.replace(old, new, 1), encoding="utf-8")
    return path


def python(*arguments, cwd):
    return subprocess.run(
        [sys.executable, "-X", "utf8", *arguments], cwd=cwd, capture_output=True, encoding="utf-8"
    )


@pytest.mark.slow
def test_a_script_runs_as_a_program(tmp_path):
    done = python(PAPER / "theorem_2.py", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "39/200 < 13/50" in done.stdout
    assert "theorem-2 holds" in done.stdout


@pytest.mark.parametrize("name", CHANGES)
def test_a_changed_probability_fails_the_test(name, tmp_path):
    test = runpy.run_path(str(changed(name, tmp_path)))[f"test_{name}"]
    with pytest.raises(exactsp.FalseClaim):
        test()


@pytest.mark.slow
def test_a_changed_probability_fails_the_optimised_program(tmp_path):
    done = python("-O", changed("theorem_3", tmp_path), cwd=tmp_path)
    assert done.returncode == 1
    assert "theorem-3 FAILS" in done.stdout


@pytest.mark.parametrize(
    "stated",
    [
        {"verdict": "tie"},
        {"bayes": ["0 0"]},
        {"predicted": ["0 0", "0 1"]},
        {"regret": 0.11},
        {"inequality": ("7/25", ">", "21/50")},
    ],
)
def test_expect_compares_each_thing_stated(stated):
    theorem = exactsp.check({"0 1": 0.4, "0 0": 0.3, "2 0": 0.3}, space="multi-root")
    with pytest.raises(exactsp.FalseClaim, match=next(iter(stated))):
        theorem.expect(**{"verdict": "inconsistent", **stated})


def test_same_is_exact():
    assert exactsp.same("logs", sympy.log(6), sympy.log(2) + sympy.log(3)).by_sympy
    assert not exactsp.same("decimals", 0.3, "3/10").by_sympy
    with pytest.raises(exactsp.FalseClaim):
        exactsp.same("decimals", 0.300000000001, 0.3)
    with pytest.raises(exactsp.FalseClaim):
        exactsp.same("keys", {"a": 1}, {"b": 1})


def test_a_proof_without_steps_fails():
    with pytest.raises(exactsp.FalseClaim, match="no step"):
        exactsp.proof(lambda: iter(()))()


def test_no_two_claims_share_a_name():
    """`paper --out` names its files after them."""
    names = [test.__name__ for x in ("paper", "beyond", "published") for test in proofs(x)]
    assert len(names) == len(set(names))


@pytest.mark.parametrize("test", list(proofs("published")), ids=lambda test: test.__name__)
def test_a_published_result_has_its_problem_statement_and_source(test):
    _, *paragraphs = inspect.getdoc(test).split("\n\n")
    parts = dict(" ".join(paragraph.split()).split(": ", 1) for paragraph in paragraphs)
    assert [part for part in parts if part != "Published"] == ["Problem", "Checked", "Source"]
    numbered = re.search(r"(Theorem|Lemma|Corollary|Section|Equation|Example) \d", parts["Source"])
    assert bool(numbered) == ("Published" in parts), "only what was read is cited by number"


@pytest.mark.slow
@pytest.mark.needs("pdflatex")
def test_the_latex_of_every_result_compiles(tmp_path, command):
    assert command("paper", "--all", "--out", tmp_path).status == 0
    assert (tmp_path / "abstain-2.tex").exists()
    for path in tmp_path.glob("*.tex"):
        compile_cleanly(path)
    assert [path.name for path in tmp_path.glob("*.tex") if "U+" in path.read_text()] == []
