"""Proofs for every distribution, conditions and bounds are shown in full, and truly."""

import json
import random
import re
from fractions import Fraction

import pytest

import exactsp
from exactsp.kernel.forms import ONE, minus
from exactsp.kernel.rules.descent.bounds import losses
from exactsp.render import console
from exactsp.render.document import Detail, Name, Scalar, Typeset
from exactsp.render.formats import terminal
from exactsp.render.formats.plain import plain
from exactsp.render.formula import Formulas
from exactsp.render.proof.identity import CaseIdentity, Letters
from exactsp.render.typeset import TIMES, total
from exactsp.write.export import export
from support.proved import (
    PROVED,
    by_hand,
    cross_entropy,
    everywhere,
    proof,
    proved,
    quadratic,
)
from support.typesetting import HOSTILE, compile_cleanly, host

pytestmark = pytest.mark.slow


def at_least_a_tenth(labels=("1", "2", "3")):
    forms = [{"weights": {y: "1"}, "constant": "-1/10"} for y in labels]
    conditions = [{"form": form, "relation": ">="} for form in forms]
    return {"conditions": conditions, "example": dict.fromkeys(labels, "1/3")}


def by_majority():
    claim = {"kind": "all", "space": "bio", "size": 50, "loss": "separable", "target": "hamming"}
    claim |= {"decoder": "map", "given": "majority", "verdict": "consistent", "distribution": "all"}
    return exactsp.verify({"format": 2, "claim": claim, "evidence": {"rule": "majority"}})


@pytest.fixture
def verified(command, tmp_path):
    """The lines that `verify` prints under "accepted"."""

    def run(theorem):
        (tmp_path / "a.json").write_text(json.dumps(theorem.certificate))
        return [
            line.strip() for line in command("verify", tmp_path / "a.json").out.split("\n")[1:-1]
        ]

    return run


@pytest.mark.parametrize("make", [by_hand, quadratic])
@pytest.mark.parametrize("given", ["majority", "full-support", at_least_a_tenth()])
def test_a_theorem_under_a_condition_never_speaks_of_every_distribution(make, given, verified):
    theorem = make(given=given)
    for shown in [*everywhere(theorem), verified(theorem)[0]]:
        assert "every distribution" not in shown and "all of" not in shown
        assert "in which" in shown or " given " in shown
    assert b"forall p, distribution P p -> given p ->" in export(theorem.kernel, "coq")


def test_conditions_too_many_for_the_statement_are_listed():
    given = at_least_a_tenth()
    assert "given" not in proof(by_hand(given=given))
    given["conditions"] *= 2
    assert proof(by_hand(given=given))["given"].count(">= 1/10") == 6


def test_a_majority_is_stated_on_a_space_too_large_to_list():
    short, *long = everywhere(by_majority())
    assert "is consistent given a majority, on bio with 50 words" in short
    assert all("in which some structure has a probability above 1/2" in shown for shown in long)


def test_verify_states_the_whole_claim(verified):
    assert verified(quadratic(given=at_least_a_tenth()))[:-1] == [
        "On those distributions over multiclass with 3 classes in which p(1) >= 1/10 and "
        'p(2) >= 1/10 and p(3) >= 1/10, the user-defined loss "cross_entropy" is consistent for '
        "the target zero-one with the decoder map: whatever the scores, the excess risk is at "
        "least 1/2 times the square of the regret of each prediction; a larger constant may hold "
        "too.",
        "labels: 1, 2, 3",
        "given: p(1) >= 1/10",
        "given: p(2) >= 1/10",
        "given: p(3) >= 1/10",
        "loss for the gold 1: log(exp(w[1]) + exp(w[2]) + exp(w[3])) - w[1]",
        "loss for the gold 2: log(exp(w[1]) + exp(w[2]) + exp(w[3])) - w[2]",
        "loss for the gold 3: log(exp(w[1]) + exp(w[2]) + exp(w[3])) - w[3]",
        "score of a structure: the sum of w over its parts",
    ]


def test_cross_entropy_takes_three_lines():
    assert [line[13:] for line in str(by_hand()).split("\n\n")[1].splitlines()[:4]] == [
        "Suppose 1 is predicted, but 2 is in the Bayes set and better by Δ = p(2) - p(1) > 0.",
        "Along λ = e[1] - e[2], ⟨λ, ∇R⟩ = Δ + (q1 - q2), where q = softmax(w[1], w[2], w[3]).",
        "q1 >= q2, as w[1] >= w[2] (1 is predicted). The slope is at least Δ: w is no optimum.",
        "The other 5 pairs of outputs follow by 2 symmetries of the problem.",
    ]
    assert "⟨λ, ∇R⟩ = Δ + (q1 - q2)" in by_hand()._repr_html_()
    assert r"$\Delta + \bigl(q_{1} - q_{2}\bigr)$" in everywhere(by_hand())[-1]


def test_the_signs_are_spelled_out_where_the_encoding_lacks_them():
    shown = terminal.to_string(console.explain(by_hand().kernel), "ascii")
    assert "<lambda, grad R> = Delta + (q1 - q2)" in shown


def test_a_quadratic_bound_shows_its_curvature_and_its_step():
    shown = proof(quadratic())
    assert "lowers R by at least a^2 Δ^2/2κ" in shown["lemma"]
    assert "| κ (1) | 1, 2 | e[1] - e[2] | Δ + (q1 - q2) | 1" in shown["cases"]
    assert shown["conclusion"].endswith("a^2/2κ >= 1/2.")
    assert "has excess risk >= 1/2 regret^2 on all of" in repr(quadratic())


@pytest.mark.parametrize("name", ["term 7 sum", "p 4", "given", "ahead", r"\bye <b>"])
def test_the_name_of_a_lemma_changes_nothing(name):
    for detail in Detail:
        assert proof(by_hand(lemma=name), detail) == proof(by_hand(), detail)


def test_labels_stay_text(verified):
    labels = [r"\input{x} 50%", "<b>[bold]\x1b[2J", "a] - w[b, c"]
    theorem = quadratic(labels=labels, given=at_least_a_tenth(labels))
    _, text, html, source = everywhere(theorem)
    assert "[bold]" in text and "\x1b" not in text + html + "".join(verified(theorem))
    assert 'w["a] - w[b, c"]' in text
    assert "&lt;b&gt;[bold]" in html and "<b>[bold]" not in html
    assert source.isascii() and r"\input{x}" not in source and "50%" not in source


def test_labels_that_are_cut_stay_distinct_and_keep_their_numbers(verified):
    labels = ["x" * 300 + end for end in "abc"]
    theorem = by_hand(labels=labels)
    assert re.findall(r"#\d", proof(theorem)["case"]) == ["#1", "#2", "#2", "#1"]
    assert verified(theorem)[-2].startswith("left out")


def test_a_tie_shows_its_witness():
    shown = proof(proved("tie"))
    assert "no member of the Bayes set is predicted" in " ".join(shown.values())
    assert re.fullmatch(r"At p\(.*, an optimum ties .*; the Bayes set is .*", shown["a tie"])


def test_a_sharp_bound_shows_its_trial_point_and_its_example():
    shown = " ".join(proof(proved("sharp")).values())
    assert "| v[1] = " in shown and "R(w) - R(v) >= Δ" in shown
    regret, excess = re.search(r"the regret (\S+)\. .* is at most (\S+)\. ", shown).groups()
    assert regret == excess and "no constant above 1 holds" in shown


def test_a_large_proof_shows_its_shape_and_one_case():
    shown = proof(proved("splits"))
    assert re.search(r"pairs of .* in \d+ cases.* splits", shown["shape"])
    assert "Along λ" in shown["identity"] and "cases" not in shown
    assert "more unknowns v" in shown["loss"]


def test_verify_states_outputs_costs_scores_and_constraints(verified):
    unknown = r'w("\\bye_<b>")'
    assert verified(proved("abstain"))[2:-1] == [
        "outputs: a, b, 50%",
        "cost of each output, for the gold a: 0, 1, 1/2",
        "cost of each output, for the gold b: 1, 0, 1/2",
        f"loss for the gold a: max(0, 1 - {unknown})",
        f"loss for the gold b: max(0, {unknown} + 1)",
        f"score of a: {unknown}",
        f"score of b: -{unknown}",
        "score of 50%: 1/2",
    ]
    assert "subject to: w[1] + w[2] + w[3] = 0" in verified(proved("sharp"))


def test_verify_lists_an_explicit_space_and_says_what_it_leaves_out(verified):
    Y = exactsp.space("explicit", slots={"a": range(7), "b": range(7)})
    lines = verified(exactsp.check(Y.counts(dict.fromkeys(Y.structures, 1)), cross_entropy))
    assert lines[1] == "slots: a, b"
    assert lines[2].startswith("structures: 0 0, 0 1, ") and lines[2].endswith("... (17 more)")
    assert "... (37 more)) - w[a=0] - w[b=0]" in lines[3]
    assert "losses for other gold structures: ... (37 more)" in lines
    assert "left out: `exactsp verify --full` prints what the dots stand for" in lines


def python(inline):
    """A formula that can be evaluated, in which `value` gives each symbol by its text."""
    match inline:
        case str():
            return inline
        case Name():
            return repr(inline.text)
        case Scalar(x):
            return repr(Fraction(x))
        case Typeset("(#1)", _, [inner]):
            return f"({python(inner)})"
        case Typeset():
            return "*" if inline == TIMES else f"value({plain(inline, True)!r})"
    return "".join({"q": "value('q')", "g": "value('g')"}.get(x, x) for x in map(python, inline))


def shares(keys, rng):
    counts = {key: rng.randint(1, 999) for key in keys}
    return {key: Fraction(count, sum(counts.values())) for key, count in counts.items()}


def sides(problem, leaf, rng):
    """Of an identity as it is written, at random values of which p and some slopes sum to 1."""
    formulas = Formulas(problem.setting, Detail.WHOLE)
    letters, left = Letters(problem, formulas), problem.derivative(leaf.direction)
    if leaf.trial:
        at_trial = {y: {ONE: leaf.trial.ceiling(risk, 64)} for y, risk in problem.risks.items()}
        left = {y: minus(x, at_trial[y], problem.meter) for y, x in losses(problem).items()}
    written = [letters.polynomial(left), total(CaseIdentity(leaf, letters, "zy").summands())]
    p, values = shares(problem.spelled.values(), rng), {}
    for k, term in enumerate(problem.terms):
        slopes = [f"g{k}.{j}" for j in range(len(term.options))]
        if term.atom.shifts and letters.solved.keys().isdisjoint(slopes):
            values |= shares([plain(letters(name)) for name in slopes], rng)
    names = {
        "Fraction": Fraction,
        "p": p.get,
        "m": rng.randint(-999, 999),
        "value": lambda key: values.setdefault(key, rng.randint(-999, 999)),
        "Δ": sum(p[y] * x for y, x in problem.excess_cost(*leaf.case.pair).items()),
    }
    names["P"] = eval(python(formulas.affine(letters.weight, formulas.probability)), names)
    return [eval(python(side), names) for side in written]


@pytest.mark.parametrize("name", PROVED)
def test_each_identity_is_true_as_it_is_written(name):
    cases, rng = proved(name).kernel.parsed, random.Random(name)
    assert cases.leaves
    for leaf in cases.leaves:
        left, right = sides(cases.problem, leaf, rng)
        assert left == right


def test_a_weight_that_every_row_shares_has_a_letter():
    shown = proof(proved("weighted"), Detail.PAGE)
    assert "P = p(1) + 1" in shown["symbols"] and "dR/dw[1] = P q1 - 2 p(1)" in shown["symbols"]


@pytest.mark.needs("pdflatex")
@pytest.mark.parametrize("columns", ["onecolumn", "twocolumn"])
def test_each_kind_of_proof_fits_the_page(tmp_path, columns):
    theorems = [*map(proved, PROVED), by_hand(), by_majority()]
    for start in (0, 3, 7):
        labels = HOSTILE[start : start + 3]
        given = at_least_a_tenth(labels)
        theorems.append(quadratic(labels=labels, given=given))
        theorems.append(by_hand(labels, given=given | {"conditions": given["conditions"] * 5}))
    for i, theorem in enumerate(theorems):
        theorem.export(tmp_path / f"{i}.tex")
    names = [f"{i}.tex" for i in range(len(theorems))]
    assert "the host goes on" in compile_cleanly(host(tmp_path, names, columns))
