"""Claims with quantifiers as a certificate spells them, and their evidence, made by hand."""

from support.formula_claims import (
    X,
    add,
    certificate,
    claiming,
    exp,
    floor,
    log,
    minus,
    power,
    spelled,
    times,
    unknown,
)

K, COST, A = map(unknown, ("k", "cost", "a"))
ENTROPY = minus(log(X))


def over(a, b):
    return times(a, power(b, -1))


def raised(base, exponent):
    return exp(times(exponent, log(base)))


def a_in(**ends):
    """The range of the parameter a."""
    return {"a": {key.replace("_", "-"): str(x) for key, x in ends.items()}}


def family(gold=0, rival=0, each=0, on="softmax", scale=1, **more):
    formulas = {"scale": scale, "gold": gold, "rival": rival, "each": each} | more
    written = {key: spelled(x) for key, x in formulas.items()}
    return {"name": "own", "form": "family", "over": on} | written


def signs(**given):
    plain = {name: {} for name in ("limits", "falls", "strictly", "smooth", "link")}
    return {"floors": {"f": floor(), "g": floor()}} | plain | given


def falling_as(formula):
    """−h′ in a form that shows its sign."""
    return {"falls": {"as": formula}, "strictly": {"as": formula}}


def every_size(written, parameters=None, **given):
    more = {"parameters": parameters} if parameters else {}
    evidence = {"rule": "family", "signs": signs(**given)}
    return certificate(written, evidence, size={"from": 2}, **more)


def short(rule, space, loss, **more):
    return certificate(loss, {"rule": rule}, space=space, size={"from": 1}, **more)


def bounded(proved, constant, numbers, enough=({},), **given):
    """A bound on top of a proof by exchange."""
    bound = {"constant": spelled(constant), "power": 2, "sharp": False}
    evidence = {"rule": "exchange-bound", "exchange": proved["evidence"], "signs": given}
    evidence |= {"numbers": {key: spelled(x) for key, x in numbers.items()}, "enough": list(enough)}
    return claiming(proved, kind="bound", bound=bound) | {"evidence": evidence}


def by_logs(proved, constant, alpha=1, beta=0, **more):
    return bounded(proved, constant, {"alpha": alpha, "beta": beta}, **more)


def by_curvature(proved, constant, fall, curvature, proof=None, **more):
    plain = {"smooth": {}, "fall": proof or {}, "f": [{}, {}], "g": [{}, {}]}
    return bounded(proved, constant, {"fall": fall, "curvature": curvature}, **plain | more)


KEEP, SHARE = minus(1, A), over(A, K)
FOCAL = every_size(family(times(raised(minus(1, X), A), ENTROPY)), a_in(at_least=0))
SMOOTHING = every_size(
    family(times(KEEP, ENTROPY), each=times(SHARE, ENTROPY)),
    a_in(at_least=0, below=1),
    **falling_as(over(KEEP, X)),
)
SMOOTHING_BOUND = by_logs(
    SMOOTHING, times("1/2", power(KEEP, 2)), add(KEEP, SHARE), SHARE, enough=[{"as": "0"}]
)
