"""A theorem as a file. The prover finds what a format needs, and a renderer writes it."""

import json

from exactsp.kernel.base import InputError
from exactsp.kernel.spaces import Space
from exactsp.kernel.verify import Theorem
from exactsp.read.names import unknown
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
    return coq.source(theorem, evidence(theorem, json.loads(theorem.text)["evidence"]), remark)


def export(
    theorem: Theorem, to: str, remark: str = "", space: Space | None = None, *, short: bool = False
) -> bytes:
    if to not in FORMATS.values():
        raise unknown("format", to, FORMATS.values())
    if short and to not in ("latex", "pdf"):
        raise InputError(f"only latex and pdf have a short form, and {to} has none")
    if to == "json":
        return files.certificate_text(json.loads(theorem.text)).encode()
    if to == "toml":
        return files.problem_text(theorem.claim, remark, space=space).encode()
    if to == "coq":
        return _coq(theorem, remark).encode()

    from exactsp.render import latex

    bodies = [latex_body(theorem, short=short)]
    if theorem.claim.bound and not short:
        from exactsp.api.calibration import picture

        bodies.append(picture(theorem).body)
    source = latex.document(bodies, remark=remark)
    return latex.compile_pdf(source) if to == "pdf" else source.encode()
