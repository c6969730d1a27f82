"""Ctrl-C and the budget stop a proof. A call that would never return stands for a long one."""

import _thread
import multiprocessing
import os
import signal
import threading
from fractions import Fraction

import pytest

import exactsp
from exactsp import __main__ as program
from exactsp import cli, progress
from exactsp.prove import budget, hunt, instance
from exactsp.prove.descent import model
from exactsp.prove.solvers import apart

THREE = exactsp.space("multiclass", 3)


@pytest.fixture(autouse=True)
def _ctrl_c_raises():
    """A job in the background starts with it ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def for_ever(*_):
    while True:
        pass


def interrupt(*_):
    raise KeyboardInterrupt


def ce(w, y):
    return exactsp.logsumexp(w.score(z) for z in w.structures) - w.score(y)


def test_a_last_proof_after_ctrl_c_is_cut_short(monkeypatch):
    def stop_once_it_ties(self):
        if self.account.own.tie:
            interrupt()

    monkeypatch.setattr(hunt, "AFTER_INTERRUPT", 0.01)
    monkeypatch.setattr(hunt.Hunt, "_settled", stop_once_it_ties)
    monkeypatch.setattr(instance, "prove", for_ever)
    with pytest.raises(exactsp.Undecided, match=r"interrupted\. It saw a tie .* no certificate"):
        exactsp.decide(THREE, "hinge")


def test_a_block_that_ends_in_time_leaves_no_timer():
    before = threading.active_count()
    with progress.for_at_most(600):
        assert threading.active_count() == before + 1
    assert threading.active_count() == before


def test_no_bound_is_begun_after_ctrl_c(monkeypatch):
    prove = hunt.Hunt._prove

    def stop_once_proved(self):
        prove(self)
        if self.account.proof:
            interrupt()

    monkeypatch.setattr(hunt, "AFTER_INTERRUPT", 600)
    monkeypatch.setattr(hunt.Hunt, "_prove", stop_once_proved)
    with pytest.raises(exactsp.Undecided, match=r"is consistent, but .* interrupted"):
        exactsp.bound(THREE, ce)


def test_a_ctrl_c_that_is_dropped_comes_again(monkeypatch, capsys):
    def deaf_once():
        with pytest.raises(KeyboardInterrupt):
            _thread.interrupt_main()
            for_ever()
        for_ever()

    monkeypatch.setattr(program, "PATIENCE", 0.2)
    monkeypatch.setattr(cli, "main", deaf_once)
    monkeypatch.setattr(program.gc, "set_threshold", lambda _: None)
    with pytest.raises(SystemExit, match="130"):
        program.main()
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()
            thread.join()
    assert "interrupted" in capsys.readouterr().err


def test_ctrl_c_ends_a_native_call_and_its_process():
    parent = os.getpid()

    def native():
        os.kill(parent, signal.SIGINT)
        for_ever()

    with pytest.raises(KeyboardInterrupt):
        apart.apart(native, apart.LONG)
    assert not multiprocessing.active_children()


def test_a_call_apart_keeps_its_errors():
    with pytest.raises(ZeroDivisionError):
        apart.apart(lambda: 1 / 0, apart.LONG)
    with pytest.raises(exactsp.Undecided, match="process failed"):
        apart.apart(lambda: os._exit(1), apart.LONG)


@pytest.mark.parametrize(
    "loss",
    [
        "nll",
        "hinge",
        lambda w, y: ce(w, y) + sum(w.score(z) ** 2 for z in w.structures) * Fraction(1, 3),
    ],
)
def test_calls_apart_give_the_same_certificate(loss, monkeypatch):
    big = 10**20  # the two modes are too close for floats
    p = exactsp.space("bio", 2).counts({"B I": big + 1, "O O": big, "O B": big, "B B": 7})
    p = p if loss == "nll" else THREE.counts({"1": 4, "2": 3, "3": 2})
    expected = exactsp.check(p, loss).certificate
    monkeypatch.setattr(apart, "LONG", 0)
    assert exactsp.check(p, loss).certificate == expected


def test_a_small_budget_starts_no_large_proof(monkeypatch, command):
    monkeypatch.setattr(
        model.DescentModel, "__init__", lambda *_: pytest.fail("a proof was started")
    )
    run = command("bound", "--space", "multiclass", "--size", 100, "--loss", "nll", "--budget", 1)
    assert run.status == 3 and "budget" in run.out
    with pytest.raises(exactsp.Undecided, match="larger budget"):
        exactsp.bound(exactsp.space("multiclass", 100), "nll", budget=1000)
    with pytest.raises(exactsp.Undecided, match="larger budget"):
        exactsp.decide(exactsp.space("multiclass", 12), ce, budget=2)


def test_the_budget_is_the_limit_of_the_work_on_a_bound(monkeypatch):
    monkeypatch.setattr(budget, "LEAST_EFFORT", 0)
    monkeypatch.setattr(budget, "require_start", lambda *_: None)
    with pytest.raises(exactsp.Undecided, match="limit of 8,000 units"):
        exactsp.bound(exactsp.space("multiclass", 6), "nll", budget=1)


@pytest.mark.parametrize("count", [0, 2.5, "9", True])
def test_the_budget_of_a_bound_is_a_positive_count(count):
    with pytest.raises(exactsp.InputError, match="budget"):
        exactsp.bound(THREE, "nll", budget=count)


@pytest.mark.parametrize("kind", [exactsp.InputError, exactsp.Undecided])
def test_an_error_in_the_turn_of_the_search_is_not_taken_for_the_proofs(kind, monkeypatch):
    def fail(*_):
        raise kind("from the search")

    monkeypatch.setattr(hunt.padding, "seeds", lambda _: ())  # an error there may be passed over
    with pytest.raises(kind, match=r"^from the search$"):
        exactsp.decide(exactsp.space("multiclass", 5), "weston-watkins", progress=fail)
