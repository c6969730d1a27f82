"""Try each form that a loss has, until one has the signs."""

from collections.abc import Iterator
from contextlib import suppress

from exactsp import families
from exactsp.kernel.base import InputError, Json, TooLarge
from exactsp.kernel.claim import Setting
from exactsp.kernel.formulas.box import Box
from exactsp.kernel.formulas.formula import Formula
from exactsp.kernel.losses import CarriedLoss
from exactsp.kernel.rules.exchange.rule import Contest, Exchange, contests_of, read_rest
from exactsp.kernel.rules.exchange.signs import FREE, PAIRS, SIGMOIDS, SOFTMAX, SUM_ZERO
from exactsp.kernel.verify import Theorem
from exactsp.notation import parts_of, write
from exactsp.prove import Undecided, every
from exactsp.prove.coordinates import unmetered
from exactsp.prove.exchange.form import Fitter, Form
from exactsp.prove.exchange.layouts import layouts
from exactsp.prove.exchange.shares import Misfit
from exactsp.prove.exchange.signs import Unmet, prove_signs
from exactsp.prove.formulas import write_formula

MAX_OUTPUTS = 1024
NO_FORM = "the loss is not a sum over the outputs' free scores, with weights that follow the cost"
MEANINGS = {
    SOFTMAX: "f(x) for the true output and g(x) for the others, at each probability x of a softmax",
    SIGMOIDS: "f(x) for the true output and g(x) for the others, at the sigmoid x of each score",
    FREE: "f(x) for the true output and g(x) for the others, at each score x",
    SUM_ZERO: "f(x) for the true output and g(x) for the others, at scores x that sum to 0",
    PAIRS: "f(x), at the true output's lead x over each other, with g = 0",
}


def prove(setting: Setting) -> Theorem:
    """That the loss is consistent. Raises `Undecided`, with the hypothesis that it lacks."""
    if families.larger_than(setting.space, MAX_OUTPUTS):
        raise Undecided(f"it takes at most {MAX_OUTPUTS:,} structures")
    obstacles, tried = [], set()
    try:
        for fitter, by_slot, link, form in _forms(setting):
            if (form.f, form.g) in tried:
                continue
            tried.add((form.f, form.g))
            most = max(map(len, fitter.xs))
            try:
                signs = prove_signs(form.f, form.g, link, fitter.over, Box(link.algebra, {}), most)
            except Unmet as error:
                obstacles.append(f"the loss sums {MEANINGS[fitter.over]}; {error}")
                continue
            evidence = _written(fitter, form, link) | {"by-slot": by_slot, "signs": signs}
            return every.accept(setting, "all", evidence)
    except InputError as error:  # what is beyond this method is not bad input
        obstacles.append(str(error))
    obstacles.append(NO_FORM)
    raise Undecided(obstacles[0])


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
        for layout in layouts(loss, contests):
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


def _written(fitter: Fitter, form: Form, link: Formula) -> Json:
    weights = [
        {"scale": write(scale), "rows": [list(map(write, row)) for row in rows]}
        for scale, rows in zip(form.scales, form.rows, strict=True)
    ]
    return {
        "rule": Exchange.name,
        **fitter.layout.chart.keys,
        "over": fitter.over.name,
        "f": write_formula(form.f),
        "g": write_formula(form.g),
        "link": write_formula(link),
        "weights": weights,
        "rests": list(map(write_formula, form.rests)),
        "without": form.without,
    }
