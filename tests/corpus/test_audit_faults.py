"""`exactsp audit` when things go wrong: bad files, signals, and the folder of `--out`."""

import multiprocessing
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

import exactsp
from exactsp.cli import workers

ROOT = Path(__file__).parents[2]
TREES = (ROOT / "docs" / "examples" / "trees", "--space", "single-root")
TAGS = ("--space", "bio", "--annotators", "--jobs", 1)
FAILING = "a B B B B O\nb I I I O O\nc O O B B B\n\nd I O O O O\n"  # and one is ill formed
AGREED = "a B B\n"
# Past the audit's trial on two words, each worker leaves its id in a file and never returns.
STUCK = """
import os, pathlib, time, exactsp

def stuck(w, y):
    if len(y) > 2:
        pathlib.Path(f"{os.getpid()}.pid").touch()
        time.sleep(100)
    return exactsp.logsumexp(w.score(z) for z in w.structures) - w.score(y)
"""
linux = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")


def test_one_bad_file_among_many(capfd, tmp_path):
    for i in range(100, 160):
        (tmp_path / f"{i}.txt").write_text("Ada B-PER\n")
    for i in (120, 121):
        (tmp_path / f"{i}.txt").write_text("Ada\n")
    for _ in range(3):  # it was a race
        status = exactsp.cli.run(["audit", str(tmp_path), "--space", "bio", "--jobs", "2"])
        (line,) = capfd.readouterr().err.splitlines()
        assert (status, multiprocessing.active_children()) == (2, [])
        assert line.startswith("error: ")
        assert "120.txt" in line


def slow_first(x):
    time.sleep(0.05 * (x == 0))
    return 12 // (5 - x)


def test_workers_keep_the_order_of_results_and_errors():
    with workers.workers(3) as pool:
        assert list(pool.map(slow_first, range(5), chunksize=2)) == [2, 3, 4, 6, 12]
        results = pool.map(slow_first, range(8), chunksize=4)
        assert [next(results) for _ in range(4)] == [2, 3, 4, 6]
        with pytest.raises(ZeroDivisionError):
            next(results)
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


def test_a_worker_that_dies_is_an_error_and_no_hang():
    with pytest.raises(exactsp.InputError, match="a worker died"), workers.workers(2) as pool:
        list(pool.map(os._exit, [1, 1, 1]))
    assert multiprocessing.active_children() == []


def test_no_more_workers_than_windows_or_the_work_allows(monkeypatch):
    with workers.workers(200) as pool:
        assert list(pool.map(abs, [-1, -2])) == [1, 2]
        assert len(multiprocessing.active_children()) == 2
    monkeypatch.setattr(sys, "platform", "win32")
    assert [workers.count(jobs) for jobs in (1, 61, 62, 256)] == [1, 61, 61, 61]
    monkeypatch.setattr(sys, "platform", "linux")
    assert workers.count(256) == 256


def running(pid):
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    return False


def soon(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


@linux
@pytest.mark.parametrize(
    ("name", "status", "said"),
    [
        ("SIGINT", 130, "interrupted"),
        ("SIGTERM", -15, ""),
        pytest.param("SIGKILL", -9, "", marks=pytest.mark.slow),
    ],
)
def test_a_signal_stops_every_worker(tmp_path, name, status, said):
    (tmp_path / "loss.py").write_text(STUCK)
    (tmp_path / "tags").write_text("\n".join(f"w{n} B O\n" * n for n in range(3, 9)))
    arguments = "audit tags --space bio --annotators --jobs 2 --loss loss.py:stuck --out out"
    audit = subprocess.Popen(
        [sys.executable, "-m", "exactsp", *arguments.split()],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(
            signal.SIGINT, signal.SIG_DFL
        ),  # a background job's is off
    )
    try:
        assert soon(lambda: len(list(tmp_path.glob("*.pid"))) == 2 or audit.poll() is not None)
        # A terminal sends Ctrl-C to the whole group.
        (os.killpg if name == "SIGINT" else os.kill)(audit.pid, getattr(signal, name))
        errors = audit.communicate(timeout=30)[1]
        lines = [line for line in errors.splitlines() if not line.startswith("note:")]
        assert (audit.returncode, "".join(lines)) == (status, said)
        assert soon(lambda: not any(running(x.stem) for x in tmp_path.glob("*.pid")))
        assert not (tmp_path / "out").exists()
    finally:
        with suppress(ProcessLookupError):
            os.killpg(audit.pid, signal.SIGKILL)


def names(folder):
    return {path.name for path in folder.glob("[!.]*")}


@pytest.mark.parametrize("by_command", [True, False])
def test_a_folder_used_again_loses_our_old_files_and_no_others(command, tmp_path, by_command):
    out = tmp_path / "out"

    def audit(text):
        (tmp_path / "tags").write_text(text)
        if by_command:
            assert command("audit", tmp_path / "tags", *TAGS, "--out", out).status == 0
        else:
            exactsp.audit_files(tmp_path / "tags", "bio", column="2-").export(out)

    audit(FAILING)
    (certificate,) = out.glob("*.cert.json")
    assert "ill-formed.csv" in names(out)
    theirs = {"notes.txt", "sentence-mine.cert.json", "sentence-0123456789ab.cert.json"}
    for name in theirs:
        (out / name).write_bytes(certificate.read_bytes())
    audit(FAILING)
    assert certificate.exists()
    audit(AGREED)
    assert names(out) == theirs | {"report.html", "sentences.csv"}
    (out / "ill-formed.csv").write_text("my own list\n")
    audit(AGREED)
    assert (out / "ill-formed.csv").read_text() == "my own list\n"


def test_a_failed_audit_removes_nothing(command, tmp_path):
    (tmp_path / "tags").write_text(FAILING)
    command("audit", tmp_path / "tags", *TAGS, "--out", tmp_path / "out")
    before = names(tmp_path / "out")
    for out in ("out", "new/er"):
        assert command("audit", tmp_path / "absent", *TAGS, "--out", tmp_path / out).status == 2
    assert (names(tmp_path / "out"), names(tmp_path)) == (before, {"tags", "out"})


@pytest.mark.parametrize(
    ("out", "message"),
    [
        ("file", "a file stands in the way"),
        ("file/below", "a file stands in the way"),
        ("taken", "is a folder"),
        (".", "is an input"),
        ("x" * 300, "cannot be written"),
    ],
    ids=range(5),
)
def test_a_bad_out_is_noticed_before_any_file_is_read(command, tmp_path, out, message):
    (tmp_path / "file").touch()
    (tmp_path / "taken" / "report.html").mkdir(parents=True)
    (tmp_path / "sentences.csv").write_text("unreadable\n")
    run = command("audit", tmp_path / "sentences.csv", *TAGS, "--out", tmp_path / out)
    (line,) = run.err.splitlines()
    assert (run.status, message in line) == (2, True)
