"""A certificate that was once accepted stays accepted, however the kernel prices its work.

Each sample spent 85% to 100% of the limit on arithmetic when it was saved, and they spend it on
different steps. Those named `many` do so on many small numbers, those named `long` on a few long
ones. If one is rejected, change the price, not the sample.
"""

from fractions import Fraction
from pathlib import Path

import pytest

import exactsp

FOLDER = Path(__file__).parents[1] / "samples" / "near-limits"
VERDICT_AND_REGRET = {
    "affine-independence-long": ("consistent", None),
    "arborescence-long": ("tie", Fraction(1, 2)),
    "arborescence-many-sets": ("tie", Fraction(1, 2)),
    "cost-table-long": ("inconsistent", Fraction(10**3000 + 3, 325 * 10**3000 + 1)),
    "disjoint-parts-witness": ("tie", None),
    "distribution-many-trees": ("tie", None),
    "eisner-long": ("consistent", 0),
    "enclosure-nll-long": ("consistent", 0),
    "exact-nll-long": ("consistent", 0),
    "exact-one-vs-all-long": ("consistent", 0),
    "exact-one-vs-each-many": ("consistent", 0),
    "factors-high-powers": ("consistent", 0),
    "factors-many": ("consistent", 0),
    "free-slots": ("consistent", None),
    "greedy-hamming-long": ("consistent", 0),
    "hamming-bayes-long": ("consistent", 0),
    "hinge-long": ("consistent", 0),
    "hinge-many": ("consistent", 0),
    "marginals-long": ("inconsistent", Fraction(10**3141 + 1, 10**3142 + 1)),
    "maximum-lists-many": ("tie", Fraction(1, 2)),
    "own-loss-long": ("consistent", 0),
    "own-loss-many-long-rivals": ("consistent", 0),
    "own-max-many": ("consistent", 0),
    "pieces-explicit-search": ("consistent", 0),
    "pieces-many": ("inconsistent", Fraction(1, 10)),
    "pieces-permutation-search": ("consistent", 0),
    "pieces-projective-links": ("consistent", 0),
    "piecewise-many-steps": ("consistent", 0),
    "sparsemap-long": ("inconsistent", Fraction(10**3043 + 1, 10**3044 + 1)),
    "symmetries-long": ("tie", Fraction(1, 2)),
    "symmetries-many": ("tie", Fraction(1, 2)),
    "tree-counting": ("consistent", 0),
    "twins-long": ("not-consistent", None),
    "viterbi-long": ("tie", Fraction(10**100, 3 * 10**100 + 1)),
    "viterbi-many": ("tie", Fraction(1, 2)),
    "weston-watkins-many": ("consistent", 0),
}


def test_the_table_lists_just_the_samples():
    names = {path.name.removesuffix(".cert.json.gz") for path in FOLDER.iterdir()}
    assert names == set(VERDICT_AND_REGRET)


@pytest.mark.slow
@pytest.mark.parametrize("name", VERDICT_AND_REGRET)
def test_a_certificate_near_the_limit_is_accepted(name):
    theorem = exactsp.verify(FOLDER / f"{name}.cert.json.gz")
    assert (theorem.verdict, theorem.regret) == VERDICT_AND_REGRET[name]


@pytest.mark.slow
def test_one_that_needs_the_allowance_opens_again_once_saved(tmp_path):
    theorem = exactsp.verify(FOLDER / "sparsemap-long.cert.json.gz").export(tmp_path / "saved.json")
    assert exactsp.verify(tmp_path / "saved.json").regret == theorem.regret
