"""What a claim carries beside its names: conditions, structures, costs, and a user's loss."""

from collections.abc import Sequence
from itertools import islice

from exactsp.kernel.claim import Claim, Setting
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.given import Conditions, FullSupport, Majority
from exactsp.kernel.losses import CarriedLoss, ConvexLoss, TokenLoss
from exactsp.kernel.outcome import Listing
from exactsp.kernel.spaces.simple import Explicit
from exactsp.kernel.targets import CostTable
from exactsp.render.formulas import SHOWN, Formulas, written_out
from exactsp.render.names import SPELLED
from exactsp.render.plain import PLAIN, UNABRIDGED, Notation, plural

CONDITIONS = 3  # in a sentence
NAMES = 32  # in a list
TITLE = 80  # characters of the name of a loss or a target, in the statement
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

    def __init__(self, claim: Claim, notation: Notation) -> None:
        self.claim, self.setting, self.notation = claim, claim.setting, notation
        self.formulas = Formulas(claim.setting, notation)
        self.rows, self.columns = notation.room(SHOWN), notation.room(NAMES)

    def lines(self) -> list[str]:
        lines = [*self._space(), *self._given(), *self._costs(), *self._loss(), *self._link()]
        lines += self._long_names()
        lines += [f"distribution: {self._distribution(p)}" for p in self.claim.distributions]
        # Every cut leaves dots, even in a name or a number.
        if self.notation is not UNABRIDGED and any(".." in line for line in lines):
            lines.append("left out: `exactsp verify --full` prints what the dots stand for")
        return lines

    def _short(self, name: str) -> str:
        return self.formulas.names.show(name, self.notation.room(SPELLED))

    def _names(self, names: Sequence[str]) -> str:
        listed = [self._short(name) for name in names[: self.columns]]
        return ", ".join(listed + self.formulas.more(len(names) - self.columns))

    def listing(self, listing: Listing) -> str:
        names = self._names([self.setting.target.outputs.spell(z) for z in listing.members])
        return names if listing.complete else f"{names}, and perhaps others"

    def _rest(self, what: str, count: int) -> list[str]:
        return [f"{what}: {more}" for more in self.formulas.more(count - self.rows)]

    def _distribution(self, p: Distribution) -> str:
        spell, number = self.setting.space.spell, self.notation.number
        likeliest = sorted(p.counts, key=lambda y: -p.counts[y])[: self.rows]
        shown = [f"p({self._short(spell(y))}) = {number(p[y])}" for y in likeliest]
        return ", ".join(shown + self.formulas.more(len(p.counts) - self.rows))

    def _long_names(self) -> list[str]:
        """Those that the statement cuts."""
        target, names = self.setting.target, {"loss": self.setting.loss.name}
        if isinstance(target, CostTable) and target.label:
            names["target"] = target.label
        return [
            f"name of the {what}: {self._short(name)}"
            for what, name in names.items()
            if self.formulas.names.is_cut(name, TITLE)
        ]

    def _space(self) -> list[str]:
        space = self.setting.space
        if not isinstance(space, Explicit):
            return [f"labels: {self._names(space.labels)}"] if space.labels else []
        lines = [f"slots: {self._names(space.slot_names)}"] if space.slot_names else []
        return [*lines, f"structures: {self._names([space.spell(y) for y in space.listed])}"]

    def _given(self) -> list[str]:
        given = self.setting.given
        if not isinstance(given, Conditions):
            return []
        lines = [f"given: {fact}" for fact in conditions(self.formulas, given, self.rows)]
        return lines + self._rest("given", len(given.facts))

    def _costs(self) -> list[str]:
        space, target = self.setting.space, self.setting.target
        if not isinstance(target, CostTable):
            return []
        outputs = [target.outputs.spell(z) for z in target.outputs.structures]
        lines = [f"outputs: {self._names(outputs)}"]
        for y, row in islice(target.rows.items(), self.rows):
            costs = [self.notation.number(x) for x in islice(row.values(), self.columns)]
            costs += self.formulas.more(len(row) - self.columns)
            truth = self.formulas.label(space.spell(y))
            lines.append(f"cost of each output, for the gold {truth}: {', '.join(costs)}")
        return lines + self._rest("rows of costs", len(target.rows))

    def _loss(self) -> list[str]:
        space, formulas = self.setting.space, self.formulas
        own = self.setting.loss
        if not isinstance(own, CarriedLoss):
            return []
        carried = list(own.targets) if isinstance(own, TokenLoss) else space.structures
        golds = carried[: self.rows]
        loss = written_out(self.setting, golds)
        lines = [
            f"loss for the gold {formulas.label(space.spell(y))}: {formulas.gold(loss, y)}"
            for y in golds
        ]
        lines += self._rest("losses for other golds", len(carried))
        if isinstance(own, TokenLoss):
            lines.append("golds that do not occur: they add nothing to the risk")
        return lines

    def _link(self) -> list[str]:
        loss, formulas = self.setting.loss, self.formulas
        if not isinstance(loss, CarriedLoss):
            return []
        lines = ["score of a structure: the sum of w over its parts"]
        if loss.by_loss:
            lines = ["prediction: the structures whose loss, taken as the gold, is least"]
        if not isinstance(loss, ConvexLoss):
            return lines
        if "scores" in loss.source:
            spell = self.setting.target.outputs.spell
            lines = [
                f"score of {formulas.label(spell(z))}: {formulas.affine(score)}"
                for z, score in islice(loss.whole.scores.items(), self.rows)
            ]
            lines += self._rest("scores of other outputs", len(loss.whole.scores))
        lines += [
            f"subject to: {formulas.term(term)}" for term in loss.whole.constraints[: self.rows]
        ]
        return lines + self._rest("subject to", len(loss.whole.constraints))
