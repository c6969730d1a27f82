"""What `verify` prints of an accepted certificate. This module is light."""

from exactsp.kernel.verify import Theorem
from exactsp.render import words
from exactsp.render.claim import Contents
from exactsp.render.plain import PLAIN, UNABRIDGED
from exactsp.render.step import WHOLE


def _proof(theorem: Theorem) -> list[str]:
    from exactsp.render.argument import steps

    found = []
    for heading, texts, listed in steps(theorem, UNABRIDGED, WHOLE):
        found.append(f"{heading}:" if listed else f"{heading}: {texts[0]}")
        found += [f"  {text}" for text in (texts if listed else texts[1:])]
    return found


def lines(theorem: Theorem, full: bool) -> list[str]:
    """The claim as the kernel parsed it, and the rule that proved it."""
    claim, outcome = theorem.claim, theorem.outcome
    contents = Contents(claim, UNABRIDGED if full else PLAIN)
    found = [words.statement(theorem), *contents.lines()]
    if outcome:
        results = words.outcome_words(claim.setting, outcome)
        if full:
            results["should predict"] = contents.listing(outcome.bayes)
            if outcome.predicted:
                results["predicts"] = contents.listing(outcome.predicted)
        found += [f"{key}: {value}" for key, value in results.items()]
    if full:
        found += _proof(theorem)
    return [*found, f"rule: {words.rule_words(theorem)}"]
