"""The proof scripts that ship with the package, and the files that they produce."""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

from .script import Result, attempt


def results(beyond: bool) -> Iterator[Result]:
    # In a checkout that is on the path but not installed, the scripts lie beside the package.
    root = "proofs" if (Path(__file__).parents[1] / "proofs/paper").is_dir() else "exactsp.proofs"
    for folder in ["paper", "beyond"][: 1 + beyond]:
        try:
            package = import_module(f"exactsp.proofs.{folder}")
        except ModuleNotFoundError:
            package = import_module(f"{root}.{folder}")
        names = [module.name for module in iter_modules(package.__path__)]
        for name in sorted(names, key=lambda name: (name.startswith("erratum"), name)):
            script = import_module(f"{package.__name__}.{name}")
            tests = [test for key, test in vars(script).items() if key.startswith("test_")]
            yield from map(attempt, tests)


def files(found: list[Result]) -> dict[str, bytes]:
    from .render import latex

    written = {}
    sections = []
    for result in found:
        bodies = []
        for name, theorem in result.theorems.items():
            derivation = theorem._derivation()
            alone = latex.certificate(theorem, derivation, result.remark)
            bodies.append(latex.certificate(theorem, derivation))
            written[f"{name}.tex"] = latex.document([alone]).encode()
            written[f"{name}.cert.json"] = theorem._render("json")
            if theorem.distribution is not None:
                written[f"{name}.toml"] = theorem._render("toml", result.remark)
        sections.append(latex.section(result, bodies))
    title = "Corro (2023), machine-checked"
    return written | {"paper.tex": latex.document(sections, title).encode()}
