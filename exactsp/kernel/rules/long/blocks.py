"""Independent blocks, for a loss that splits. Certificates call them pieces.

No optimum predicts a part of marginal zero, so only observed values matter. If every clash among
those stays inside one block, the structures that are left form a product, and so does the optimum.
"""

from collections import Counter
from collections.abc import Sequence

from ...base import Json, Meter, fields, require
from ...claim import Claim, Setting
from ...distribution import Distribution
from ...optima import Optima
from ...outcome import Prediction, Ranking, judge
from ...product import Product
from ...risk import Block
from ...spaces import Space, Structure
from ..rule import Proved, Rule
from ..softmax import Enclosure, Exact
from .bayes import admit_target, bayes_of, extremes
from .links import find_cycle, links

BLOCK_RULES = {rule.name: rule for rule in (Exact(), Enclosure())}


class Blocks(Rule):
    name, keys, optional = "pieces", ("pieces",), ("bayes",)

    def admit(self, setting: Setting) -> None:
        require(setting.loss.splits, "it needs a loss that splits over independent blocks")
        require(setting.decoder.by_score, "it needs a decoder that takes the highest score")
        admit_target(setting.target)

    def check(self, claim: Claim, evidence: Json, meter: Meter) -> Proved:
        setting, (p,) = claim.setting, claim.distributions
        listed = fields.array(evidence["pieces"], "pieces")
        entries = [fields.record(x, "a piece", ("slots", "optimum")) for x in listed]
        split = [_read_slots(setting.space, entry["slots"]) for entry in entries]
        agreed = _independent(setting.space, p, split, meter)

        groups: list[tuple[Sequence[int], Sequence[Structure]]]
        groups = [(agreed, [tuple([p.modes[0][slot] for slot in agreed])])]
        rankings: list[Ranking] = []
        fixed, pieces = True, []
        for slots, entry in zip(split, entries, strict=True):
            optimum = fields.table(entry["optimum"], "the optimum of a piece")
            rule = BLOCK_RULES[fields.choice(optimum.get("rule"), "rule", BLOCK_RULES)]
            optimum, block = rule.read(setting, optimum), block_of(setting.space, p, slots, meter)
            risk = setting.loss.risk(block, setting.target, meter)
            pieces.append(Optima(block, risk, optimum, meter))
            own = rule.predict(setting, pieces[-1], optimum, meter)
            groups.append((slots, own.candidates))
            rankings += own.rankings
            fixed = fixed and own.fixed
        outputs = Product(groups)
        candidates = extremes(outputs, setting.target, p, meter)
        prediction = Prediction(candidates, fixed, rankings, outputs.listing())
        return Proved.of(judge(bayes_of(setting.target, p, evidence, meter), prediction), pieces)


def _read_slots(space: Space, value: object) -> list[int]:
    listed = fields.array(value, "slots")
    require(listed, "a piece is empty")
    return [fields.index(x, "a slot", 1, space.slots + 1) - 1 for x in listed]


def _independent(space: Space, p: Distribution, split: list[list[int]], meter: Meter) -> list[int]:
    """Check that no clash joins two blocks. Returns the slots that are in none."""
    home = {slot: slots[0] for slots in split for slot in slots}  # a block goes by its first slot
    require(len(home) == sum(map(len, split)), "a slot is listed twice")
    observed = [sorted(seen) for seen in p.part_counts]
    agreed = [slot for slot in range(space.slots) if slot not in home]
    require(all(len(observed[slot]) == 1 for slot in agreed), "a disputed slot is in no piece")
    between = {(home.get(a, a), home.get(b, b)) for a, b in links(space, observed, meter)}
    require(find_cycle(between) is None, "the pieces are not independent")
    return agreed


def block_of(space: Space, p: Distribution, slots: Sequence[int], meter: Meter) -> Block:
    """The ways to fill `slots` with observed values, while the rest stay as in one mode."""
    allowed = [[value] for value in p.modes[0]]
    for slot in slots:
        allowed[slot] = sorted(p.part_counts[slot])
    structures = [tuple([y[slot] for slot in slots]) for y in space.restrict(allowed, meter)]
    counts: Counter[Structure] = Counter()
    for y, count in p.counts.items():
        counts[tuple([y[slot] for slot in slots])] += count
    return Block(space, slots, structures, Distribution(counts))
