"""Evidence for a piecewise-linear risk: its dual, its worst minimiser, and reasons for the rest."""

from collections.abc import Mapping
from fractions import Fraction

from exactsp import progress
from exactsp.kernel.base import Meter, fields
from exactsp.kernel.claim import Setting
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.risk import Block, Risk
from exactsp.kernel.spaces import Part, Structure
from exactsp.notation import write_parts, write_shares
from exactsp.prove.dominance import Chains, Reason, Rivalry, Standing, Steps
from exactsp.prove.hints import hints
from exactsp.prove.solvers.face import dual_program, shares_of, unbounded
from exactsp.prove.solvers.lp import Infeasible, Program, over_one_denominator
from exactsp.prove.work import Work

Point = Mapping[Part, Fraction]
Worst = tuple[Point, dict[Structure, Reason]]
"""A minimiser that predicts no Bayes structure; failing that, one that ties, with reasons."""
STAGE = "ruling out structures"


def _optimum(risk: Risk, work: Work) -> tuple[Point, list[list[int]]]:
    """A minimiser and a dual: the two sides of one linear program."""
    parts, columns, rhs = dual_program(risk)
    offsets = [c for term in risk.terms for c in term.offsets]
    solution = Program(len(rhs), columns, work).maximise(offsets, rhs)
    if solution is None:
        raise unbounded()
    w = {part: -x for part, x in zip(parts, solution.dual, strict=False)}
    return w, shares_of(risk, solution.x)


def _scores(block: Block, w: Point) -> tuple[dict[Structure, int], int]:
    """The score of each structure, as integers over one denominator."""
    integers, common = over_one_denominator(list(w.values()))
    scaled = dict(zip(w, integers, strict=True))
    return {y: sum(scaled.get(part, 0) for part in enumerate(y)) for y in block.structures}, common


def _winners(block: Block, w: Point) -> list[Structure]:
    scores, _ = _scores(block, w)
    top = max(scores.values())
    return [y for y, score in scores.items() if score == top]


def evidence(setting: Setting, p: Distribution) -> fields.Json:
    space, work = setting.space, Work()
    progress.report("building the risk")
    block = Block.whole(space, p)
    risk = setting.loss.normal_form(block, setting.target, Meter())
    bayes = set(setting.target.bayes(p, Meter()).listing.members)
    progress.report("minimising the risk")
    w, dual = _optimum(risk, work)
    w = hints(setting.loss).minimiser(block) or w
    losers: fields.Json = {}
    if not bayes.isdisjoint(_winners(block, w)):
        progress.report(STAGE)
        kept = [[j for j, share in enumerate(row) if share] for row in dual]
        steps = Steps(block, risk, kept, [term.offsets for term in risk.terms], work)
        w, reasons = (_worst_winner if steps.small else _worst_margin)(steps, bayes, w)
        losers = {space.spell(z): steps.write(reasons[z]) for z in sorted(reasons)}
    named = write_parts(space, w)
    progress.report("checking the evidence")
    return {"rule": "piecewise", "w": named, "dual": write_shares(dual), "losers": losers}


def _towards(w: Point, point: Point, scale: Fraction, weight: Fraction | int) -> Point:
    """A minimiser between w and point / scale. If the scale is 0, the point is a direction."""
    return {part: (w.get(part, 0) + weight * x) / (1 + weight * scale) for part, x in point.items()}


def _worst_winner(steps: Steps, bayes: set[Structure], w: Point) -> Worst:
    """Ask of each structure in turn whether it can win, and then whether it can win unescorted."""
    block = steps.block
    rivalry = Rivalry(steps, block.structures)
    worth = [int(y in bayes) for y in block.structures]
    wins_at = dict.fromkeys(_winners(block, w), w)
    others = sorted(set(block.structures) - bayes, key=lambda z: (z not in wins_at, z))
    reasons: dict[Structure, Reason] = {}
    for z in others:
        progress.report(STAGE, len(reasons), len(others))
        solution = None if z in wins_at else rivalry.best(z)
        if solution is None or not solution.value:
            if solution is not None:
                point, scale = rivalry.scores(solution)
                point = {part: x / scale for part, x in point.items()}
                wins_at = dict.fromkeys(_winners(block, point), point) | wins_at
            w = wins_at[z]
            solution = rivalry.best(z, worth)
            if not solution.value:
                return _towards(w, *rivalry.scores(solution), 1), {}
        reasons[z] = rivalry.reason(z, solution)
    return w, reasons


def _worst_margin(steps: Steps, bayes: set[Structure], w: Point) -> Worst:
    """Ask only by how much the Bayes set leads a structure, and only where lookup cannot tell.

    If no minimiser misses the Bayes set, its best member always wins. So no other rival is needed.
    """
    block, members = steps.block, sorted(bayes)
    chains, rivalry = Chains(steps, bayes), Rivalry(steps, members)
    scores, _ = _scores(block, w)

    def promise(z: Structure) -> tuple[int, int]:
        """High scorers may expose a bad minimiser. Near neighbours have reasons that carry far."""
        return -scores[z], sum(a != b for a, b in zip(z, members[0], strict=True))

    others = sorted((z for z in block.structures if z not in bayes), key=promise)
    enough = Standing.BEATEN if bayes.issuperset(_winners(block, w)) else Standing.ESCORTED
    for done, z in enumerate(others):
        if chains.standing(z) >= enough:
            continue
        progress.report(STAGE, done, len(others))
        found = rivalry.margin(z)
        if isinstance(found, Infeasible):
            return _overtake(block, bayes, z, w, *rivalry.scores(found)), {}
        if not found.value and enough == Standing.BEATEN:
            point, scale = rivalry.scores(found)
            w, enough = {part: x / scale for part, x in point.items()}, Standing.ESCORTED
            if bayes.isdisjoint(_winners(block, w)):
                return w, {}
        chains.learn(z, rivalry.reason(z, found))
    return w, {z: chains.reason(z) for z in others}


def _overtake(
    block: Block, bayes: set[Structure], z: Structure, w: Point, point: Point, scale: Fraction
) -> Point:
    """z leads the Bayes set at `point`. Go far enough from w towards it that z is ahead."""

    def lead(at: Point) -> Fraction:
        scores, common = _scores(block, at)
        return Fraction(scores[z] - max(scores[y] for y in bayes), common)

    return _towards(w, point, scale, (1 + abs(lead(w))) / lead(point))
