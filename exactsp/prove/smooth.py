"""Evidence for any smooth loss, whose optima need not share a prediction."""

from collections.abc import Iterator
from fractions import Fraction

from exactsp import progress
from exactsp.kernel.base import InputError, Meter, bit_size, fields, quote
from exactsp.kernel.claim import Setting
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.losses import Loss, TableLoss
from exactsp.kernel.optima import Optima
from exactsp.kernel.ray import Ray
from exactsp.kernel.risk import Block, Risk
from exactsp.kernel.rules.smooth import Smooth, SmoothTable
from exactsp.kernel.spaces import Structure
from exactsp.notation import write_ray, write_shares
from exactsp.prove import Undecided
from exactsp.prove.dominance import Chains, Reason, Rivalry, Standing, Steps
from exactsp.prove.solvers.algebra import primitive
from exactsp.prove.solvers.face import dual_program, face_of, shares_of
from exactsp.prove.solvers.lp import Program
from exactsp.prove.solvers.newton import Solver
from exactsp.prove.symmetry import tying
from exactsp.prove.work import Work


def attempts(setting: Setting, p: Distribution) -> Iterator[fields.Json]:
    """Evidence at rising precision, until the kernel accepts one."""
    space, loss, work = setting.space, setting.loss, Work()
    block = Block.whole(space, p)
    risk = loss.normal_form(block, setting.target, Meter())
    rule = (
        SmoothTable.name if SmoothTable().applies(setting) else Smooth.name
    )  # the older if it can
    factors = list(_factors(loss, work)) if setting.decoder.by_loss else None
    bayes = set(setting.target.bayes(p, Meter()).listing.members)
    entries = sum(1 + len(option) for term in risk.terms for option in term.options)
    progress.report("minimising the risk")
    for ray, dual in Solver(space, risk, face_of(loss, block, risk)).optima():
        extra = {} if dual is None else {"dual": write_shares(dual)}
        optimum = {"rule": rule, **write_ray(space, ray), **extra}
        if factors is not None:
            yield optimum | {"factors": factors}
            continue
        steps = _steps(block, risk, ray, work)
        for chosen, losers in _cases(steps, ray, dual is None, bayes):
            progress.report("checking the evidence")
            work.charge(4 * entries + 40 * len(block.structures))  # the kernel's share
            yield optimum | write_ray(space, chosen) | {"losers": losers}
        if dual is not None and (tie := _tie(steps, optimum, losers, bayes)):
            yield optimum | tie
        progress.report("minimising the risk more precisely")


def _tie(
    steps: Steps, optimum: fields.Json, losers: fields.Json, bayes: set[Structure]
) -> fields.Json | None:
    """Symmetries that tie the leaders not yet beaten, and an escort for each outside `bayes`."""
    optima, spell = Optima(steps.block, steps.risk, optimum, Meter()), steps.block.space.spell
    possible = [y for y in optima.leaders if spell(y) not in losers]
    escorts = [y for y in possible if y in bayes]
    if not escorts or not (maps := tying(optima, possible)):
        return None
    reasons = {spell(z): steps.level_reason(z, escorts) for z in possible if z not in bayes}
    if None in reasons.values():
        return None
    return {"rule": Smooth.name, "losers": losers | reasons, "symmetries": maps}


def _factors(loss: Loss, work: Work) -> Iterator[list[list[str]]]:
    """The loss for each structure, as a sum of cross-entropies."""
    if not isinstance(loss, TableLoss):
        raise Undecided("decoding by least loss needs a loss that the claim carries")
    for done, y in enumerate(loss.space.structures):
        progress.report("factoring the loss", done, len(loss.gold))
        risk = loss.as_risk(loss.gold[y])
        _, columns, rhs = dual_program(risk)
        solution = None
        if columns:
            solution = Program(len(rhs), columns, work).maximise([0] * len(columns), rhs)
        if risk.constant or (solution is None and (columns or risk.linear)):
            raise InputError(
                f"the loss for {quote(loss.space.spell(y))} is not a sum of cross-entropies, "
                'so it cannot be declared with predicts="least-loss"'
            )
        yield write_shares(shares_of(risk, solution.x if solution else {}))


def _steps(block: Block, risk: Risk, ray: Ray, work: Work) -> Steps:
    """A step gains just if it reaches an option that the ray drops."""
    flags = [ray.kept(term.options, Meter()) for term in risk.terms]
    kept = [[j for j, keep in enumerate(row) if keep] for row in flags]
    return Steps(block, risk, kept, [[int(not keep) for keep in row] for row in flags], work)


def _by_lookup(
    steps: Steps, ray: Ray, noise: Fraction | int, bayes: set[Structure]
) -> dict[Structure, Reason]:
    """Reasons that need no linear program: a dropped option, or a lag behind the ray's winner."""
    block = steps.block
    products = ray.rank(block, Meter()).low
    top = max(products, key=lambda y: (products[y], y in bayes))
    chains = Chains(steps, [top])
    reasons = {}
    for z in block.structures:
        standing = chains.standing(z)
        if standing == Standing.ESCORTED and z != top:
            lag = 1 - Fraction(products[z], products[top])
            if lag > noise or (not noise and top in bayes):
                reasons[z] = chains.reason(z)
        elif standing == Standing.BEATEN:
            reasons[z] = chains.reason(z)
    return reasons


def _cases(
    steps: Steps, ray: Ray, exact: bool, bayes: set[Structure]
) -> Iterator[tuple[Ray, fields.Json]]:
    """Optima with reasons for their losers: the ray, then others that may predict worse."""
    block = steps.block
    if exact and bayes.isdisjoint(ray.rank(block, Meter()).contenders()):
        yield ray, {}
    rivalry = Rivalry(steps, block.structures)
    products = Meter().monomials(ray.u, block.vectors.values())
    # Nearly equal products at an inexact optimum are noise, not a lead.
    noise = 0 if exact else Fraction(100, max((x.numerator for x in ray.u.values()), default=1))
    known = {} if steps.small else _by_lookup(steps, ray, noise, bayes)
    reasons, rays = {}, [ray]
    for done, (z, own) in enumerate(zip(block.structures, products, strict=True)):
        if exact and z in bayes:
            continue
        if z in known:
            reasons[z] = known[z]
            continue
        progress.report("ruling out structures", done, len(products))
        solution = level = rivalry.best(z)
        if not solution.value:
            steps.work.charge(5 * len(products), bit_size([own]))
            solution = rivalry.best(z, [1 - own / other - noise for other in products])
        if solution.value <= 0 and z not in bayes:
            # Some direction puts z among the leaders: the furthest from the Bayes set, if any.
            apart = rivalry.best(z, [int(y in bayes) for y in block.structures])
            w = rivalry.scores(level)[0]
            if not apart.value:
                w = {part: x + w[part] for part, x in rivalry.scores(apart)[0].items()}
            candidate = Ray(ray.u, dict(zip(w, primitive(w.values()), strict=True)))
            if all(candidate.d != other.d for other in rays):
                rays.append(candidate)
            worth = [
                -(10**6) if other < own else int(y in bayes)
                for y, other in zip(block.structures, products, strict=True)
            ]
            solution = rivalry.best(z, worth) if exact else solution
        if solution.value > 0:
            reasons[z] = rivalry.reason(z, solution)
    losers = {block.space.spell(z): steps.write(reason) for z, reason in reasons.items()}
    for candidate in rays:
        yield candidate, losers
