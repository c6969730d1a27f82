"""What `verify` shows of a claim, so that a name cannot pass for what it names. It is light."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR
from typing import TypeVar

from exactsp.kernel.claim import Claim
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.given import Conditions
from exactsp.kernel.losses import CarriedLoss, ConvexLoss, FamilyLoss, FormulaLoss, TokenLoss
from exactsp.kernel.outcome import Outcome
from exactsp.kernel.risk import Term
from exactsp.kernel.spaces import Structure
from exactsp.kernel.spaces.simple import Explicit
from exactsp.kernel.targets import Table
from exactsp.notation import decimal
from exactsp.render import every_size, link, noise
from exactsp.render.document import Detail, Display, Inline, Math, Paragraph, Scalar, fill, join
from exactsp.render.expression import value
from exactsp.render.formats.plain import lines as plain_lines
from exactsp.render.formats.plain import texts
from exactsp.render.formula import SHOWN, Formulas, written_out
from exactsp.render.general import General
from exactsp.render.statement import CONDITIONS, TITLE

NAMES = 32  # in a list
DEFAULT_SCORES = fill("score of a structure: the sum of $w$ over its parts")
T = TypeVar("T")


def name_list(formulas: Formulas, names: Sequence[str]) -> Inline:
    return join(formulas.some(names, formulas.name, NAMES))


def distribution(formulas: Formulas, p: Distribution) -> Inline:
    """The likeliest structures come first."""
    spell, likeliest = formulas.space.spell, sorted(p.counts, key=lambda y: -p.counts[y])
    return join(
        formulas.some(likeliest, lambda y: ["p(", formulas.name(spell(y)), ") = ", Scalar(p[y])])
    )


def many_conditions(formulas: Formulas) -> Iterator[Display]:
    """Those of which the statement gives only the first."""
    given, p = formulas.setting.given, formulas.probability
    if isinstance(given, Conditions) and len(given.facts) > CONDITIONS:
        yield Display(formulas.some(given.facts, lambda x: formulas.fact(x, p)), heading="given")


def results(formulas: Formulas, outcome: Outcome) -> Iterator[Paragraph]:
    yield Paragraph(formulas.listing(outcome.bayes), "should predict")
    yield Paragraph(formulas.listing(outcome.predicted), "predicts")
    if outcome.regret is not None:
        yield Paragraph(Scalar(outcome.regret), "regret")
    elif outcome.predicted is not None:
        yield Paragraph("none defined: an output is ill formed", "regret")
    if outcome.risk is not None:
        yield Paragraph(Scalar(outcome.risk), "least risk")
    elif outcome.risk_bounds:
        low, high = outcome.risk_bounds
        ends = decimal(low, 6, ROUND_FLOOR), decimal(high, 6, ROUND_CEILING)
        yield Paragraph(" to ".join(ends), "least risk")


def contents(claim: Claim, formulas: Formulas) -> list[Inline]:
    """A line for each thing that the claim carries, gold by gold."""
    lines = [*_space(formulas), *_costs(formulas), *_loss(formulas), *_noise(formulas)]
    lines += _long_names(formulas)
    lines += [["distribution: ", distribution(formulas, p)] for p in claim.distributions]
    return list(map(formulas.letters.apart, lines))


def _rows(
    formulas: Formulas, items: Iterable[T], line: Callable[[T], Inline], rest: str
) -> list[Inline]:
    listed, room = list(items), formulas.detail.room(SHOWN)
    more = [[f"{rest}: ", dots] for dots in formulas.more(len(listed) - room)]
    return [*map(line, listed[:room]), *more]


def _space(formulas: Formulas) -> Iterator[Inline]:
    space, given = formulas.space, formulas.setting.given
    lists: dict[str, Sequence[str]] = {"labels": space.labels}
    if isinstance(space, Explicit):
        lists = {"slots": space.slot_names, "structures": [space.spell(y) for y in space.listed]}
    yield from ([f"{what}: ", name_list(formulas, x)] for what, x in lists.items() if x)
    facts = given.facts if isinstance(given, Conditions) else []
    p = formulas.probability
    yield from _rows(
        formulas, facts, lambda fact: ["given: ", Math(formulas.fact(fact, p))], "given"
    )


def _costs(formulas: Formulas) -> Iterator[Inline]:
    target = formulas.setting.target
    if not isinstance(target, Table):
        return

    def line(y: Structure) -> Inline:
        costs = formulas.some(list(target.rows[y].values()), lambda x: value(formulas, x), NAMES)
        return ["cost of each output, for the gold ", formulas.structure(y), ": ", join(costs)]

    outputs = [target.outputs.spell(z) for z in target.outputs.structures]
    yield ["outputs: ", name_list(formulas, outputs)]
    yield from _rows(formulas, target.rows, line, "rows of costs")


def _noise(formulas: Formulas) -> list[Inline]:
    lines = noise.lines(formulas)
    return [["noise: ", line] for line in (noise.JUDGED, *lines) if lines]


def _constraints(formulas: Formulas, terms: Sequence[Term]) -> list[Inline]:
    return _rows(formulas, terms, lambda x: ["subject to: ", Math(formulas.term(x))], "subject to")


def _general(formulas: Formulas, loss: FormulaLoss) -> Iterator[Inline]:
    room = formulas.detail.room(SHOWN)
    shown = General(formulas, loss, list(loss.seen)[:room], room)
    yield from (["loss for the gold ", Math(y or "y"), ": ", Math(x)] for y, x in shown.losses)
    yield from (["losses for other gold structures: ", dots] for dots in shown.more_losses)
    yield from (["score of ", Math(z or "y"), ": ", Math(x)] for z, x in shown.scores)
    yield from (["scores of other outputs: ", dots] for dots in shown.more_scores)
    for passage in formulas.letters.passages(shown.written.legend()):
        yield from (f"  {text}" for text in texts(passage, formulas.detail is Detail.WHOLE))
    if not shown.scores:
        yield DEFAULT_SCORES
    yield from _constraints(formulas, loss.formulation.constraints)


def _loss(formulas: Formulas) -> Iterator[Inline]:
    setting, loss = formulas.setting, formulas.setting.loss
    if isinstance(loss, FormulaLoss):
        yield from _general(formulas, loss)
        return
    if isinstance(loss, FamilyLoss):
        passages = formulas.letters.passages(every_size.definition(formulas, loss))
        yield from plain_lines(passages, formulas.detail is Detail.WHOLE)
        yield ["compared: ", every_size.compared(setting)]
        return
    if not isinstance(loss, CarriedLoss):
        return
    golds = list(loss.targets) if isinstance(loss, TokenLoss) else setting.space.structures
    whole = written_out(setting, golds[: formulas.detail.room(SHOWN)])

    def gold(y: Structure) -> Inline:
        return ["loss for the gold ", formulas.structure(y), ": ", formulas.gold(whole, y)]

    def score(z: Structure) -> Inline:
        return ["score of ", formulas.scored(z), ": ", formulas.affine(whole.scores[z])]

    yield from _rows(formulas, golds, gold, "losses for other gold structures")
    if isinstance(loss, TokenLoss):
        yield "gold structures that do not occur: they add nothing to the risk"
    if loss.by_loss:
        yield "prediction: the structures whose loss, taken as the gold, is least"
    elif loss.link:
        yield "prediction: the outputs of highest score σ"
        yield from (["link: ", Math(line)] for line in link.equations(formulas, loss.link))
    elif isinstance(loss, ConvexLoss) and "scores" in loss.source:
        yield from _rows(formulas, whole.scores, score, "scores of other outputs")
    else:
        yield DEFAULT_SCORES
    yield from _constraints(formulas, whole.constraints)


def _long_names(formulas: Formulas) -> Iterator[Inline]:
    """Those that the statement cuts."""
    target = formulas.setting.target
    label = target.label if isinstance(target, Table) else None
    for what, name in (("loss", formulas.setting.loss.name), ("target", label)):
        if name and formulas.names.is_cut(name, TITLE):
            yield [f"name of the {what}: ", formulas.name(name)]
