"""SymPy's steps for a theorem, if they lead to the very numbers that its table shows."""

import json

import sympy as sp

from exactsp.kernel.base import Meter, bit_size
from exactsp.kernel.optima import Optima
from exactsp.kernel.risk import Block
from exactsp.kernel.rules.softmax import Enclosure
from exactsp.kernel.targets import ZeroOne
from exactsp.kernel.verify import Theorem
from exactsp.prove import Undecided
from exactsp.prove.symbolic.rational_functions import simplest
from exactsp.prove.symbolic.stationarity import derive, polynomial, rationals, weight
from exactsp.records import Derivation

MAX_BITS = 4000  # of a power of the gauge


def certified_steps(theorem: Theorem) -> Derivation | None:
    evidence = json.loads(theorem.text)["evidence"]
    if "u" not in evidence:
        return None
    setting, (p,) = theorem.claim.setting, theorem.claim.distributions
    space, loss = setting.space, setting.loss
    try:
        derivation = derive(space, loss, rationals(p))
        block, meter = Block.whole(space, p), Meter()
        risk = loss.risk(block, setting.target, meter)
        if risk != loss.risk(block, ZeroOne(space), meter):  # `derive` knows no other target
            return None
        optima = Optima(block, risk, evidence, meter)
        # Softmaxes are the same in any gauge. Products are not, so take the certificate's.
        by_products = setting.decoder.by_score and theorem.rule != Enclosure.name
        if by_products and not _same_products(derivation, block, optima):
            options = [a for term in risk.terms for a in term.options]
            degree = max((sum(abs(x) for _, x in a) for a in options), default=0)
            # The trial point's gauge need not give the symmetric optimum that decides.
            if "symmetries" in evidence or degree * bit_size(optima.ray.u.values()) > MAX_BITS:
                return None
            derivation = derive(space, loss, rationals(p), optima.ray)
            if optima.radius == 0 and not _same_products(derivation, block, optima):
                return None
    except Undecided:
        return None
    return derivation if _within_bounds(derivation, block, optima) else None


def _same_products(derivation: Derivation, block: Block, optima: Optima) -> bool:
    space, ray = block.space, optima.ray
    direction = {space.part_name(part): x for part, x in ray.d.items() if x}
    products = ray.rank(block, Meter()).low
    return derivation.direction == direction and all(
        derivation.products[space.spell(y)] == sp.Rational(products.get(y, 0))
        for y in block.structures
    )


def _within_bounds(derivation: Derivation, block: Block, optima: Optima) -> bool:
    space = block.space
    u = {weight(space, space.part(name)): x for name, x in derivation.weights.items()}
    for k, term in enumerate(optima.risk.terms):
        kept = [(j, a) for j, a in enumerate(term.options) if optima.dual[k][j]]
        masses = {j: polynomial(space, [a]).xreplace(u) for j, a in kept}
        for j, mass in masses.items():
            low, high = map(sp.Rational, optima.bounds(k, j))
            share = simplest(mass / sp.Add(*masses.values()))
            if not ((share - low).is_nonnegative and (high - share).is_nonnegative):
                return False
    return True
