"""The proof by boxes: where a loser is first, the risk is above that of one point."""

from collections.abc import Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from fractions import Fraction

from exactsp.kernel.base import Rational
from exactsp.kernel.coordinates import OLD, SHIFT
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.formulas.formula import Formula
from exactsp.kernel.formulas.intervals import End
from exactsp.kernel.outcome import Listing, Outcome
from exactsp.kernel.rules.boxes import Separation
from exactsp.kernel.spaces import Structure
from exactsp.notation import decimal, write
from exactsp.render import checked
from exactsp.render.document import (
    Detail,
    Display,
    Inline,
    Math,
    Paragraph,
    Passage,
    Scalar,
    Tabular,
    fill,
    plural,
)
from exactsp.render.formula import Formulas
from exactsp.render.proof.coordinates import pieces, sigmoid, softmax, vector
from exactsp.render.proof.summary import ROWS
from exactsp.render.typeset import apply, rounded

DIGITS = 4  # at least


def digits_between(ceiling: Rational, low: Rational) -> int:
    """Enough that the first, rounded up, stays below the second, rounded down."""
    digits = DIGITS
    while Decimal(decimal(ceiling, digits, ROUND_CEILING)) >= Decimal(
        decimal(low, digits, ROUND_FLOOR)
    ):
        digits += 1
    return digits


def _coordinate(x: Rational) -> Inline:
    """Exact if it has a short form, as most of the prover's have."""
    if len(write(x)) > 5:
        for start, rest in (("", x), ("1 - ", 1 - x)):
            if Decimal(decimal(rest)) == rest and not (start and rest < 0):
                return f"{start}{Decimal(decimal(rest)).normalize():g}"
    return rounded(x, 12)


class BoxProof:
    def __init__(
        self, found: Separation, p: Distribution, outcome: Outcome, formulas: Formulas
    ) -> None:
        self.found, self.p, self.outcome, self.formulas = found, p, outcome, formulas
        lows = [x.low.value for x in found.losers.values() if not x.low.infinite]
        self.digits = digits_between(found.ceiling, min(lows)) if lows else DIGITS
        self.ceiling = decimal(found.ceiling, self.digits, ROUND_CEILING)
        self.boxes = sum(map(pieces, (found.floor, *found.losers.values())))

    def passages(self) -> Iterator[Passage]:
        formulas, detail = self.formulas, self.formulas.detail
        if detail is Detail.SHORT:
            yield from self._in_short()
            return
        if detail is Detail.SCREEN:
            yield self._table()
            yield Paragraph(checked.distribution(formulas, self.p), "distribution")
            yield from checked.results(formulas, self.outcome)
        yield Paragraph(self._unknowns(), "unknowns")
        yield Paragraph(fill("The risk is at most ${x}$ where", x=self.ceiling), "one point")
        yield Display(self._point() or ["w = 0"])
        text = (
            "Interval arithmetic on {boxes} shows that the risk is at least ${floor}$ everywhere, "
            "and bounds it from below where each excluded output is first. Only the certificate "
            "holds the boxes."
        )
        floor = self._down(self.found.floor.low)
        yield Paragraph(fill(text, boxes=self._boxes(), floor=floor), "boxes")
        if detail is not Detail.SCREEN:
            yield self._table()
            yield Paragraph(self._conclusion(), "prediction")

    def _in_short(self) -> Iterator[Passage]:
        point, losers = self._point(), self.found.losers
        where = ["where ", Math(point[0])] if len(point) == 1 else "at one point"
        text = "The risk is at most ${x}$ {where}. Interval arithmetic on {boxes} shows that it is "
        if self.outcome.verdict == "consistent":
            who = "an output outside the Bayes set"
            needed = [z for z in losers if z not in self.outcome.bayes.members]
        else:
            who, needed = "a member of the Bayes set", list(self.outcome.bayes.members)
        low = min((losers[z].low for z in needed), default=End(1))
        if low.infinite:
            text += f"bounded below, and that {who} is never first. "
        else:
            text += f"bounded below, and at least ${{low}}$ wherever {who} is first. "
        parts = {"x": self.ceiling, "where": where, "boxes": self._boxes(), "low": self._down(low)}
        yield Paragraph([fill(text, **parts), self._conclusion()])

    def _boxes(self) -> str:
        return "1 box" if self.boxes == 1 else f"{self.boxes:,} boxes"

    def _down(self, low: End) -> str:
        return "+inf" if low.infinite else decimal(low.value, self.digits, ROUND_FLOOR)

    def _unknowns(self) -> str:
        chart = self.found.coordinates
        sigmoids = sum(len(row) == 2 for row in chart.softmaxes)
        softmaxes = len(chart.softmaxes) - sigmoids
        first, *others = chart.scores.values()
        used = [self.found.risk, *chart.facts.values(), *(score - first for score in others)]
        names = {name for x in used for name in x.unknowns}
        reals = len(names - {q.name for row in chart.softmaxes for q in row})
        kinds = {
            f"{softmaxes:,} softmax{'es' * (softmaxes > 1)} on the open simplex": softmaxes,
            plural(sigmoids, "sigmoid"): sigmoids,
            plural(reals, "real number"): reals,
        }
        listed = " and ".join(kind for kind, count in kinds.items() if count) or "nothing"
        limits = "within the constraints" if chart.constrained else "freely"
        return f"The risk and the prediction depend only on {listed}, which may vary {limits}."

    def _point(self) -> list[Inline]:
        """An unknown that it leaves open may take any value."""
        chart, point, formulas = self.found.coordinates, self.found.point, self.formulas

        def value(x: Formula) -> Inline:
            return _coordinate(point[x.name]) if x.name in point else "any"

        lines: list[Inline] = []
        for options, row in zip(chart.options, chart.softmaxes, strict=True):
            if len(row) == 2:
                lines.append([sigmoid(formulas, options), " = ", value(row[1])])
            else:
                lines.append([softmax(formulas, options), " = ", vector(formulas.some(row, value))])
        for form, x in zip(chart.forms, chart.reals, strict=True):
            lines.append([formulas.affine(form), " = ", value(x)])
        for name, number in point.items():
            if name.startswith(OLD):
                lines.append([formulas.unknown(name.removeprefix(OLD)), " = ", _coordinate(number)])
            elif name.startswith(SHIFT):
                options = chart.options[int(name.removeprefix(SHIFT))]
                pool = apply("logsumexp", formulas.some(options, formulas.affine))
                lines.append([pool, " = ", _coordinate(number)])
        return formulas.some(lines, lambda line: line)

    def _expected_cost(self, z: Structure) -> Fraction:
        cost = self.formulas.setting.target.cost
        return Fraction(sum(n * cost(y, z) for y, n in self.p.counts.items()), self.p.total)

    def _table(self) -> Tabular:
        """What may be predicted and the Bayes set come first, and then the closest losers."""
        losers, outcome, formulas = self.found.losers, self.outcome, self.formulas
        left, bayes = outcome.prediction.candidates, outcome.bayes.members
        closest = sorted(losers, key=lambda z: losers[z].low)
        outputs = list(dict.fromkeys([*left[: ROWS // 2], *bayes, *left, *closest]))
        room = formulas.detail.room(ROWS)
        rows: list[list[Inline]] = []
        for z in outputs[:room]:
            roles = ["Bayes"] * (z in bayes)
            risk: Inline = ""
            if z not in losers:
                roles.insert(0, "predicted" if outcome.predicted else "possible")
            elif losers[z].low.infinite:
                risk = "never first"
            else:
                risk = Math([">= ", self._down(losers[z].low)])
            cost = Math(rounded(self._expected_cost(z)))
            rows.append([formulas.output(z, 60), cost, risk, ", ".join(roles)])
        if len(outputs) > room:
            rest = min((losers[z].low for z in outputs[room:] if z in losers), default=End(1))
            all_lose = all(z in losers for z in outputs[room:])
            risk = Math([">= ", self._down(rest)]) if all_lose and not rest.infinite else ""
            rows.append([f"{len(outputs) - room:,} more", "", risk, ""])
        return Tabular(["output", "expected cost", "risk if first", ""], rows)

    def _conclusion(self) -> Inline:
        outcome, listing = self.outcome, self.formulas.listing
        left = listing(Listing(outcome.prediction.candidates))
        regret: Inline = [", with a regret of ", Scalar(outcome.regret)] if outcome.regret else ""
        which = "" if outcome.predicted else "only outputs among "
        predicts: Inline = [f"So every global optimum predicts {which}", left, regret, "."]
        return [predicts, " The Bayes set is ", listing(outcome.bayes), "."]
