"""Open a certificate of any format, and save it so that it opens again."""

import json

from exactsp import jsontext
from exactsp.kernel.base import InputError, Json, Meter, Rejected, TooLarge, fields, limits
from exactsp.kernel.verify import FORMAT, Theorem
from exactsp.migrate.evidence import translate

ALLOWANCE = 8  # times the limit on work, for the translation and again for its check


class Translated(Theorem):
    original: str  # the older certificate, as JSON

    def __init__(self, certificate: Json) -> None:
        try:
            fields.record(certificate, "a certificate", ("format", "claim", "evidence"))
            original = _text(certificate)
            claim = fields.table(certificate["claim"], "the claim")
            evidence = fields.table(certificate["evidence"], "the evidence")
            claim, evidence = translate(claim, evidence, Meter(ALLOWANCE))
        except InputError as error:
            raise Rejected(str(error)) from error
        new = {"format": FORMAT, "claim": claim, "evidence": evidence}
        super().__init__(new, allowance=ALLOWANCE)
        vars(self)["original"] = original


def _text(certificate: Json) -> str:
    try:
        text = json.dumps(certificate, separators=(",", ":"))
    except (TypeError, ValueError, RecursionError):
        raise InputError("the certificate is not JSON") from None
    jsontext.require_small(text)
    return text


def opened(certificate: object) -> Theorem:
    """Raises `Rejected` unless the kernel accepts the certificate, or its translation."""
    if type(certificate) is dict:
        version = certificate.get("format")
        if type(version) is int and 1 <= version < FORMAT:
            return Translated(certificate)
    return jsontext.checked(certificate)


def as_given(theorem: Theorem) -> Json:
    return dict(json.loads(theorem.original if isinstance(theorem, Translated) else theorem.text))


def as_saved(theorem: Theorem) -> Json:
    """In today's format, unless only the older certificate is within the limits."""
    try:
        jsontext.require_small(theorem.text)
    except TooLarge:
        return as_given(theorem)
    return as_given(theorem) if theorem.work > limits.MAX_WORK else dict(json.loads(theorem.text))
