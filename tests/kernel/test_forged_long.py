"""The rules for long sentences accept no false claim."""

import random
from copy import deepcopy
from functools import cache
from itertools import product

import pytest

import exactsp
from exactsp.api.setting import make_setting
from exactsp.prove import instance
from support import brute

VERDICTS = ("consistent", "tie", "inconsistent")
TREES = ("multi-root", "single-root", "projective-multi-root", "projective-single-root")


def forge(space, counts, evidence, **more):
    total = sum(counts.values())
    claim = {"kind": "instance", "space": space, "size": len(next(iter(counts)).split())}
    claim |= {"loss": "separable", "target": "zero-one", "decoder": "map", "verdict": "consistent"}
    claim |= {"distribution": {y: f"{x}/{total}" for y, x in counts.items()}}
    return {"format": 3, "claim": claim | more, "evidence": evidence}


def best(*structures, complete=True, **more):
    return {"structures": list(structures), "complete": complete, **more}


def inference(space, counts, maximum, evidence=None, **more):
    return forge(space, counts, {"rule": "inference", "best": maximum, **(evidence or {})}, **more)


def piece(*slots, **optimum):
    return {"slots": list(slots), "optimum": {"rule": "exact", "u": {}, "d": {}, **optimum}}


def pieces(space, counts, *listed, evidence=None, **more):
    given = {"rule": "pieces", "pieces": list(listed), **(evidence or {})}
    return forge(space, counts, given, **{"loss": "nll"} | more)


def cycle(words=(1, 2), factor=("2", "0")):
    return [{"words": list(words), "factor": list(factor)}]


TAGS = {"B I": 6, "B B": 4, "B O": 3, "O B": 4, "O O": 3}
BITS = {"0 0": 1, "1 1": 1}
ONE = {"B": 2, "O": 1}
SWAP = {"0 1": 1, "2 0": 1}
SKEW = {"0 1": 2, "2 0": 1}
COST = {"target": "cost", "cost": {"B": {"O": "1"}, "O": {"B": "1"}}}
HAMMING = {"target": "hamming"}
ALL_BITS = {"bayes": best("0 0", complete=False)}
SOME = best("0 0", complete=False)
BLURRED = piece(1, rule="enclosure", u={"1=B": "5"}, dual=[["2", "1"]])
FORGERIES = [
    (inference("permutation", {"1 2": 1}, best("1 2")), "a space with a recurrence"),
    (inference("bio", ONE, best("B"), loss="nll"), "follows from the marginals"),
    (inference("bio", ONE, best("B"), **COST), "exact match, wrong slots, or"),
    (inference("bio", ONE, best("B"), **HAMMING), "lacks the key 'bayes'"),
    (inference("bio", ONE, best("B"), {"bayes": best("B")}), "unknown key"),
    (inference("bio", ONE, best("B"), {"nearest": best("B")}), "unknown key"),
    (inference("bio", ONE, best("B"), decoder="greedy"), "unknown key"),
    (inference("bio", ONE, 1, {"bayes": best("B")}, decoder="marginal", **HAMMING), "unknown key"),
    (forge("bio", ONE, {"rule": "inference"}), "lacks the key 'best'"),
    (inference("multilabel", BITS, SOME), "or one of probability 0"),
    (inference("multilabel", BITS, best("0 1", complete=False), verdict="inconsistent"), "s tie"),
    (inference("multilabel", BITS, SOME, ALL_BITS, **HAMMING), "a maximum must be an object"),
    (
        inference("multilabel", BITS, SOME, ALL_BITS | {"nearest": SOME}, **HAMMING),
        "a maximum must be an object",
    ),
    (
        inference("bio", ONE, best("B"), {"bayes": best("B"), "furthest": best("B")}, **HAMMING),
        "a maximum must be an object",
    ),
    (inference("bio", ONE, best("B"), {"bayes": best("O")}, **HAMMING), "higher score"),
    (forge("bio", {"B I": 1, "O O": 1}, {"rule": "inference"}, decoder="greedy"), "proves tie"),
    (forge("single-root", SWAP, {"rule": "inference"}, decoder="greedy"), "proves tie"),
    # A maximum.
    (inference("bio", ONE, best("B", sets=[])), "unknown key in a maximum"),
    (inference("projective-multi-root", SKEW, best("0 1", sets=[])), "unknown key in a maximum"),
    (inference("bio", ONE, best("B", complete=1)), "true or false"),
    (inference("bio", ONE, {"structures": "B", "complete": True}), "must be a list"),
    (inference("bio", ONE, best(1)), "must be a string"),
    (inference("bio", ONE, best()), "each once"),
    (inference("bio", ONE, best("B", "B")), "each once"),
    (inference("bio", ONE, best("I")), "ill formed"),
    (inference("bio", ONE, best("B", "O")), "one score"),
    (inference("bio", {"B": 1}, best("O")), "from allowed parts"),
    (inference("bio", TAGS, best("B I")), "higher score"),
    (inference("projective-single-root", SKEW, best("2 0")), "higher score"),
    (inference("multilabel", BITS, best("0 0", "1 1")), "reach the same score"),
    *((inference(name, SWAP, best("0 1")), "reach the same score") for name in TREES),
    # The dual for trees.
    (inference("single-root", SKEW, best("2 0")), "not tight"),
    (inference("multi-root", {"0:x": 2, "0:y": 1}, best("0:y"), labels=["x", "y"]), "not tight"),
    (inference("multi-root", SKEW, best("0 0", sets=cycle())), "more than once"),
    (inference("multi-root", SKEW, best("0 0", root=["2", "0"])), "only a single root"),
    (inference("single-root", SKEW, best("0 1", root=["0", "0"])), "must be positive"),
    (inference("single-root", SKEW, best("0 1", root=["1", "1/2"])), "must be an integer"),
    (inference("single-root", SKEW, best("0 1", root=["1"])), "2 entries"),
    (inference("multi-root", SKEW, best("0 1", sets={})), "must be a list"),
    (inference("multi-root", SKEW, best("0 1", sets=[{"words": [1]}])), "lacks the key"),
    (inference("multi-root", SKEW, best("0 1", sets=cycle([]))), "needs a word"),
    (inference("multi-root", SKEW, best("0 1", sets=cycle([0]))), "from 1 to 2"),
    (inference("multi-root", SKEW, best("0 1", sets=cycle([3]))), "from 1 to 2"),
    *(
        (inference("multi-root", SKEW, best("0 1", sets=cycle(factor=factor))), "factor above 1")
        for factor in (("1", "0"), ("1", "-1"), ("1/2", "5"))
    ),
    # Pieces.
    (pieces("bio", ONE, piece(1), evidence={"u": {}}), "unknown key"),
    (pieces("bio", ONE, piece(1), loss="one-vs-all"), "a loss that splits"),
    (pieces("bio", ONE, piece(1), decoder="marginal"), "highest score"),
    (pieces("bio", ONE, {"slots": [1]}), "lacks the key 'optimum'"),
    (pieces("bio", ONE, {"slots": [1], "optimum": []}), "must be an object"),
    (pieces("bio", ONE, piece(0)), "from 1 to 1"),
    (pieces("bio", ONE, piece(2)), "from 1 to 1"),
    (pieces("bio", ONE, piece()), "a piece is empty"),
    (pieces("bio", ONE, piece(1, 1)), "listed twice"),
    (pieces("bio", ONE, piece(1), piece(1)), "listed twice"),
    (pieces("bio", ONE), "in no piece"),
    (pieces("bio", ONE, piece(1, rule="pieces")), "unknown rule"),
    (pieces("bio", ONE, piece(1)), "stationarity fails"),
    (pieces("bio", ONE, BLURRED, loss="separable"), "one softmax for each"),
    (pieces("bio", ONE, BLURRED), "does not tell"),
    (pieces("bio", ONE, piece(1, u={"1=B": "2"}), **COST), "exact match, wrong slots, or"),
    (pieces("bio", {"B": 1}, evidence={"bayes": best("B")}), "counts wrong slots"),
    (pieces("permutation", {"1": 1}, evidence={"bayes": best("1")}, **HAMMING), "no inference"),
    (pieces("multilabel", BITS, piece(1), piece(2)), "proves tie"),
    *(
        (pieces(space, dict.fromkeys(ys, 1), *(piece(*x) for x in split)), "not independent")
        for space, ys, split in [
            ("bio", ["B I", "O O"], [[1], [2]]),
            ("permutation", ["1 2", "2 1"], [[1], [2]]),
            ("multi-root", SWAP, [[1], [2]]),
            ("multi-root", ["0 1 2", "3 1 0"], [[1], [3]]),  # a cycle through an agreed word
            ("single-root", ["0 3 1 1", "4 3 1 0"], [[1], [4]]),
            ("projective-multi-root", ["3 3 0 3", "2 4 4 0"], [[1], [2], [3, 4]]),
        ]
    ),
]


@pytest.mark.parametrize(("certificate", "reason"), FORGERIES, ids=[x for _, x in FORGERIES])
def test_forgery(certificate, reason):
    with pytest.raises(exactsp.Rejected, match=reason):
        exactsp.verify(certificate)


TIE = {"verdict": "tie"}
HONEST = [
    inference("bio", ONE, best("B")),
    inference("bio", ONE, best("B"), {"bayes": best("B")}, **HAMMING),
    inference("bio", TAGS, best("B B"), verdict="inconsistent"),
    inference("multilabel", BITS, best("0 1", complete=False), **TIE),
    inference("multilabel", BITS, SOME, ALL_BITS | {"nearest": SOME, "furthest": SOME}, **HAMMING),
    inference("projective-single-root", SKEW, best("0 1")),
    inference("single-root", SKEW, best("0 1", root=["1", "0"])),
    inference("multi-root", SKEW, best("0 1", sets=cycle())),
    inference("single-root", SWAP, best("0 1", "2 0")),
    forge("single-root", SWAP, {"rule": "inference"}, decoder="greedy", **TIE),
    pieces("bio", ONE, piece(1, u={"1=B": "2"})),
    pieces("bio", ONE, piece(1, rule="enclosure", u={"1=B": "21/10"}, dual=[["2", "1"]])),
    pieces("multilabel", BITS, piece(1), piece(2), **TIE),
    pieces("permutation", {"1 2": 1, "2 1": 1}, piece(1, 2)),
]


@pytest.mark.parametrize("certificate", HONEST)
def test_the_certificates_that_the_forgeries_start_from_are_accepted(certificate):
    assert exactsp.verify(certificate).verdict == brute.answer_claim(certificate["claim"]).verdict


def test_a_dual_need_not_be_laminar_or_free_of_repeats():
    sets = cycle([1, 1]) + cycle([1]) + cycle([2]) + cycle([1, 2], ("1", "1"))
    assert exactsp.verify(inference("multi-root", SKEW, best("0 1", sets=sets))).regret == 0


def places(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


def mutate(certificate, structures, rng):
    claim = certificate["claim"]
    if rng.random() < 0.3:
        p = claim["distribution"]
        ys = rng.sample([y for y in structures if y not in p], 1) + list(p)
        claim["distribution"] = dict(zip(rng.sample(ys, len(p)), p.values(), strict=True))
    elif rng.random() < 0.2:
        key, names = rng.choice([("loss", ["separable", "nll"]), ("decoder", ["map", "marginal"])])
        claim[key] = rng.choice(names)
    elif spots := list(places(certificate["evidence"])):
        node, key = rng.choice(spots)
        old = node[key]
        if rng.random() < 0.3:
            del node[key]
        elif isinstance(old, list):
            node[key] = rng.choice([[], old[:1], old[::-1], old + old[:1]])
        elif isinstance(old, int):
            node[key] = not old if isinstance(old, bool) else rng.randint(0, 4)
        elif old in structures:
            node[key] = rng.choice(structures)
        else:
            node[key] = rng.choice(["0", "1", "2", "-1", "1/2", "3/2", None, {}])


@pytest.mark.parametrize("name", ["bio", "bioes", "bio-bigram", *TREES])
def test_mutants_are_rejected_or_true(name):
    space, Y, rng = exactsp.space(name, 3), brute.space(name, 3), random.Random(0)
    truth = cache(lambda p, *setting: brute.answer(Y, dict(p), *setting))
    accepted = 0
    for setting in product(("separable", "nll"), ("zero-one", "hamming"), ("map", "marginal")):
        p = space.counts({y: rng.randint(1, 2) for y in rng.sample(list(Y), 4)})
        own = make_setting(space.kernel, *setting, None)
        honest = exactsp.Theorem(instance.prove(own, p.kernel, whole=0)).certificate
        for _ in range(15):
            mutant = deepcopy(honest)
            for _ in range(rng.randint(1, 2)):
                mutate(mutant, list(Y), rng)
            claim = mutant["claim"]
            for claim["verdict"] in VERDICTS:
                try:
                    theorem = exactsp.verify(mutant)
                except exactsp.Rejected:
                    continue
                keys = (claim[key] for key in ("loss", "target", "decoder"))
                right = truth(tuple(claim["distribution"].items()), *keys)
                assert theorem.verdict == right.verdict, mutant
                assert theorem.regret in (None, right.regret), mutant
                accepted += 1
    assert accepted > 10
