"""Long work is cut short by lookup, bounded by a count, reported, and stopped by an interrupt."""

import random
import threading
from contextlib import nullcontext

import pytest

import exactsp
from exactsp import progress
from exactsp.cli import common
from exactsp.prove import instance, work
from exactsp.prove.solvers import lp
from support import brute
from support.margins import LOSSES, SPACES, draw, oracle

FIVE_WORDS = {"0 1 1 3 3": 5, "0 1 2 3 3": 6, "0 1 2 3 4": 5}


def own_nll(w, y):
    return exactsp.logsumexp(w.score(z) for z in w.structures) - w.score(y)


def interrupt(*_):
    raise KeyboardInterrupt


@pytest.mark.parametrize("target", ["zero-one", "hamming"])
@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.slow
def test_lookup_agrees_with_scipy(loss, target):
    rng = random.Random(loss + target)
    for name, size in SPACES * 2:
        Y = brute.space(name, size)
        counts = draw(rng, Y)
        theorem = exactsp.check(exactsp.space(name, size).counts(counts), loss, target=target)
        assert theorem.verdict == oracle(Y, counts, loss, target, None)[0], (name, counts)


def test_lookup_for_a_smooth_loss_agrees_with_the_built_in():
    rng = random.Random(0)
    for name, size in SPACES:
        Y = sorted(brute.space(name, size))
        support = rng.sample(Y, rng.randint(1, len(Y)))
        counts = dict(zip(support, rng.sample(range(1, 99), len(support)), strict=True))
        p = exactsp.space(name, size).counts(counts)
        ours, theirs = exactsp.check(p, own_nll), exactsp.check(p, "nll")
        assert (ours.verdict, ours.predicted) == (theirs.verdict, theirs.predicted)


@pytest.mark.parametrize("loss", ["hinge", "sparsemap"])
def test_a_large_space_needs_few_programs(loss, monkeypatch):
    calls, solve = [], lp.Program.solve
    monkeypatch.setattr(lp.Program, "solve", lambda *a, **k: calls.append(1) or solve(*a, **k))
    exactsp.check(exactsp.space("multi-root", 5).counts(FIVE_WORDS), loss)
    assert len(calls) < 20


@pytest.mark.parametrize("loss", ["hinge", own_nll])
def test_the_limit_on_work_is_named(loss, monkeypatch):
    monkeypatch.setattr(work, "MAX_WORK", 1000)
    with pytest.raises(exactsp.Undecided, match="limit of 1,000 units of work"):
        exactsp.check(exactsp.space("multi-root", 3).counts({"0 1 1": 2, "2 0 2": 1}), loss)


def test_a_listener_hears_the_stages_and_only_while_it_listens():
    p, heard = exactsp.space("multiclass", 3).counts({"1": 3, "2": 1}), []
    with progress.listening(heard.append):
        exactsp.check(p, "hinge")
    progress.report("unheard")
    assert "ruling out outputs: 1 of 2" in heard and "unheard" not in heard


def test_the_line_goes_on_through_silent_work(monkeypatch):
    shown = threading.Event()
    line = nullcontext(lambda text: text.startswith("proving; stage: 1 of 2") and shown.set())
    monkeypatch.setattr(common, "progress_line", lambda: line)
    with common.working("proving"):
        progress.report("stage", 1, 2)
        assert shown.wait(60)


@pytest.mark.slow
def test_an_interrupt_in_the_last_proof_is_reported(monkeypatch):
    monkeypatch.setattr(instance, "prove", interrupt)
    with pytest.raises(exactsp.Undecided, match=r"interrupted\. It saw a tie on"):
        exactsp.decide(exactsp.space("multi-root", 4), "hinge", budget=30)
