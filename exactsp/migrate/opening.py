"""Open a certificate of any format, and save it so that it opens again."""

import json
from contextlib import suppress

from exactsp import jsontext
from exactsp.kernel.base import InputError, Json, Meter, Rejected, TooLarge, fields, limits
from exactsp.kernel.verify import FORMAT, Theorem
from exactsp.migrate.evidence import translate

ALLOWANCE = 4  # times the limit on work: the least that admits all the saved samples


class Translated(Theorem):
    original: str  # the older certificate, as JSON

    def __init__(self, certificate: Json) -> None:
        try:
            fields.record(certificate, "a certificate", ("format", "claim", "evidence"))
            vars(self)["original"] = jsontext.dump(certificate)
            claim = fields.table(certificate["claim"], "the claim")
            evidence = fields.table(certificate["evidence"], "the evidence")
            claim, evidence = translate(claim, evidence, Meter(ALLOWANCE))
        except InputError as error:
            raise Rejected(str(error)) from error
        new = {"format": FORMAT, "claim": claim, "evidence": evidence}
        super().__init__(new, allowance=ALLOWANCE)

    def __reduce__(self) -> tuple[type, tuple[object]]:
        return Translated, (as_given(self),)


def opened(value: object) -> Theorem:
    """Raises `Rejected` unless the kernel accepts the certificate, or its translation."""
    if type(value) is dict and type(value.get("format")) is int and 1 <= value["format"] < FORMAT:
        return Translated(value)
    return jsontext.checked(value)


def as_given(theorem: Theorem) -> Json:
    return dict(json.loads(theorem.original if isinstance(theorem, Translated) else theorem.text))


def as_saved(theorem: Theorem) -> Json:
    """In today's format, unless only the older certificate is within the limits."""
    with suppress(TooLarge):
        jsontext.require_small(theorem.text)
        if theorem.work <= limits.MAX_WORK:
            return dict(json.loads(theorem.text))
    return as_given(theorem)
