"""A theorem about every size, cost or value says so, in its author's symbols."""

import json
import re
from fractions import Fraction
from pathlib import Path

import pytest

import exactsp
from exactsp.cli.common import answer
from exactsp.render.views import verified
from exactsp.write.export import Style, export
from support import quantified_questions as questions
from support import usual_losses as usual
from support.family_claims import FOCAL, KEEP, SMOOTHING, SMOOTHING_BOUND, short
from support.formula_claims import X, claiming
from support.typesetting import compile_cleanly, host, needs_tex

SAMPLES = Path(__file__).parents[1] / "samples/format-3"


def proved(certificate, **changes):
    return exactsp.verify(claiming(certificate, **changes))


def renamed(certificate, name):
    """With another name for the parameter a."""
    return exactsp.verify(json.loads(json.dumps(certificate).replace('"a"', json.dumps(name))))


def latex(theorem, brief=True, **style):
    source = export(theorem.kernel, "latex", style=Style(brief, **style)).decode()
    return source[source.index(r"\begin{\exactspenvironment}") :]


def flat(theorem):
    return " ".join(str(theorem).split())


def everything(theorem):
    texts = [repr(theorem), flat(theorem), *verified(theorem.kernel, full=True)]
    return " ".join([*texts, latex(theorem), latex(theorem, brief=False)])


@pytest.mark.parametrize(
    ("ends", "said"),
    [
        ({"at-least": "0"}, "every a >= 0"),
        ({"above": "0"}, "every a > 0"),
        ({"at-least": "0", "below": "1"}, "every a in [0, 1)"),
        ({"above": "1/2", "at-most": "5"}, "every a in (1/2, 5]"),
        ({"at-least": "2", "at-most": "2"}, "a = 2"),
    ],
)
def test_a_range_is_open_or_closed_as_claimed(ends, said):
    theorem = proved(FOCAL, parameters={"a": ends})
    assert theorem.statement.startswith(f"For every number of classes k >= 2 and {said}, on every")
    assert f"2 or more classes, for {said} (" in repr(theorem)


def test_ranges_without_a_lower_end():
    ranges = {"a": {"at-least": "0"}, "s": {"below": "-1"}, "u": {}}
    assert "every s < -1 and every real u," in proved(FOCAL, parameters=ranges).statement


def test_a_range_of_sizes():
    theorem = proved(FOCAL, size={"from": 2, "to": 1000})
    assert theorem.statement.startswith("For 2 to 1,000 classes and every a >= 0,")
    assert "T = [1/1000, 1/2]" in flat(theorem)


def test_the_least_size_is_never_the_claims():
    text = everything(proved(FOCAL, size={"from": 7}))
    assert "k >= 7" in text and "b >= 1/k" not in text and "ζ >= 1/k" in text
    assert not re.search("7 classes|seven|1/7", text)


@pytest.mark.parametrize(
    ("rule", "space", "keys"),
    [
        ("majority", "single-root", {"given": "majority", "target": "hamming"}),
        ("hamming-marginal", "bracketing", {"decoder": "marginal", "target": "hamming"}),
        ("free-slots", "multilabel", {"target": "hamming"}),
        ("disjoint-parts", "multiclass", {}),
    ],
)
def test_a_short_rule_argues_at_every_size(rule, space, keys):
    text = everything(exactsp.verify(short(rule, space, "separable", **keys)))
    assert re.search("For (sentences of every length|every number of)", text)
    assert not re.search(r"empty|The only structure|\b(1|one) (word|label|class)|\d - ⟨μ", text)


def test_a_claim_is_empty_only_if_it_is_at_every_size():
    claim = short("majority", "bracketing", "separable", given="majority")
    assert "is empty" in proved(claim, size={"from": 1, "to": 2}).statement
    assert "empty" not in proved(claim, size={"from": 1, "to": 3}).statement


def test_costs_with_a_parameter_may_be_empty():
    theorem = questions.rejection(ask=exactsp.decide)
    assert "empty" not in theorem.statement
    level, c = theorem.certificate, ["unknown", "c"]
    claim = level["claim"]
    claim["cost"] = {y: dict.fromkeys(row, c) for y, row in claim["cost"].items()}
    claim["loss"]["gold"] = dict.fromkeys(claim["loss"]["gold"], "0")
    level["evidence"]["weights"] = [{"scale": "1", "rows": [["0", ["product", "-1", c]]] * 3}]
    assert "is empty: for each gold, all outputs have" in exactsp.verify(level).statement


def test_the_labels_of_a_sentence_are_listed():
    assert "over bio with 2 labels (PER, LOC) in which" in questions.majority().statement


def test_a_bound_is_a_formula():
    theorem = renamed(SMOOTHING_BOUND, "eps")
    for text in (theorem.statement, repr(theorem)):
        assert "excess risk >= (1 - eps)^2 regret^2 / 2" in text
    assert "ℓ(w, y) = -(1 - eps) log x_y - sum[j] (eps/k) log x_j." in flat(theorem)
    assert "have a sum W <= 1." in flat(theorem) and "Pinsker" in flat(theorem)
    assert r"(1 - \epsilon )^{2}" in latex(theorem)


def test_the_comparison_is_a_test_and_the_certificates_own_label():
    theorem = proved(FOCAL, loss=FOCAL["claim"]["loss"] | {"compared": [2, 3, 4, 11]})
    said = (
        "own unchecked label, a test matched it with the loss's own code on 2 to 4 and 11 classes"
    )
    for text in (flat(theorem), " ".join(verified(theorem.kernel, full=False)), latex(theorem)):
        assert said in text and "The kernel proves the formula" in text
    assert "names no test" in flat(exactsp.verify(FOCAL))


@pytest.mark.parametrize(
    ("name", "symbol"),
    [
        ("gamma", r"\gamma "),
        *((name, r"\epsilon ") for name in ("eps", "epsilon", "ε", "ϵ")),
        ("alpha_1", r"{\alpha _{1}}"),
        ("Delta", r"\Delta "),
        ("q", "q"),
        ("rate", r"\texttt{rate}"),
        ("my_p", r"\texttt{my\symbol{95}{}p}"),
        ("log", r"\texttt{\symbol{34}{}log\symbol{34}{}}"),
    ],
)
def test_a_parameter_keeps_its_symbol(name, symbol):
    assert rf"every ${symbol} \geq  0$" in latex(renamed(FOCAL, name))


def test_symbols_override_a_parameter():
    source = latex(renamed(FOCAL, "gamma"), symbols={"gamma": r"\hat\theta"})
    assert r"every ${\hat\theta} \geq  0$" in source and r"\gamma" not in source
    with pytest.raises(exactsp.InputError, match="would stand for both"):
        latex(renamed(FOCAL, "gamma"), symbols={"gamma": "f"})


def test_two_parameters_never_share_a_letter():
    source = latex(proved(FOCAL, parameters={"a": {"above": "0"}, "eps": {}, "epsilon": {}}))
    assert r"\texttt{eps}" in source and r"\texttt{epsilon}" in source


def test_the_most_parameters_leave_us_letters():
    names = [*"afξζρτνθψχωBCDEFHJNS"]
    theorem = proved(FOCAL, parameters={name: {"at-least": "0"} for name in names})
    assert "x_y -> U and x_z -> V" in flat(theorem) and "Z(x) = " in flat(theorem)


def test_json_has_the_formula_and_the_label():
    keys = answer(proved(FOCAL, loss=FOCAL["claim"]["loss"] | {"compared": [2, 9]}))
    assert keys["formula"].endswith("x = softmax(w). Then ℓ(w, y) = -(1 - x_y)^a log x_y.")
    assert keys["compared_unchecked"] == [2, 9]


def test_a_form_on_part_of_a_range_names_that_part():
    form = {"as": ["product", "1/2", ["product", ["sum", KEEP, KEEP], ["power", X, "-1"]]]}
    halves = {"split": "a", "at": "1/2", "below": form, "above": {}}
    signs = SMOOTHING["evidence"]["signs"] | {"falls": halves}
    theorem = exactsp.verify(SMOOTHING | {"evidence": {"rule": "family", "signs": signs}})
    assert "on (0, 1) for a in [0, 1/2" in " ".join(verified(theorem.kernel, full=True))


def test_noise_at_every_size():
    noisy = FOCAL["claim"]["loss"] | {"gold": ["sum", "1", ["product", "-1", X]], "noise": "1/5"}
    floors = {name: {"offset": "-1", "proof": {}} for name in "fg"}
    evidence = FOCAL["evidence"] | {"signs": FOCAL["evidence"]["signs"] | {"floors": floors}}
    theorem = proved(FOCAL | {"evidence": evidence}, loss=noisy)
    assert "under label noise" in theorem.statement and "L(w, t) = f(x_t) + sum" in flat(theorem)
    for text in (flat(theorem), " ".join(verified(theorem.kernel, full=False))):
        assert "with probability 1/5 the label is wrong" in text


def uses(theorem, letter):
    """How often it stands in a formula of the page."""
    formulas = " ".join(re.findall(r"\$(.*?)\$", latex(theorem, brief=False), re.DOTALL))
    formulas = re.sub(r"\\(text\w*|operatorname)\{[^{}]*\}", "", formulas)
    return re.findall(r"\\[A-Za-z]+|[A-Za-z]", formulas).count(letter)


@pytest.mark.parametrize("certificate", [FOCAL, SMOOTHING_BOUND])
def test_our_letters_give_way(certificate):
    """The letter stands just as often as one that we never use."""
    expected = uses(renamed(certificate, "omega"), r"\omega")
    for name in [*"abfgjtwyzRTW", "Delta"]:
        assert uses(renamed(certificate, name), name if len(name) == 1 else rf"\{name}") == expected


@pytest.mark.slow
@pytest.mark.parametrize("question", [questions.rejection, questions.noisy])
def test_our_letters_give_way_at_one_size(question):
    expected = uses(question("omega"), r"\omega")
    for name in [*"acehmqswyLP", "alpha", "beta", "kappa", "sigma"]:
        assert uses(question(name), name if len(name) == 1 else rf"\{name}") == expected


def test_a_cost_named_c_is_not_the_cost():
    text = " ".join(verified(questions.rejection("c").kernel, full=True))
    assert "for the gold 1: 0, 1, 1, c " in text and "β_j = C(t, j)" in text
    assert "excess risk >= regret^2 / (2 (2 - c))" in text


@pytest.mark.slow
def test_a_formula_is_written_as_a_paper_has_it():
    assert "ℓ(w, y) = (1 - x_y^a)/a." in flat(questions.generalised())
    assert "ℓ(w, y) = -(1 - eps) log x_y - sum[j] (eps/k) log x_j." in flat(questions.smoothing())


def test_noise_with_a_parameter():
    theorem = questions.noisy()
    assert "under label noise" in theorem.statement
    assert "kept with probability 1 - eta" in " ".join(verified(theorem.kernel, full=False))


def test_every_cost():
    theorem = exactsp.verify(SAMPLES / "family-any-cost.cert.json")
    assert "every finite set of outcomes and every cost in [0, 1]" in theorem.statement
    assert "ℓ(w, t) = sum[j] (1 - c(t, j)) f(x_j)" in flat(theorem)


@pytest.mark.parametrize(
    ("to", "ask", "what"),
    [
        ("coq", questions.majority, "many sizes"),
        ("toml", questions.majority, "many sizes"),
        ("toml", questions.noisy, "parameters"),
    ],
)
def test_a_format_refuses_what_it_cannot_hold(to, ask, what):
    with pytest.raises(exactsp.InputError, match=f"ranges over {what}"):
        export(ask().kernel, to)


@pytest.mark.slow
@needs_tex
def test_no_line_is_overfull(tmp_path):
    theorems = [question() for question in questions.ALL]
    theorems += [renamed(SMOOTHING_BOUND, name) for name in ("名", "x" * 40)]
    rate = exactsp.parameter("eta", at_least=0, below=Fraction(1, 2))
    flips = exactsp.loss(usual.cross_entropy, noise=lambda y, seen: 1 - rate if y == seen else rate)
    theorems.append(exactsp.bound(exactsp.space("multiclass", 2), flips))
    files = []
    for i, theorem in enumerate(theorems):
        for brief in (False, True):
            files.append(f"{i}-{brief}.tex")
            theorem.export(tmp_path / files[-1], short=brief)
    for columns in ("onecolumn", "twocolumn"):
        compile_cleanly(host(tmp_path, files, columns))


@pytest.mark.slow
@needs_tex
def test_the_focal_loss_for_every_k_and_gamma_takes_half_a_column(tmp_path):
    questions.focal().export(tmp_path / "focal.tex", short=True)
    layout = r"\usepackage[a4paper, margin=25mm]{geometry}"
    measure = r"\AtEndDocument{\par\typeout{heights \the\pagetotal \the\pagegoal}}"
    log = compile_cleanly(host(tmp_path, ["focal"], "twocolumn", layout + measure))
    used, column = map(float, re.search(r"heights ([\d.]+)pt([\d.]+)pt", log).groups())
    assert 100 < used <= column / 2
