"""`at_least`, bounds with exps and thresholds that are logarithms, against SciPy's optimiser."""

from fractions import Fraction

import numpy as np
import pytest
from exactsp.proofs.beyond.chow_logistic import SIGNS
from exactsp.proofs.published.mao_2024 import COST, PREDICTOR, abstention, rejector
from scipy.optimize import minimize
from scipy.special import logsumexp

import exactsp
from exactsp import exp, log, softplus
from exactsp.render.page import compile_pdf
from exactsp.write.export import export
from support.proved import cross_entropy

TWO, THREE = (exactsp.space("multiclass", k) for k in (2, 3))
CLASSES = ("bound", "--space", "multiclass", "--size", 3)


def pairwise(w, y):
    return sum(exp(w.score(z) - w.score(y)) for z in w.structures if z != y)


def one_vs_all(w, y):
    return exp(-w.score(y)) + sum(exp(w.score(z)) for z in w.structures if z != y)


@exactsp.loss(subject_to=lambda w: [sum(map(w.score, w.structures)) == 0])
def sum_zero(w, y):
    return sum(exp(w.score(z)) for z in w.structures if z != y)


def poisson(w, y):
    return sum(exp(w.score(z)) for z in w.structures) - w.score(y)


def mixed(w, y):
    return (pairwise(w, y) + cross_entropy(w, y)) * 500


IN_FLOATS = {  # the loss of each gold
    pairwise: lambda u: np.exp(u).sum() * np.exp(-u) - 1,
    one_vs_all: lambda u: np.exp(-u) + np.exp(u).sum() - np.exp(u),
    sum_zero: lambda u: np.exp(u - u.mean()).sum() - np.exp(u - u.mean()),
    poisson: lambda u: np.exp(u).sum() - u,
    mixed: lambda u: 500 * (np.exp(u).sum() * np.exp(-u) - 1 + logsumexp(u) - u),
}


def excess(losses, p, z):
    """The least risk where z is first, less the least anywhere."""

    def least(*constraints):
        start, bounds = np.zeros(len(p)), [(-12, 12)] * len(p)
        scale = losses(start).max()
        options = {"method": "SLSQP", "bounds": bounds, "constraints": constraints, "tol": 1e-12}
        return scale * minimize(lambda u: p @ losses(u) / scale, start, **options).fun

    return least({"type": "ineq", "fun": lambda u: u[z] - np.delete(u, z)}) - least()


def test_the_exponential_loss_gets_its_best_constant():
    exactsp.bound(TWO, pairwise).expect("consistent", constant="1/2", power=2, holds=True)


@pytest.mark.slow
@pytest.mark.parametrize("size", [2, 3])
@pytest.mark.parametrize("loss", IN_FLOATS)
def test_a_bound_with_exps_is_true_and_not_far_off(loss, size):
    constant = exactsp.bound(exactsp.space("multiclass", size), loss).constant
    rng, ratios = np.random.default_rng(0), []
    for spread in [0.2, 1, 5] * 3:
        p = np.sort(rng.dirichlet([spread] * size) + 1e-3) / (1 + size * 1e-3)
        for z in np.flatnonzero(p < p[-1] - 0.02):
            ratios.append(excess(IN_FLOATS[loss], p, z) / (p[-1] - p[z]) ** 2)
    assert constant <= min(ratios) < 10 * constant


@pytest.mark.slow
def test_the_rejector_has_nearly_its_best_constant():
    constant = exactsp.bound(PREDICTOR, rejector, target=abstention).constant
    best = 1 / (1 + COST**0.5) ** 2  # the excess is (√error − √cost)²
    assert 0.99 * best < constant <= best


def test_a_stated_bound_is_the_claim():
    true = exactsp.bound(TWO, "nll", at_least=(0.25, 2))
    exactsp.verify(true.certificate).expect("consistent", constant="1/4", power=2, holds=True)
    false = exactsp.verify(exactsp.bound(TWO, "nll", at_least=("0.51", "2")).certificate)
    assert (false.verdict, false.holds, false.constant, false.power) == (
        "refuted",
        False,
        None,
        None,
    )
    assert "51/100 regret^2 is false" in false.statement
    assert "consistent" not in false.statement + repr(false) + str(false)
    p = np.array([float(false.distribution[y]) for y in "12"])
    assert p @ np.log(2 * p) < 0.51 * (p[0] - p[1]) ** 2
    with pytest.raises(exactsp.FalseClaim, match="holds"):
        false.expect("refuted", holds=True)


def test_every_bound_of_a_loss_that_ties_is_refuted():
    exactsp.bound(THREE, "hinge", at_least=("1e-9", 2)).expect("refuted", holds=False, constant=0)
    assert exactsp.bound(THREE, "hinge").holds is None


@pytest.mark.parametrize(
    ("at_least", "message"),
    [
        ((0, 2), "must be positive"),
        ((-0.5, 2), "must be positive"),
        ((1, 3), "1 or 2, not 3"),
        ((1, 1.5), "1 or 2, not 3/2"),
        ((1, True), "must be a number"),
        ((float("nan"), 2), "finite"),
        (("half", 2), "write a number"),
        ("12", "a constant and a power"),
        (0, "a constant and a power"),
        ((1, 2, 3), "a constant and a power"),
    ],
)
def test_what_is_no_bound_is_refused(at_least, message):
    with pytest.raises(exactsp.InputError, match=message):
        exactsp.bound(TWO, "nll", at_least=at_least)


def scaled_hinge(factor):
    target = exactsp.target(lambda y, z: factor * (y != z))
    return {
        "loss": lambda w, y: exactsp.maximum(
            0, 1 + sum(map(w.score, w.structures)) - 2 * w.score(y)
        ),
        "target": target,
    }


def rejecting(size, cost):
    outputs = [*map(str, range(1, size + 1)), "r"]
    return exactsp.target(lambda y, z: cost if z == "r" else int(y[1] != z), outputs=outputs)


CHOW = {
    "loss": exactsp.loss(
        cross_entropy, score=lambda w, z: Fraction(3, 4) if z == "r" else w.softmax(1)[z]
    ),
    "target": rejecting(3, Fraction(1, 4)),
}
WIDE = exactsp.target(lambda y, z: 1000 * (y != z))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("space", "question", "at_least", "holds"),
    [
        (THREE, {"loss": "nll"}, ("1/2", 2), True),
        (THREE, {"loss": "nll"}, ("0.5001", 2), False),
        (THREE, {"loss": "nll"}, ("1/1000", 1), False),
        (THREE, {"loss": "nll", "given": "full-support"}, ("0.51", 2), False),
        (THREE, {"loss": "nll", "target": WIDE}, ("0.5e-6", 2), True),
        (THREE, {"loss": "nll", "target": WIDE}, ("0.51e-6", 2), False),
        (THREE, {"loss": "sparsemap"}, (100, 2), False),
        (THREE, {"loss": "hinge", "given": "majority"}, ("1/1000", 1), False),
        (THREE, {"loss": "hinge", "given": "majority"}, ("1/1000", 2), False),
        (THREE, {"loss": mixed}, (100, 2), True),
        (THREE, {"loss": mixed}, (600, 2), False),
        (THREE, {"loss": sum_zero}, (2, 2), False),
        (TWO, {"loss": "weston-watkins"}, (1, 1), True),
        (TWO, {"loss": "weston-watkins"}, ("1.001", 1), False),
        (TWO, {"loss": "weston-watkins"}, (1, 2), True),
        (TWO, {"loss": "weston-watkins"}, ("1.001", 2), False),
        (TWO, scaled_hinge(3), ("1/9", 2), True),
        (TWO, scaled_hinge(3), ("0.112", 2), False),
        (THREE, CHOW, ("1/2", 2), True),
        (THREE, CHOW, ("1.39", 2), False),  # at a point mass, the excess risk is log 4
        (THREE, CHOW, ("1/10", 1), False),
    ],
)
def test_stated_bounds_get_their_known_answers(space, question, at_least, holds):
    theorem = exactsp.bound(space, **question, at_least=at_least)
    again = exactsp.verify(theorem.certificate)
    assert again.holds is holds
    stated = again.certificate["claim"]["bound"]
    assert (Fraction(stated["constant"]), stated["power"]) == (Fraction(at_least[0]), at_least[1])
    assert again.verdict in str(again) and again.verdict in again._repr_html_()


@pytest.mark.slow
def test_between_the_two_sides_it_is_undecided():
    with pytest.raises(
        exactsp.Undecided, match=r"proved is 3/17, and the least ratio seen is 1\.0"
    ):
        exactsp.bound(THREE, one_vs_all, at_least=("1/2", 2))


@pytest.mark.slow
def test_a_formula_that_is_not_convex():
    def absolute(sign):
        return lambda w, y: 1 - sign * w.softmax(1)[y[1]]

    with pytest.raises(exactsp.Undecided, match="need a convex loss"):
        exactsp.bound(TWO, absolute(1), at_least=("1/2", 1), budget=5)
    assert exactsp.bound(TWO, absolute(-1), at_least=("1/2", 1), budget=5).holds is False


@pytest.mark.slow
def test_the_command(command, tmp_path):
    def ask(stated):
        return command(*CLASSES, "--loss", "nll", "--at-least", stated, "--json", "--out", tmp_path)

    true, false = ask("1/2,2"), ask("0.6, 2")
    assert (true.status, true.json["holds"], true.json["constant"]) == (0, True, "1/2")
    keys = {"verdict": "refuted", "holds": False, "constant": None, "power": None}
    keys["at_least"] = {"constant": "3/5", "power": 2}
    assert false.status == 0 and keys.items() <= false.json.items()
    assert (tmp_path / "multiclass-3-nll-at-least-1_2-2-bound.cert.json").exists()
    saved = tmp_path / "multiclass-3-nll-at-least-3_5-2-refuted.cert.json"
    (result,) = command("verify", saved, "--json").json["results"]
    assert keys.items() <= result.items()
    assert "The bound asks for" in command("verify", saved, "--full").out
    shown = command(*CLASSES, "--loss", "hinge", "--at-least", "1,1").out
    assert shown.startswith("The stated bound is false: excess risk >= regret\n")
    for stated in ("1/2", "0,5,2", "1,3", ",2", ""):
        assert ask(stated).status == 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("loss", "at_least"),
    [("nll", (1, 2)), ("hinge", (1, 1)), (poisson, ("1/10", 2)), (sum_zero, (2, 2))],
)
def test_the_page_compiles(loss, at_least):
    theorem = exactsp.bound(THREE, loss, at_least=at_least)
    source = export(theorem.kernel, "latex").decode()
    assert ("is false" in " ".join(source.split())) is not theorem.holds
    assert compile_pdf(source).startswith(b"%PDF")


@pytest.mark.slow
@pytest.mark.parametrize(
    "cost", [Fraction(1, 4), Fraction(3, 10), Fraction(2, 5), Fraction(1, 100)]
)
@pytest.mark.parametrize(
    ("margin_loss", "root"), [(lambda t: softplus(-t), 1), (lambda t: exp(-t), 2)]
)
def test_chows_rule_needs_just_the_right_logarithm(cost, margin_loss, root):
    def decided(odds):
        def score(w, z):
            return log(odds**2) / (2 * root) if z == "r" else w.score({1: z})

        def loss(w, y):
            return sum(margin_loss(w.score(z) * (1 if z == y else -1)) for z in w.structures)

        loss = exactsp.loss(loss, score=score)
        return exactsp.decide(THREE, loss, target=rejecting(3, cost), budget=100)

    assert decided((1 - cost) / cost).verdict == "consistent"
    assert decided((1 - cost) / cost * 2).verdict == "inconsistent"


@pytest.mark.slow
def test_a_logarithm_that_is_never_the_highest_score():
    def score(w, z):
        return -log(3) if z == "r" else int(z) * w.free(0)

    loss = exactsp.loss(lambda w, y: softplus(-int(y[1]) * w.free(0)), score=score)
    target = exactsp.target(
        lambda y, z: Fraction(3, 4) if z == "r" else int(y[1] != z), outputs=["+1", "-1", "r"]
    )
    assert exactsp.decide(SIGNS, loss, target=target, budget=20).verdict == "consistent"


@pytest.mark.slow
@pytest.mark.parametrize("phi", [lambda t: softplus(-1 - t), lambda t: exp(-t)])
def test_each_class_may_have_its_own_logarithm(phi):
    def score(w, z):
        return w.score(z) + log(int(z[1]) + 1)

    def loss(w, y):
        return sum(phi(score(w, z) * (1 if z == y else -1)) for z in w.structures)

    assert exactsp.bound(TWO, exactsp.loss(loss, score=score), budget=20).holds
