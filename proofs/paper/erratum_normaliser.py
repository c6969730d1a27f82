from sympy import Symbol, exp, log

import exactsp


@exactsp.proof(kind="erratum")
def test_erratum_normaliser() -> exactsp.Steps:
    """Head selection's normaliser should include the root; as printed, the risk has no minimum."""
    figure_2 = exactsp.space("multi-root", 2).distribution({"0 1": 0.4, "0 0": 0.3, "2 0": 0.3})
    t = Symbol("t", positive=True)
    words = (1, 2)
    w = {f"{m}={h}": t if h == 0 else 0 for m in words for h in (0, *words) if h != m}
    gold = sum(w[part] * x for part, x in figure_2.marginals.items())
    as_printed = -gold + sum(log(sum(exp(w[f"{m}={h}"]) for h in words if h != m)) for m in words)
    what = "on Figure 2, with root scores t and others 0, the printed risk is −13t/10"
    yield exactsp.same(what, as_printed, -13 * t / 10)


if __name__ == "__main__":
    exactsp.run(test_erratum_normaliser)
