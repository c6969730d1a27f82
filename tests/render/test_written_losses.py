"""A user's loss is shown as one formula only where that formula is the loss."""

import re

import pytest

import exactsp
from exactsp import logsumexp, maximum, softplus, square
from support.proved import latex


def bare(formula):
    return re.sub("[ {}]", "", formula)


def shown(loss, space, **more):
    """The lines of the loss, without LaTeX's spacing."""
    counts = dict(zip(space.structures, (5, 3, 2), strict=False))
    source = latex(exactsp.check(space.counts(counts), loss, **more))
    block = source[source.index("{Loss.}") : source.index(r"\begin{proof}")]
    for noise in (r"\bigl", r"\bigr", r"\penalty900\ ", r"\,", r"\texttt"):
        block = block.replace(noise, "")
    return [bare(x) for x in re.findall(r"\\exactsp(?:line|item)\{\$(.*?)\$", block)]


def normaliser(w):
    return logsumexp(map(w.score, w.structures))


def hamming(y, z):
    return sum(y[i] != z[i] for i in y)


CLASSES, TAGS = exactsp.space("multiclass", 4), exactsp.space("bio", 2)


@pytest.mark.parametrize(
    ("space", "loss", "formula"),
    [
        (CLASSES, lambda w, y: normaliser(w) - w.score(y), r"\log \sum_{z} e^{w_z} - w_y"),
        (
            CLASSES,
            lambda w, y: sum(
                maximum(0, 1 + w.score(z) - w.score(y)) for z in w.structures if z != y
            ),
            r"\sum_{z \neq y} \max(0,1 + w_z - w_y)",
        ),
        (
            CLASSES,
            lambda w, y: sum(square(w.score(z)) for z in w.structures) - 2 * w.score(y),
            r"\sum_{z} (w_z)^2 - 2w_y",
        ),
        (
            TAGS,
            lambda w, y: sum(logsumexp(w[i, v] for v in w.values(i)) for i in y) - w.score(y),
            r"\sum_{i} \log \sum_{v} e^{w_{i,v}} - \langle w, y\rangle",
        ),
    ],
)
def test_a_loss_that_treats_all_golds_alike_is_one_formula(space, loss, formula):
    assert shown(loss, space) == [bare(rf"\ell(w, y) = {formula}")]


def test_a_margin_is_called_the_cost_only_if_it_is():
    def hinge(w, y):
        return maximum(hamming(y, z) + w.score(z) for z in w.structures) - w.score(y)

    assert "c(y,z)" in shown(hinge, TAGS, target="hamming")[0]
    assert len(shown(hinge, TAGS, target="f1")) >= len(TAGS.structures)


def test_a_shared_normaliser_is_named_once():
    def weighted(w, y):
        return int(y[1]) * (normaliser(w) - w.score(y))

    lines = shown(weighted, CLASSES)
    assert lines[1] == bare(r"\ell(w, 2) = 2A - 2w_2")
    assert lines[4:] == [bare(r"A = \log \sum_{z} e^{w_z}")]


@pytest.mark.parametrize(
    "change",
    [
        lambda w: 1,
        lambda w: softplus(w[1, "1"]),
        lambda w: normaliser(w) - w[1, "4"],
    ],
)
def test_one_gold_that_differs_spoils_the_formula_even_if_it_never_occurs(change):
    def almost(w, y):
        return normaliser(w) - w.score(y) + (change(w) if y[1] == "4" else 0)

    assert not any(line.startswith(r"\ell(w,y)") for line in shown(almost, CLASSES))


def test_a_sum_that_skips_a_class_is_not_a_sum_over_all():
    def partial(w, y):
        return sum(square(w[1, v] - (v == y[1])) for v in "123") + exactsp.exp(w[1, "4"])

    assert r"\sum" not in "".join(shown(partial, CLASSES))


def test_a_token_wise_loss_lists_only_its_unusual_targets():
    def weighted(w, y):
        weight = {"B": 3, "I": 1, "O": 1}
        return sum(weight[y[i]] * (logsumexp(w[i, v] for v in w.values(i)) - w[i, y[i]]) for i in y)

    p = exactsp.space("bio", 20).counts({"B" + " O" * 19: 2, "O" + " O" * 19: 3})
    source = latex(exactsp.check(p, weighted))
    assert re.findall(r"\$(t_\{\d.*?}})\\all.* = (\d)\$", source) == [(r"t_{1,\texttt{B}}", "3")]
