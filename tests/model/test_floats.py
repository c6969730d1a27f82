"""A float means what it stands for, and no verdict rests on the rounding of any other."""

import math
import random
from fractions import Fraction

import numpy as np
import pytest

import exactsp
from exactsp import InputError, logsumexp, maximum
from exactsp.model.floats import read_float

THREE = exactsp.space("multiclass", 3)
SKEWED = THREE.counts({"1": 7, "2": 2, "3": 1})


def ce(w, y):
    return logsumexp(w.score(z) for z in w.structures) - w.score(y)


def weighted(weights):
    return lambda w, y: weights[int(y[1]) - 1] * ce(w, y)


def adjusted(offsets):
    def own(w, y):
        return logsumexp(w.score(z) + offsets[int(z[1]) - 1] for z in w.structures) - w.score(y)

    return own


def smoothed(eps, pool=logsumexp):
    def own(w, y):
        scores = [w.score(z) for z in w.structures]
        return pool(scores) - (1 - eps) * w.score(y) - eps / len(scores) * sum(scores)

    return own


@pytest.mark.parametrize(
    ("x", "meant"),
    [
        (0.3, "3/10"),
        (1e-7, "1e-7"),
        (1e300, "1e300"),
        (0.333333333333, "0.333333333333"),
        (0.500000000001, "0.500000000001"),
        (0.1 + 0.2, "3/10"),
        (1 - 0.07, "93/100"),
        (1 - 0.9999, "1/10000"),
        (0.07 / 3, "7/300"),
        (-5 / 6, "-5/6"),
        (1 / 123457, "1/123457"),
        (12345 / 67891, "12345/67891"),
        (sum([0.01] * 100), "1"),
        (2**-20, "1/1048576"),
        (np.float64(1) / 3, "1/3"),
        (np.float32(0.1), "1/10"),
        (np.float32(1) / np.float32(3), "1/3"),
        (np.float32(1) - np.float32(0.07), "93/100"),
        (np.float32(5 / 51), "5/51"),
        (np.float32(0.1).item(), "1/10"),
        (np.float32(1 / 3).item(), "1/3"),
        (np.float16(0.1), "1/10"),
    ],
)
def test_a_float_stands_for_a_rational(x, meant):
    reading = read_float(x)
    assert reading.value == Fraction(meant)
    assert reading.is_guess or not reading.error


@pytest.mark.parametrize("kind", [float, np.float32, lambda x: np.float32(x).item()])
def test_every_small_fraction_and_its_logarithm_is_recovered(kind):
    for x in {Fraction(a, b) for a in range(1, 21) for b in range(1, 21)} - {1}:
        assert read_float(kind(x)).value == x
        assert read_float(kind(math.log(x))).log_of == x


@pytest.mark.parametrize(
    "x", [math.pi, math.sqrt(2), 1 + 2**-22, 1 + 1e-14, 2**-52, 5e-324 * 3**30, np.float32(2**0.5)]
)
def test_another_float_is_known_to_be_rounded(x):
    reading = read_float(x)
    assert reading.error > 0
    assert (reading.value, reading.log_of) == (Fraction(str(x)), None)


def questions(generator):
    """One random problem, as a function of how its numbers are written."""
    counts = [generator.randint(1, 12) for _ in range(3)]
    total, n = sum(counts), generator.randint(2, 9)
    eps = generator.randint(1, 30)
    scale = [generator.choice([1, 1, 2]) for _ in counts]
    kind = generator.choice(["weights", "prior", "smoothing", "costs", "margins", "given"])
    pool = generator.choice([logsumexp, maximum])

    def ask(ratio, log):
        p = THREE.distribution({str(i): ratio(c, total) for i, c in enumerate(counts, 1)})
        if kind == "weights":
            return exactsp.check(p, weighted([*map(ratio, scale, counts)]))
        if kind == "prior":
            priors = [ratio(c * k, total) for c, k in zip(counts, scale, strict=True)]
            return exactsp.check(p, adjusted([*map(log, priors)]))
        if kind == "smoothing":
            return exactsp.check(p, smoothed(ratio(eps, 100), pool))
        if kind == "given":
            return exactsp.decide(
                exactsp.space("multiclass", 2),
                weighted([ratio(1, n)] * 2),
                given=lambda p: p["1"] >= ratio(counts[0], counts[0] + counts[1]),
            )

        def cost(y, z):
            return (y != z) * ratio(scale[int(y[1]) - 1], counts[int(y[1]) - 1]) / n

        return exactsp.check(p, "nll" if kind == "costs" else "hinge", target=cost)

    return ask


WRITTEN = {
    "float": (lambda a, b: a / b, math.log),
    "by its inverse": (lambda a, b: a * (1 / b), np.log),
    "float32": (lambda a, b: np.float32(a) / np.float32(b), np.log),
}


@pytest.mark.parametrize(
    "seed", [*range(24), *(pytest.param(x, marks=pytest.mark.slow) for x in range(24, 300))]
)
def test_floats_and_fractions_never_give_two_verdicts(seed):
    ask = questions(random.Random(seed))
    meant = ask(Fraction, exactsp.log)
    for name, (ratio, log) in WRITTEN.items():
        try:
            assert ask(ratio, log).certificate["claim"] == meant.certificate["claim"]
        except InputError as refusal:  # a float32 may be too coarse to name its number
            assert name == "float32"
            assert "rounding" in str(refusal)


def test_balanced_weights_and_priors_tie():
    assert exactsp.check(SKEWED, weighted([1 / 7, 1 / 2, 1])).verdict == "tie"
    assert exactsp.check(SKEWED, adjusted([*map(math.log, (0.7, 0.2, 0.1))])).verdict == "tie"


def test_a_third_of_the_hamming_cost_has_a_bound():
    bits = exactsp.space("multilabel", 2)
    whole = exactsp.bound(bits, target=lambda y, z: sum(y[i] != z[i] for i in y))
    third = exactsp.bound(bits, target=lambda y, z: sum(y[i] != z[i] for i in y) / 3)
    assert (third.constant, third.power) == (9 * whole.constant, 2)


ROOTS = [1 / math.sqrt(n) for n in (7, 2, 1)]


def test_a_verdict_that_rests_on_no_rounding_is_given():
    assert exactsp.check(SKEWED, weighted(ROOTS)).predicted == ["1"]
    assert exactsp.decide(THREE, weighted(ROOTS)).verdict == "inconsistent"
    assert exactsp.bound(THREE, weighted(ROOTS)).constant == 0
    assert exactsp.decide(THREE, lambda w, y: math.pi * ce(w, y) + math.e).verdict == "consistent"
    assert exactsp.evaluate(THREE, weighted(ROOTS), {}, "2") == pytest.approx(0.5**0.5 * np.log(3))


def test_a_bound_in_bits():
    bound = exactsp.bound(THREE, lambda w, y: ce(w, y) / math.log(2))
    assert float(bound.constant) == pytest.approx(1 / 2 / math.log(2))


def test_a_logarithm_that_no_rule_takes_is_a_rounded_float():
    def own(w, y):
        each = (logsumexp(w[i, v] for v in w.values(i)) - w[i, y[i]] for i in y)
        return sum(each) - math.log(8)

    p = exactsp.space("multi-root", 8).counts({"0 1 2 3 4 5 6 7": 3, "0 0 2 3 4 5 6 7": 2})
    assert exactsp.check(p, own).predicted == ["0 1 2 3 4 5 6 7"]


@pytest.mark.parametrize(("eps", "size"), [(np.float32(0.1), 10), (1e-5, 3), (1e-5, 7)])
def test_soft_targets_balance(eps, size):
    def own(w, y):
        soft = sum(((1 - eps) * (z == y) + eps / size) * w.score(z) for z in w.structures)
        return logsumexp(map(w.score, w.structures)) - soft

    p = exactsp.space("multiclass", size).counts({"1": 1, "2": 2})
    assert exactsp.check(p, own).predicted == ["2"]


def test_no_prior_in_float32_gets_a_wrong_verdict():
    for counts in ((6, 67), (33, 40), (87, 109), (3, 7)):
        offsets = np.log(np.array([*counts, 1], np.float32) / sum(counts))
        try:
            verdict = exactsp.check(
                THREE.counts(dict(zip("12", counts, strict=True))), adjusted(offsets)
            ).verdict
        except InputError as error:
            verdict = str(error)
        assert verdict == "tie" or "rounding" in verdict


def test_a_row_of_printed_float32_is_a_distribution():
    assert set(THREE.distribution(dict.fromkeys("123", 0.33333334)).values()) == {Fraction(1, 3)}


PAIR = THREE.counts({"1": 2, "2": 1})
UNSTEADY = {
    "weights": lambda: exactsp.check(PAIR, weighted([math.sqrt(3), math.sqrt(12), 1])),
    "one root, two ways": lambda: exactsp.check(PAIR, weighted([2**-0.5, 2 / 2**0.5, 1])),
    "offsets": lambda: exactsp.check(PAIR, adjusted([math.pi + math.log(2), math.pi, 0])),
    "smoothing": lambda: exactsp.check(SKEWED, smoothed(math.sqrt(2) / 10)),
    "a small difference": lambda: exactsp.check(
        THREE.counts({"1": 9999, "2": 1}), weighted([1, 0.9999 / (1 - 0.9999), 1])
    ),
    "a float32 near a wrong fraction": lambda: exactsp.check(
        THREE.counts({"1": 10001, "2": 100}), weighted(1 / np.array([10001, 100, 1], np.float32))
    ),
    "counts": lambda: exactsp.check(THREE.counts({"1": 2**-0.5, "2": 1 / 2**0.5})),
    "costs": lambda: exactsp.check(
        PAIR, "nll", target=lambda y, z: (y != z) * math.sqrt(3 if y[1] == "1" else 12)
    ),
    "what is left of a difference": lambda: exactsp.check(
        THREE.counts({"1": 1}), "nll", target=lambda y, z: (y == z) * abs(0.1 * 3 - 0.3)
    ),
}


@pytest.mark.parametrize("name", UNSTEADY)
def test_a_verdict_that_rests_on_rounding_is_refused(name):
    with pytest.raises(InputError, match=r"rest on the rounding of the floats? \d+\.?\d"):
        UNSTEADY[name]()


@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_a_softmax_is_a_distribution(kind):
    for scores in np.random.default_rng(0).normal(0, 4, (8, 3)).astype(kind):
        row = np.exp(scores - np.logaddexp.reduce(scores))
        for given in (row, row.tolist()):
            theorem = exactsp.check(THREE.distribution(dict(zip("123", given, strict=True))))
            assert theorem.predicted == [str(scores.argmax() + 1)]


def test_the_rest_of_a_row_may_be_nothing():
    assert dict(THREE.distribution({"1": 0.9, "2": 0.1, "3": 1 - 0.9 - 0.1})).keys() == {"1", "2"}


@pytest.mark.parametrize("row", [(0.333, 0.333, 0.333), (0.5, 0.4999, 0), (2**-0.5, 0.3, 0)])
def test_a_row_that_is_off_by_more_than_rounding_is_refused(row):
    with pytest.raises(InputError, match="not 1"):
        THREE.distribution(dict(zip("123", row, strict=True)))


def test_a_file_holds_floats_as_a_program_prints_them(command, tmp_path):
    path = tmp_path / "p.toml"
    path.write_text(f'space = "multiclass"\n[distribution]\na = {5 / 6}\nb = {1 / 6}\n')
    assert "5/6" in command("check", path).out
    path.write_text(f'space = "multiclass"\n[counts]\na = {2**-0.5}\nb = {1 / 2**0.5}\n')
    assert "rounding of the floats 0.7071067811865476" in command("check", path).err
    path.write_text(f'space = "multiclass"\n[counts]\na = "{2**-0.5}"\nb = "{1 / 2**0.5}"\n')
    assert command("check", path).status == 0
    costs = f'target = "cost"\n[cost.a]\nb = {2**-0.5}\n[cost.b]\na = 1\n'
    path.write_text(f'space = "multiclass"\n{costs}[counts]\na = 9\nb = 1\n')
    assert command("check", path, "--json").json["verdict"] == "consistent"


def test_an_audit_takes_floats_in_a_loss():
    annotations = [(["a"], "B"), (["a"], "B"), (["a"], "O")]

    def verdict(b, o):
        def own(w, y):
            each = logsumexp(w[1, v] for v in w.values(1)) - w.score(y)
            return (b if y[1] == "B" else o) * each

        (sentence,) = exactsp.audit(annotations, "bio", own).sentences
        return sentence.verdict, sentence.reason

    assert verdict(1 / 6, 1 / 3)[0] == "tie"
    assert verdict(1, math.sqrt(12))[0] == "inconsistent"
    assert "rounding" in verdict(math.sqrt(3), math.sqrt(12))[1]
