"""A theorem as a file. The prover finds what a format needs, and a renderer writes it."""

from collections.abc import Mapping
from typing import NamedTuple

from exactsp.coq import NotCovered
from exactsp.kernel.base import InputError, require
from exactsp.kernel.claim import Claim
from exactsp.kernel.spaces import Space
from exactsp.kernel.verify import Theorem
from exactsp.migrate.opening import as_saved
from exactsp.model.names import unknown
from exactsp.notation import write_distribution, write_space
from exactsp.read.problem import MAX_BYTES, parse_problem
from exactsp.render import files
from exactsp.render.page import Citation, compile_pdf, document
from exactsp.render.statement import OURS, Nouns
from exactsp.write import latex

FORMATS = {".json": "json", ".toml": "toml", ".tex": "latex", ".pdf": "pdf", ".v": "coq"}
CERTIFICATE = ".cert.json"


class Style(NamedTuple):
    """How an author wants a theorem printed."""

    short: bool = False
    names: Nouns = OURS
    symbols: Mapping[str, str] = OURS


USUAL = Style()


def _coq(theorem: Theorem, remark: str) -> str:
    from exactsp.coq.export import source

    try:
        return source(theorem, remark)
    except NotCovered as error:
        raise NotCovered(f"this theorem cannot be exported to Coq: {error}") from None


def problem(claim: Claim, remark: str = "", which: int = 0, space: Space | None = None) -> bytes:
    """One distribution of a claim as a problem file, which must read back as the same question."""
    text = files.problem_text(claim, remark, which, space)
    cure = "export to .json"
    require(len(text.encode()) <= MAX_BYTES, f"a problem file holds {MAX_BYTES >> 20} MiB; {cure}")
    try:
        read = parse_problem(text)
    except InputError as error:
        raise InputError(f"a problem file cannot hold this question ({error}); {cure}") from None
    stated, p = claim.setting.space, claim.distributions[which]
    require(
        read.p is not None
        and write_space(read.space) == write_space(stated)
        and write_distribution(read.space, read.p()) == write_distribution(stated, p),
        f"a problem file would spell these structures otherwise; {cure}",
    )
    return text.encode()


def export(
    theorem: Theorem,
    to: str,
    remark: str = "",
    space: Space | None = None,
    *,
    style: Style = USUAL,
    stem: str = "theorem",
    citation: Citation | None = None,
) -> bytes:
    """Without a `citation`, a page cites the certificate that would be written under `stem`."""
    if to not in FORMATS.values():
        raise unknown("format", to, FORMATS.values())
    if any(style) and to not in ("latex", "pdf"):
        what = "a short form" if style.short else "names and symbols of yours"
        raise InputError(f"only latex and pdf have {what}, and {to} has none")
    if to == "json":
        return files.certificate_text(as_saved(theorem)).encode()
    if to == "toml":
        return problem(theorem.claim, remark, space=space)
    if to == "coq":
        return _coq(theorem, remark).encode()
    citation = citation or Citation(stem + CERTIFICATE, export(theorem, "json"), exists=False)
    source = document([latex.body(theorem, citation, *style)], remark)
    return compile_pdf(source) if to == "pdf" else source.encode()


def certified(theorem: Theorem, stem: str, remark: str = "") -> dict[str, bytes]:
    """By ending: the certificate, and the LaTeX that cites it."""
    citation = Citation(stem + CERTIFICATE, export(theorem, "json"))
    page = export(theorem, "latex", remark, citation=citation)
    return {CERTIFICATE: citation.content, ".tex": page}
