"""The kernel is small, exact and alone."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path
from pkgutil import iter_modules

import pytest

import exactsp

ROOT = Path(exactsp.__file__).parent
EXACT_MATH = {"comb", "factorial", "gcd", "isqrt", "lcm", "prod"}
INEXACT_OR_DYNAMIC = {"float", "complex", "eval", "exec", "__import__", "__debug__"}


def files(*folders):
    found = sorted(path for folder in folders for path in (ROOT / folder).rglob("*.py"))
    return pytest.mark.parametrize("path", found, ids=lambda path: str(path.relative_to(ROOT)))


def nodes(path):
    return ast.walk(ast.parse(path.read_text(encoding="utf-8")))


def imports(path):
    """The full dotted name of everything that the file imports, at any depth."""
    package = ".".join(path.relative_to(ROOT.parent).parent.parts)
    for node in nodes(path):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


@files("kernel")
def test_the_kernel_imports_only_itself_and_exact_parts_of_the_standard_library(path):
    for name in imports(path):
        top, _, rest = name.partition(".")
        assert name.startswith("exactsp.kernel.") or top in sys.stdlib_module_names
        assert top not in ("cmath", "importlib", "random", "statistics", "time")
        assert top != "math" or rest in EXACT_MATH


@files("kernel")
def test_the_kernel_has_no_float_no_true_division_and_no_assert(path):
    faults = [
        ast.unparse(node)
        for node in nodes(path)
        if isinstance(node, ast.Assert)
        or (isinstance(node, ast.BinOp | ast.AugAssign) and isinstance(node.op, ast.Div))
        or (isinstance(node, ast.Constant) and isinstance(node.value, float | complex))
        or (isinstance(node, ast.Name) and node.id in INEXACT_OR_DYNAMIC)
    ]
    assert faults == []


@files("kernel/rules", "kernel/losses")
def test_rules_and_losses_leave_the_price_of_work_to_the_primitives(path):
    charges = [x for x in nodes(path) if isinstance(x, ast.Attribute) and x.attr == "charge"]
    assert not charges or path.stem in ("arborescence", "lattice", "links", "mentions", "weights")


def test_no_module_shadows_a_public_name():
    assert {module.name for module in iter_modules(exactsp.__path__)}.isdisjoint(exactsp.__all__)


def test_verify_loads_neither_the_prover_nor_its_libraries(tmp_path):
    path = tmp_path / "irrational.cert.json"
    p = exactsp.space("single-root", 3).counts({"2 3 0": 2, "0 1 1": 1, "0 1 2": 1, "3 0 2": 1})
    exactsp.check(p, "nll").export(path)
    command = [sys.executable, "-X", "importtime", "-m", "exactsp", "verify", str(path)]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "exactsp.kernel.verify" in loaded
    assert loaded.isdisjoint({"sympy", "mpmath", "flint", "numpy", "highspy"})
    assert [name for name in loaded if name.startswith("exactsp.prove.")] == []
