"""Random theorems of every kind can be shown in every format."""

import json
import random
import tomllib
from collections import Counter
from contextlib import suppress
from fractions import Fraction
from xml.etree import ElementTree

import pytest

import exactsp
from exactsp import exp, logsumexp, maximum, softplus, square
from exactsp.coq import NotCovered
from exactsp.prove import Undecided
from exactsp.render import console
from exactsp.render.formats import terminal
from exactsp.render.page import compile_pdf
from exactsp.render.views import verified
from exactsp.write.export import Style, export
from support import quantified_questions, usual_losses
from support.drawing import Drawn

LABELS = [
    "a",
    "B-PER",
    "é",
    "猫",
    "x_1%",
    "$&#",
    "<b>",
    "\\end",
    'q"',
    "(*",
    "tie",
    "l" * 130,
    "שם",
]
LOSSES = ["separable", "nll", "one-vs-all", "one-vs-each", "hinge", "weston-watkins", "sparsemap"]
SMALL = [("multilabel", 2), ("bio", 2), ("multi-root", 2), ("single-root", 2), ("permutation", 2)]
SMALL += [("bio-bigram", 1), ("bioes", 1), ("bracketing", 3), ("single-root", 1)]
LARGER = [("bio", 3), ("single-root", 3), ("projective-multi-root", 3), ("permutation", 3)]
USUAL = usual_losses.on_classes(3)
MARGINS = {
    "hinge": lambda t: maximum(0, 1 - t),
    "logistic": lambda t: softplus(-t),
    "exponential": lambda t: exp(-t),
    "square": lambda t: square(1 - t),
    "squared hinge": lambda t: square(maximum(0, 1 - t)),
    "absolute": lambda t: abs(1 - t),
}


def some_space(rng, others):
    kind = rng.choice(["classes", "classes", "explicit", "labelled", "other"])
    labels = rng.sample(LABELS, rng.choice([2, 3]))
    if kind == "classes":
        return exactsp.space("multiclass", labels=labels)
    if kind == "explicit":
        a, b = labels[:2]
        slots = rng.choice([None, ["det", "名%"]])
        listed = [f"{a} {a}", f"{a} {b}", f"{b} {a}"]
        return exactsp.space("explicit", structures=listed, slots=slots)
    if kind == "labelled":
        return exactsp.space(rng.choice(["bio", "multi-root"]), 1, labels=labels[:2])
    return exactsp.space(*rng.choice(others))


def some_loss(rng):
    margin, weight = MARGINS[rng.choice(list(MARGINS))], rng.choice([1, 1, 2, Fraction(1, 3)])
    pool = rng.choice([logsumexp, maximum])

    def one_vs_all(w, y):
        return sum(margin(w.score(z) if z == y else -w.score(z)) for z in w.structures)

    def pairs(w, y):
        return sum(weight * margin(w.score(y) - w.score(z)) for z in w.structures)

    def pooled(w, y):
        return pool(weight * (z != y) + w.score(z) for z in w.structures) - w.score(y)

    def tokens(w, y):
        return sum(
            weight**i * (logsumexp(w[s, v] for v in w.values(s)) - w[s, y[s]])
            for i, s in enumerate(y)
        )

    def distance(w, y):
        return sum(abs(w.score(z) - (z == y)) for z in w.structures)

    if rng.random() < 0.4:
        return rng.choice(LOSSES)
    own = rng.choice([one_vs_all, pairs, pooled, tokens, distance])
    return exactsp.loss(own, name=rng.choice(LABELS))


def some_question(rng, others):
    """A space, a loss, and the keywords."""
    if rng.random() < 0.25:
        space, loss, target, given = Drawn(rng.randrange(10**6)).question()
        return space, loss, {"target": target, "given": given}
    space, costs = some_space(rng, others), {}

    def cost(y, z):
        return costs.setdefault(str((y, z)), rng.choice(entries) * (y != z))

    def lean(p):
        first, *rest = p
        return [p[first] >= share] + [p[first] == p[y] for y in rest if share < 0.3]

    entries, share = rng.choice([[1, 2], [1, 1, 3], [0]]), Fraction(rng.choice([0, 1, 2]), 3)
    own = exactsp.target(cost, name=rng.choice(LABELS))
    target = rng.choice(["zero-one", "zero-one", "zero-one", "hamming", "f1", own])
    given = rng.choice([None, None, None, "majority", "full-support", lean])
    return space, some_loss(rng), {"target": target, "given": given}


def check(rng):
    space, loss, keys = some_question(rng, SMALL + LARGER)
    support = rng.sample(list(space.structures), rng.randint(1, min(4, space.count)))
    p = space.counts({y: rng.choice([1, 1, 2, 3, 10**9]) for y in support})
    decoder = rng.choice(["map", "marginal", "greedy"]) if loss in LOSSES[:2] else "map"
    return exactsp.check(p, loss, target=keys["target"], decoder=decoder)


def long_sentence(rng):
    name, size = rng.choice(["bio", "multilabel", "single-root"]), rng.choice([12, 70])
    rows = {}
    for _ in range(rng.randint(1, 4)):
        row = [str(i) if name == "single-root" else "O0"[name != "bio"] for i in range(size)]
        for i in rng.sample(range(size // 2, size // 2 + 4), 2):
            row[i] = "B" if name == "bio" else "1"
        rows[" ".join(row)] = rng.randint(1, 3)
    keys = {"target": rng.choice(["zero-one", "hamming", "f1"])}
    keys["decoder"] = rng.choice(["map", "map", "marginal", "greedy"])
    return exactsp.check(exactsp.space(name, size).counts(rows), rng.choice(LOSSES[:2]), **keys)


def decide(rng):
    space, loss, keys = some_question(rng, SMALL)
    decoder = rng.choice(["map", "marginal", "greedy"]) if loss in LOSSES[:2] else "map"
    return exactsp.decide(space, loss, decoder=decoder, budget=100, **keys)


def regret_bound(rng):
    space, loss, keys = some_question(rng, SMALL)
    return exactsp.bound(space, loss, **keys)


def twins(rng):
    return exactsp.decide(exactsp.space(*rng.choice([*SMALL[:2], *LARGER])), "any-marginal")


KINDS = [check, decide, regret_bound, check, decide, long_sentence, decide, twins]


def draw(seed):
    """A theorem, unless the question is refused or undecided."""
    with suppress(exactsp.InputError, exactsp.Undecided):
        return KINDS[seed % len(KINDS)](random.Random(seed))


def show(theorem):
    """In every format. Returns the two forms of LaTeX."""
    kernel, verdict = theorem.kernel, theorem.verdict
    assert str(theorem).startswith(verdict) and repr(theorem).startswith("<Theorem: ")
    for full in (False, True):
        assert verified(kernel, full)[0] == theorem.statement
    assert terminal.to_string(console.bound(kernel, {}), "ascii").isascii()
    page = ElementTree.fromstring(theorem._repr_html_().replace("<br>", "<br/>"))
    assert theorem.statement in "".join(page.itertext())
    # The terminal folds a long cell, so only what it holds can be compared, and not the order.
    printed, displayed = (
        Counter(filter(str.isalnum, x)) for x in (str(theorem), "".join(page.itertext()))
    )
    assert printed == displayed
    assert exactsp.verify(json.loads(export(kernel, "json"))).statement == theorem.statement
    costs = theorem.certificate["claim"].get("cost", {})
    negative = any(str(x).startswith("-") for row in costs.values() for x in row.values())
    if kernel.claim.kind == "instance" and not negative:  # a problem file holds no such cost
        assert "space" in tomllib.loads(export(kernel, "toml").decode())
    with suppress(NotCovered, Undecided):
        assert b"Theorem" in export(kernel, "coq")
    sources = [
        export(kernel, "latex", style=Style(short)).decode("ascii") for short in (False, True)
    ]
    assert all(r"\end{proof}" in source for source in sources)
    return sources


def absolute(w, y):
    return sum(abs(w.score(z) - (z == y)) for z in w.structures)


@pytest.mark.parametrize(
    ("loss", "given"),
    [("hinge", "full-support"), pytest.param(absolute, None, marks=pytest.mark.slow)],
)
def test_a_tie_on_every_distribution(loss, given):
    theorem = exactsp.decide(exactsp.space("multiclass", 3), loss, given=given)
    assert theorem.verdict == "tie" and r"\exactspstep{A tie.}" in show(theorem)[0]


def kind_of(theorem):
    return theorem.kernel.claim.kind, theorem.verdict


EVERY_KIND = {
    *(("instance", verdict) for verdict in ("consistent", "tie", "inconsistent")),
    *(("all", "consistent"), ("all", "tie"), ("bound", "consistent"), ("twins", "not-consistent")),
}


def test_a_few():
    seen = Counter()
    for theorem in filter(None, map(draw, (0, 1, 3, 4, 7, 10, 12, 21, 22, 26))):
        show(theorem)
        seen[kind_of(theorem)] += 1
    assert seen.keys() == EVERY_KIND


@pytest.mark.slow
@pytest.mark.parametrize("question", quantified_questions.ALL)
def test_quantifiers(question):
    theorem = question()
    assert theorem.statement.startswith("For ") and all(show(theorem))


def some_formula(seed):
    """A usual loss that need not be convex, perhaps with noise or with odd labels."""
    rng = random.Random(seed)
    space, (loss, keys) = exactsp.space("multiclass", 3), rng.choice([*USUAL.values()])
    if seed % 3 == 1:
        space, keys = exactsp.space("multilabel", 2), {"target": "hamming"}
        loss = rng.choice([*usual_losses.ON_LABELS.values()])
    elif seed % 3 == 2:
        space, keys = exactsp.space("multiclass", labels=rng.sample(LABELS, 3)), {}
        loss, _ = USUAL[rng.choice(["focal 2", "Brier", "pairwise sigmoid", "pairwise exp"])]
        loss = usual_losses.noisy(loss, Fraction(rng.choice([1, 4]), 5))
    with suppress(exactsp.Undecided):
        if seed % 2:
            return exactsp.decide(space, loss, budget=20, **keys)
        counts = dict(zip(space.structures, rng.sample([1, 2, 4, 9], space.count), strict=True))
        return exactsp.check(space.counts(counts), loss, **keys)


@pytest.mark.slow
@pytest.mark.needs("pdflatex")
def test_formulas_and_noise():
    theorems = list(filter(None, map(some_formula, range(9))))
    assert {"boxes", "exchange"} <= {theorem.kernel.rule for theorem in theorems}
    for theorem in theorems:
        assert compile_pdf(show(theorem)[0]).startswith(b"%PDF")


@pytest.mark.slow
@pytest.mark.needs("pdflatex")
@pytest.mark.parametrize("start", range(100, 220, 24))
def test_many_with_pdflatex(start):
    theorems = list(filter(None, map(draw, range(start, start + 24))))
    assert len(theorems) >= 12
    for theorem in theorems:
        assert compile_pdf(show(theorem)[0]).startswith(b"%PDF")
