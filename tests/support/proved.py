"""Theorems about every distribution, for the renderers to show."""

from fractions import Fraction
from functools import cache

import exactsp
from exactsp import exp, logsumexp, maximum, softplus, square
from exactsp.render.document import Detail
from exactsp.render.formats.plain import sections, texts
from exactsp.render.proof import proof as passages
from exactsp.write.export import export


def cross_entropy(w, y):
    return logsumexp(w.score(z) for z in w.structures) - w.score(y)


def by_hand(labels=("1", "2", "3"), lemma="order", rule="descent", **more):
    """The proof for cross-entropy on three classes, so that no test of wording needs the prover."""
    a, b, c = labels
    Y = exactsp.space("multiclass", labels=list(labels))
    claim = exactsp.check(Y.counts({a: 3, b: 2, c: 1}), cross_entropy).certificate["claim"]
    claim |= {"kind": "bound" if "bound" in more else "all", "distribution": "all"} | more
    order = {"compare": [[0, 0], [0, 1]], "factor": "1", "because": [{f"first {b}": "1"}]}
    leaf = {
        "direction": {f"1={a}": "1", f"1={b}": "-1"},
        "lemmas": {lemma: order},
        "products": [["1", "regret", "1"], ["1", "1", lemma]],
    }
    symmetries = [
        {
            "unknowns": {
                f"1={image}": {"scores": {f"1={y}": "1"}}
                for y, image in zip(labels, images, strict=True)
            },
            "structures": images,
            "outputs": images,
        }
        for images in ([b, a, c], [a, c, b])
    ]
    proofs = [leaf] * (3 if more.get("given") == "majority" else 1)
    evidence = {
        "rule": rule,
        "point": {},
        "floors": [[[str(int(y == z)) for z in labels]] for y in labels],
        "symmetries": symmetries,
        "cases": [{"predicted": a, "better": b, "proofs": proofs}],
    }
    return exactsp.verify({"format": 3, "claim": claim, "evidence": evidence})


def quadratic(**more):
    bound = {"constant": "1/2", "power": 2, "sharp": False}
    return by_hand(rule="quadratic-bound", bound=bound, **more)


def latex(theorem):
    return export(theorem.kernel, "latex").decode()


def everywhere(theorem):
    texts = [repr(theorem), str(theorem), theorem._repr_html_(), latex(theorem)]
    return [" ".join(shown.split()) for shown in texts]


def proof(theorem, detail=Detail.SCREEN):
    """As plain text, by heading. What has none of its own goes with the heading before it."""
    shown, heading = {}, ""
    for section in sections(passages(theorem.kernel, detail)):
        heading = section[0].heading or heading
        lines = [line for passage in section for line in texts(passage, detail is Detail.WHOLE)]
        shown[heading] = " ".join([shown.get(heading, ""), *lines]).strip()
    return shown


def rivals(w, y):
    return [z for z in w.structures if z != y]


def sum_zero(loss):
    return exactsp.loss(loss, subject_to=lambda w: [sum(map(w.score, w.structures)) == 0])


def pairwise(margin_loss):
    return lambda w, y: sum(margin_loss(w.score(z) - w.score(y)) for z in rivals(w, y))


def lee_lin_wahba(w, y):
    return sum(maximum(0, 1 + w.score(z)) for z in rivals(w, y))


def abstaining():
    """One free unknown, with a hostile name, and outputs that are no structures."""
    signs, name = {"a": 1, "b": -1}, r"\bye_<b>"
    target = exactsp.target(
        lambda y, z: Fraction(1, 2) if z == "50%" else y[1] != z, outputs=[*signs, "50%"]
    )
    loss = exactsp.loss(
        lambda w, y: maximum(0, 1 - signs[y[1]] * w.free(name)),
        score=lambda w, z: Fraction(1, 2) if z == "50%" else signs[z] * w.free(name),
    )
    return exactsp.bound(exactsp.space("multiclass", labels=list(signs)), loss, target=target)


THREE = exactsp.space("multiclass", 3)
LONG = exactsp.space("multiclass", labels=["名" * 40, "x" * 300, "x" * 301])
PROVED = {
    "exp": lambda: exactsp.decide(THREE, pairwise(exp)),
    "logistic": lambda: exactsp.bound(THREE, pairwise(softplus)),
    "squared-hinge": lambda: exactsp.bound(THREE, pairwise(lambda t: square(maximum(0, 1 + t)))),
    "sharp": lambda: exactsp.bound(THREE, sum_zero(lee_lin_wahba)),
    "long-names": lambda: exactsp.bound(LONG, sum_zero(lee_lin_wahba)),
    "weighted": lambda: exactsp.bound(
        THREE,
        lambda w, y: (1 + (y[1] == "1")) * cross_entropy(w, y),
        target=exactsp.target(lambda y, z: (1 + (y[1] == "1")) * (y != z)),
    ),
    "abstain": abstaining,
    "tie": lambda: exactsp.decide(THREE, "hinge"),
    "alternatives": lambda: exactsp.decide(THREE, "hinge", given="majority"),
    "splits": lambda: exactsp.decide(exactsp.space("bio", 2), "sparsemap", target="hamming"),
    "many-options": lambda: exactsp.bound(exactsp.space("multiclass", 14), cross_entropy),
}


@cache
def proved(name):
    return PROVED[name]()
