"""Shared set-up. Mark a test that needs a program with `@pytest.mark.needs("pdflatex")`."""

import json
import os
import shutil
from typing import NamedTuple

import pytest

from exactsp import cli

# A proof script does not import pytest, so it cannot mark itself.
SLOW_PROOFS = ("test_cross_entropy_margin", "test_soft_dice", "test_token_accuracy_map")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.name in SLOW_PROOFS:
            item.add_marker("slow")


def pytest_runtest_setup(item):
    for marker in item.iter_markers("needs"):
        for program in marker.args:
            if shutil.which(program) is None:
                pytest.skip(f"{program} is not installed")


def _fail_a_skip_in_ci(report):
    if os.environ.get("CI") and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"CI is set, so nothing may be skipped. {report.longrepr[-1]}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_a_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_a_skip_in_ci((yield))


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def command(capsys):
    """Runs the command line in this process."""

    def run(*arguments):
        capsys.readouterr()
        return Run(cli.run([str(x) for x in arguments]), *capsys.readouterr())

    return run
