"""A theorem as a file. The prover finds what a format needs, and a renderer writes it."""

import json

from exactsp.kernel.base import InputError, require
from exactsp.kernel.claim import Claim
from exactsp.kernel.spaces import Space
from exactsp.kernel.verify import Theorem
from exactsp.migrate.opening import as_saved
from exactsp.model.names import unknown
from exactsp.render import files

FORMATS = {".json": "json", ".toml": "toml", ".tex": "latex", ".pdf": "pdf", ".v": "coq"}


def latex_body(
    theorem: Theorem, *, short: bool = False, label: str | None = None, title: str | None = None
) -> str:
    from exactsp.render import latex

    derivation = None
    evidence = json.loads(theorem.text)["evidence"]
    if not short and evidence.keys() >= {"u", "dual"}:  # an enclosure may have a closed form
        from exactsp.prove.symbolic.steps import certified_steps

        derivation = certified_steps(theorem)
    return latex.certificate(theorem, derivation, short=short, label=label, title=title)


def _coq(theorem: Theorem, remark: str) -> str:
    from exactsp.prove.coq import evidence
    from exactsp.render import coq

    if reason := coq.refusal(theorem):
        raise InputError(f"this theorem cannot be exported to Coq: {reason}")
    return coq.source(theorem, evidence(theorem), remark)


def problem(claim: Claim, remark: str = "", which: int = 0, space: Space | None = None) -> bytes:
    """One distribution of a claim as a problem file, which must read back as the same question."""
    from exactsp.notation import write_distribution, write_space
    from exactsp.read.problem import MAX_BYTES, parse_problem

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
    theorem: Theorem, to: str, remark: str = "", space: Space | None = None, *, short: bool = False
) -> bytes:
    if to not in FORMATS.values():
        raise unknown("format", to, FORMATS.values())
    if short and to not in ("latex", "pdf"):
        raise InputError(f"only latex and pdf have a short form, and {to} has none")
    if to == "json":
        return files.certificate_text(as_saved(theorem)).encode()
    if to == "toml":
        return problem(theorem.claim, remark, space=space)
    if to == "coq":
        return _coq(theorem, remark).encode()

    from exactsp.render import latex

    bodies = [latex_body(theorem, short=short)]
    if theorem.claim.bound and not short:
        from exactsp.api.calibration import picture

        bodies.append(picture(theorem).body)
    source = latex.document(bodies, remark=remark)
    return latex.compile_pdf(source) if to == "pdf" else source.encode()
