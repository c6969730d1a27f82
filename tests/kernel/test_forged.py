"""The kernel accepts no false claim, and refuses whatever else it is given in one line."""

import json
import tracemalloc
from copy import deepcopy
from fractions import Fraction
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import exactsp
from exactsp import jsontext, logsumexp, softplus
from exactsp.kernel.base import Meter, limits
from exactsp.kernel.losses import built_in, schema
from support import brute
from support.convex_claims import form, term
from support.forging import GONE, JUNK, places, put, rejection

VERDICTS = ("consistent", "tie", "inconsistent")
FIGURE_1 = {"B I": 6, "B B": 4, "B O": 3, "O B": 4, "O O": 3}
SYMMETRIC = {"2 3 0": 2, "0 1 1": 1, "0 1 2": 1, "0 3 1": 1, "3 0 2": 1}
UNEVEN = {"2 3 0": 5, "0 1 1": 2, "0 1 2": 3, "0 3 1": 1, "3 0 2": 1}
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=250)


def nll(w, y):
    return logsumexp(map(w.score, w.structures)) - w.score(y)


def against_c(w, y):
    """Its optima may put a first, or b."""
    return sum(softplus(w[1, "c"] - w[1, v]) for v in "ab" if v == y[1])


@cache
def honest(name):
    bio, trees = exactsp.space("bio", 2), exactsp.space("single-root", 3)
    abc = exactsp.space("multiclass", labels=list("abc"))
    least = exactsp.loss(predicts="least-loss")(nll)
    cost = {y: {z: 1 + (y < z) for z in "abc" if z != y} for y in "abc"}
    p, loss, more = {
        "exact": (bio.counts(FIGURE_1), "separable", {}),
        "zeros": (bio.counts({"B I": 2, "O O": 1}), "nll", {}),
        "cost": (abc.counts({"a": 3, "b": 2}), "one-vs-all", {"cost": cost}),
        "marginal": (bio.counts(FIGURE_1), "nll", {"decoder": "marginal", "target": "hamming"}),
        "greedy": (bio.counts({"B I": 1, "O O": 1}), "separable", {"decoder": "greedy"}),
        "enclosure": (trees.counts(UNEVEN), "nll", {}),
        "duels": (bio.counts(FIGURE_1), "one-vs-each", {}),
        "symmetry": (trees.counts(SYMMETRIC), "nll", {}),
        "own": (abc.counts({"a": 2, "b": 1}), nll, {}),
        "own-tie": (bio.counts({"B B": 1, "O O": 1}), nll, {}),
        "own-symmetry": (trees.counts(SYMMETRIC), nll, {}),
        "own-enclosure": (trees.counts(UNEVEN), nll, {}),
        "factors": (abc.counts({"a": 2, "b": 1}), least, {}),
        "two-optima": (abc.counts({"a": 2, "b": 1}), against_c, {}),
    }[name]
    return exactsp.check(p, loss, **more).certificate


def forge(name, edits):
    """An honest certificate with `edits`, which map dotted paths to new values."""
    certificate = deepcopy(honest(name))
    for path, value in edits.items():
        keys = [int(key[1:]) if key.startswith("#") else key for key in path.split(".")]
        put(certificate, keys, value)
    return certificate


def classes(loss, p, verdict, evidence, **more):
    """A certificate on the classes named by `p`."""
    claim = {"kind": "instance", "space": "multiclass", "size": len(p), "labels": list(p)}
    claim |= {"loss": loss, "target": "zero-one", "decoder": "map", "verdict": verdict}
    return {"format": 3, "claim": claim | {"distribution": p} | more, "evidence": evidence}


def linear_map(images):
    return {"symmetries": [{name: {"scores": image} for name, image in images.items()}]}


LOSS, GOLD = "claim.loss.", "claim.loss.gold.a."
OPTION = "claim.loss.terms.#0.options.#0."
MANY = [str(i) for i in range(300)]
EXPLICIT = {"claim.space": "explicit"}
FORGERIES = [
    ("exact", {"format": 4}, "unknown format"),
    ("exact", {"format": 0}, "unknown format"),
    ("exact", {"format": True}, "unknown format"),
    ("exact", {"note": ""}, "unknown key in a certificate"),
    ("exact", {"evidence": GONE}, "lacks the key 'evidence'"),
    ("exact", {"claim": []}, "must be an object"),
    ("exact", {"claim.distribution": {1: "1"}}, "must be an object"),
    ("exact", {"claim.regret": "0"}, "unknown key in the claim"),
    ("exact", {"claim.verdict": "consistent"}, "proves inconsistent, not consistent"),
    ("exact", {"claim.verdict": "undecided"}, "unknown verdict"),
    *(
        ("exact", {f"claim.{key}": "other"}, f"unknown {key}")
        for key in ("kind", "space", "loss", "target", "decoder")
    ),
    ("exact", {"claim.space": ["bio"]}, "must be a string"),
    *(("exact", {"claim.size": x}, "size must be an integer") for x in (0, True, "2", 2001)),
    ("exact", {"claim.size": 3}, "its length is 2, not 3"),
    ("exact", {"claim.structures": ["B I"]}, "takes no structures"),
    ("exact", {"claim.labels": "ab"}, "must be a list"),
    ("exact", {"claim.labels": ["a", "a"]}, "given twice"),
    ("exact", {"claim.labels": ["a b"]}, "stray spaces"),
    ("exact", {"claim.labels": [str(i) for i in range(2001)]}, "too many labels"),
    ("exact", {"claim.labels": ["a" * 501]}, "too many characters in a label"),
    ("exact", {"claim.space": "multiclass", "claim.labels": ["a"]}, "needs 2 labels"),
    ("exact", {"claim.space": "multilabel", "claim.labels": ["a"]}, "needs 2 labels"),
    ("exact", {"claim.space": "permutation", "claim.labels": ["a"]}, "takes no labels"),
    ("exact", {"claim.space": "bracketing", "claim.labels": ["a"]}, "takes no labels"),
    ("exact", {"claim.space": "bracketing", "claim.size": 301}, "too many words"),
    ("exact", EXPLICIT, "needs the key 'structures'"),
    ("exact", EXPLICIT | {"claim.structures": ["B I", "B I"]}, "a structure twice"),
    ("exact", EXPLICIT | {"claim.structures": ["B I", "O O"]}, "not in the list"),
    ("exact", EXPLICIT | {"claim.structures": ["B I"] * 50_001}, "too many structures"),
    ("exact", EXPLICIT | {"claim.size": 2000, "claim.structures": ["B"] * 501}, "too many values"),
    ("exact", EXPLICIT | {"claim.structures": ["B " + "a" * 501]}, "characters in a value"),
    ("exact", {"claim.space": "bio-bigram", "claim.labels": MANY}, "too many pairs of tags"),
    ("exact", {"claim.space": "multi-root", "claim.size": 999, "claim.labels": MANY}, "many pairs"),
    ("exact", {"claim.space": "bio-bigram", "claim.distribution.O I": "0"}, "cannot follow O"),
    (
        "exact",
        {"claim.space": "bio-bigram", "claim.labels": ["a", "b", "a>B-a", "a>B-b", "a>B-a>B-b"]},
        "look alike",
    ),
    ("exact", {"claim.distribution": {}}, "sum to 0"),
    ("exact", {"claim.distribution.B I": "1/2"}, "sum to 6/5"),
    ("exact", {"claim.distribution": {"B I": "2", "O O": "-1"}}, "is negative"),
    ("exact", {"claim.distribution.O I": "0"}, "cannot follow O"),
    ("exact", {"claim.distribution.B X": "0"}, "unknown value"),
    *(
        ("exact", {"claim.distribution.B I": x}, "must be a rational")
        for x in (0.3, "0.3", "3/0", "3/10\n", "٣/10", "1e9999999")
    ),
    ("exact", {"claim.distribution.B I": "1" * 4001}, "too many digits"),
    (
        "exact",
        {"claim.size": 40, "claim.distribution": {" ".join("O" * 40): "1"}},
        "too many structures",
    ),
    *(
        ("exact", {"claim.space": "bracketing", "claim.size": 3, "claim.distribution": {y: "1"}}, m)
        for y, m in [
            ("(1 2 3)", "exactly two"),
            ("(((1 2)) 3)", "write it as"),
            ("((1 2) 3))", "not opened"),
            ("(((1 2) 3)", "left open"),
            ("((2 1) 3)", "is written"),
            ("(1 2)", "its length"),
            ("(" * 9999, "too many characters"),
        ]
    ),
    ("exact", {"claim.target": "cost"}, "needs a table"),
    ("cost", {"claim.target": "hamming"}, "only the target cost"),
    ("cost", {"claim.cost.a.b": GONE}, "lacks the key 'b'"),
    ("cost", {"claim.cost.a.z": "1"}, "unknown key in the cost for 'a'"),
    ("cost", {"claim.cost.z": {}}, "unknown key in cost"),
    ("marginal", {"claim.loss": "one-vs-each"}, "defines none"),
    ("marginal", {"claim.decoder": "map"}, "a decoder that reads the marginals"),
    ("marginal", {"evidence.u": {}}, "unknown key in the evidence"),
    ("greedy", {"claim.verdict": "consistent"}, "proves tie"),
    ("exact", {"evidence.rule": "trust"}, "unknown rule"),
    ("exact", {"claim.decoder": "greedy"}, "takes the highest score"),
    ("exact", {"evidence.dual": []}, "unknown key in the evidence"),
    ("exact", {"evidence.u.1=B": "0"}, "must be positive"),
    ("exact", {"evidence.u.1=I": "1"}, "not a part"),
    ("exact", {"evidence.u.3=B": "1"}, "not a part"),
    ("exact", {"evidence.d.1=B": "1/2"}, "must be an integer"),
    ("exact", {"evidence.u.1=B": "2/3"}, "stationarity fails"),
    ("exact", {"evidence.d.2=I": "-1"}, "stationarity fails"),
    ("zeros", {"evidence.d": {}}, "stationarity fails"),
    ("enclosure", {"evidence.radius": "0"}, "unknown key in the evidence"),
    ("enclosure", {"claim.loss": "separable"}, "one softmax for each structure"),
    ("enclosure", {"evidence.dual": []}, "must have 1 entries"),
    ("enclosure", {"evidence.dual.#0.#0": GONE}, "must have 9 entries"),
    ("enclosure", {"evidence.dual.#0.#0": "-1"}, "not a distribution"),
    ("enclosure", {"evidence.dual.#0": ["0"] * 9}, "not a distribution"),
    ("enclosure", {"evidence.dual.#0.#0": "0"}, "positive on the kept options"),
    ("enclosure", {"evidence.d.1=0": "-1"}, "positive on the kept options"),
    ("enclosure", {"evidence.dual.#0.#0": "1"}, "stationarity fails"),
    ("enclosure", {"evidence.u": {}}, "does not tell the Bayes set"),
    ("symmetry", {"evidence.symmetries": []}, "does not tell the Bayes set"),
    ("symmetry", {"evidence.symmetries": [{}]}, "risk unchanged"),
    ("own", {"evidence": {"rule": "exact", "u": {}, "d": {}}}, "softmaxes fix the prediction"),
    ("exact", {"claim.loss": "hinge"}, "softmaxes fix the prediction"),
    ("enclosure", {"claim.loss": "hinge"}, "one softmax for each structure"),
    ("enclosure", {"claim.decoder": "marginal"}, "takes the highest score"),
    ("own-symmetry", {"evidence.symmetries": []}, "do not show"),
    ("own", {LOSS + "form": "log-sum-exp"}, "unknown form"),
    ("own", {LOSS + "name": 1}, "must be a string"),
    ("own", {GOLD + "terms": [[0, "1/2"], [0, "1"]]}, "listed twice"),
    ("own", {GOLD + "linear.1=c": "1"}, "not stationary"),
    ("own-tie", {"evidence.losers": {}}, "another optimum may predict"),
    ("own-enclosure", {"evidence.w": {}}, "do not show"),
    ("factors", {"evidence.symmetries": []}, "unknown key"),
    ("factors", {LOSS + "predicts": GONE}, "takes the least loss"),
    ("factors", {LOSS + "terms.#0.atom": "max"}, "log-sum-exps alone"),
    ("factors", {LOSS + "constraints": [term("<=", form())]}, "log-sum-exps alone"),
    ("factors", {OPTION + "offset": "1"}, "integer options"),
    ("factors", {OPTION + "factor": "2"}, "integer options"),
    ("factors", {OPTION + "scores.1=a": "1/2"}, "integer options"),
    ("factors", {OPTION + "scores.1=a": "1001"}, "times a score"),
    ("factors", {"evidence.u": {"1=b": "2"}}, "stationarity fails"),
    ("factors", {GOLD + "constant": "9"}, "the factors of 'a'"),
    ("factors", {"evidence.factors.#2": GONE}, "must have 3 entries"),
    ("factors", {"evidence.factors.#2": [["1", "0", "0"]]}, "the factors of 'c'"),
]


@pytest.mark.parametrize(("name", "edits", "message"), FORGERIES, ids=[m for *_, m in FORGERIES])
def test_each_check_rejects_its_forgery(name, edits, message):
    assert exactsp.verify(honest(name)).verdict in VERDICTS
    assert message in rejection(forge(name, edits))


@pytest.mark.parametrize(
    ("images", "message"),
    [
        ({"1=a": {"1=a": "1", "1=b": "1/2", "1=c": "1/2"}}, "risk unchanged"),
        ({f"1={y}": {f"1={z}": "1"} for y, z in ("ab", "ba", "cc")}, "risk unchanged"),
    ],
)
def test_a_map_that_is_no_symmetry_ties_nothing(images, message):
    p = {"a": "1/2", "b": "1/4", "c": "1/4"}
    evidence = {"rule": "enclosure", "u": {}, "d": {}, "dual": [["2", "1", "1"]]}
    assert message in rejection(classes("nll", p, "tie", evidence | linear_map(images)))


def square(loss, p, dual, images):
    """A claimed tie on two bits. The dual is p's own, so it is stationary."""
    evidence = {"rule": "enclosure", "u": {}, "d": {}, "dual": dual} | linear_map(images)
    p = dict(zip(("0 0", "0 1", "1 0", "1 1"), p, strict=True))
    return classes(loss, p, "tie", evidence, space="multilabel", size=2, labels=[])


def test_a_symmetry_must_be_one_to_one():
    copy_first_bit = {f"1={v}": {f"1={v}": "1", f"2={v}": "1"} for v in "01"}
    forged = square("nll", ["1/3", "1/6", "1/6", "1/3"], [["2", "1", "1", "2"]], copy_first_bit)
    assert "risk unchanged" in rejection(forged)


def test_fixing_the_marginals_is_not_enough_for_one_vs_each():
    flip = {f"1={v}": {f"1={1 - v}": "1"} for v in (0, 1)}
    flip |= {f"2={v}": {f"2={v}": "1"} for v in (0, 1)}
    dual = [[a, b] for i, a in enumerate("2112") for b in "2112"[i + 1 :]]
    forged = square("one-vs-each", ["1/3", "1/6", "1/6", "1/3"], dual, flip)
    assert "risk unchanged" in rejection(forged)


def test_the_terms_that_no_gold_of_the_risk_uses_must_be_softmaxes_too():
    forged = forge("factors", {"claim.loss.gold.c.terms": [[1, "1"]]})
    options = forged["claim"]["loss"]["terms"][0]["options"]
    forged["claim"]["loss"]["terms"].append({"atom": "max", "options": options})
    assert "log-sum-exps alone" in rejection(forged)


@pytest.mark.parametrize("verdict", ["consistent", "tie"])
@pytest.mark.parametrize("d", [{"1=a": "2", "1=b": "1"}, {"1=a": "1", "1=b": "1"}])
def test_one_good_optimum_does_not_clear_a_loss_that_has_a_bad_one(verdict, d):
    edits = {"claim.verdict": verdict, "evidence.losers": {}, "evidence.w": {}, "evidence.d": d}
    assert "another optimum may predict 'b'" in rejection(forge("two-optima", edits))


SWAP = {"1=a": form(**{"1=b": 1}), "1=b": form(**{"1=a": 1})}


def enclosed(loss, verdict, **more):
    """The loss on the counts (3, 2), with its own slopes around the origin."""
    forged = exactsp.check({"a": "3/5", "b": "2/5"}, loss, space="multiclass").certificate
    forged["claim"]["verdict"] = verdict
    evidence = {"rule": "convex", "slopes": forged["evidence"]["slopes"], "bits": 40}
    return forged | {"evidence": evidence | {"w": {}, "d": {}, "losers": {}} | more}


@pytest.mark.parametrize("steps", [[], [[0, 0, "1/9"], [0, 1, "-1/9"]]])
def test_a_symmetry_alone_proves_no_tie(steps):
    """One optimum is symmetric. Another puts b first, for the risk fixes only the sum."""

    def of_the_sum(w, y):
        return softplus(w[1, "a"] + w[1, "b"]) - (w[1, "a"] + w[1, "b"]) / 3

    assert exactsp.check({"a": 0.6, "b": 0.4}, of_the_sum, space="multiclass").predicted == ["b"]
    alone = enclosed(of_the_sum, "tie", symmetries=[SWAP])
    assert "another optimum may predict 'b'" in rejection(alone)
    losers = {"b": {"rivals": {"a": "1/9"}, "steps": steps}}
    assert "miss its rivals" in rejection(
        enclosed(of_the_sum, "tie", symmetries=[SWAP], losers=losers)
    )


@pytest.mark.parametrize(
    "lopsided",
    [
        lambda a, b: logsumexp(a, a, b) - (a + b) / 2,
        lambda a, b: 2 * softplus(a - b) + softplus(b - a),
        lambda a, b: softplus(a - b) - (a - b) / 3,
    ],
    ids=["a repeated option", "weights", "a shift"],
)
def test_a_lopsided_loss_has_no_symmetry(lopsided):
    def loss(w, y):
        return lopsided(w[1, "a"], w[1, "b"])

    assert "risk unchanged" in rejection(enclosed(loss, "tie", symmetries=[SWAP]))


def test_a_term_outside_the_risk_fixes_no_likelihood():
    @exactsp.loss(predicts="least-loss")
    def own(w, y):
        return softplus(w[1, "c"]) if y[1] == "c" else logsumexp(w[1, "a"], w[1, "b"]) - w.score(y)

    with pytest.raises(exactsp.Undecided, match="does not tell the Bayes set"):
        exactsp.check({"a": "2/3", "b": "1/3", "c": 0}, own, space="multiclass")


NAMES = sorted({name for name, _, _ in FORGERIES} | {"duels", "two-optima"})


@cache
def truth(text):
    claim = json.loads(text)
    if isinstance(claim["loss"], dict):
        claim["loss"] = "nll"
    return brute.answer_claim(claim)


def accepted(certificate):
    """Try every verdict. Whatever the kernel accepts must be what brute force finds."""
    theorems = []
    for verdict in VERDICTS:
        certificate["claim"]["verdict"] = verdict
        try:
            theorems.append(exactsp.verify(certificate))
        except exactsp.Rejected:
            continue
    for theorem in theorems:
        expected = truth(json.dumps(theorem.certificate["claim"]))
        assert (theorem.verdict, set(theorem.bayes)) == (expected.verdict, expected.bayes)
        if theorem.predicted is not None and expected.regret is not None:
            assert set(theorem.predicted) == expected.predicted
        assert theorem.regret in (None, expected.regret)
    return len(theorems)


TRUE_TO_NLL = [name for name in NAMES if name != "two-optima"]


@pytest.mark.parametrize("name", TRUE_TO_NLL)
def test_the_honest_certificates_prove_just_the_true_verdict(name):
    assert accepted(forge(name, {})) == 1


@seeded
@given(st.sampled_from(TRUE_TO_NLL), st.data())
def test_an_altered_claim_is_accepted_only_if_true(name, data):
    certificate = forge(name, {})
    claim = certificate["claim"]
    choices = {"target": ["zero-one", "hamming"], "decoder": ["map", "marginal", "greedy"]}
    choices["loss"] = brute.SMOOTH
    for key in data.draw(st.sets(st.sampled_from(sorted(choices)), max_size=2).map(sorted)):
        claim[key] = data.draw(st.sampled_from(choices[key]))
    p = {y: Fraction(x) for y, x in claim["distribution"].items()}
    source = data.draw(st.sampled_from(sorted(p)))
    Y = brute.space(claim["space"], claim["size"], claim.get("labels"))
    sink = data.draw(st.sampled_from(sorted(Y)))
    moved = p[source] * Fraction(data.draw(st.sampled_from(["0", "1", "1/2", "1/1000"])))
    p[source] -= moved
    p[sink] = p.get(sink, 0) + moved
    claim["distribution"] = {y: str(x) for y, x in p.items()}
    assert accepted(certificate) <= 1


@seeded
@given(st.sampled_from(TRUE_TO_NLL), st.data())
def test_altered_evidence_proves_only_the_truth(name, data):
    certificate = forge(name, {})
    for _ in range(data.draw(st.integers(1, 3))):
        inside = list(places(certificate["evidence"], ("evidence",)))
        if not inside:
            break
        path, old = data.draw(st.sampled_from(inside))
        new = [GONE, data.draw(st.sampled_from(inside))[1]]
        if isinstance(old, str) and old[-1].isdigit():
            new += [str(Fraction(old) * Fraction(x)) for x in ("0", "-1", "2", "1/9", "1001/1000")]
        elif isinstance(old, list):
            new += [[], old[::-1], old + old]
        put(certificate, path, data.draw(st.sampled_from(new)))
    assert accepted(certificate) <= 1


@seeded
@given(
    st.lists(st.integers(1, 60), min_size=3, max_size=3),
    st.lists(st.integers(-2, 2), min_size=3, max_size=3),
    st.sampled_from(brute.SMOOTH[1:]),
)
def test_a_coarse_enclosure_proves_only_the_truth(counts, errors, loss):
    p = {y: Fraction(n, sum(counts)) for y, n in zip("abc", counts, strict=True)}
    a, b, c = counts
    optimum, dual = p, [counts]
    if loss == "one-vs-all":
        optimum, dual = {y: x / (1 - x) for y, x in p.items()}, [[a + b + c - n, n] for n in counts]
    elif loss == "one-vs-each":
        dual = [[a, b], [a, c], [b, c]]
    u = {f"1={y}": str(optimum[y] * Fraction(3, 2) ** e) for y, e in zip(p, errors, strict=True)}
    evidence = {"rule": "enclosure", "u": u, "d": {}, "dual": [[*map(str, row)] for row in dual]}
    assert accepted(classes(loss, {y: str(x) for y, x in p.items()}, "", evidence)) <= 1


@seeded
@given(st.lists(st.integers(1, 40), min_size=4, max_size=4), st.integers(0, 3))
def test_a_stationary_dual_far_from_the_optimum_proves_nothing_false(counts, bent):
    """p is always a stationary dual, but its mode need not be what the NLL predicts."""
    ys = ("0 0", "0 1", "1 0", "1 1")
    p = {y: str(Fraction(n, sum(counts))) for y, n in zip(ys, counts, strict=True)}
    u = {part: str(x) for part, x in brute.marginals(brute.space("multilabel", 2), p).items()}
    u["1=0"] = str(Fraction(u["1=0"]) * Fraction(10 + bent, 10))
    evidence = {"rule": "enclosure", "u": u, "d": {}, "dual": [[*map(str, counts)]]}
    assert accepted(classes("nll", p, "", evidence, space="multilabel", size=2, labels=[])) <= 1


@seeded
@given(st.sampled_from(NAMES), st.data())
def test_junk_anywhere_is_rejected_in_one_line_or_changes_nothing(name, data):
    certificate = forge(name, {})
    path, _ = data.draw(st.sampled_from(list(places(certificate))))
    put(certificate, path, JUNK[data.draw(st.integers(0, len(JUNK) - 1))])
    try:
        theorem = exactsp.verify(certificate)
    except exactsp.Rejected:
        rejection(certificate)
    else:
        assert path[:2] == ("claim", "loss") or theorem.verdict == honest(name)["claim"]["verdict"]


FILES = {
    "empty": (lambda text: "", "not valid JSON"),
    "truncated": (lambda text: text[:-9], "not valid JSON"),
    "trailing": (lambda text: text + text, "not valid JSON"),
    "binary": (lambda text: "\udcff\udc80" + text, "not valid JSON"),
    "list": (lambda text: f"[{text}]", "must be an object"),
    "nested": (lambda text: "[" * 1_000_000, "nested too deeply"),
    "repeated key": (lambda text: '{"format": 1, ' + text[1:], "given twice"),
    "float": (lambda text: text.replace('"3/10"', "0.3"), "not exact"),
    "nan": (lambda text: text.replace('"3/10"', "NaN"), "not exact"),
    "long integer": (lambda text: text.replace('"3/10"', "9" * 10**6), "digits"),
    "huge": (lambda text: text + " " * jsontext.MAX_BYTES, "the file"),
}


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file_is_rejected_in_one_line(name, tmp_path):
    damage, message = FILES[name]
    path = tmp_path / "damaged.cert.json"
    path.write_bytes(damage(json.dumps(honest("exact"))).encode(errors="surrogateescape"))
    assert message in rejection(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    ("entry", "message"),
    [
        *((x, "lists, objects and keys") for x in ("[]", "{}", "[[[[]]]]", '{"" :0}', r'"\\",[]')),
        *((x, "bytes, spacing aside") for x in ("0,0,0,0,0,0", '"ab","ab","ab"')),
    ],
)
def test_a_file_of_many_small_things_is_refused_unparsed(entry, message, encoding, monkeypatch):
    monkeypatch.setattr(jsontext, "MAX_NODES", 1000)
    monkeypatch.setattr(jsontext, "MAX_DENSE", 10_000)
    unclosed = "[" + f"{entry}, " * 1000  # a parser would call it invalid
    with pytest.raises(exactsp.InputError, match=message):
        jsontext.load(unclosed.encode(encoding))


def test_neither_spacing_nor_the_brackets_of_a_name_count(monkeypatch):
    monkeypatch.setattr(jsontext, "MAX_NODES", 3)
    monkeypatch.setattr(jsontext, "MAX_DENSE", 30)
    value = {'"[{:': ["\\", "[[[["]}
    assert jsontext.load(json.dumps(value, indent=50)) == value


def test_a_certificate_with_too_many_nodes_to_be_read_back_is_refused(monkeypatch):
    certificate = honest("exact")
    monkeypatch.setattr(jsontext, "MAX_NODES", 10)
    assert "lists, objects and keys" in rejection(certificate)


def test_30_megabytes_of_empty_lists_take_little_more_memory_than_their_text(tmp_path):
    path = tmp_path / "lists.cert.json"
    path.write_text("[" + "[]," * 10**7 + "[]]")
    tracemalloc.start()
    try:
        assert "too many" in rejection(path)
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()


def test_a_huge_power_is_refused_before_it_is_computed():
    edits = {OPTION + "scores.1=a": "1000", "evidence.u.1=a": "9" * 4000}
    assert "past the limit" in rejection(forge("factors", edits))
    edits = {"claim.loss.gold.c.terms": [[0, "9" * 99]]}
    edits |= {
        "claim.loss.gold.c.linear": {"1=a": "9" * 99},
        "evidence.factors.#2": [["1", "0", "0"]],
    }
    assert "past the limit" in rejection(forge("factors", edits))


def test_many_long_comparisons_are_refused_before_they_are_made(monkeypatch):
    monkeypatch.setattr(limits, "MAX_WORK", 100_000)
    meter, long = Meter(), Fraction(1, 3**100_000)
    meter.comparisons([long, 1])
    with pytest.raises(exactsp.InputError, match="past the limit"):
        meter.comparisons([long, *range(5000)])


NO_OPTIMUM = {"rule": "convex", "slopes": [], "w": {}, "d": {}, "losers": {}}


@pytest.mark.parametrize(("loss", "size"), [("hinge", 501), ("weston-watkins", 354)])
def test_too_many_options_are_refused_before_they_are_built(loss, size, monkeypatch):
    monkeypatch.delattr(schema, "Term")
    p = {str(y + 1): f"1/{size}" for y in range(size)}
    assert "too many options" in rejection(classes(loss, p, "tie", NO_OPTIMUM))


def test_long_offsets_are_charged_before_they_are_built(monkeypatch):
    monkeypatch.delattr(built_in, "Term")
    bits, long = exactsp.space("multilabel", 15).structures, 10**3999
    p = {bits[0]: f"1/{long}", bits[1]: f"{long - 1}/{long}"}
    forged = classes("sparsemap", p, "tie", NO_OPTIMUM, space="multilabel", size=15, labels=[])
    assert "past the limit" in rejection(forged)


def test_a_loser_pays_only_for_the_parts_that_it_compares():
    meter = Meter()
    assert meter.monomials({"a": 2, "b": 10**3999}, [{"a": -3}]) == [Fraction(1, 8)]
    assert meter.spent < 10


@pytest.mark.parametrize(
    ("space", "size", "labels"),
    [("multi-root", 1999, MANY[:100]), ("permutation", 2000, []), ("bracketing", 300, [])],
)
def test_a_huge_space_is_not_enumerated(space, size, labels, monkeypatch):
    monkeypatch.setattr(limits, "MAX_WORK", 100_000)
    claim = {"kind": "all", "space": space, "size": size, "labels": labels, "distribution": "all"}
    forged = forge("exact", {"evidence": {"rule": "single-structure"}})
    forged["claim"] |= claim
    assert "the limit" in rejection(forged)


def test_a_certificate_too_long_to_be_written_and_read_back_is_refused():
    assert "too many bytes" in rejection(forge("own", {LOSS + "name": "é" * 2**22}))


def test_a_theorem_cannot_be_changed():
    certificate = forge("exact", {})
    theorem = exactsp.verify(certificate)
    certificate["claim"]["verdict"] = theorem.certificate["claim"]["verdict"] = "consistent"
    with pytest.raises(AttributeError):
        theorem.kernel = None
    with pytest.raises(AttributeError):
        theorem.kernel.verdict = "tie"
    assert theorem.certificate == honest("exact")
