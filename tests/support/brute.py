"""An oracle for the tests. It works from the definitions and shares no code with exactsp.

    Y = brute.space("bio", 2)                   # spelling -> its parts: "B I" -> ("1=B", "2=I")
    brute.answer(Y, {"B I": 3, "O O": 1}, "nll", target="hamming", decoder="map")
    brute.answer_claim(certificate["claim"])    # the same, for a claim of kind `instance`
    brute.marginals(Y, p), brute.bayes(Y, p), brute.scores(Y, p, "nll")

A distribution maps spellings to weights that `Fraction` accepts; they are normalised here.
Spaces are found by filtering all assignments, so keep them small.
"""

from decimal import Decimal, localcontext
from fractions import Fraction
from itertools import permutations, product
from math import prod
from typing import NamedTuple

SMOOTH = ("separable", "nll", "one-vs-all", "one-vs-each")


class Answer(NamedTuple):
    verdict: str
    bayes: set
    predicted: set  # spellings; an ill-formed output of `greedy` is its tuple of parts
    regret: Fraction | None


def _tags(closed, size, labels):
    suffixes = [f"-{label}" for label in labels] or [""]
    if size == 0:
        yield ()
    for length in range(1, size + 1):
        if not closed:
            mention = "B" + "I" * (length - 1)
        else:
            mention = "S" if length == 1 else "B" + "I" * (length - 2) + "E"
        chunks = [tuple(tag + suffix for tag in mention) for suffix in suffixes]
        for chunk in chunks + [("O",)] * (length == 1):
            for rest in _tags(closed, size - length, labels):
                yield chunk + rest


def _trees(name, size, labels):
    words = range(1, size + 1)
    for heads in product(range(size + 1), repeat=size):
        reached = {0}
        for _ in words:
            reached |= {word for word in words if heads[word - 1] in reached}
        arcs = [sorted(arc) for arc in zip(words, heads, strict=True)]
        if len(reached) <= size or ("single" in name and heads.count(0) != 1):
            continue
        if "projective" in name and any(a < c < b < d for a, b in arcs for c, d in arcs):
            continue
        for chosen in product([f":{label}" for label in labels] or [""], repeat=size):
            yield [f"{head}{label}" for head, label in zip(heads, chosen, strict=True)]


def _brackets(first, last):
    if first == last:
        yield str(first), {(first, last)}
    for middle in range(first, last):
        for (a, left), (b, right) in product(_brackets(first, middle), _brackets(middle + 1, last)):
            yield f"({a} {b})", left | right | {(first, last)}


def _parts(values):
    return tuple(f"{slot}={value}" for slot, value in enumerate(values, 1))


def space(name, size=None, labels=None, structures=None):
    """Each structure's spelling, with its parts: one a slot, in a fixed order of slots."""
    labels = list(labels or ())
    if name == "bracketing":
        spans = [(i, j) for i in range(1, size + 1) for j in range(i, size + 1)]
        return {
            y: tuple(f"{i}-{j}={'in' if (i, j) in held else 'out'}" for i, j in spans)
            for y, held in _brackets(1, size)
        }
    if name == "bio-bigram":
        return {
            " ".join(y): _parts(f"{a}>{b}" for a, b in zip(("^", *y), y, strict=False))
            for y in _tags(False, size, labels)
        }
    if name == "multiclass":
        rows = [[label] for label in labels or map(str, range(1, size + 1))]
    elif name == "multilabel":
        rows = product("01", repeat=size)
    elif name in ("bio", "bioes"):
        rows = _tags(name == "bioes", size, labels)
    elif name == "permutation":
        rows = permutations(map(str, range(1, size + 1)))
    elif name == "explicit":
        rows = [y.split() for y in structures]
    elif name.endswith("-root"):
        rows = _trees(name, size, labels)
    else:
        raise ValueError(name)
    return {" ".join(row): _parts(row) for row in rows}


def normalise(weights):
    total = sum(map(Fraction, weights.values()))
    return {y: Fraction(x) / total for y, x in weights.items() if Fraction(x)}


def marginals(Y, p):
    """The marginal of every part that some structure holds."""
    mu = {part: Fraction(0) for parts in Y.values() for part in parts}
    for y, x in normalise(p).items():
        for part in Y[y]:
            mu[part] += x
    return mu


def expected_costs(Y, p, target="zero-one", cost=None):
    def price(truth, y):
        if target == "cost":
            return Fraction(cost[truth].get(y, 0))
        return len(set(Y[y]) - set(Y[truth])) if target == "hamming" else int(y != truth)

    p = normalise(p)
    return {y: sum(x * price(truth, y) for truth, x in p.items()) for y in Y}


def _best(values, slack=0):
    top = max(values.values())
    return {y for y, x in values.items() if top - x <= slack}


def bayes(Y, p, target="zero-one", cost=None):
    return _best({y: -x for y, x in expected_costs(Y, p, target, cost).items()})


def _choices(Y, gold, loss):
    """The loss for `gold` is Σ −log softmax(options)[right]. None is the option of score 0."""
    if loss == "nll":
        return [(tuple(Y), gold)]
    if loss == "one-vs-all":
        return [((None, y), y if y == gold else None) for y in Y]
    if loss == "one-vs-each":
        return [(tuple(sorted((gold, y))), gold) for y in Y if y != gold]
    raise ValueError(loss)


def _hopeless(vectors, terms):
    """The options that can fall infinitely far behind while no right option does."""
    from scipy.optimize import linprog

    gaps = [
        (options, y, right)
        for options, rights in terms.items()
        for right in rights
        for y in options
        if y != right
    ]
    if not gaps:
        return set()
    pairs = list(dict.fromkeys((y, right) for _, y, right in gaps))
    width = len(vectors[None])
    rows = [
        [a - b for a, b in zip(vectors[y], vectors[right], strict=True)]
        + [int(i == j) for j in range(len(pairs))]
        for i, (y, right) in enumerate(pairs)
    ]
    bounds = [(None, None)] * width + [(0, 1)] * len(pairs)
    found = linprog([0] * width + [-1] * len(pairs), rows, [0] * len(rows), bounds=bounds)
    behind = {pair for pair, gap in zip(pairs, found.x[width:], strict=True) if gap > 0.5}
    return {(options, y) for options, y, right in gaps if (y, right) in behind}


def _solve(rows):
    """Gauss-Jordan elimination on a positive definite system with its right side appended."""
    for i in range(len(rows)):
        pivot = rows[i] = [x / rows[i][i] for x in rows[i]]
        for k, row in enumerate(rows):
            if k != i and row[i]:
                rows[k] = [x - row[i] * y for x, y in zip(row, pivot, strict=True)]
    return [row[-1] for row in rows]


def _newton(vectors, terms, dropped, digits):
    n = len(vectors[None])
    held = {y: [i for i, x in enumerate(vector) if x] for y, vector in vectors.items()}
    w = [Decimal(0)] * n
    for _ in range(100 * digits):
        mass = {y: sum((w[i] for i in held[y]), Decimal(0)).exp() for y in held}
        # The ridge only picks a step among those that differ by a gauge.
        rows = [[Decimal(i == j).scaleb(-2 * digits) for j in range(n + 1)] for i in range(n)]
        for options, rights in terms.items():
            kept = [y for y in options if (options, y) not in dropped]
            weights = {y: Decimal(x.numerator) / x.denominator for y, x in rights.items()}
            alpha, z = sum(weights.values()), sum(mass[y] for y in kept)
            mean = {}
            for y in kept:
                share = alpha * mass[y] / z
                for i in held[y]:
                    mean[i] = mean.get(i, 0) + share
                    rows[i][n] += weights.get(y, 0) - share
                    for j in held[y]:
                        rows[i][j] += share
            for i, j in product(mean, repeat=2):
                rows[i][j] -= mean[i] * mean[j] / alpha
        step = _solve(rows)
        size = 2 * max(abs(sum(step[i] for i in parts)) for parts in held.values())
        w = [x + dx / (1 + size) for x, dx in zip(w, step, strict=True)]
        if size < Decimal(1).scaleb(-digits // 2 - 5):
            return {y: Fraction(sum(w[i] for i in held[y])) for y in held if y is not None}
    raise ArithmeticError("Newton's method did not converge")


def _digits(p):
    return 24 + 3 * max(len(str(x.denominator)) for x in normalise(p).values())


def scores(Y, p, loss):
    """A number that rises with the optimal score, for each structure whose score stays finite.

    For `separable` it is the exact product of marginals; otherwise the score, to 24 digits or more.
    """
    p, mu = normalise(p), marginals(Y, p)
    if loss == "separable":
        return {y: x for y in Y if (x := prod(mu[part] for part in Y[y]))}
    vectors = {y: [int(part in Y.get(y, ())) for part in mu] for y in (None, *Y)}
    terms = {}
    for gold, x in p.items():
        for options, right in _choices(Y, gold, loss):
            rights = terms.setdefault(options, {})
            rights[right] = rights.get(right, 0) + x
    dropped = _hopeless(vectors, terms)
    with localcontext(prec=3 * _digits(p) + 10):
        found = _newton(vectors, terms, dropped, _digits(p))
    out = {y for _, y in dropped}
    return {y: x for y, x in found.items() if y not in out}


def predict(Y, p, loss="separable", decoder="map"):
    mu = marginals(Y, p)
    if decoder == "map":
        slack = 0 if loss == "separable" else Fraction(1, 10 ** (_digits(p) - 4))
        return _best(scores(Y, p, loss), slack)
    if decoder == "marginal":
        return _best({y: sum(mu[part] for part in Y[y]) for y in Y})
    slots = [_best({part: mu[part] for part in slot}) for slot in zip(*Y.values(), strict=True)]
    spelling = {parts: y for y, parts in Y.items()}
    return {spelling.get(parts, parts) for parts in product(*slots)}


def answer(Y, p, loss="separable", target="zero-one", decoder="map", cost=None):
    costs = expected_costs(Y, p, target, cost)
    right, predicted = bayes(Y, p, target, cost), predict(Y, p, loss, decoder)
    verdict = "consistent" if predicted <= right else "tie" if predicted & right else "inconsistent"
    regret = max(costs[y] for y in predicted) - min(costs.values()) if predicted <= set(Y) else None
    return Answer(verdict, right, predicted, regret)


def answer_claim(claim):
    Y = space(claim["space"], claim["size"], claim.get("labels"), claim.get("structures"))
    keys = ("distribution", "loss", "target", "decoder")
    return answer(Y, *(claim[key] for key in keys), claim.get("cost"))
