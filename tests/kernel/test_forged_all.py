"""Twins, and the rules for every distribution, accept no false claim."""

import random
from itertools import product

import pytest

import exactsp
from support import brute
from support.convex_claims import form, gold, term
from support.forging import GONE, put, rejection

PLAIN = ("single-structure", "hamming-marginal", "free-slots", "disjoint-parts")


def forge(space, size, rule, evidence=None, **more):
    claim = {"kind": "all", "space": space, "size": size, "loss": "nll", "target": "zero-one"}
    claim |= {"decoder": "map", "verdict": "consistent", "distribution": "all"}
    return {"format": 3, "claim": claim | more, "evidence": {"rule": rule, **(evidence or {})}}


def twins(*pair, rule="twins", evidence=None, **more):
    keys = {"kind": "twins", "loss": "any-marginal", "verdict": "not-consistent"}
    return forge("multilabel", 2, rule, evidence, **keys | {"distribution": list(pair)} | more)


def independent(*separators, **more):
    return forge("multiclass", 2, "affine-independence", {"separators": list(separators)}, **more)


def greedy(witness=None, verdict="tie"):
    evidence = witness and {"witness": witness}
    return forge("permutation", 2, "disjoint-parts", evidence, decoder="greedy", verdict=verdict)


SAME, DIFFERENT = {"0 0": "1/2", "1 1": "1/2"}, {"0 1": "1/2", "1 0": "1/2"}
UNIFORM = dict.fromkeys([*SAME, *DIFFERENT], "1/4")
FIRST, SECOND = {"1=1": "1"}, {"1=2": "1"}
HAMMING = {"target": "hamming"}
COST = {"target": "cost", "cost": {"1": {"2": "1"}, "2": {"1": "5"}}}
FORGERIES = [
    (twins(SAME, DIFFERENT, evidence={"u": {}}), "unknown key"),
    (twins(SAME, DIFFERENT, **HAMMING), "exact match"),
    (twins(SAME, DIFFERENT, decoder="marginal"), "defines none"),
    (twins(SAME, DIFFERENT, loss="nll"), "unknown loss"),
    (twins(SAME, DIFFERENT, verdict="inconsistent"), "unknown verdict"),
    (twins(SAME, DIFFERENT, rule="free-slots"), "unknown rule"),
    (twins(), "2 entries"),
    (twins(SAME), "2 entries"),
    (twins(SAME, DIFFERENT, SAME), "2 entries"),
    (twins(SAME, {}), "sum to 0"),
    (twins(SAME, SAME), "share a mode"),
    (twins(SAME, UNIFORM), "share a mode"),
    (twins({"0 0": "1"}, {"0 1": "1"}), "marginals"),
    (twins({"0 0": "1"}, {"1 0": "1"}), "marginals"),
    (twins(SAME, {"0 1": "1/3", "1 0": "2/3"}), "marginals"),
    (forge("bio", 1, "twins"), "unknown rule"),
    (forge("bio", 1, "exact", {"u": {}, "d": {}}), "unknown rule"),
    (forge("bio", 1, "disjoint-parts", distribution={"B": "1"}), 'must be "all"'),
    (forge("bio", 1, "disjoint-parts", kind="instance", distribution={"B": "1"}), "unknown rule"),
    (forge("bio", 1, "disjoint-parts", loss="any-marginal"), "unknown loss"),
    (forge("bio", 1, "disjoint-parts", verdict="inconsistent"), "unknown verdict"),
    (forge("bio", 1, "disjoint-parts", verdict="tie"), "proves consistent"),
    *(
        (forge("bio", 1, rule, {"u": {}}, decoder="marginal", **HAMMING), "unknown key")
        for rule in PLAIN
    ),
    (forge("bio", 1, "single-structure"), "more than one"),
    (forge("single-root", 1, "single-structure", labels=["x", "y"]), "more than one"),
    (forge("bio", 2, "hamming-marginal", **HAMMING), "sums marginals"),
    (forge("bio", 2, "hamming-marginal", decoder="marginal"), "counts wrong slots"),
    (
        forge("bio", 2, "hamming-marginal", decoder="marginal", loss="one-vs-each", **HAMMING),
        "defines none",
    ),
    (forge("multilabel", 2, "free-slots"), "counts wrong slots"),
    (forge("multilabel", 2, "free-slots", loss="one-vs-all", **HAMMING), "learns each slot"),
    *(
        (forge(name, size, "free-slots", **HAMMING), "ill formed")
        for name in ("bio", "bioes", "multi-root", "projective-single-root", "bracketing")
        for size in (3, 200)
    ),
    (forge("multiclass", 2, "disjoint-parts", **COST), "exact match or wrong slots"),
    (forge("multi-root", 2, "disjoint-parts"), "some structures only"),
    (forge("bio", 1, "disjoint-parts", {"witness": {"B": "1"}}), "has no witness"),
    (greedy(verdict="consistent"), "must be an object"),
    (greedy({"1 2": "1"}), "does not give a tie"),
    (greedy({"1 2": "1/2", "2 1": "1/2"}, "consistent"), "proves tie"),
    (forge("multiclass", 2, "affine-independence"), "lacks the key"),
    (independent(FIRST, SECOND, loss="separable"), "learns from free scores"),
    (independent(FIRST, SECOND, **HAMMING), "exact match"),
    (independent(FIRST, SECOND, **COST), "exact match"),
    (independent(FIRST, SECOND, decoder="marginal"), "highest score"),
    (independent(), "2 entries"),
    (independent(FIRST), "2 entries"),
    (independent(FIRST, FIRST), "separator 1"),
    (independent(FIRST, {}), "separator 1"),
    (independent(FIRST, {"1=2": "0"}), "separator 1"),
    (independent(FIRST, FIRST | SECOND), "separator 1"),
    (independent(FIRST, []), "must be an object"),
    (independent(FIRST, {"1=3": "1"}), "not a part"),
    (independent(FIRST, {"1=2": "1/2"}), "must be an integer"),
]


@pytest.mark.parametrize(("certificate", "reason"), FORGERIES, ids=[x for _, x in FORGERIES])
def test_forgery(certificate, reason):
    with pytest.raises(exactsp.Rejected, match=reason):
        exactsp.verify(certificate)


@pytest.mark.parametrize(
    "certificate",
    [
        twins(SAME, DIFFERENT),
        forge("single-root", 1, "single-structure"),
        forge("bio", 2, "hamming-marginal", decoder="marginal", **HAMMING),
        forge("multilabel", 2, "free-slots", **HAMMING),
        forge("bio", 1, "disjoint-parts"),
        greedy({"1 2": "1/2", "2 1": "1/2"}),
        independent(FIRST, SECOND),
    ],
    ids=lambda certificate: certificate["evidence"]["rule"],
)
def test_the_certificates_that_the_forgeries_start_from_are_accepted(certificate):
    assert exactsp.verify(certificate).verdict == certificate["claim"]["verdict"]


def accepted(certificate):
    try:
        return exactsp.verify(certificate).verdict == certificate["claim"]["verdict"]
    except exactsp.Rejected:
        return False


@pytest.mark.parametrize("rule", ["disjoint-parts", "free-slots", "affine-independence"])
def test_no_rule_takes_a_loss_of_ones_own(rule):
    def backwards(w, y):
        return exactsp.logsumexp([-w.score(z) for z in w.structures]) + w.score(y)

    p = exactsp.space("multiclass", 2).counts({"1": 2, "2": 1})
    loss = exactsp.check(p, backwards).expect("inconsistent").certificate["claim"]["loss"]
    evidence = {"separators": [FIRST, SECOND]} if rule == "affine-independence" else {}
    target = "hamming" if rule == "free-slots" else "zero-one"
    assert accepted(forge("multiclass", 2, rule, evidence, target=target))
    assert not accepted(forge("multiclass", 2, rule, evidence, target=target, loss=loss))


def alone(form, terms, linear, predicts="highest-score"):
    """A loss on the one structure `a a a`, in format 1. A vector lists its coefficients by slot."""

    def named(vector):
        return {f"{slot}=a": str(x) for slot, x in enumerate(vector, 1)}

    weights = [[k, str(weight)] for k, (weight, _) in enumerate(terms)]
    loss = {"name": "own", "form": form, "predicts": predicts}
    loss["terms"] = [[{"scores": named(a)} for a in options] for _, options in terms]
    loss["gold"] = {"a a a": {"terms": weights, "linear": named(linear), "constant": "0"}}
    return forge("explicit", 3, "single-structure", structures=["a a a"], loss=loss) | {"format": 1}


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (["evidence", "slopes"], GONE, "slopes must be a list"),
        (["evidence", "slopes"], [["1", "0"]], "not stationary"),
        (["claim", "loss"], "nll", "known to be bounded below"),
        (["claim", "loss", "constraints"], [term("<=", form(1))], "without constraints"),
    ],
)
def test_one_structure_needs_slopes_and_a_domain(path, value, message):
    own = {"name": "own", "form": "convex", "terms": [term("max", form(), form(u=2))]}
    own["gold"] = {"a": gold(0, u="1")}
    slopes = {"slopes": [["1/2", "1/2"]]}
    certificate = forge("explicit", 1, "single-structure", slopes, structures=["a"], loss=own)
    assert accepted(certificate)
    put(certificate, path, value)
    assert message in rejection(certificate)


def test_one_structure_proves_nothing_of_other_outputs():
    own = {"name": "own", "form": "convex", "terms": [], "gold": {"a": gold()}}
    own["scores"] = {"a": form(), "?": form(1)}
    target = {"target": "cost", "outputs": ["a", "?"], "cost": {"a": {"a": "0", "?": "1"}}}
    forged = forge("explicit", 1, "single-structure", {"slopes": []}, structures=["a"], loss=own)
    forged["claim"] |= target
    assert "the structure as the output" in rejection(forged)


@pytest.mark.parametrize(
    "kind", [("max", "highest-score"), *product(["log-sum-exp"], ["highest-score", "least-loss"])]
)
@pytest.mark.parametrize(
    ("terms", "inside", "outside"),
    [
        ([], [0], [1]),
        ([(1, [[0], [1]])], [1], [f"{10**30 + 1}/{10**30}"]),
        ([(2, [[0], [-1]])], [-2], ["1/9"]),
        ([(1, [[1, 0], [0, 1]])], ["1/3", "2/3"], ["1/3", "1/3"]),  # no slot alone shows it
        ([(1, [[1], [2]])], [2, 0], [2, 1]),
    ],
)
def test_one_structure_needs_a_risk_that_is_bounded_below(kind, terms, inside, outside):
    form, predicts = kind
    assert accepted(alone(form, terms, inside, predicts))
    with pytest.raises(exactsp.Rejected, match="unbounded below"):
        exactsp.verify(alone(form, terms, outside, predicts))


def test_a_random_loss_on_one_structure_is_accepted_just_if_it_has_a_minimum():
    from scipy.optimize import linprog

    rng, hits = random.Random(0), 0

    def vector():
        return [rng.randint(-2, 2) for _ in range(3)]

    for _ in range(150):
        sizes = [rng.randint(1, 5) for _ in range(rng.randint(1, 4))]
        terms, b = [(rng.randint(1, 3), [vector() for _ in range(n)]) for n in sizes], vector()
        # Minimise Σ weight · top − ⟨w, b⟩, where no option is above its top.
        rows = [
            [*a, *(-(i == k) for i in range(len(terms)))]
            for k, (_, options) in enumerate(terms)
            for a in options
        ]
        cost = [*(-x for x in b), *(weight for weight, _ in terms)]
        bounded = linprog(cost, rows, [0] * len(rows), bounds=(-1, 1)).fun > -1e-9
        assert accepted(alone("max", terms, b)) == bounded
        hits += bounded
    assert 30 < hits < 120


@pytest.mark.parametrize("ask", [exactsp.decide, exactsp.bound])
@pytest.mark.parametrize(
    "own",
    [
        lambda w, y: -w.score(y),
        lambda w, y: exactsp.softplus(w.score(y)) - 2 * w.score(y),
        lambda w, y: exactsp.maximum([0, w.score(y)]) + w.score(y),
        lambda w, y: exactsp.exp(w.score(y)) + w.score(y),
    ],
)
def test_an_unbounded_loss_on_one_structure_is_named_as_such(ask, own):
    with pytest.raises(exactsp.InputError, match="unbounded below"):
        ask(exactsp.space("multiclass", 1), own)


def test_whatever_is_accepted_on_a_random_space_holds_on_random_distributions():
    rng, used = random.Random(0), set()
    spaces = [["a a"], ["a a", "b b", "c c"], ["a a", "a b", "b a", "b b"], ["a a", "a b", "b a"]]
    pairs = [" ".join(y) for y in product("abc", repeat=2)]
    for listed in [*spaces, *(rng.sample(pairs, rng.randint(2, 5)) for _ in range(4))]:
        Y = brute.space("explicit", 2, (), listed)
        found = exactsp.decide(exactsp.space("explicit", structures=listed), "any-marginal")
        witness = {"rule": "disjoint-parts", "witness": dict.fromkeys(listed[:2], "1/2")}
        proofs = [*({"rule": rule} for rule in PLAIN), witness, found.certificate["evidence"]]
        for setting in product(
            brute.SMOOTH, ("zero-one", "hamming"), ("map", "marginal", "greedy")
        ):
            keys = dict(zip(("loss", "target", "decoder"), setting, strict=True), structures=listed)
            proved = {
                (proof["rule"], verdict)
                for proof, verdict in product(proofs, ("consistent", "tie"))
                if accepted(forge("explicit", 2, None, proof, verdict=verdict, **keys))
            }
            used |= {rule for rule, _ in proved}
            verdicts = {verdict for _, verdict in proved}
            assert len(verdicts) <= 1
            for _ in range(3 * len(verdicts)):
                p = {y: rng.randint(1, 3) for y in rng.sample(listed, rng.randint(1, len(listed)))}
                assert brute.answer(Y, p, *setting).verdict in {"consistent", *verdicts}
    assert used == {*PLAIN, "affine-independence"}


def test_random_twins_are_accepted_just_if_they_are_twins():
    Y, rng, hits = brute.space("multilabel", 2), random.Random(0), 0
    for _ in range(300):
        p = {y: rng.randint(2, 4) for y in Y}
        step = rng.randint(-2, 2)
        q = {y: x + (step if y in SAME else -step) + (rng.random() < 0.1) for y, x in p.items()}
        right = brute.marginals(Y, p) == brute.marginals(Y, q)
        right = right and brute.bayes(Y, p).isdisjoint(brute.bayes(Y, q))
        pair = ({y: str(x) for y, x in brute.normalise(r).items()} for r in (p, q))
        assert accepted(twins(*pair)) == right
        hits += right
    assert hits > 20
