"""A regret bound, as a theorem."""

from collections.abc import Generator
from fractions import Fraction

from exactsp.kernel.base import Json
from exactsp.kernel.claim import Bound, Setting
from exactsp.kernel.rules.descent.bounds import LinearBound, QuadraticBound
from exactsp.kernel.verify import Theorem
from exactsp.progress import report
from exactsp.prove.descent import quadratic
from exactsp.prove.descent.linear import LinearSearch
from exactsp.prove.descent.model import MAX_WORK, Model, giving_up
from exactsp.prove.descent.restore import restored
from exactsp.prove.every import accept


def _evidence(model: Model) -> Generator[None, None, tuple[Bound, Json]]:
    if not all(term.atom.piecewise_linear for term in model.problem.terms):
        descent = quadratic.Quadratic(model)
        descent.require_room()
        proof = {"rule": QuadraticBound.name, **(yield from descent.evidence())}
        return Bound(quadratic.constant(model, proof), 2, False), proof
    search = LinearSearch(model)
    proof = {"rule": LinearBound.name, **(yield from search.evidence())}
    constant, example = min(search.gains, default=Fraction(1)), search.example
    if example is None or example.ratio > constant:
        return Bound(constant, 1, False), proof
    return Bound(example.ratio, 1, True), proof | {"sharp": search.sharpness(example)}


def prove(setting: Setting, effort: int | None = None) -> Theorem:
    """Raises `Undecided`, with the reason."""
    with giving_up():
        model = Model(setting, effort or MAX_WORK)
        steps, cases = _evidence(model), 0
        try:
            while True:
                next(steps)
                cases += 1
                report(f"bounding the regret, case {cases:,}")
        except StopIteration as done:
            bound, evidence = done.value
        evidence = restored(model, evidence)
    constant = bound.constant * model.units.risk / model.units.cost**bound.power
    return accept(setting, "all", evidence, bound._replace(constant=constant))
