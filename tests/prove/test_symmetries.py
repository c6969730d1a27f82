"""The one search for symmetries. The kernel's own checker judges each map."""

import json
from fractions import Fraction
from itertools import combinations, permutations
from pathlib import Path
from random import Random

import pytest

import exactsp
from exactsp import logsumexp
from exactsp.kernel.atoms import ATOMS, LOG_SUM_EXP
from exactsp.kernel.base import Meter
from exactsp.kernel.forms import ONE
from exactsp.kernel.risk import Risk, Term
from exactsp.kernel.symmetry import Orbits
from exactsp.prove.solvers.automorphisms import Graph
from exactsp.prove.symmetry import joining, joining_along

SAMPLES = Path(__file__).parents[1] / "samples"
A, B, C = (0,), (1,), (2,)
# A third of a turn permutes these, and no permutation of x and y with signs does.
TRIANGLE = {A: {"x": 1}, B: {"y": 1}, C: {"x": -1, "y": -1}}


def nll(w, y):
    return logsumexp(map(w.score, w.structures)) - w.score(y)


def exps(forms, weights=(1, 1, 1)):
    return [Term(x, ATOMS["exp"], [form]) for x, form in zip(weights, forms, strict=True)]


def are_joined(risk, outputs):
    maps = joining(risk, outputs)
    assert maps is None or Orbits(risk, maps, Meter()).join(outputs)
    return maps is not None


@pytest.mark.parametrize("unit", [1, Fraction(1, 3), 10**40])
def test_a_map_may_mix_the_unknowns(unit):
    forms = [{name: unit * x for name, x in form.items()} for form in TRIANGLE.values()]
    assert are_joined(Risk(exps(forms), {}, TRIANGLE), [A, B, C])


def test_weights_constants_and_the_rest_each_break_a_symmetry():
    forms = list(TRIANGLE.values())
    for risk in (
        Risk(exps(forms, (1, 1, 2)), {}, TRIANGLE),
        Risk(exps([*forms[:2], forms[2] | {ONE: 1}]), {}, TRIANGLE),
        Risk(exps(forms), {"x": Fraction(1, 10**50), "y": Fraction(1, 10**50)}, TRIANGLE),
    ):
        assert are_joined(risk, [A, B])
        assert not are_joined(risk, [A, C])


def test_a_softmax_is_the_same_whatever_its_shift():
    shifted = [{"x": 2}, {"x": 1, "y": 1}, {"y": -1}]  # the triangle, plus x
    assert are_joined(Risk([Term(1, LOG_SUM_EXP, shifted)], {"x": -1}, TRIANGLE), [A, B, C])
    assert not are_joined(Risk([Term(1, LOG_SUM_EXP, shifted)], {}, TRIANGLE), [A, B])


def test_outputs_with_one_score_need_no_map():
    assert joining(Risk([], {}, {A: {"x": 1}, B: {"x": 1}}), [A, B]) == []


def test_a_symmetry_may_hold_only_far_along_the_ray():
    options = [{"x": 1}, {"y": 1}, {"x": 1, "z": 1}]
    half = Fraction(-1, 2)
    risk = Risk([Term(1, LOG_SUM_EXP, options)], {"x": half, "y": half}, {A: {"x": 1}, B: {"y": 1}})
    assert "far" not in joining_along(risk, {"z": "-1"}, [A, B], 1000)  # z can absorb the swap
    risk.terms[0].options.append({"x": 1, "z": 2})
    risk.scores[C] = {"y": 1, "z": 1}
    assert joining_along(risk, {}, [A, B], 1000) == {}
    assert joining_along(risk, {"z": "-1"}, [A, B], 1000)["far"] is True


def test_one_long_cycle_joins_many_classes():
    scores = {(i,): {f"x{i}": 1} for i in range(60)}
    risk = Risk([Term(1, LOG_SUM_EXP, list(scores.values()))], {}, scores)
    assert len(joining(risk, list(scores))) == 1


def test_automorphisms_are_those_of_brute_force():
    random, nodes = Random(0), range(6)
    for _ in range(15):
        edges = {frozenset(pair) for pair in combinations(nodes, 2) if random.random() < 0.4}
        group = [
            list(images)
            for images in permutations(nodes)
            if all(frozenset(images[n] for n in edge) in edges for edge in edges)
        ]
        graph = Graph([])
        graph.tracked = len([graph.node("node") for _ in nodes])
        for edge in edges:
            graph.join(*edge, "edge")
        for n in nodes:
            wanted = [images for images in group if images[0] == n]
            assert graph.automorphism([(0, n)]) in (wanted or [None])


@pytest.mark.parametrize("sample", ["format-2/smooth-symmetry", "format-1/enclosure-symmetry"])
@pytest.mark.parametrize("loss", ["nll", nll])
def test_the_saved_ties_are_found_afresh(sample, loss):
    claim = json.loads((SAMPLES / f"{sample}.cert.json").read_text())["claim"]
    p = exactsp.space(claim["space"], claim["size"]).distribution(claim["distribution"])
    theorem = exactsp.check(p, loss)
    assert theorem.verdict == claim["verdict"] == "tie"
    assert theorem.certificate["evidence"]["symmetries"]
