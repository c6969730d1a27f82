"""What a reviewer reads: the whole claim, and an argument for each rule."""

import json
import subprocess
import sys

import pytest

import exactsp
from exactsp.render.argument import steps
from exactsp.render.plain import PLAIN, UNABRIDGED
from exactsp.render.step import PAGE, SCREEN, SHORT, WHOLE
from support.proved import by_hand, cross_entropy, everywhere, proved, quadratic
from support.typesetting import compile_cleanly, host

APART = {"space": "explicit", "size": 3, "structures": ["a x c", "b y c", "$ z c"]}
TWO = APART | {"structures": ["a x c", "b y c"]}
CLASSES, TAGS = {"space": "multiclass", "size": 3}, {"space": "bio", "size": 2}
BITS = {"space": "multilabel", "size": 4}
TREES = {"space": "multi-root", "size": 2}
SEPARATORS = {"separators": [{"1=0": "1", "2=1": "-1"}, {"2=1": "1"}, {"1=2": "1"}]}
WITNESS = {"witness": {"a x c": "1/2", "b y c": "1/2"}}

# A rule, its space, "loss target decoder", more evidence, and words that only this claim gets.
ARGUMENTS = [
    ("single-structure", CLASSES | {"size": 1}, "hinge zero-one map", {}, "only structure is 1"),
    ("hamming-marginal", TAGS, "sparsemap hamming marginal", {}, "is 2 - ⟨μ, z⟩"),
    ("free-slots", BITS, "nll hamming map", {}, "a product of one sum for each slot"),
    ("free-slots", BITS, "one-vs-all hamming greedy", {}, "the sigmoid of its score"),
    ("majority", TAGS, "separable zero-one map", {}, "y is the only mode"),
    ("majority", TAGS, "nll hamming greedy", {}, "which spells y"),
    ("disjoint-parts", APART, "separable hamming map", {}, "p(z) to the power 2"),
    ("disjoint-parts", APART, "nll zero-one marginal", {}, "⟨μ, z⟩ = 2 p(z) + 1"),
    ("disjoint-parts", APART, "nll zero-one greedy", WITNESS, "a x c and b y c are modes"),
    ("disjoint-parts", CLASSES, "sparsemap zero-one map", {}, "w = μ + n"),
    ("disjoint-parts", CLASSES, "one-vs-each zero-one map", {}, "p(y) / (p(y) + p(z))"),
    ("disjoint-parts", TWO, "hinge hamming map", {}, "p(y) max(0, 2 - t)"),
    ("disjoint-parts", TWO, "weston-watkins hamming map", {}, "p(y) max(0, 1 - t)"),
    ("affine-independence", TREES, "nll zero-one map", SEPARATORS, "v = e[2=1] for 0 1"),
]


def theorem(rule, space, setting, evidence):
    claim = dict(zip(("loss", "target", "decoder"), setting.split(), strict=True)) | space
    claim |= {"kind": "all", "distribution": "all"}
    claim["verdict"] = "tie" if "witness" in evidence else "consistent"
    if rule == "majority":
        claim["given"] = "majority"
    return exactsp.verify({"format": 2, "claim": claim, "evidence": {"rule": rule} | evidence})


def twins():
    claim = TAGS | {"kind": "twins", "loss": "any-marginal", "target": "zero-one", "decoder": "map"}
    claim["distribution"] = [{"B B": "1/2", "O O": "1/2"}, {"B O": "1/2", "O B": "1/2"}]
    claim["verdict"] = "not-consistent"
    return exactsp.verify({"format": 2, "claim": claim, "evidence": {"rule": "twins"}})


def proof(theorem, detail=SCREEN, notation=PLAIN):
    return {step.heading: " ".join(step.lines) for step in steps(theorem.kernel, notation, detail)}


@pytest.mark.parametrize("case", ARGUMENTS, ids=lambda case: f"{case[0]} {case[2]}")
def test_each_rule_argues_the_claim_at_hand(case):
    found = theorem(*case[:4])
    assert case[4] in " ".join(proof(found).values())
    assert case[4] in found._repr_html_()


def test_twins_show_their_marginals_and_their_modes():
    _, plain, html, _ = everywhere(twins())
    for shown in (plain, html):
        assert "p(B O) = 1/2" in shown and "μ[1=B] = 1/2" in shown
        assert "Those of the first are" in shown


def test_a_page_holds_every_step_of_cross_entropy():
    shown = proof(by_hand(), PAGE)
    assert ">= 0, as log(exp(w[1]) + exp(w[2]) + exp(w[3])) >= w[1]." in shown["floor"]
    assert "tends to 0" in shown["plan"]
    assert "dR/dw[2] = q2 - p(2)" in shown["gradient"]
    assert "w[1] -> w[2], w[2] -> w[1]: golds and outputs 1 -> 2, 2 -> 1." in shown["symmetry"]
    assert "(1, 2) gives (1, 3), (2, 1), (2, 3), (3, 1), (3, 2)." in shown["all pairs"]
    assert "gains at least s Δ - 1/2 s^2" in proof(quadratic(), PAGE)["step"]


def test_the_short_form_holds_the_supposition_the_direction_and_the_identity():
    shown = proof(by_hand(), SHORT)
    assert "Suppose 1 is predicted" in shown["case"]
    assert "Along λ = e[1] - e[2], ⟨λ, ∇R⟩ = Δ + (q1 - q2)" in shown["identity"]
    assert shown["conclusion"].startswith("Here q1 >= q2. The slope is at least Δ")
    assert shown.keys().isdisjoint(["floor", "gradient", "all pairs"])


def test_a_tie_shows_its_optimum_and_a_sharp_bound_its_floor():
    assert "That is its least value: R(w) = " in proof(proved("tie"), PAGE)["that optimum"]
    shown = proof(proved("sharp"), PAGE)
    assert "where R(v) = " in shown["identity"] and "The lower bound is R(w) = " in shown["sharp"]


def test_the_whole_proof_has_every_case():
    assert "verify --full" in proof(proved("splits"))["shape"]
    shown = proof(proved("splits"), WHOLE, UNABRIDGED)
    cases = [heading for heading in shown if heading.startswith("case ")]
    assert f"and {len(cases)} cases" in shown["shape"] and "left out" not in shown


@pytest.fixture
def file(tmp_path):
    def write(theorem):
        (tmp_path / "a.json").write_text(json.dumps(theorem.certificate))
        return tmp_path / "a.json"

    return write


def test_full_cuts_nothing(command, file):
    name, large = "x" * 300, 10**70
    Y = exactsp.space("explicit", slots={"a": [0, name], "b": range(7)})
    counts = dict.fromkeys(Y.structures, 1) | {"0 0": large}
    path = file(exactsp.check(Y.counts(counts), cross_entropy))
    assert "verify --full" in command("verify", path).out
    shown = command("verify", "--full", path).out
    assert ".." not in shown and " more" not in shown
    assert shown.count("loss for the gold") == 14 and shown.count("exp(") == 14 * 14
    assert f'p("{name} 6") = 1/{large + 13}' in shown


def test_a_name_cannot_hide_the_loss(command, file):
    Y = exactsp.space("multiclass", 2)
    found = exactsp.check(Y.counts({"1": 2, "2": 1}), exactsp.loss(cross_entropy, name="focal"))
    shown = command("verify", file(found)).out
    assert 'user-defined loss "focal"' in shown and "log(exp(w[1]) + exp(w[2])) - w[1]" in shown


def test_full_is_light_and_keeps_labels_as_text_in_any_encoding(file, monkeypatch):
    path = file(by_hand(labels=["[bold]\x1b[2J", "é", "$"]))
    script = "import sys; from exactsp import cli; cli.run(sys.argv[1:]); print(*sys.modules)"
    monkeypatch.setenv("PYTHONIOENCODING", "latin-1")
    arguments = [sys.executable, "-c", script, "verify", "--full", path]
    *lines, modules = subprocess.check_output(arguments, encoding="latin-1").splitlines()
    assert "<lambda, grad R>" in " ".join(lines) and "\x1b" not in " ".join(lines)
    assert {"sympy", "numpy", "flint", "highspy"}.isdisjoint(modules.split())
    assert "exactsp.prove." not in modules


@pytest.mark.needs("pdflatex")
@pytest.mark.slow
def test_each_argument_fits_a_column(tmp_path):
    theorems = [*(theorem(*case[:4]) for case in ARGUMENTS), twins()]
    for i, found in enumerate(theorems):
        found.export(tmp_path / f"{i}.tex")
    names = [f"{i}.tex" for i in range(len(theorems))]
    assert "the host goes on" in compile_cleanly(host(tmp_path, names, "twocolumn"))
