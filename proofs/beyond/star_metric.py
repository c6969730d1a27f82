import exactsp


@exactsp.proof
def test_star_metric() -> exactsp.Steps:
    """The structured hinge fails on a tree metric: Fei and Luo (2026), arXiv 2608.27203.

    Checked: one score an output, a star with three leaves and unit edges, the length of the path as
    the cost, and mass 1/3 on each leaf. The Bayes output is the centre.
    """
    leaves = ["a", "b", "c"]
    star = exactsp.space("multiclass", labels=["centre", *leaves])
    nodes = star.structures
    path = {y: {z: (y in leaves) + (z in leaves) for z in nodes if z != y} for y in nodes}
    theorem = exactsp.check(star.counts(dict.fromkeys(leaves, 1)), "hinge", cost=path)
    yield theorem.expect("inconsistent", bayes=["centre"], risk=2, regret="1/3")


if __name__ == "__main__":
    exactsp.run(test_star_metric)
