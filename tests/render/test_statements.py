"""What is shown beside a verdict is true, whoever wrote the certificate."""

import random
import re
from collections import defaultdict
from decimal import Decimal
from fractions import Fraction
from itertools import product
from math import prod

import pytest

import exactsp
from exactsp import logsumexp
from exactsp.api.setting import make_setting
from exactsp.prove import instance
from exactsp.render.document import Detail
from exactsp.render.formats.plain import plain as as_text
from exactsp.render.proof import proof as passages
from exactsp.render.proof.instance import interval
from exactsp.write.export import export
from support import brute
from support.proved import proof


def theorem(space, size, loss, p, evidence, verdict="consistent", **more):
    claim = {"kind": "instance", "space": space, "size": size, "loss": loss, "target": "zero-one"}
    claim |= {"decoder": "map", "verdict": verdict, "distribution": p} | more
    return exactsp.verify({"format": 1, "claim": claim, "evidence": evidence})


def latex(proved):
    return export(proved.kernel, "latex").decode()


def shown(proved):
    table = passages(proved.kernel, Detail.SCREEN)[0]
    return {name.text: as_text(value) for name, _, value, _ in table.rows}


@pytest.mark.parametrize("name", ["multilabel", "bio", "single-root", "projective-multi-root"])
def test_an_inequality_has_the_best_of_each_side_or_is_not_claimed(name):
    space, Y, rng, claimed = (
        exactsp.space(name, 3),
        brute.space(name, 3),
        random.Random(name),
        set(),
    )
    for _, target, decoder, whole in product(
        range(8), ("zero-one", "hamming"), ("map", "marginal"), (0, 99)
    ):
        counts = {y: rng.randint(1, 4) for y in rng.sample(list(Y), 4)}
        setting = make_setting(space.kernel, "separable", target, decoder)
        proved = exactsp.Theorem(instance.prove(setting, space.counts(counts).kernel, whole))
        mu, bayes = brute.marginals(Y, counts), brute.bayes(Y, counts, target)
        value = {y: (prod if decoder == "map" else sum)(mu[part] for part in Y[y]) for y in Y}
        assert shown(proved).items() <= {(y, str(x)) for y, x in value.items()}
        if proved.inequality:
            sides = (max(value[y] for y in Y if (y in bayes) == side) for side in (True, False))
            assert proved.inequality[::2] == tuple(sides)
            claimed.add((whole, proved.verdict))
    assert {(0, "inconsistent"), (99, "consistent")} <= claimed


def test_a_long_sentence_names_no_strongest_rival_that_was_not_proved():
    proved = exactsp.check({"1 1" + " 0" * 9: 0.6, "0 0" + " 0" * 9: 0.4}, space="multilabel")
    assert proved.inequality is None
    assert "strongest" not in latex(proved) and "because" not in str(proved)
    assert "worked out for display" in latex(proved)
    assert exactsp.check({"1 1": 0.6, "0 0": 0.4}, space="multilabel").inequality[2] == Fraction(
        6, 25
    )


def test_an_incomplete_list_promises_neither_more_nor_less():
    evidence = {"rule": "inference", "bayes": {"structures": ["O"], "complete": False}}
    proved = theorem("bio", 1, "nll", {"O": "1"}, evidence, target="hamming", decoder="marginal")
    assert "O, and perhaps others" in str(proved)
    for key in ("bayes", "predicted"):
        with pytest.raises(exactsp.FalseClaim, match="does not prove the whole set"):
            proved.expect("consistent", **{key: ["O"]})


def test_expect_does_not_take_the_first_hundred_predictions_for_all():
    bits = exactsp.space("multilabel", 7)
    proved = exactsp.check(bits.counts(dict.fromkeys(bits.structures, 1)))
    assert len(proved.predicted) == 100
    with pytest.raises(exactsp.FalseClaim, match="predicted"):
        proved.expect("consistent", predicted=proved.predicted)
    proved.expect("consistent", predicted=bits.structures)


def test_blocks_of_both_kinds_give_probabilities():
    exact = {"rule": "exact", "u": {"1=1": "4"}, "d": {}}
    enclosed = {"rule": "enclosure", "u": {"2=1": "4"}, "d": {}, "dual": [["1", "4"]]}
    blocks = [{"slots": [1], "optimum": exact}, {"slots": [2], "optimum": enclosed}]
    p = {"1 1": "4/5", "0 0": "1/5"}
    proved = theorem("multilabel", 2, "nll", p, {"rule": "pieces", "pieces": blocks})
    assert shown(proved) == {"1 1": "16/25", "0 0": "1/25"}


def test_an_interval_is_rounded_outwards():
    rng, kinds = random.Random(0), set()
    for _ in range(500):
        low = Fraction(rng.randint(1, 10**9), 3 * 10 ** rng.randint(8, 12))
        high = low * (1 + Fraction(1, 10 ** rng.randint(0, 9)))
        text = interval(low, high)
        kinds.add(text[0] == "≈")
        if text[0] == "≈":  # both ends round to it
            half = Fraction(5 * Decimal(10) ** (Decimal(text[1:]).adjusted() - 6))
            assert all(abs(x - Fraction(Decimal(text[1:]))) <= half for x in (low, high))
        else:
            left, right = (Fraction(Decimal(x)) for x in text.split(" to "))
            assert left <= low < high <= right
    assert kinds == {True, False}


@pytest.mark.parametrize("u", ["1001/500", "2"])
def test_a_listed_symmetry_is_not_a_tie(u):
    identity = {part: {part: "1"} for part in ("1=1", "1=2")}
    evidence = {"rule": "enclosure", "u": {"1=1": u}, "d": {}, "dual": [["2", "1"]]}
    p = {"1": "2/3", "2": "1/3"}
    assert "so they tie" not in latex(
        theorem("multiclass", 2, "nll", p, evidence | {"symmetries": [identity]})
    )


def test_an_infinite_score_is_shown_as_infinite():
    proved = exactsp.check({"a": 1, "b": 0}, "one-vs-all", space="multiclass")
    assert (shown(proved), proved.inequality) == ({"a": "+inf", "b": ""}, None)
    assert r"$+\infty $ & predicted" in latex(proved)


def test_scores_that_run_to_infinity_together_are_shown_as_relative():
    evidence = {"rule": "exact", "u": {"1=1": "2"}, "d": {"1=1": "-1", "1=2": "-1"}}
    proved = theorem("multiclass", 2, "nll", {"1": "2/3", "2": "1/3"}, evidence)
    assert "over a factor" in latex(proved) and "exp(score) of" not in str(proved)


def weighted(w, y):
    weight = {"B": 3, "I": 3, "O": 1}
    return sum(weight[y[i]] * (logsumexp(w[i, v] for v in w.values(i)) - w[i, y[i]]) for i in y)


def plain(source):
    """Without stacked fractions, fonts and sized brackets."""
    source = re.sub(r"\\tfrac\{(\d+)\}\{(\d+)\}", r"\1/\2", source)
    return re.sub(r"\\texttt\{([\w ]+)\}", r"\1", re.sub(r"\\big[lr]", "", source))


def solution(steps):
    """exp w as the page states it, by part: from the marginals, or from the point."""
    if "marginals" in steps:
        entries = re.findall(r"μ\[(\d=\w)\] = (?:[^,]* = )?([\d/]+),", steps["marginals"])
        return defaultdict(int, {part: Fraction(x) for part, x in entries})
    stated = defaultdict(lambda: 1)
    for part, minus, x in re.findall(r"w\[(\d=\w)\] = (-)?log\(([\d/]+)\)", steps["optimum"]):
        stated[part] = Fraction(x) ** (-1 if minus else 1)
    return stated | dict.fromkeys(re.findall(r"d\[(\d=\w)\] = -", steps["optimum"]), 0)


@pytest.mark.parametrize("loss", [weighted, "separable", "nll"])
@pytest.mark.parametrize("counts", [{"O O": 2, "O B": 1}, {"B B": 4, "B O": 2, "O B": 2, "O O": 1}])
@pytest.mark.parametrize("shift", [1, 7])
def test_the_table_of_scores_follows_from_the_solution(loss, counts, shift):
    bio = exactsp.space("bio", 2)
    certificate = exactsp.check(bio.counts(counts), loss).certificate
    evidence, second = certificate["evidence"], ("2=B", "2=I", "2=O")
    if "u" in evidence:
        u = evidence["u"]
        u |= {part: str(Fraction(u.get(part, 1)) * shift) for part in second}
    elif shift > 1:
        evidence["logs"][str(shift)] = dict.fromkeys(second, "1")
    proved = exactsp.verify(certificate)
    stated = solution(proof(proved, Detail.PAGE))
    for y, value in shown(proved).items():
        assert Fraction(value) == prod(stated[part] for part in bio.parts(y)), y


def test_scores_with_a_rational_shift_are_still_compared_exactly():
    certificate = exactsp.check({"B": 0.4, "O": 0.6}, weighted, space="bio").certificate
    certificate["evidence"] |= {"w": {"1=B": "1/3", "1=O": "1/3"}, "logs": {"2": {"1=B": "1"}}}
    proved = exactsp.verify(certificate)
    assert proved.inequality == (1, "<", 2) and "over a factor" in str(proved)


def test_a_notebook_shows_the_inequality_of_the_terminal():
    proved = exactsp.check({"0 1": 0.4, "0 0": 0.3, "2 0": 0.3}, space="multi-root")
    assert "7/25 < 21/50" in str(proved) and "7/25 &lt; 21/50" in proved._repr_html_()


def squares(w, y):
    return sum((1 + (z == y)) * exactsp.square(w.score(z) - (z == y)) for z in w.structures)


@pytest.mark.parametrize("loss", ["separable", "nll", "hinge", "weston-watkins", weighted, squares])
def test_the_arithmetic_on_the_page_is_right(loss):
    p = exactsp.space("bio", 2).counts({"B B": 4, "B O": 2, "O B": 2, "O O": 1})
    source, checked = plain(latex(exactsp.check(p, loss, target="hamming"))), 0
    for formula in re.findall(r"\$(.*?)\$", source):
        formula = formula.replace(r"\cdot", "*").replace(r"\,(", "*(")
        sides = [side for side in formula.split(" = ") if re.fullmatch(r"[-\d][-+*/()\d ]*", side)]
        exact = [re.sub(r"\d+", r"Fraction(\g<0>)", side) for side in sides]
        assert len({eval(side) for side in exact}) <= 1, formula
        checked += len(sides) > 1
    assert checked >= 8


def test_a_trial_point_gives_no_reason():
    def nll(w, y):
        return logsumexp(map(w.score, w.structures)) - w.score(y)

    p = exactsp.space("single-root", 3).counts(
        {"2 3 0": 5, "0 1 1": 2, "0 1 2": 3, "0 3 1": 1, "3 0 2": 1}
    )
    proved = exactsp.check(p, nll)
    assert "because" not in str(proved) and "trial point" in latex(proved)
    assert proved.inequality is None


def test_a_long_point_is_not_said_to_be_complete():
    classes = exactsp.space("multiclass", 300)
    source = latex(exactsp.check(classes.counts({y: int(y) for y in classes.structures}), "nll"))
    assert "wherever the certificate gives no value" in source


def test_twins_speak_only_of_losses_that_have_an_optimum():
    assert (
        "that has an optimum" in exactsp.decide(exactsp.space("bio", 2), "any-marginal").statement
    )


def test_a_tie_on_every_distribution_is_only_the_worst_case():
    assert "at worst" in repr(exactsp.decide(exactsp.space("permutation", 2), decoder="greedy"))


def test_a_users_loss_is_not_taken_for_the_built_in_of_its_name(tmp_path):
    @exactsp.loss(name="nll")
    def impostor(w, y):
        return weighted(w, y)

    proved = exactsp.check({"B": 0.6, "O": 0.4}, impostor, space="bio")
    assert "user-defined loss" in proved.statement and "log-likelihood" not in latex(proved)
    proved.export(tmp_path / "a.v")
    assert "Definition losses" in (tmp_path / "a.v").read_text()  # its own formula


def of_the_sum(times):
    def loss(w, y):
        total = times * (w[1, "1"] + w[1, "2"])
        return exactsp.softplus(total) - total / 3

    return exactsp.check(exactsp.space("multiclass", 2).counts({"1": 1, "2": 1}), loss).certificate


def test_no_lopsided_solution_is_printed_for_a_symmetric_optimum():
    swap = {"1=1": {"1=2": "1"}, "1=2": {"1=1": "1"}}
    evidence = {"rule": "smooth", "u": {"1=1": "5", "1=2": "1/9"}, "d": {}, "dual": [["2", "1"]]}
    evidence |= {"losers": {}, "symmetries": [swap]}
    source = latex(exactsp.verify(of_the_sum(1) | {"format": 2, "evidence": evidence}))
    assert "SymPy" not in source and "tie at some optimum" in source


def test_a_gauge_with_long_powers_is_not_expanded():
    evidence = {"rule": "own-loss", "u": {"1=1": "100003", "1=2": "1/100004"}, "d": {}}
    evidence |= {"dual": [["2", "1"]], "losers": {}}
    source = latex(exactsp.verify(of_the_sum(1000) | {"format": 2, "evidence": evidence}))
    assert r"2^{\frac{999}{1000}}" in source and len(source) < 20_000


def test_every_optimum_is_said_to_fail_only_where_none_succeeds():
    def blind(w, y):
        """It sees only the sum of the scores, so some optimum puts either class first."""
        total = w[1, "1"] + w[1, "2"]
        return exactsp.softplus(total) - total / 3

    some = exactsp.check(exactsp.space("multiclass", 2).counts({"1": 3, "2": 2}), blind)
    every = exactsp.check({"0 1": 0.4, "0 0": 0.3, "2 0": 0.3}, space="multi-root")
    assert (some.verdict, some.kernel.outcome.every_optimum_fails) == ("inconsistent", False)
    assert (every.verdict, every.kernel.outcome.every_optimum_fails) == ("inconsistent", True)
    for theorem, true, false in ((some, "some", "every"), (every, "every", "some")):
        for text in (theorem.statement, latex(theorem).split(r"\begin{proof}")[0]):
            assert f"{true} optimum" in text and f"{false} optimum" not in text
