"""What `exactsp list` shows: each name, an example, and a line about it."""

from collections.abc import Iterable

from exactsp.kernel.decoders import DECODERS
from exactsp.kernel.losses import LOSSES
from exactsp.kernel.spaces import SPACES
from exactsp.kernel.targets import TARGETS

LINES = {
    "spaces": {
        "multiclass": ("cat", "one class"),
        "multilabel": ("1 0 1", "one bit a label"),
        "bio": ("B-PER I-PER O", "one tag a word; I follows B or I of its type"),
        "bioes": ("B E O S", "one tag a word; E or S closes each mention"),
        "bio-bigram": ("B I O", "as bio, with a score for each (previous tag, tag)"),
        "multi-root": ("0 0 2", "each word's head, 0 for the root; labelled: 0:root 1:obj"),
        "single-root": ("0 1 1", "trees with one root word"),
        "projective-multi-root": ("0 0 2", "trees without crossing arcs"),
        "projective-single-root": ("2 0 2", "one root word, and no crossing arcs"),
        "bracketing": ("((1 2) 3)", "a binary tree; each span is in or out"),
        "permutation": ("2 3 1", "the image of each position"),
        "explicit": ("a x", "one value a slot; the key structures lists the space"),
    },
    "losses": {
        "separable": ("token classification", "one softmax a slot"),
        "nll": ("CRF", "one softmax over all structures"),
        "one-vs-all": ("sigmoid outputs", "one logistic loss a structure"),
        "one-vs-each": ("pairwise ranking", "a logistic loss of the gold against each other"),
        "hinge": ("structured SVM", "the largest violation of a margin of the target's cost"),
        "weston-watkins": ("multiclass SVM", "the sum of all violations of a margin of 1"),
        "sparsemap": ("sparsemax", "the Fenchel-Young loss of half the squared norm"),
    },
    "targets": {
        "zero-one": ("exact match", "1 for any wrong structure"),
        "hamming": ("attachment score", "the number of slots that differ"),
        "f1": ("span F1", "1 - F1 of one structure, over mentions, ones, arcs or spans"),
        "cost": ("[cost.cat] dog = 2", "the problem's own table"),
    },
    "decoders": {
        "map": ("Viterbi", "the structure of highest score"),
        "marginal": ("posterior decoding", "the structure with the largest sum of marginals"),
        "greedy": ("argmax per token", "each slot's likeliest value; may be ill formed"),
        "minimum-risk": ("minimum Bayes risk", "least expected cost under the scores' softmax"),
    },
}


def catalogue() -> dict[str, dict[str, tuple[str, str]]]:
    """Everything that the kernel has registered. What has no line here is listed without one."""
    groups: dict[str, Iterable[str]] = {
        "spaces": SPACES,
        "losses": LOSSES,
        "targets": TARGETS,
        "decoders": DECODERS,
    }
    return {
        group: {name: LINES[group].get(name, ("", "")) for name in names}
        for group, names in groups.items()
    }


def as_json() -> dict[str, list[dict[str, str]]]:
    return {
        group: [{"name": name, "example": a, "description": b} for name, (a, b) in names.items()]
        for group, names in catalogue().items()
    }
