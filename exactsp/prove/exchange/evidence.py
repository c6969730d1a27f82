"""Try each form that a loss has, until one has the signs."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple, TypeVar, cast

from exactsp import families
from exactsp.kernel.base import InputError, Json, Meter, TooLarge
from exactsp.kernel.claim import Setting, read_claim
from exactsp.kernel.formulas.box import Box
from exactsp.kernel.formulas.formula import Formula
from exactsp.kernel.losses import CarriedLoss, FamilyLoss
from exactsp.kernel.quantifiers import K, Quantifiers, Sizes, X
from exactsp.kernel.rules.exchange.family import Family, functions_of
from exactsp.kernel.rules.exchange.rule import Contest, Exchange, contests_of, read_rest
from exactsp.kernel.rules.exchange.signs import (
    ARRANGEMENTS,
    FREE,
    PAIRS,
    SIGMOIDS,
    SOFTMAX,
    SUM_ZERO,
    Arrangement,
)
from exactsp.kernel.verify import Theorem
from exactsp.notation import certificate, parts_of, write_formula
from exactsp.prove import Undecided, every
from exactsp.prove.coordinates import unmetered
from exactsp.prove.exchange import Unmet
from exactsp.prove.exchange.form import Fitter, Form
from exactsp.prove.exchange.layouts import layouts
from exactsp.prove.exchange.ratios import Scalar
from exactsp.prove.exchange.shares import Misfit
from exactsp.prove.exchange.signs import prove_signs

T = TypeVar("T")
MAX_OUTPUTS = 1024
NO_FORM = "the loss is not a sum over the outputs' free scores, with weights that follow the cost"
MEANINGS = {
    SOFTMAX: "f(x) for the true output and g(x) for the others, at each probability x of a softmax",
    SIGMOIDS: "f(x) for the true output and g(x) for the others, at the sigmoid x of each score",
    FREE: "f(x) for the true output and g(x) for the others, at each score x",
    SUM_ZERO: "f(x) for the true output and g(x) for the others, at scores x that sum to 0",
    PAIRS: "f(x), at the true output's lead x over each other, with g = 0",
}


class Candidate(NamedTuple):
    """A way to read the loss, whose signs are still to be shown."""

    over: Arrangement
    f: Formula
    g: Formula
    link: Formula
    outer: Box
    most: int | None  # outputs in a contest
    keys: Callable[[], Json]  # the rest of the evidence

    def evidence(self) -> Json:
        try:
            signs = prove_signs(self.f, self.g, self.link, self.over, self.outer, self.most)
        except Unmet as error:
            raise Unmet(f"the loss sums {MEANINGS[self.over]}; {error}", error.point) from None
        return self.keys() | {"signs": signs}


def prove(setting: Setting) -> Theorem:
    """That the loss is consistent. Raises `Undecided`: `Unmet`, if a hypothesis is lacking."""
    return first_success(setting, lambda each: every.accept(setting, "all", each.evidence()))


def first_success(setting: Setting, attempt: Callable[[Candidate], T]) -> T:
    """If each attempt is `Unmet`, the first one says why."""
    obstacles: list[Undecided] = []
    tried = set()
    try:
        for candidate in _of_family(setting) if setting.sizes else _at_one_size(setting):
            if (candidate.f, candidate.g) not in tried:
                tried.add((candidate.f, candidate.g))
                try:
                    return attempt(candidate)
                except Unmet as error:
                    obstacles.append(error)
    except InputError as error:  # what is beyond this method is not bad input
        obstacles.append(Undecided(str(error)))
    raise obstacles[0] if obstacles else Undecided(NO_FORM)


def _of_family(setting: Setting) -> Iterator[Candidate]:
    Family().admit(setting)
    # Read it anew, so that the search does not spend the work that the setting is allowed.
    claim = certificate(setting, "all", {"rule": Family.name})["claim"]
    setting = read_claim(claim, Meter()).setting
    loss, outer = cast(FamilyLoss, setting.loss), cast(Quantifiers, setting.quantifiers).box
    choices, most = outer.unknown(K), cast(Sizes, setting.sizes).most
    if not setting.space.one_slot:
        most = len(setting.space.names)
        choices = outer.algebra.constant(most)
    f, g = functions_of(setting, choices)
    over, x = ARRANGEMENTS[loss.over], loss.box.unknown(X)
    yield Candidate(over, f, g, x, outer, most, lambda: {"rule": Family.name})


def _at_one_size(setting: Setting) -> Iterator[Candidate]:
    if families.larger_than(setting.space, MAX_OUTPUTS):
        raise Undecided(f"it takes at most {MAX_OUTPUTS:,} structures")
    for fitter, by_slot, link, form in _forms(setting):
        keys, most = partial(_written, fitter, form, link, by_slot), max(map(len, fitter.xs))
        yield Candidate(fitter.over, form.f, form.g, link, fitter.chart.outer, most, keys)


def _contests(setting: Setting) -> Iterator[tuple[bool, list[Contest]]]:
    """Slot by slot where that is allowed, and among all outputs where their scores can be free."""
    space, meter = setting.space, unmetered()
    if space.slots > 1 and setting.target.counts_slots:
        with suppress(InputError):
            yield True, contests_of(setting, True, meter)
    if isinstance(setting.loss, CarriedLoss):
        scores = setting.formulation(meter).scores.values()
        unknowns = len(set().union(*(score.unknowns for score in scores)))
    else:  # writing a built-in loss out may take seconds
        unknowns = len(parts_of(space))
    if len(setting.target.outputs.structures) <= unknowns + 1:
        yield False, contests_of(setting, False, meter)


def _forms(setting: Setting) -> Iterator[tuple[Fitter, bool, Formula, Form]]:
    for by_slot, contests in _contests(setting):
        if min(each.size for each in contests) < 2:
            continue
        loss = setting.formulation(unmetered())
        for layout in layouts(loss, contests, setting.quantifiers):
            chart = layout.chart.coordinates
            if chart.constrained:
                raise Undecided("it takes no inequalities among the constraints")
            chart.algebra.meter.running = True  # past this limit the kernel would refuse too
            with suppress(Misfit):
                fitter = Fitter(layout, contests)
                for form in filter(lambda form: _has_rests(fitter, form), fitter.forms()):
                    yield fitter, by_slot, fitter.link(loss), form


def _has_rests(fitter: Fitter, form: Form) -> bool:
    softmaxes = fitter.xs if fitter.over is SOFTMAX else []
    try:
        for rest in dict.fromkeys(form.rests):
            read_rest(fitter.chart, write_formula(rest), softmaxes)
    except TooLarge:
        raise
    except InputError:
        return False
    return True


def _written(fitter: Fitter, form: Form, link: Formula, by_slot: bool) -> Json:
    def write(x: Scalar) -> object:
        return write_formula(fitter.scalars.formula(x))

    weights = [
        {"scale": write(scale), "rows": [list(map(write, row)) for row in rows]}
        for scale, rows in zip(form.scales, form.rows, strict=True)
    ]
    return {
        "rule": Exchange.name,
        **fitter.layout.chart.keys,
        "by-slot": by_slot,
        "over": fitter.over.name,
        "f": write_formula(form.f),
        "g": write_formula(form.g),
        "link": write_formula(link),
        "weights": weights,
        "rests": list(map(write_formula, form.rests)),
        "without": form.without,
    }
