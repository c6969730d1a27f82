"""What a claim carries beside its names: conditions, structures, costs, and a user's loss."""

from collections.abc import Sequence
from itertools import islice

from exactsp.kernel.claim import Setting
from exactsp.kernel.given import Conditions, FullSupport, Majority
from exactsp.kernel.losses import CarriedLoss, ConvexLoss, TokenLoss
from exactsp.kernel.spaces.simple import Explicit
from exactsp.kernel.targets import CostTable
from exactsp.render.formulas import SHOWN, Formulas, written_out
from exactsp.render.plain import PLAIN, Notation, plural, quoted, shorten, visible

CONDITIONS = 3  # in a sentence
NAMES = 32  # in a list
# In a headline, and as a clause.
GIVEN = {
    Majority: ("a majority", "some structure has a probability above 1/2"),
    FullSupport: ("full support", "every structure has a positive probability"),
}


def conditions(formulas: Formulas, given: Conditions, limit: int) -> list[str]:
    return [formulas.fact(fact, formulas.probability) for fact in given.facts[:limit]]


def given_clause(setting: Setting, notation: Notation = PLAIN) -> str:
    """What is given of p, to follow "in which". It is empty if nothing is."""
    given = setting.given
    if not isinstance(given, Conditions):
        return "" if given.source is None else GIVEN[type(given)][1]
    shown = conditions(Formulas(setting, notation), given, CONDITIONS)
    clause = " and ".join(map(notation.math, shown))
    if more := len(given.facts) - len(shown):
        clause += f", with {plural(more, 'more condition')} that the certificate lists"
    return clause


def given_name(setting: Setting) -> str:
    """The same in a few words, to follow "given"."""
    given = setting.given
    if not isinstance(given, Conditions):
        return "" if given.source is None else GIVEN[type(given)][0]
    clause = given_clause(setting)
    return clause if len(clause) <= 60 else f"{plural(len(given.facts), 'condition')} on p"


class Contents:
    """The lines that `verify` prints, so that a name cannot pass for what it names."""

    def __init__(self, setting: Setting) -> None:
        self.setting, self.formulas = setting, Formulas(setting, PLAIN)

    def lines(self) -> list[str]:
        lines = [*self._space(), *self._given(), *self._costs(), *self._loss(), *self._link()]
        if any(".." in line for line in lines):  # every cut leaves dots, even in a name or a number
            lines.append('left out: what the dots stand for is in the "claim" of the certificate')
        return lines

    def _names(self, names: Sequence[str]) -> str:
        shown = map(shorten, names[:NAMES])
        listed = [quoted(name) if "," in name else visible(name) for name in shown]
        return ", ".join(listed + self.formulas.more(len(names) - NAMES))

    def _rest(self, what: str, count: int) -> list[str]:
        return [f"{what}: {more}" for more in self.formulas.more(count - SHOWN)]

    def _space(self) -> list[str]:
        space = self.setting.space
        if isinstance(space, Explicit):
            return [f"structures: {self._names([space.spell(y) for y in space.listed])}"]
        return [f"labels: {self._names(space.labels)}"] if space.labels else []

    def _given(self) -> list[str]:
        given = self.setting.given
        if not isinstance(given, Conditions):
            return []
        lines = [f"given: {fact}" for fact in conditions(self.formulas, given, SHOWN)]
        return lines + self._rest("given", len(given.facts))

    def _costs(self) -> list[str]:
        space, target = self.setting.space, self.setting.target
        if not isinstance(target, CostTable):
            return []
        outputs = [target.outputs.spell(z) for z in target.outputs.structures]
        lines = [f"outputs: {self._names(outputs)}"]
        for y, row in islice(target.rows.items(), SHOWN):
            costs = [PLAIN.number(x) for x in islice(row.values(), NAMES)]
            costs += self.formulas.more(len(row) - NAMES)
            truth = self.formulas.label(space.spell(y))
            lines.append(f"cost of each output, for the gold {truth}: {', '.join(costs)}")
        return lines + self._rest("rows of costs", len(target.rows))

    def _loss(self) -> list[str]:
        space, formulas = self.setting.space, self.formulas
        own = self.setting.loss
        if not isinstance(own, CarriedLoss):
            return []
        carried = list(own.targets) if isinstance(own, TokenLoss) else space.structures
        golds = carried[:SHOWN]
        loss = written_out(self.setting, golds)
        lines = [
            f"loss for the gold {formulas.label(space.spell(y))}: {formulas.gold(loss, y)}"
            for y in golds
        ]
        return lines + self._rest("losses for other golds", len(carried))

    def _link(self) -> list[str]:
        loss, formulas = self.setting.loss, self.formulas
        if not isinstance(loss, CarriedLoss):
            return []
        lines = [] if loss.by_loss else ["score of a structure: the sum of w over its parts"]
        if not isinstance(loss, ConvexLoss):
            return lines
        if "scores" in loss.source:
            spell = self.setting.target.outputs.spell
            lines = [
                f"score of {formulas.label(spell(z))}: {formulas.affine(score)}"
                for z, score in islice(loss.scores.items(), SHOWN)
            ]
            lines += self._rest("scores of other outputs", len(loss.scores))
        lines += [f"subject to: {formulas.term(term)}" for term in loss.constraints[:SHOWN]]
        return lines + self._rest("subject to", len(loss.constraints))
