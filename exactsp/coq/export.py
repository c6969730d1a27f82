"""A theorem as one Coq file. Each kind of result has a module that states and proves it."""

from collections.abc import Callable

from exactsp.coq import NotCovered, contest, exchange, family, library, structured
from exactsp.coq.bounds import export as bounds
from exactsp.coq.instance import proof as instance
from exactsp.coq.statement import heading
from exactsp.kernel.verify import Theorem

Exporter = Callable[[Theorem], tuple[str, str]]  # the module `Claim`, and a proof of `main`


def _exporter(theorem: Theorem) -> Exporter:
    if theorem.verdict == "tie":
        raise NotCovered("the verdict is tie, which Coq export does not cover")
    if structured.covers(theorem):
        return structured.export
    if contest.covers(theorem):
        return family.export if theorem.claim.setting.sizes else exchange.export
    if bounds.covers(theorem):
        return bounds.export
    if theorem.claim.kind in ("instance", "refutation"):
        return instance.export
    raise NotCovered(f"the kind of claim is {theorem.claim.kind}, which Coq export does not cover")


def source(theorem: Theorem, remark: str = "") -> str:
    """Raises `NotCovered`, or `Undecided` if the evidence that Coq needs is not found."""
    statement, proof = _exporter(theorem)(theorem)
    return library.self_contained(heading(theorem, remark), statement, proof)
