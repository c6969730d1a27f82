"""Formulas as a certificate spells them, and the evidence of boxes and exchange, made by hand."""

from fractions import Fraction


def spelled(x):
    return x if isinstance(x, list) else str(x)


def operation(name):
    return lambda *arguments: [name, *map(spelled, arguments)]


unknown, add, times, power = map(operation, ("unknown", "sum", "product", "power"))
exp, log, top, gap, pool = map(operation, ("exp", "log", "max", "gap", "log-sum-exp"))
X = unknown("x")


def minus(a, b=None):
    return times(-1, a) if b is None else add(a, times(-1, b))


def square(x):
    return power(x, 2)


def absolute(x):
    return top(x, minus(x))


def softmax(*options):
    return [["softmax", spelled(x), pool(*options)] for x in options]


def sigmoid(x):
    return softmax(0, x)[1]


def focal(x):
    return minus(times(square(minus(1, x)), log(x)))


def names(k):
    return [f"1={j + 1}" for j in range(k)]


def scores(k):
    return list(map(unknown, names(k)))


def by_class(entries):
    return {str(j + 1): spelled(x) for j, x in enumerate(entries)}


def loss(golds, own_scores=None, **more):
    written = {"name": "own", "form": "formula", "shared": [], "gold": by_class(golds)}
    return written | ({"scores": by_class(own_scores)} if own_scores else {}) | more


def each_class(xs, f, g=lambda x: 0):
    """f(x_t) + Σ g(x_j) over the other j, for each gold t."""
    return [add(f(x), *(g(y) for y in xs if y is not x)) for x in xs]


def proportions(*counts):
    return by_class([Fraction(n, sum(counts)) for n in counts])


def certificate(written, evidence, counts=None, **more):
    """On classes, about every distribution unless there are counts."""
    claim = {"kind": "instance" if counts else "all", "space": "multiclass", "loss": written}
    claim["size"] = more.get("size") or len(written["gold"])
    claim |= {"target": "zero-one", "decoder": "map", "verdict": "consistent"}
    claim["distribution"] = proportions(*counts) if counts else "all"
    return {"format": 3, "claim": claim | more, "evidence": evidence}


def claiming(honest, **keys):
    return honest | {"claim": honest["claim"] | keys}


def showing(honest, **keys):
    return honest | {"evidence": honest["evidence"] | keys}


def affine(name=None, **more):
    return {"scores": {name: "1"} if name else {}} | more


def chart(softmaxes=(), reals=()):
    """`None` is the option 0."""
    rows = [list(map(affine, row)) for row in softmaxes]
    forms = [x if isinstance(x, dict) else affine(x) for x in reals]
    return {"softmaxes": rows, "reals": forms, "defined": {}}


def split(name, at, below=None, above=None):
    return {"split": name, "at": str(at), "below": below or {}, "above": above or {}}


def halving(name, depth, low=Fraction(0), high=Fraction(1)):
    """Equal pieces, each with the mean-value form about its middle."""
    middle = (low + high) / 2
    if not depth:
        return {"centre": {name: str(middle)}}
    below, above = halving(name, depth - 1, low, middle), halving(name, depth - 1, middle, high)
    return split(name, middle, below, above)


def boxes(coordinates, point, losers, floor=None):
    """`losers` gives each its rivals and its proof."""
    listed = {z: {"rivals": rivals, "proof": proof} for z, (rivals, proof) in losers.items()}
    at = {name: str(x) for name, x in point.items()}
    return {"rule": "boxes", **coordinates, "point": at, "floor": floor or {}, "losers": listed}


def floor(offset=0, proof=None):
    return {"offset": spelled(offset), "proof": proof or {}}


def limit(offset=0, slope=1, proof=None):
    return floor(offset, proof) | {"slope": spelled(slope)}


def weights(rows, scale=1):
    return {"scale": str(scale), "rows": [[str(mass), str(offset)] for mass, offset in rows]}


def exchange(coordinates, over, truths, f, g=0, link=X, **signs):
    """With the weights of the 0-1 cost, and every sign read off without a split."""
    plain = {name: {} for name in ("limits", "falls", "strictly", "smooth", "link")}
    return {
        "rule": "exchange",
        **coordinates,
        "over": over,
        "f": spelled(f),
        "g": spelled(g),
        "link": link,
        "signs": {"floors": {"f": floor(), "g": floor()}} | plain | signs,
        "by-slot": False,
        "weights": [weights([(1, 0)] * truths)],
        "rests": ["0"] * truths,
        "without": [[] for _ in range(truths)],
    }
