"""Tables: the losses of the forms `log-sum-exp` and `max`, whose unknowns are all parts."""

from collections import defaultdict

from exactsp.kernel.base import Json, Meter, at_most, fields, limits, require
from exactsp.kernel.forms import frozen
from exactsp.kernel.losses.convex import FORM, HIGHEST_SCORE
from exactsp.kernel.losses.expansion import Expansion
from exactsp.kernel.spaces import Space
from exactsp.notation import write

SMOOTH = "log-sum-exp"
FORMS = (SMOOTH, "max")


def convex_loss(space: Space, value: object) -> Json:
    """The same loss in the form `convex`. What only that form gives a meaning to is refused."""
    table = fields.record(value, "the loss", ("name", "form", "predicts", "terms", "gold"))
    smooth, by_score = table["form"] == SMOOTH, table["predicts"] == HIGHEST_SCORE
    require(smooth or by_score, "only a log-sum-exp loss may predict least-loss")
    rows = [fields.array(row, "a term") for row in fields.array(table["terms"], "terms")]
    for listed in (option for row in rows for option in row):
        option = fields.record(listed, "an option", ["scores"], [] if smooth else ["offset"])
        scores = space.vector(option["scores"], "scores", fields.integer)
        at_most(max(map(abs, scores.values()), default=0), limits.MAX_COEFFICIENT, "times a score")
    for listed in fields.table(table["gold"], "gold").values():
        entry = fields.record(listed, "the loss for a structure", ("terms", "linear", "constant"))
        space.vector(entry["linear"], "linear", fields.rational)
        require(rows or not entry["terms"], "the loss has no terms to weigh")
    rows = rows or [[{"scores": {}}]]  # unused, but its atom decides whether a risk is reported
    terms = [{"atom": table["form"], "options": row} for row in rows]
    return table | {"form": FORM, "terms": terms}


def descent_numbers(loss: Expansion) -> dict[int, int]:
    """A descent numbered the terms as Y first uses them, and took equal ones for one."""
    used = dict.fromkeys(k for weights, _ in loss.gold.values() for k in sorted(weights))
    keys = {k: tuple(map(frozen, loss.terms[k].options)) for k in used}
    numbers = {key: n for n, key in enumerate(dict.fromkeys(keys.values()))}
    return {k: numbers[key] for k, key in keys.items()}


def renumbered(loss: Json, numbers: dict[int, int], meter: Meter) -> Json:
    """The same loss, which the kernel has read, with its terms listed by those numbers."""
    terms, gold = {n: loss["terms"][k] for k, n in numbers.items()}, {}
    for y, entry in loss["gold"].items():
        equal = defaultdict(list)
        for k, weight in entry["terms"]:
            equal[numbers[k]].append(fields.rational(weight, "a weight"))
        gold[y] = entry | {"terms": [[n, write(meter.total(xs))] for n, xs in equal.items()]}
    return loss | {"terms": list(terms.values()), "gold": gold}
