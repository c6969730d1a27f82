"""The proof scripts that ship with the package, and the files that they produce."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

from exactsp.api.theorem import FalseClaim
from exactsp.coq import NotCovered, compiler
from exactsp.records import Result
from exactsp.render.page import Citation, document
from exactsp.scripts.script import Test, attempt, stated
from exactsp.write import latex
from exactsp.write.export import CERTIFICATE, export


def proofs(folder: str) -> Iterator[Test]:
    """The proofs in one folder of scripts, in the order in which they are shown."""
    # In a checkout that is on the path but not installed, the scripts lie beside the package.
    root = "proofs" if (Path(__file__).parents[2] / "proofs/paper").is_dir() else "exactsp.proofs"
    try:
        package = import_module(f"exactsp.proofs.{folder}")
    except ModuleNotFoundError:
        package = import_module(f"{root}.{folder}")
    names = [module.name for module in iter_modules(package.__path__)]
    for name in sorted(names, key=lambda name: (name.startswith("erratum"), name)):
        script = import_module(f"{package.__name__}.{name}")
        yield from (test for key, test in vars(script).items() if key.startswith("test_"))


def results(beyond: bool) -> Iterator[Result]:
    for folder in ["paper", "beyond", "published"] if beyond else ["paper"]:
        yield from map(attempt, proofs(folder))


def coq_files(result: Result) -> dict[str, bytes]:
    """Named as Coq's modules must be."""
    title, written = "" if result.failure else result.title, {}
    for name, theorem in result.theorems.items():
        with suppress(NotCovered):
            written[f"{name.replace('-', '_')}.v"] = export(theorem, "coq", title)
    return written


def run_coq(found: list[Result], progress: Callable[[str], None]) -> None:
    """Have Coq check each claim that it covers, and note the outcome in its result."""
    # A claim is credited to Coq only if Coq covers all of its theorems.
    covered = [(r, texts) for r in found if len(texts := coq_files(r)) == len(r.theorems)]
    jobs = [(r, name, text.decode()) for r, texts in covered for name, text in texts.items()]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        objections = pool.map(compiler.objection, [text for _, _, text in jobs])
        for (result, name, _), objection in zip(jobs, objections, strict=True):
            progress(f"coqc has read {name}")
            if objection:
                result.failure = FalseClaim(f"{name}: {objection}")
            result.by_coq = not result.failure


def files(found: list[Result]) -> dict[str, bytes]:
    from exactsp.render import paper

    written = {}
    checked = {}
    for result in found:
        bodies = []
        remark = "" if result.failure else result.remark
        for name, theorem in result.theorems.items():
            citation = Citation(name + CERTIFICATE, export(theorem, "json"))
            bodies.append(latex.body(theorem, citation, pictured=False))
            written[f"{name}.tex"] = document(bodies[-1:], remark).encode()
            written[citation.name] = citation.content
            if theorem.outcome is not None:
                written[f"{name}.toml"] = export(theorem, "toml", remark)
        written |= coq_files(result)
        checked[result.name] = paper.Checked(result, bodies)
    sequels = {folder: [stated(test).name for test in proofs(folder)] for folder in paper.SEQUELS}
    return written | {"paper.tex": paper.document(checked, sequels).encode()}
