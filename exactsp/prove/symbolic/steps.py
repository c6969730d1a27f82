"""SymPy's closed form for an optimum that the kernel only enclosed, if it lies in the enclosure."""

from collections.abc import Sequence

import sympy as sp

from exactsp.kernel.base import InputError, Rational
from exactsp.kernel.losses import CarriedLoss
from exactsp.kernel.optima import Optima
from exactsp.kernel.risk import Term
from exactsp.kernel.rules.convex.enclosed import Enclosed
from exactsp.kernel.verify import Theorem
from exactsp.prove import Undecided
from exactsp.prove.symbolic.rational_functions import simplest
from exactsp.prove.symbolic.stationarity import derive, rationals
from exactsp.records import Derivation


def certified_steps(theorem: Theorem) -> Derivation | None:
    setting, found = theorem.claim.setting, theorem.parsed
    if setting.reads_probabilities and isinstance(setting.loss, CarriedLoss):
        return None  # `derive` would take its scores for those of the outputs
    if isinstance(found, Optima):
        rows: Sequence[Sequence[Rational]] = found.dual
        squares = [found.radius**2] * len(rows)
    elif isinstance(found, Enclosed):
        # α KL(slopes ‖ softmax) is within the gap, and Pinsker's inequality bounds the distance.
        rows, squares = found.slopes, [found.gap / (2 * term.weight) for term in found.risk.terms]
    else:
        return None
    try:
        derivation = derive(setting.loss, setting.target, rationals(*theorem.claim.distributions))
    except (InputError, Undecided):
        return None
    terms = zip(found.risk.terms, rows, squares, strict=True)
    near = derivation.posed and all(_is_near(derivation, *each) for each in terms)
    return derivation if near else None


def _is_near(derivation: Derivation, term: Term, row: Sequence[Rational], square: Rational) -> bool:
    """Whether the term's softmax is within √square of these shares."""
    u = derivation.weights
    kept = [(option, share) for option, share in zip(term.options, row, strict=True) if share]
    masses = [sp.Mul(*(u[str(name)] ** n for name, n in option.items())) for option, _ in kept]
    for mass, (_, share) in zip(masses, kept, strict=True):
        distance = simplest(mass / sp.Add(*masses)) - sp.Rational(share) / sum(row)
        if not (sp.sqrt(square) - abs(distance)).is_nonnegative:
            return False
    return True
