"""A theorem as a file. The prover finds what a format needs, and a renderer writes it."""

import json

from exactsp.kernel.base import InputError
from exactsp.kernel.spaces import Space
from exactsp.kernel.verify import Theorem
from exactsp.read.names import unknown
from exactsp.render import files

FORMATS = {".json": "json", ".toml": "toml", ".tex": "latex", ".pdf": "pdf", ".v": "coq"}


def latex_body(theorem: Theorem) -> str:
    from exactsp.prove.symbolic.steps import certified_steps
    from exactsp.render import latex

    return latex.certificate(theorem, certified_steps(theorem))


def _coq(theorem: Theorem, remark: str) -> str:
    from exactsp.prove.coq import evidence
    from exactsp.render import coq

    if reason := coq.refusal(theorem):
        raise InputError(f"this theorem cannot be exported to Coq: {reason}")
    return coq.source(theorem, evidence(theorem, json.loads(theorem.text)["evidence"]), remark)


def export(theorem: Theorem, to: str, remark: str = "", space: Space | None = None) -> bytes:
    if to == "json":
        return files.certificate_text(json.loads(theorem.text)).encode()
    if to == "toml":
        return files.problem_text(theorem.claim, remark, space=space).encode()
    if to == "coq":
        return _coq(theorem, remark).encode()
    if to not in FORMATS.values():
        raise unknown("format", to, FORMATS.values())

    from exactsp.render import latex

    bodies = [latex_body(theorem)]
    if theorem.claim.bound:
        from exactsp.api.calibration import picture

        bodies.append(picture(theorem).body)
    source = latex.document(bodies, remark=remark)
    return latex.compile_pdf(source) if to == "pdf" else source.encode()
