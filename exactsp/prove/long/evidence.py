"""Evidence that does not enumerate Y: checked inference, and independent blocks."""

from collections.abc import Callable, Hashable
from typing import Any

from exactsp.kernel.base import Meter, TooLarge, fields
from exactsp.kernel.claim import Setting
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.product import LISTED
from exactsp.kernel.rules.long.blocks import Blocks
from exactsp.kernel.rules.long.inference import TIE_BREAKS, Inference, decoder_weights
from exactsp.kernel.rules.long.links import find_cycle, links
from exactsp.kernel.rules.long.weights import marginal_sums
from exactsp.kernel.spaces import Space
from exactsp.kernel.spaces.factored import Factored
from exactsp.prove import Undecided, enclosure
from exactsp.prove.long import fillings
from exactsp.prove.long.maxima import maximum


def applies(setting: Setting) -> bool:
    if Inference().applies(setting):
        return True
    # Blocks gain nothing if the Bayes set needs all of Y.
    shortcut = setting.target.exact_match or isinstance(setting.space, Factored)
    return shortcut and Blocks().applies(setting) and enclosure.applies(setting)


def evidence(setting: Setting, p: Distribution) -> fields.Json:
    return Finder(p).evidence(setting)


class Finder:
    """Evidence for one distribution on one space. Settings share the optima that they both need."""

    def __init__(self, p: Distribution) -> None:
        self.p = p
        self._known: dict[Hashable, Any] = {}

    def _once(self, key: Hashable, find: Callable[[], Any]) -> Any:
        if key not in self._known:
            try:
                self._known[key] = find()
            except (Undecided, TooLarge) as error:  # to fail again would take as long
                self._known[key] = error
        if isinstance(found := self._known[key], Exception):
            raise found
        return found

    def evidence(self, setting: Setting) -> fields.Json:
        rule, bayes = Inference(), {}
        if setting.target.counts_slots:
            bayes["bayes"] = self._largest_sum(setting.space, LISTED)
        if not rule.applies(setting):
            pieces = self._once(setting.loss, lambda: _blocks(setting, self.p))
            return {"rule": Blocks.name, "pieces": pieces, **bayes}
        found: fields.Json = {"rule": rule.name, **bayes}
        needed, optional = rule.needed(setting)
        if "best" in needed and self._has_majority(setting):
            found["best"] = {"structures": [setting.space.spell(self.p.modes[0])], "complete": True}
        elif "best" in needed:
            limit = max(LISTED, len(self.p.counts) + 1)
            if setting.decoder.by_score:
                found["best"] = self._highest_score(setting, limit)
            else:
                found["best"] = self._largest_sum(setting.space, limit)
            for key in optional if not found["best"]["complete"] else ():
                found[key] = self._highest_score(setting, 1, TIE_BREAKS[key])
        return found

    def _has_majority(self, setting: Setting) -> bool:
        """Then the mode has the likeliest value of every slot, and no search is needed."""
        by_marginals = setting.loss.ranks_by_product or not setting.decoder.by_score
        return by_marginals and 2 * self.p.counts[self.p.modes[0]] > self.p.total

    def _largest_sum(self, space: Space, limit: int) -> Any:
        return self._once(limit, lambda: maximum(space, marginal_sums(self.p), limit))

    def _highest_score(self, setting: Setting, limit: int, sign: int = 0) -> Any:
        def find() -> fields.Json:
            return maximum(setting.space, decoder_weights(setting, self.p, Meter(), sign), limit)

        return self._once((setting.loss, limit, sign), find)


def split(space: Space, p: Distribution) -> list[list[int]]:
    """The strongly connected components of the links, where they hold a disputed slot."""
    observed = [sorted(seen) for seen in p.part_counts]
    groups = {slot: [slot] for slot in range(space.slots)}
    edges = set(links(space, observed, Meter()))
    while cycle := find_cycle(edges):
        merged = dict.fromkeys(cycle, cycle[0])
        groups[cycle[0]] = sorted(slot for member in merged for slot in groups.pop(member))
        edges = {(merged.get(a, a), merged.get(b, b)) for a, b in edges}
    return sorted(g for g in groups.values() if any(len(observed[slot]) > 1 for slot in g))


def _blocks(setting: Setting, p: Distribution) -> list[fields.Json]:
    space, meter = setting.space, Meter()
    try:
        blocks = [fillings.block(space, p, slots, meter) for slots in split(space, p)]
    except TooLarge as error:
        raise Undecided(f"the observed parts form a block that is too large ({error})") from None
    return [
        {"slots": [slot + 1 for slot in block.slots], "optimum": enclosure.evidence(setting, block)}
        for block in blocks
    ]
