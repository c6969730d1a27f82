"""Regret bounds for convex losses in Coq, and `consistent` through them."""

from contextlib import suppress
from fractions import Fraction
from functools import cache

import pytest

import exactsp
from exactsp import exp, log, logsumexp, maximum, softplus, square
from exactsp.api.setting import make_setting
from exactsp.coq import NotCovered
from exactsp.coq.bounds import proof as bounds
from exactsp.coq.export import source
from exactsp.prove.descent.bound import prove
from support import links, proved
from support.coq import changed, export, is_refusal, statement
from support.drawing import Drawn
from support.proved import THREE, cross_entropy, lee_lin_wahba, pairwise, sum_zero

TWO, TEN = exactsp.space("multiclass", 2), exactsp.space("multiclass", 10)


def by_margins(w, y):
    """Its terms have one softmax, each with another shift."""
    return logsumexp(w.score(z) - w.score(y) for z in w.structures)


def repeated(w, y):
    return logsumexp([w.score(z) for z in w.structures] * 2) - w.score(y) + log(4)


def one_against_all(w, y):
    return sum(exp(-w.score(z) if z == y else w.score(z)) for z in w.structures)


def on_one_unknown(space, f, score):
    """The output x costs -1, and y costs nothing."""
    loss = exactsp.loss(lambda w, y: f(w.free("a")), score=lambda w, z: score(w.free("a"), z))
    return exactsp.bound(space, loss, target=exactsp.target(lambda y, z: -(z == "x"), ["x", "y"]))


def with_lemmas(theorem, **lemmas):
    """In its first case, which needs none of them."""
    certificate = theorem.certificate
    certificate["evidence"]["cases"][0]["proofs"][0]["lemmas"] |= lemmas
    return exactsp.verify(certificate)


def behind():
    """Where w = 2, the flat option of max(0, w) has no slope."""
    loss = exactsp.loss(
        lambda w, y: maximum(0, w.free("a")),
        score=lambda w, z: w.free("a") if z == "y" else 2,
    )
    theorem = exactsp.bound(TWO, loss, target=exactsp.target(lambda y, z: z == "y", ["y", "x"]))
    flat = theorem.kernel.parsed.problem.terms[0].options.index({})
    because = {f"term 0 top {1 - flat}": "1", "first x": "1"}
    return with_lemmas(theorem, flat={"behind": [0, flat], "because": [because]})


def with_a_stray_name():
    """The symmetry also maps a name that is no unknown of the loss."""
    certificate = proved.quadratic().certificate
    certificate["evidence"]["symmetries"][0]["unknowns"]["stray"] = {"scores": {"other": "2"}}
    return exactsp.verify(certificate)


def by_a_cycle():
    certificate = proved.quadratic().certificate
    images = dict(zip("123", "231", strict=True))
    certificate["evidence"]["symmetries"][1] = {
        "unknowns": {f"1={y}": {"scores": {f"1={image}": "1"}} for y, image in images.items()},
        "structures": [*images.values()],
        "outputs": [*images.values()],
    }
    return exactsp.verify(certificate)


THEOREMS = {
    "linear": lambda: exactsp.bound(THREE, sum_zero(lee_lin_wahba)),
    "linear, squared": lambda: exactsp.bound(
        THREE, sum_zero(lee_lin_wahba), at_least=(Fraction(1, 2), 2)
    ),
    "quadratic": proved.quadratic,
    "exps": lambda: exactsp.bound(THREE, one_against_all),
    "margins": lambda: exactsp.bound(THREE, pairwise(softplus)),
    "squared hinge": lambda: exactsp.bound(THREE, pairwise(lambda t: square(maximum(0, 1 + t)))),
    "link": lambda: exactsp.bound(
        links.CLASSES, links.chow(Fraction(3, 4), by_margins), target=links.rejection()
    ),
    "minimum risk": lambda: exactsp.decide(
        exactsp.space("bio", 2), "nll", target="hamming", **links.LEAST_RISK
    ),
    "majority": lambda: proved.quadratic(given="majority"),
    "full support": lambda: exactsp.decide(THREE, "nll", given="full-support"),
    "low noise": lambda: exactsp.bound(THREE, "hinge", given=lambda p: p["1"] >= Fraction(2, 3)),
    "conditions": lambda: exactsp.bound(
        THREE, cross_entropy, given=lambda p: [p["1"] > p["2"], p["3"] == 0]
    ),
    "symmetric conditions": lambda: exactsp.bound(
        THREE, cross_entropy, given=lambda p: [p[y] <= Fraction(1, 2) for y in "123"]
    ),
    "noise": lambda: exactsp.bound(
        TWO, exactsp.loss(cross_entropy, noise=lambda y, seen: Fraction(1 + 3 * (y == seen), 5))
    ),
    "consistent": proved.by_hand,
    "repeated options": lambda: exactsp.bound(THREE, repeated),
    "one structure": lambda: exactsp.decide(exactsp.space("multiclass", 1), "nll"),
    "one truth": lambda: on_one_unknown(
        exactsp.space("multiclass", 1), lambda a: square(a - 1), lambda a, z: a * (z == "x")
    ),
    "no unknown": lambda: on_one_unknown(THREE, lambda a: 1, lambda a, z: int(z == "x")),
    "behind": behind,
    "stray name": with_a_stray_name,
    "cycle": by_a_cycle,
    "ten classes": lambda: exactsp.bound(TEN, cross_entropy),
}


@cache
def text(name):
    return export(THEOREMS[name]())


def test_consistent_is_stated_without_the_bound_that_proves_it():
    assert "-> bayes P p z." in statement(text("consistent"))
    assert "expected_cost" not in statement(text("consistent"))
    assert "1 / 2 * (expected_cost P p z" in statement(text("quadratic"))


def test_inner_unknowns_are_refused():
    with pytest.raises(NotCovered, match="inner unknowns"):
        source(exactsp.decide(THREE, "sparsemap").kernel)


def test_a_large_loss_is_refused_before_any_search():
    with pytest.raises(NotCovered, match="more than 1,700 summands"):
        source(exactsp.decide(exactsp.space("multiclass", 49), "one-vs-all").kernel)


def test_a_long_proof_is_refused(monkeypatch):
    theorem = proved.quadratic().kernel
    monkeypatch.setattr(bounds, "MAX_WORK", theorem.work - 1)
    with pytest.raises(NotCovered, match="operations to check"):
        source(theorem)


@pytest.mark.slow
def test_consistency_without_a_bound_is_refused():
    with pytest.raises(NotCovered, match="consistency without a bound"):
        source(exactsp.decide(THREE, "hinge", given="majority").kernel)


@pytest.mark.slow
@pytest.mark.needs("coqc")
def test_each_kind_of_evidence_compiles(compiler):
    done = compiler.together(map(text, THEOREMS))
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.slow
@pytest.mark.needs("coqc")
def test_the_bounds_of_random_losses_compile(compiler):
    theorems = []
    for seed in range(80):
        with suppress(exactsp.Undecided, exactsp.InputError):
            space, loss, target, given = Drawn(seed).question()
            theorem = prove(make_setting(space.kernel, loss, target, "map", None, given), 300_000)
            theorems.append(theorem)
    assert len(theorems) >= 5
    done = compiler.together(map(source, theorems))
    assert (done.returncode, done.stderr) == (0, "")


def with_constant(name, new):
    """In the statement and in the evidence alike."""
    old = THEOREMS[name]().constant
    before, after = (f"({x.numerator} # {x.denominator})" for x in (old, Fraction(new)))
    return changed(
        text(name),
        (f"{old} * (expected".replace("/", " / "), f"{new} * (expected".replace("/", " / ")),
        (f"alternatives {before}", f"alternatives {after}"),
        (f"as_written {before}", f"as_written {after}"),
    )


@pytest.mark.slow
@pytest.mark.needs("coqc")
def test_a_smaller_constant_passes_and_a_false_one_does_not(compiler):
    false = {"linear": "101/100", "quadratic": "51/100", "exps": "100", "link": "100"}
    done = compiler.together(with_constant(name, "1/100") for name in false)
    assert done.returncode == 0, done.stderr
    assert all(map(is_refusal, compiler.apart(with_constant(*pair) for pair in false.items())))


@pytest.mark.slow
@pytest.mark.needs("coqc")
def test_false_statements_are_refused(compiler):
    lower_power = (
        "best) ^ 2 <= risk P p w - least.\n\nEnd Claim",
        "best) ^ 1 <= risk P p w - least.\n\nEnd Claim",
    )
    wider = ("p 0%nat - 2 / 3", "p 0%nat - 1 / 3")
    wider_evidence = ("[(1 # 3); (-2 # 3); (-2 # 3)]", "[(2 # 3); (-1 # 3); (-1 # 3)]")
    cheaper = ("; 1 / 4]", "; 1 / 5]")
    false = [
        changed(text("quadratic"), lower_power),
        changed(text("quadratic"), lower_power, (") 2 found", ") 1 found"), ("2)) 2.", "2)) 1.")),
        changed(text("low noise"), wider),
        changed(text("low noise"), wider, wider_evidence),
        changed(text("link"), cheaper),
        changed(text("link"), cheaper, ("; (1 # 4)]", "; (1 # 5)]")),
        changed(
            text("consistent"), ("-> bayes P p z.\n\nEnd Claim", "-> ~ bayes P p z.\n\nEnd Claim")
        ),
    ]
    assert all(map(is_refusal, compiler.apart(false)))


@pytest.mark.slow
@pytest.mark.needs("coqc")
def test_a_symmetry_does_not_cover_another_cost(compiler):
    """Predicting the third class costs more. The one pair that is proved does not show it."""
    loss, target = cross_entropy, exactsp.target(lambda y, z: 2 * (y != z))
    original = export(exactsp.bound(THREE, loss, target=target))
    done = compiler.together([original])
    assert done.returncode == 0, done.stderr
    dearer = [
        ("[0; 2; 2]", "[0; 2; 3]"),
        ("[(0 # 1); (2 # 1); (2 # 1)]", "[(0 # 1); (2 # 1); (3 # 1)]"),
    ]
    assert is_refusal(compiler.together([changed(original, *dearer)]))
