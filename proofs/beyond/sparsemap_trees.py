import exactsp


@exactsp.proof
def test_sparsemap_trees() -> exactsp.Steps:
    """SparseMAP fails on trees, as twins say it must.

    Checked: twins on single-root trees of three words, and one strict failure on the same space.
    """
    trees = exactsp.space("single-root", 3)
    yield exactsp.decide(trees, "any-marginal").expect("not-consistent")
    p = trees.counts({"0 1 1": 11, "2 0 2": 8, "2 0 1": 5, "0 1 2": 1})
    yield exactsp.check(p, "sparsemap").expect("inconsistent", bayes=["0 1 1"])


if __name__ == "__main__":
    exactsp.run(test_sparsemap_trees)
