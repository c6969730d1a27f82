"""The answer of `bound`, as the terminal shows it."""

from rich.console import Group, RenderableType
from rich.text import Text

from exactsp.kernel.base import Json
from exactsp.kernel.verify import Theorem
from exactsp.render import text, words
from exactsp.render.plain import PLAIN

NO_BOUND = (
    "No regret bound holds: on the distribution below, an optimum has no excess risk, "
    "and predicts an output that has regret."
)


def answer(theorem: Theorem | None, keys: Json) -> RenderableType:
    if theorem is None:
        return text.decision([], keys)
    if bound := theorem.claim.bound:
        regret = "regret" if bound.power == 1 else f"regret^{bound.power}"
        line = f"excess risk >= {PLAIN.sum([(bound.constant, regret)])}"
        line += " (sharp)" if bound.sharp else ""
        line += words.empty_mark(theorem)
        return Group(Text(line, "bold"), "", text.explain(theorem))
    return Group(Text(NO_BOUND, "bold"), "", text.decision([theorem], keys))
