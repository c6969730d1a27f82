"""The margin and sparse losses agree with SciPy, which is asked about all their minimisers."""

import json
import random
import re
import subprocess
from fractions import Fraction

import numpy as np
import pytest

import exactsp
from exactsp import maximum
from support import brute
from support.margins import LOSSES, SPACES, draw, oracle, project, sparsemap_risk
from support.optimise import by_lp, vectors

TINY = Fraction(1, 10**50)
TREES = {"0 1 1": 11, "2 0 2": 8, "2 0 1": 5, "0 1 2": 1}


@pytest.mark.parametrize("target", ["zero-one", "hamming", "cost"])
@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.slow
def test_verdict_and_risk_agree_with_scipy(loss, target):
    rng, verdicts = random.Random(loss + target), set()
    for name, size in SPACES * 2:
        Y = brute.space(name, size)
        counts, cost = draw(rng, Y), None
        if target == "cost":  # not symmetric, and not always 0 on the diagonal
            cost = {y: {z: rng.randint(0, 1 if y == z else 4) for z in Y} for y in Y}
        p = exactsp.space(name, size).counts(counts)
        theorem = exactsp.check(p, loss, target=target, cost=cost)
        verdict, risk = oracle(Y, counts, loss, target, cost)
        assert theorem.verdict == verdict, (name, counts, cost)
        assert float(theorem.risk) == pytest.approx(risk, abs=1e-6)
        assert set(theorem.bayes) == brute.bayes(Y, counts, target, cost)
        verdicts.add(verdict)
    assert len(verdicts) > 1 or (loss, target) == ("sparsemap", "hamming")  # see the next test


def test_sparsemap_may_miss_a_bayes_structure_off_its_face():
    """The scores μ put the consensus first, but other minimisers push it down."""
    counts = {"1 0 0": 1, "0 1 0": 1, "0 0 1": 1}
    p = exactsp.space("explicit", structures=[*counts, "0 0 0"]).counts(counts)
    by_score = exactsp.check(p, "sparsemap", target="hamming")
    assert (by_score.verdict, by_score.bayes) == ("inconsistent", ["0 0 0"])
    assert exactsp.check(p, "sparsemap", target="hamming", decoder="marginal").regret == 0


def test_any_sum_of_maxima_agrees_with_scipy():
    rng, verdicts = random.Random(0), set()
    for name, size in [("multiclass", 3), ("multilabel", 2)] * 30:
        Y, space = brute.space(name, size), exactsp.space(name, size)
        v, counts, names = vectors(Y), draw(rng, Y), space.structures
        table = {
            y: [(rng.choice(names), rng.choice([y, y, *names]), rng.randint(0, 2)) for _ in names]
            for y in names
        }

        def own(w, gold, table=table, names=names):
            score = dict(zip(names, map(w.score, w.structures), strict=True))
            y = names[w.structures.index(gold)]
            return maximum(score[a] - score[b] + c for a, b, c in table[y]) / 3 + 1

        p = brute.normalise(counts)
        terms = [(x / 3, [(v[a] - v[b], c) for a, b, c in table[y]]) for y, x in p.items()]
        verdict, risk = by_lp(v, brute.bayes(Y, p), terms)
        verdicts.add(verdict)
        if verdict == "unbounded":
            with pytest.raises(exactsp.InputError, match="unbounded below"):
                exactsp.check(space.counts(counts), own)
            continue
        theorem = exactsp.check(space.counts(counts), own)
        assert (theorem.verdict, float(theorem.risk)) == (verdict, pytest.approx(risk + 1))
    assert verdicts == {"consistent", "tie", "inconsistent", "unbounded"}


@pytest.mark.parametrize("decoder", ["map", "marginal", "greedy"])
def test_sparsemap_minimises_the_quadratic_risk(decoder):
    rng = random.Random(decoder)
    for name, size in SPACES:
        Y = brute.space(name, size)
        v, counts = vectors(Y), draw(rng, Y)
        p, parts = brute.normalise(counts), sorted(brute.marginals(Y, counts))
        theorem = exactsp.check(
            exactsp.space(name, size).counts(counts), "sparsemap", decoder=decoder
        )
        if decoder == "map":
            w = theorem.certificate["evidence"]["w"]
        else:
            w = brute.marginals(Y, p)
            assert theorem.verdict == brute.answer(Y, p, decoder=decoder).verdict
        w = np.array([float(Fraction(w.get(part, 0))) for part in parts])
        gradient = project(v, w) - sum(float(x) * v[y] for y, x in p.items())
        assert gradient == pytest.approx(0, abs=1e-6)
        assert float(theorem.risk) == pytest.approx(sparsemap_risk(v, p, w), abs=1e-6)


@pytest.mark.parametrize(
    ("loss", "weights", "verdict", "risk"),
    [
        ("hinge", (5 + TINY, 3, 2 - TINY), "consistent", 1 - TINY / 5),
        ("hinge", (5 - TINY, 3, 2 + TINY), "tie", 1),
        ("weston-watkins", (5 + TINY, 5 - TINY, 0), "consistent", 1 - TINY / 5),
        ("weston-watkins", (5, 4 - TINY, 3 + TINY), "consistent", None),
        ("weston-watkins", (5, 4 + TINY, 3 - TINY), "tie", None),
        ("sparsemap", (1 + TINY, 1, 1 - TINY), "consistent", (3 - TINY**2) / 9),
    ],
)
def test_a_margin_that_no_float_holds(loss, weights, verdict, risk):
    p = exactsp.space("multiclass", 3).counts(dict(zip("123", weights, strict=True)))
    theorem = exactsp.check(p, loss)
    assert (theorem.verdict, theorem.bayes) == (verdict, ["1"])
    assert risk in (None, theorem.risk)


@pytest.mark.parametrize("scale", [TINY, 1 / TINY], ids=["tiny", "huge"])
def test_the_hinge_scales_with_its_costs(scale):
    p = exactsp.space("bio", 2).counts({"B I": 6, "B B": 4, "B O": 3, "O B": 4, "O O": 3})
    Y = brute.space("bio", 2)
    cost = {y: {z: scale * len(set(Y[y]) - set(Y[z])) for z in Y} for y in Y}
    plain, scaled = (
        exactsp.check(p, "hinge", target="hamming"),
        exactsp.check(p, "hinge", cost=cost),
    )
    assert (scaled.verdict, scaled.risk) == (plain.verdict, scale * plain.risk)


@pytest.mark.parametrize("loss", LOSSES)
def test_a_point_mass_is_learned(loss):
    for name, size in [*SPACES, ("single-root", 1)]:
        space = exactsp.space(name, size)
        y = space.structures[-1]
        theorem = exactsp.check(space.counts({y: 1}), loss)
        assert (theorem.verdict, theorem.predicted, theorem.risk) == ("consistent", [y], 0)


def own_hinge(w, y):
    return maximum(sum(z[i] != y[i] for i in y) + w.score(z) for z in w.structures) - w.score(y)


def own_weston_watkins(w, y):
    return sum(maximum(0, 1 + w.score(z) - w.score(y)) for z in w.structures if z != y)


@pytest.mark.parametrize(("own", "loss"), [(own_hinge, "hinge"), (own_weston_watkins, LOSSES[1])])
def test_an_own_loss_equals_the_built_in(own, loss):
    rng = random.Random(loss)
    for name, size in SPACES:
        p = exactsp.space(name, size).counts(draw(rng, brute.space(name, size)))
        ours, theirs = (exactsp.check(p, x, target="hamming") for x in (own, loss))
        assert (ours.verdict, ours.risk) == (theirs.verdict, theirs.risk)


def test_the_perceptron_may_learn_nothing():
    p = exactsp.space("multiclass", 3).counts({"1": 9, "2": 1})
    theorem = exactsp.check(p, lambda w, y: maximum(map(w.score, w.structures)) - w.score(y))
    assert (theorem.verdict, theorem.risk) == ("tie", 0)


@pytest.mark.parametrize(
    "own",
    [
        lambda w, y: maximum(w.score(z) for z in w.structures if z != y) - w.score(y),
        lambda w, y: -w.score(y) + (maximum(0, w.score(y)) if y[1] == "3" else 0),
    ],
    ids=["no-gold-option", "no-term-in-the-risk"],
)
def test_an_unbounded_loss_is_refused(own):
    with pytest.raises(exactsp.InputError, match="unbounded below"):
        exactsp.check(exactsp.space("multiclass", 3).counts({"1": 9, "2": 1}), own)


@pytest.mark.parametrize("decoder", ["marginal", "greedy"])
@pytest.mark.parametrize("loss", ["hinge", "weston-watkins", own_hinge])
def test_a_margin_loss_has_no_marginals(loss, decoder):
    with pytest.raises(exactsp.InputError, match="use the decoder map"):
        exactsp.check(exactsp.space("bio", 2).counts({"B I": 1}), loss, decoder=decoder)


@pytest.mark.parametrize("target", ["zero-one", "hamming"])
@pytest.mark.parametrize("loss", LOSSES)
def test_a_theorem_about_every_distribution_holds_on_some(loss, target):
    rng, listed = random.Random(0), ["a a x", "b b x", "c c x"][: 3 if loss == "sparsemap" else 2]
    space = exactsp.space("explicit", structures=listed)
    assert exactsp.decide(space, loss, target=target).verdict == "consistent"
    Y = brute.space("explicit", structures=listed)
    assert {oracle(Y, draw(rng, Y), loss, target, None)[0] for _ in range(6)} == {"consistent"}


def test_check_prints_the_risk(tmp_path, command):
    path = tmp_path / "p.json"
    path.write_text(json.dumps({"space": "multiclass", "counts": {"a": 6, "b": 3, "c": 1}}))
    found = command("check", path, "--loss", "hinge", "--json", "--out", tmp_path).json
    wanted = {"verdict": "consistent", "predicted": ["a"], "regret": "0", "risk": "4/5"}
    assert found | wanted == found
    assert command("verify", tmp_path / "p.cert.json").status == 0


@pytest.mark.parametrize("loss", LOSSES)
def test_decide_gives_a_real_counterexample(loss, command):
    options = ["--space", "bio", "--size", 2, "--loss", loss, "--budget", 60, "--json"]
    found = command("decide", *options).json
    verdict, _ = oracle(brute.space("bio", 2), found["counts"], loss, "zero-one", None)
    assert verdict != "consistent"
    assert (found["verdict"] == "inconsistent") == (verdict == "inconsistent")


@pytest.mark.parametrize("loss", LOSSES)
def test_audit_agrees_with_scipy(loss, tmp_path, command):
    sentences = {"abc": TREES, "def": {"0 1 1": 3, "2 0 2": 1}, "ghi": {"0 1 2": 2}}
    blocks = [
        "".join(
            f"{i}\t{word}\t_\t_\t_\t_\t{head}\tdep\t_\t_\n"
            for i, (word, head) in enumerate(zip(words, y.split(), strict=True), 1)
        )
        for words, counts in sentences.items()
        for y, count in counts.items()
        for _ in range(count)
    ]
    path = tmp_path / "corpus.conllu"
    path.write_text("\n".join(blocks) + "\n")
    found = command("audit", path, "--space", "single-root", "--loss", loss, "--json").json
    Y = brute.space("single-root", 3)
    verdicts = [oracle(Y, counts, loss, "zero-one", None)[0] for counts in sentences.values()]
    assert (found["sentences"], found["disputed"], found["undecided"]) == (3, 2, 0)
    for verdict in ("consistent", "tie", "inconsistent"):
        assert found[verdict] == verdicts.count(verdict)


def test_list_names_them(command):
    assert set(LOSSES) <= set(command("list").out.split())


def test_the_latex_claims_no_more_than_was_proved(tmp_path):
    """Another optimum of a tie may have a larger regret, and a long w is shown only in part."""
    classes = exactsp.space("multiclass", 30)
    exactsp.check(classes.counts({"1": 3, "2": 2, "3": 2}), "hinge").export(tmp_path / "tie.tex")
    assert "Bayes set also predicts a member of it" in (tmp_path / "tie.tex").read_text()
    p = classes.counts({y: int(y) for y in classes.structures})
    exactsp.check(p, "sparsemap").export(tmp_path / "long.tex")
    source = (tmp_path / "long.tex").read_text()
    assert "So no optimum predicts outside the Bayes set" in source
    assert "wherever the certificate gives no value" in source


@pytest.mark.needs("pdflatex")
def test_the_latex_stays_inside_a_narrow_column(tmp_path):
    trees = exactsp.space("single-root", 3).counts(TREES)
    close = exactsp.space("multiclass", 3).counts({"1": 5 + TINY, "2": 3, "3": 2})
    theorems = [exactsp.check(p, x) for p in (trees, close) for x in (*LOSSES, own_hinge)]
    theorems.append(exactsp.check(trees, "sparsemap", decoder="greedy"))
    theorems.append(exactsp.decide(exactsp.space("multiclass", 2), "hinge"))
    lines = [r"\documentclass[twocolumn]{article}\usepackage{amsmath, tikz}\begin{document}"]
    for i, theorem in enumerate(theorems):
        theorem.export(tmp_path / f"{i}.tex")
        lines.append(rf"\input{{{i}.tex}}")
    (tmp_path / "all.tex").write_text("\n".join([*lines, r"\end{document}"]))
    options = ["-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error"]
    done = subprocess.run(["pdflatex", *options, "all"], cwd=tmp_path, capture_output=True)
    log = (tmp_path / "all.log").read_text(errors="replace")
    assert done.returncode == 0, log[-1500:]
    assert not re.findall(r"(?:Overfull|Missing character).*\n.*", log)
