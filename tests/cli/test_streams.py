"""Output that cannot be written, or cannot hold every character, never reads as a verdict."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

SAMPLES = Path(__file__).parents[1] / "samples" / "format-1"
CERTIFICATE, PROBLEM = SAMPLES / "exact.cert.json", SAMPLES / "tags.inconsistent.toml"
EXACTSP = ["-m", "exactsp"]
SCRIPT = """
import exactsp

@exactsp.proof
def test_classes():
    "The NLL finds the mode \\u540d."
    yield exactsp.check({"a": 0.6, "b": 0.4}, "nll", space="multiclass")

exactsp.run(test_classes)
"""
# One program for each way that text reaches a stream, with the environment that chooses the way.
PRINTING = {
    "help": ([*EXACTSP, "--help"], {}),
    "command-help": ([*EXACTSP, "check", "--help"], {}),
    "lines": ([*EXACTSP, "verify", CERTIFICATE], {}),
    "lines-ascii": ([*EXACTSP, "verify", CERTIFICATE], {"PYTHONIOENCODING": "ascii"}),
    "json": ([*EXACTSP, "verify", CERTIFICATE, "--json"], {}),
    "table": ([*EXACTSP, "check", PROBLEM], {}),
    "table-unbuffered": ([*EXACTSP, "list"], {"PYTHONUNBUFFERED": "1"}),
    "table-coloured": ([*EXACTSP, "list"], {"FORCE_COLOR": "1"}),
    "proof-script": (["-c", SCRIPT], {}),
}
COMPLAINING = {
    "usage": [*EXACTSP, "no-such-command"],
    "bad-input": [*EXACTSP, "check", "missing.toml"],
    "note": [*EXACTSP, "verify", "missing.json"],
}
needs_full_disk = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="no /dev/full")


def python(arguments, environment=(), stdout=subprocess.PIPE, stderr=subprocess.PIPE):
    plain = {"PYTHONUNBUFFERED": "", "PYTHONIOENCODING": "utf-8"}
    env = os.environ | plain | dict(environment)
    return subprocess.run([sys.executable, *arguments], env=env, stdout=stdout, stderr=stderr)


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.fixture
def full_disk():
    with open("/dev/full", "wb") as file:
        yield file


@pytest.mark.parametrize("name", PRINTING)
@pytest.mark.slow
def test_a_closed_pipe_ends_quietly(name, closed_pipe):
    done = python(*PRINTING[name], stdout=closed_pipe)
    assert (done.returncode, done.stderr) == (141, b"")


@needs_full_disk
@pytest.mark.parametrize("name", PRINTING)
@pytest.mark.slow
def test_a_full_disk_gets_one_message(name, full_disk):
    done = python(*PRINTING[name], stdout=full_disk)
    message = b"error: the output cannot be written: No space left on device\n"
    assert (done.returncode, done.stderr) == (2, message)


@needs_full_disk
@pytest.mark.parametrize("name", COMPLAINING)
@pytest.mark.slow
def test_standard_error_may_fail_too(name, closed_pipe, full_disk):
    assert python(COMPLAINING[name], stderr=closed_pipe).returncode == 141
    assert python(COMPLAINING[name], stdout=full_disk, stderr=full_disk).returncode == 2


def test_a_command_that_shows_progress_needs_no_standard_error():
    decide = [sys.executable, *EXACTSP, "decide", "--space", "multi-root", "--size", "2"]
    done = subprocess.run(["sh", "-c", '"$@" 2>&-', "sh", *decide], stdout=subprocess.PIPE)
    assert (done.returncode, done.stdout.split()[0]) == (0, b"inconsistent")


@pytest.mark.parametrize(("encoding", "rule"), [("cp1252", "-"), ("ascii", "-"), ("utf-8", "─")])
def test_rules_are_drawn_in_what_the_encoding_has(encoding, rule):
    done = python([*EXACTSP, "check", PROBLEM], {"PYTHONIOENCODING": encoding})
    assert done.returncode == 0
    assert rule * 8 in done.stdout.decode(encoding)
    assert b"\\u" not in done.stdout


def test_a_proof_script_escapes_what_the_encoding_lacks():
    done = python(["-c", SCRIPT], {"PYTHONIOENCODING": "cp1252"})
    assert done.returncode == 0
    assert b"the mode \\u540d" in done.stdout
