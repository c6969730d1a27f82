"""Calls of a loss share structures and normalisers, and no call can tell."""

import copy
import operator
import pickle

import pytest

import exactsp
from exactsp import logsumexp, maximum
from exactsp.model.scores import Scores, Unknowns

BITS = exactsp.space("bio", 2).kernel
CHANGES = [
    lambda z: operator.setitem(z, 1, "O"),
    lambda z: operator.delitem(z, 1),
    lambda z: operator.ior(z, {1: "O"}),
    lambda z: z.update({1: "O"}),
    lambda z: z.pop(1),
    lambda z: z.popitem(),
    lambda z: z.clear(),
]


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_counts_in_its_own_call_and_in_no_other(change):
    unknowns = Unknowns(BITS)
    w = Scores(unknowns)
    before = [dict(z) for z in w.structures]
    z = next(z for z in w.structures if z[1] == "B")
    old = w.score(z).expand().scores
    change(z)
    assert w.score(z).expand().scores == w.score(dict(z)).expand().scores != old
    w.structures.pop()
    assert [dict(z) for z in Scores(unknowns).structures] == before


@pytest.mark.parametrize(
    "copied", [copy.copy, copy.deepcopy, lambda z: pickle.loads(pickle.dumps(z))]
)
def test_a_copy_is_a_structure_of_its_own(copied):
    w = Scores(Unknowns(BITS))
    z = next(z for z in w.structures if z[1] == "B")
    other = copied(z)
    other[1] = "O"
    assert z[1] == "B"
    assert w.score(other).expand().scores != w.score(z).expand().scores


def test_only_the_same_function_of_the_same_options_is_reused():
    w = Scores(Unknowns(BITS))
    scores = [w.score(z) for z in w.structures]
    whole = logsumexp(scores)
    assert logsumexp(w.score(z) for z in w.structures) is whole
    for other in maximum(scores), logsumexp(scores[:-1]), logsumexp(scores[:-1], scores[0]):
        assert other.expand().nodes != whole.expand().nodes
