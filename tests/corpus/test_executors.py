"""An audit gives the same result in threads, and in processes however they are started."""

import multiprocessing
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from flint import ctx

import exactsp
from exactsp.prove.solvers import apart, softmaxes

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
TAGS = ROOT / "docs" / "examples" / "tags.tsv"
LOSSES = """
import exactsp

def plain(w, y):
    return exactsp.logsumexp(w.score(z) for z in w.structures) - w.score(y)

@exactsp.loss(name="marked")
def marked(w, y):
    return plain(w, y)
"""
COMMAND = """
import multiprocessing, sys
from exactsp.__main__ import main

if __name__ == "__main__":
    multiprocessing.set_start_method(sys.argv.pop(1))
    main()
"""
LIBRARY = f"""{LOSSES}
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
import losses

if __name__ == "__main__":
    pairs = [(["a", "b"], y.split()) for y in ["B I", "B I", "B B", "O B", "O O"]]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        for loss in ("separable", plain, marked, losses.marked, exactsp.loss(plain)):
            for audit, source in ((exactsp.audit, pairs), (exactsp.audit_files, "tags")):
                ours, alone = (audit(source, "bio", loss, executor=x) for x in (pool, None))
                assert ours.sentences == alone.sentences
                print(ours.sentences[0].verdict)
"""
OTHER_METHODS = [
    pytest.param(method, marks=[] if method == "spawn" else pytest.mark.slow)
    for method in multiprocessing.get_all_start_methods()
]


@pytest.fixture
def python(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("losses.py").write_text(LOSSES)
    Path("tags").write_text("".join(f"a {y[0]}\nb {y[1]}\n\n" for y in ["BI", "BI", "BB", "OB"]))

    def run(script, *arguments):
        Path("script.py").write_text(script)
        return subprocess.run(
            [sys.executable, "script.py", *map(str, arguments)],
            env=os.environ | {"PYTHONPATH": str(ROOT)},
            capture_output=True,
            text=True,
            timeout=120,
        )

    return run


@pytest.mark.parametrize("method", OTHER_METHODS)
@pytest.mark.parametrize(
    "arguments",
    [
        pytest.param((TAGS, "--annotators", "--compare"), marks=pytest.mark.slow),
        ("tags", "--loss", "losses.py:marked"),
    ],
)
def test_the_command(python, command, method, arguments):
    arguments = ("audit", *arguments, "--space", "bio", "--json", "--jobs")
    ours, alone = python(COMMAND, method, *arguments, 2), command(*arguments, 1)
    assert (ours.returncode, ours.stdout) == (0, alone.out)
    # A slow run reports its progress.
    said = [x for x in ours.stderr.splitlines() if not x.startswith("sentences proved")]
    assert said == [x for x in alone.err.splitlines() if not x.startswith("sentences proved")]
    assert alone.json["disputed"]


def test_a_file_that_fails_only_in_a_worker(python):
    Path("losses.py").write_text(f"{LOSSES}\nopen('lock', 'x').close()")
    arguments = "spawn audit tags --space bio --jobs 2 --loss losses.py:plain"
    done = python(COMMAND, *arguments.split())
    assert done.returncode == 2
    assert "losses.py: running it raises FileExistsError" in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="it cannot hold a signal back")
def test_ctrl_c_does_not_reach_a_worker_that_is_starting(python):
    starting = "else:\n    import signal\n    signal.raise_signal(signal.SIGINT)"
    default = "import signal\nsignal.signal(signal.SIGINT, signal.default_int_handler)"
    arguments = "spawn audit tags --space bio --jobs 2"
    done = python(default + COMMAND + starting, *arguments.split())
    assert (done.returncode, done.stderr) == (0, "")


def test_the_library_under_spawn(python):
    done = python(LIBRARY)
    assert done.stderr == ""
    assert len(done.stdout.split()) == 10
    assert "undecided" not in done.stdout


def test_threads_do_not_share_a_precision(monkeypatch):
    def table(i):
        counts = {"B I": 5 + 10**i, "B B": 3, "O B": 4, "O O": 2 + i, "B O": 1}
        return [((f"a{i}", "b"), y.split(), count) for y, count in counts.items()]

    annotations = [annotation for i in range(0, 24, 4) for annotation in table(i)]
    solve, changed, before = softmaxes.Solver._newton, [], ctx.prec

    def watched(*arguments):
        precision = ctx.prec
        threading.Event().wait(0.005)  # lets the other threads run
        changed.append(ctx.prec != precision)
        return solve(*arguments)

    alone = exactsp.audit(annotations, "bio", "nll")
    monkeypatch.setattr(softmaxes.Solver, "_newton", watched)
    with ThreadPoolExecutor(4) as pool:
        ours = exactsp.audit(annotations, "bio", "nll", executor=pool)
    assert (set(changed), ctx.prec) == ({False}, before)
    assert ours.sentences == alone.sentences


def test_a_thread_does_not_fork():
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(apart.apart, os.getpid, apart.LONG).result() == os.getpid()
