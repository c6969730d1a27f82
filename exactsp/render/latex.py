"""Certificates as LaTeX: files that compile alone, and can be `\\input` into a paper."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from hashlib import sha256
from heapq import nlargest
from pathlib import Path
from typing import Any

from exactsp.kernel.base import InputError
from exactsp.kernel.claim import Setting
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.verify import Theorem
from exactsp.records import Derivation
from exactsp.render import figures, tex
from exactsp.render.argument import steps as proof_steps
from exactsp.render.definitions import Definitions
from exactsp.render.formulas import Formulas
from exactsp.render.names import SPELLED, Names, names_in
from exactsp.render.statement_tex import statement
from exactsp.render.step import PAGE, SHORT
from exactsp.render.templating import render
from exactsp.render.working import Working

SHOWN = 16  # structures of a distribution
FEW_PICTURES = 4
MAX_FORMULA = 1200  # characters; longer equations would not be read
MAX_SURD = 80  # characters; a longer one would not fit a column


def document(
    bodies: Sequence[str], title: str = "", remark: str = "", *, contents: bool = False
) -> str:
    """`contents` lists the sections of the bodies, but only if the file is compiled alone."""
    return render("document.tex", bodies=bodies, title=title, remark=remark, contents=contents)


def simplex(setting: Setting, steps: int, verdicts: Mapping[tuple[int, int, int], str]) -> str:
    space = setting.space
    colours = {
        "consistent": "white",
        "tie": "orange!45",
        "inconsistent": "red!70!black",
        "undecided": "black!30",
        "not given": "blue!10",
    }
    corners = [tex.code(names_in(setting).show(space.spell(y), 26)) for y in space.structures]
    values = {"steps": steps, "verdicts": verdicts, "colours": colours, "corners": corners}
    return document([render("simplex.tex", setting=setting, **values)])


def default_label(theorem: Theorem) -> str:
    """It depends on the claim alone, so that a reference outlives a new proof."""
    claim = json.dumps(json.loads(theorem.text)["claim"], sort_keys=True)
    return f"exactsp:{sha256(claim.encode()).hexdigest()[:8]}"


def certificate(
    theorem: Theorem,
    derivation: Derivation | None,
    *,
    short: bool = False,
    label: str | None = None,
    title: str | None = None,
) -> str:
    """A theorem and its proof. `title` is prose, and stands in brackets after its number."""
    claim = theorem.claim
    formulas = Formulas(claim.setting, tex.LATEX)
    label = label or default_label(theorem) + (":short" if short else "")
    proof = proof_steps(theorem, tex.LATEX, SHORT if short else PAGE)
    return render(
        "certificate.tex",
        theorem=theorem,
        claim=claim,
        setting=claim.setting,
        short=short,
        label=re.sub(r"[^A-Za-z0-9:.-]", "-", label),
        title=title,
        statement=statement(theorem),
        formulas=formulas,
        defined=Definitions(claim, formulas, short),
        galleries=[_gallery(formulas, p, short) for p in claim.distributions],
        proof=[step for step in proof if step.heading != "given"],  # the theorem lists that
        work=Working(theorem, theorem.outcome, formulas) if theorem.outcome else None,
        closed_form=_closed_form(formulas.names, derivation) if derivation else None,
    )


def _gallery(formulas: Formulas, p: Distribution, short: bool) -> dict[str, Any]:
    """The likeliest structures. Pictures of many would crowd out the short form."""
    space, likeliest = formulas.space, nlargest(SHOWN, p.counts, key=p.counts.__getitem__)
    drawn = not short or len(likeliest) <= FEW_PICTURES
    entries = [
        (
            figures.picture(formulas.names, y) if drawn else "",
            tex.structure(formulas.names.show(space.spell(y))),
            tex.digits(p[y]),
        )
        for y in likeliest
    ]
    cut = any(formulas.names.is_cut(space.spell(y), SPELLED) for y in likeliest)
    return {"entries": entries, "support": len(p.counts), "cut": cut}


def _closed_form(names: Names, derivation: Derivation) -> dict[str, list[str]] | None:
    """SymPy's solution, if it fits a column."""
    weights = {name: tex.formula(names, x) for name, x in derivation.weights.items()}
    equations = [f"{tex.formula(names, x)} = 0" for x in derivation.equations]
    if len(weights) > 2 * SHOWN or any(len(x) > MAX_SURD for x in weights.values()):
        return None
    return {
        "gauge": [tex.formula(names, x) for x in derivation.gauge],
        "equations": equations if sum(map(len, equations)) <= MAX_FORMULA else [],
        "weights": [
            f"u_{{{tex.subscript(names, names.space.part(name))}}} = {x}"
            for name, x in weights.items()
        ],
    }


def compile_pdf(source: str) -> bytes:
    if shutil.which("pdflatex") is None:
        raise InputError("pdflatex is not installed; install TeX Live, or export to latex instead")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "main.tex").write_text(source, encoding="ascii")
        # The contents are written by one run, and move the pages of the next.
        for _ in range(3 if r"\tableofcontents" in source else 1):
            _run_pdflatex(folder)
        return Path(folder, "main.pdf").read_bytes()


def _run_pdflatex(folder: str) -> None:
    done = subprocess.run(
        ["pdflatex", "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", "main"],
        cwd=folder,
        env={"SOURCE_DATE_EPOCH": "0", **os.environ},  # the same input gives the same bytes
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    if done.returncode:
        lines = done.stdout.decode(errors="replace").splitlines()
        cause = next((line for line in lines if line.startswith("!")), "no message")
        raise InputError(f"pdflatex failed: {cause}")
