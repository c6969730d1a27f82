"""Theorems as LaTeX files that compile alone, and can be `\\input` into a paper."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from hashlib import sha256
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from textwrap import wrap
from typing import NamedTuple

from exactsp.kernel.base import InputError
from exactsp.kernel.claim import Setting
from exactsp.kernel.verify import Theorem
from exactsp.render.definitions import definitions, notation
from exactsp.render.document import (
    Code,
    Detail,
    Inline,
    Math,
    Name,
    Paragraph,
    Passage,
    Typeset,
    fill,
    join,
)
from exactsp.render.every_size import compared
from exactsp.render.formats.latex import Setter
from exactsp.render.formula import Formulas
from exactsp.render.letters import letters_in
from exactsp.render.names import names_in
from exactsp.render.proof import proof
from exactsp.render.statement import OURS, Nouns, loss, scope, statement, target
from exactsp.render.typeset import BREAK

# In a remark: a letter that is no English word, and the words that formulas are made of.
_VARIABLE = r"(?<![A-Za-z])[b-zZŵα-ω](?![A-Za-z])"
_WORD = rf"(?:{_VARIABLE}|exp\b|log\b|[0-9²³()/·=<>≤≥+−-])+"
_FORMULA = re.compile(rf"(?<![^ ]){_WORD}(?: {_WORD})*(?=[,.;:]?(?: |$))")


class Citation(NamedTuple):
    """The file that holds a theorem's certificate."""

    name: str
    content: bytes
    exists: bool = True  # otherwise the page says how to write it


def remark(text: str) -> Inline:
    """The prose of a proof script, with its `code`, and with formulas such as r²/2."""
    pieces: list[Inline] = []
    for i, stretch in enumerate(text.split("`")):
        done = 0
        for found in () if i % 2 else _FORMULA.finditer(stretch):
            if re.search(rf"{_VARIABLE}|[=<>≤≥−]|(?<!\d)-", found[0]):
                pieces += [stretch[done : found.start()], Math(found[0])]
                done = found.end()
        pieces.append(Code(stretch) if i % 2 else stretch[done:])
    return pieces


def _label(theorem: Theorem) -> str:
    """It depends on the claim alone, so that a reference outlives a new proof."""
    claim = json.dumps(json.loads(theorem.text)["claim"], sort_keys=True)
    return f"exactsp:{sha256(claim.encode()).hexdigest()[:8]}"


def _cited(citation: Citation) -> Inline:
    """How to write a file that does not exist is no matter for the paper that inputs this one."""
    call = Code(f"theorem.export({json.dumps(citation.name, ensure_ascii=False)})")
    advice = Typeset("", r"\exactspalone{ In Python, #1 writes this file.}", [call])
    return fill(
        "Checked by `exactsp` {version}. Certificate {name}, SHA-256 {digest}.{advice}",
        version=version("exactsp"),
        name=Code(citation.name),
        digest=join(map(Code, wrap(sha256(citation.content).hexdigest(), 16)), BREAK),
        advice="" if citation.exists else advice,
    )


def _renamed(setting: Setting, nouns: Nouns, setter: Setter) -> Inline:
    """In our own words, so that no name or symbol can pass for another claim."""
    names = names_in(setting)
    ours = {"loss": loss(setting), "problem": scope(setting), "target": target(setting)}
    ours = {key: letters_in(setting).apart(x) for key, x in ours.items()}
    pairs = [Typeset("", r"\textit{#1} for #2", [x, ours[key]]) for key, x in nouns.items()]
    pairs += [Typeset("", f"${x}$ for #1", [Name(names, y)]) for y, x in setter.for_names.items()]
    pairs += [Typeset("", f"${x}$ for ${y}$") for y, x in setter.for_letters.items()]
    return [" We write ", join(pairs, "; "), "."] if pairs else ""


def theorem_and_proof(
    theorem: Theorem,
    citation: Citation,
    setter: Setter,
    detail: Detail = Detail.PAGE,
    nouns: Nouns = OURS,
    appended: Sequence[Passage] = (),
) -> str:
    short, formulas = detail is Detail.SHORT, Formulas(theorem.claim.setting, detail)
    label = _label(theorem) + (":short" if short else "")
    steps = [
        *formulas.letters.passages(() if short else notation(theorem.claim, formulas)),
        *proof(theorem, detail),
        *appended,
    ]
    tested = compared(formulas.setting)
    note = [tested and [tested, " "], _cited(citation), _renamed(formulas.setting, nouns, setter)]
    return "\n".join(
        [
            r"\begin{\exactspenvironment}",
            rf"\exactsponce{{{label}}}{{\label{{{label}}}}}",
            setter.text(statement(theorem, nouns)),
            r"\normalfont",
            setter.passages(formulas.letters.passages(definitions(theorem.claim, formulas))),
            r"\end{\exactspenvironment}",
            r"\begin{proof}",
            setter.passages(steps),
            r"\end{proof}",
            rf"\exactspnote{{{Setter().text(note)}}}",
        ]
    )


def document(bodies: Sequence[str], opening: str = "") -> str:
    """`opening` is the remark of a proof script."""
    preamble = files("exactsp.render.templates").joinpath("preamble.tex").read_text("ascii")
    first = [Setter().passages([Paragraph(remark(opening))])] if opening else []
    return "\n\n".join([preamble, *first, *bodies, "\\par\n\\exactspend\n"])


def compile_pdf(source: str) -> bytes:
    if shutil.which("pdflatex") is None:
        raise InputError("pdflatex is not installed; install TeX Live, or export to latex instead")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "main.tex").write_text(source, encoding="utf-8")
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
        return Path(folder, "main.pdf").read_bytes()
