"""The answer to a quantified question is about that question, and no near one."""

from fractions import Fraction

import pytest

import exactsp


def entropy(w, y):
    return -exactsp.log(w.softmax(1)[y[1]])


def first_rivals(w, y):
    return sum(exactsp.exp(w.score(z) - w.score(y)) for z in w.structures[:3000] if z != y)


def undefined_past_50(w, y):
    q = w.softmax(1)[y[1]] + Fraction(1, len(w.structures)) - Fraction(1, 50)
    return -exactsp.exp(exactsp.log(q))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("own", "reason"), [(first_rivals, "3000"), (undefined_past_50, "size 51")]
)
def test_a_function_that_leaves_its_formula_late_is_not_proved(own, reason):
    with pytest.raises((exactsp.Undecided, exactsp.InputError), match=reason):
        exactsp.decide(exactsp.space("multiclass", "any"), own, budget=1)


def test_a_stated_bound_is_not_refuted_outside_the_range_of_its_parameter():
    weight, large = exactsp.parameter("a", above=0), exactsp.parameter("a", at_least=1)
    space, stated = exactsp.space("multiclass", 2), (1 / (2 * large), 2)
    with pytest.raises(exactsp.InputError, match="one range in the bound"):
        exactsp.bound(space, lambda w, y: weight * entropy(w, y), at_least=stated)
