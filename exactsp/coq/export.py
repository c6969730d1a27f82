"""A theorem as one Coq file. Each kind of result has a module that states and proves it."""

from contextlib import suppress

from exactsp.coq import NotCovered, library
from exactsp.coq.bounds import proof as bounds
from exactsp.coq.exchange import family, one_size
from exactsp.coq.instance import proof as instance
from exactsp.coq.statement import heading
from exactsp.coq.structured import proof as structured
from exactsp.kernel.rules.boxes import Boxes
from exactsp.kernel.rules.exchange.bound import Rate
from exactsp.kernel.rules.exchange.family import EverySize
from exactsp.kernel.rules.exchange.rule import Exchanged
from exactsp.kernel.verify import Theorem


def _by_exchange(theorem: Theorem) -> tuple[str, str]:
    setting = theorem.claim.setting
    try:
        return family.export(theorem) if setting.sizes else one_size.export(theorem)
    except NotCovered:
        if theorem.claim.kind == "all" and setting.loss.expands and not setting.quantifiers:
            with suppress(NotCovered):  # a convex loss may have a bound as well
                return bounds.export(theorem)
        raise


def _stated_and_proved(theorem: Theorem) -> tuple[str, str]:
    """The module `Claim`, and a proof of `main`."""
    claim = theorem.claim
    if theorem.verdict == "tie":
        raise NotCovered("the verdict is tie, which Coq export does not cover")
    if theorem.rule == Boxes.name:
        raise NotCovered("the proof is by boxes, which Coq export does not cover")
    if claim.kind == "twins":
        raise NotCovered("the kind of claim is twins, which Coq export does not cover")
    if isinstance(theorem.parsed, EverySize | Exchanged | Rate):
        return _by_exchange(theorem)
    if claim.setting.quantifiers:
        what = "many sizes" if claim.setting.sizes else "parameters"
        raise NotCovered(f"the claim ranges over {what}, which Coq export covers only by exchange")
    if structured.covers(theorem):
        return structured.export(theorem)
    return instance.export(theorem) if claim.distributions else bounds.export(theorem)


def source(theorem: Theorem, remark: str = "") -> str:
    """Raises `NotCovered`, or `Undecided` if the evidence that Coq needs is not found."""
    statement, proof = _stated_and_proved(theorem)
    return library.self_contained(heading(theorem, remark), statement, proof)
