"""What a reviewer reads: the whole claim, and an argument for each rule."""

import html
import json
import re
import subprocess
import sys

import pytest

import exactsp
from exactsp.kernel.atoms import LOG_SUM_EXP, SQUARE
from exactsp.kernel.losses import LOSSES, BuiltIn
from exactsp.kernel.losses.schema import Option, Schema, Shape
from exactsp.render.document import Detail
from support.proved import by_hand, cross_entropy, everywhere, proof, proved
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
    ("free-slots", BITS, "nll hamming map", {}, "the risk splits by slot"),
    ("free-slots", BITS, "one-vs-all hamming greedy", {}, "gradient is the model's marginals"),
    ("majority", TAGS, "separable zero-one map", {}, "y is the only mode"),
    ("majority", TAGS, "nll hamming greedy", {}, "likeliest value of each slot, which y alone has"),
    ("disjoint-parts", APART, "separable hamming map", {}, "p(z) to the power 2"),
    ("disjoint-parts", APART, "nll zero-one marginal", {}, "⟨μ, z⟩ = 2 p(z) + 1"),
    ("disjoint-parts", APART, "nll zero-one greedy", WITNESS, "a x c and b y c are modes"),
    ("disjoint-parts", CLASSES, "sparsemap zero-one map", {}, "convex and symmetric"),
    ("disjoint-parts", CLASSES, "one-vs-each zero-one map", {}, "φ(s(y) - s(z))"),
    ("disjoint-parts", TWO, "hinge hamming map", {}, "p(y) φ(t) + p(z) φ(-t)"),
    ("disjoint-parts", TWO, "weston-watkins hamming map", {}, "p(y) φ(t) + p(z) φ(-t)"),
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


@pytest.mark.parametrize("case", ARGUMENTS, ids=lambda case: f"{case[0]} {case[2]}")
def test_each_rule_argues_the_claim_at_hand(case):
    found = theorem(*case[:4])
    assert case[4] in " ".join(proof(found).values())
    assert case[4] in html.unescape(found._repr_html_())
    assert "not argued" not in str(found)


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        (Schema(Shape.POOLED, LOG_SUM_EXP, [Option(rival=1, constant=1)]), "convex and symmetric"),
        (Schema(Shape.RIVALS, LOG_SUM_EXP, [Option(), Option(2, -2)], gold=0), "φ(s(y) - s(z))"),
        (Schema(Shape.SUMMED, SQUARE, [Option(rival=1)], gold=-2), "which is not argued here"),
    ],
)
def test_a_new_loss_is_argued_from_its_formula_or_said_not_to_be(formula, words, monkeypatch):
    new = type("New", (BuiltIn,), {"name": "new", "formula": formula, "learns_classes": True})
    monkeypatch.setitem(LOSSES, "new", new())
    assert words in proof(theorem("disjoint-parts", CLASSES, "new zero-one map", {}))["optimum"]


def test_twins_show_their_marginals_and_their_modes():
    _, plain, notebook, _ = everywhere(twins())
    for shown in (plain, notebook):
        assert "p(B O) = 1/2" in shown and "μ[1=B] = 1/2" in shown
        assert "Those of the first are" in shown


def test_a_page_holds_every_step_of_cross_entropy():
    shown = proof(by_hand(), Detail.PAGE)
    assert ">= 0, as log(exp(w[1]) + exp(w[2]) + exp(w[3])) >= w[1]." in shown["lower bound"]
    assert "tends to 0" in shown["lemma"]
    assert "dR/dw[2] = q2 - p(2)" in shown["symbols"]
    assert "(1) | 1, 2 | e[1] - e[2] | Δ + (q1 - q2)" in shown["cases"]
    assert "w[1] -> w[2], w[2] -> w[1], 1 -> 2, 2 -> 1;" in shown["symmetry"]


def test_the_short_form_holds_the_supposition_the_direction_and_the_identity():
    shown = proof(by_hand(), Detail.SHORT)
    assert "Suppose 1 is predicted" in shown["case"]
    assert "Along λ = e[1] - e[2], ⟨λ, ∇R⟩ = Δ + (q1 - q2)" in shown["identity"]
    assert "The slope is at least Δ" in shown["conclusion"]
    assert shown.keys().isdisjoint(["lower bound", "symbols"])


def test_a_tie_shows_its_optimum_and_a_sharp_bound_its_least_risk():
    assert "this is an optimum" in proof(proved("tie"), Detail.PAGE)["optimum"]
    shown = proof(proved("sharp"), Detail.PAGE)
    assert "R(w) = " in shown["symbols"] and "Indeed R >= " in shown["sharp"]


def test_the_whole_proof_has_every_case_and_one_lemma():
    assert "verify --full" in proof(proved("splits"))["shape"]
    shown = proof(proved("splits"), Detail.WHOLE)
    rows = re.findall(r"\(\d+\) \|", shown["cases"])
    assert f"in {len(rows)} cases" in shown["shape"] and "left out" not in shown
    assert " ".join(shown.values()).count("Let w predict") == 1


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
