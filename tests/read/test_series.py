"""A pandas `Series` is a distribution."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import exactsp

TREES = [(0, 1, 1), (0, 1, 1), (0, 1, 2), (2, 0, 2), (3, 0, 2)]
FIFTH = Fraction(1, 5)
EXPECTED = {"0 1 1": 2 * FIFTH, "0 1 2": FIFTH, "2 0 2": FIFTH, "3 0 2": FIFTH}
COLUMNS = {
    "tuples": pd.Series(TREES),
    "numpy": pd.Series([tuple(np.array(y)) for y in TREES]),
    "text": pd.Series([" ".join(map(str, y)) for y in TREES]),
    "frame": pd.DataFrame(TREES),
    "frame of floats": pd.DataFrame(TREES, dtype=float),
}


@pytest.mark.parametrize("dtype", ["float64", "float32", "Float32", "Float64", "object"])
@pytest.mark.parametrize("column", COLUMNS)
def test_value_counts(column, dtype):
    p = COLUMNS[column].value_counts(normalize=True).astype(dtype)
    theorem = exactsp.check(p, space="single-root")
    assert (theorem.bayes, theorem.predicted, theorem.regret) == (["0 1 1"], ["0 1 2"], FIFTH)
    space = exactsp.space("single-root", 3)
    assert dict(space.distribution(p)) == EXPECTED
    assert dict(space.counts(COLUMNS[column].value_counts())) == EXPECTED


@pytest.mark.parametrize("dtype", ["int64", "Int8", "float64", "category"])
def test_classes_that_are_numbers(dtype):
    p = pd.Series([2, 2, 1], dtype=dtype).value_counts(normalize=True).astype("float32")
    space = exactsp.space("multiclass", labels=["1", "2"])
    assert dict(space.distribution(p)) == {"1": Fraction(1, 3), "2": Fraction(2, 3)}
    assert exactsp.check(p, space="multiclass").bayes == ["2"]
    assert dict(space.counts({np.int64(2): 1})) == {"2": 1}


def test_derive():
    p = pd.Series({"a": 0.25, "b": 0.75})
    ours, theirs = (exactsp.derive(x, "nll", space="multiclass") for x in (p, p.to_dict()))
    assert ours == theirs


@pytest.mark.parametrize(
    ("p", "cause"),
    [
        (pd.Series([0.5, 0.5, 0.5], ["a", "b", "a"]), "gives 'a' twice"),
        (pd.Series([0.5, 0.5], [1, "1"]), "one structure twice"),
        (pd.Series([1, pd.NA], ["a", "b"], dtype="Float64"), "of 'b' has no value"),
        (pd.Series([1, np.nan], ["a", "b"]), "of 'b' has no value"),
        (pd.Series(["a", pd.NA]).value_counts(dropna=False), "index .* missing value"),
        (pd.Series([0.5, 0.5], [("a", 1), ("a", np.nan)]), "index .* missing value"),
        (pd.DataFrame({"p": [1]}), "or a Series"),
    ],
)
def test_refusals(p, cause):
    with pytest.raises(exactsp.InputError, match=cause):
        exactsp.check(p, space="multiclass")
