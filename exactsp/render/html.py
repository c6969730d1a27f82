"""HTML. Jinja escapes every value, so users' words stay text."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from exactsp.kernel.verify import Theorem
from exactsp.render import summary, words
from exactsp.render.argument import distributions, steps
from exactsp.render.plain import PLAIN


@cache
def environment() -> Environment:
    return Environment(
        loader=PackageLoader("exactsp.render"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def theorem(proved: Theorem) -> str:
    """A notebook's view of a theorem."""
    setting, lines = proved.claim.setting, {}
    if shown := summary.summarise(proved):
        if shown.has_outputs:
            lines["distribution"] = words.distribution_words(setting, shown.p)
        lines |= words.outcome_words(setting, shown.outcome)
        lines[shown.scores.heading] = shown.scores.meaning
    return (
        environment()
        .get_template("theorem.html")
        .render(
            theorem=proved,
            shown=shown,
            proof=[] if shown else [*distributions(proved.claim), *steps(proved, PLAIN)],
            lines=lines | {"kernel rule": words.rule_words(proved)},
            spell=lambda y: words.output_words(setting, y),
            summary=summary,
            words=words,
        )
    )
