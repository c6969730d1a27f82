"""Claims in plain words. This module is light: `verify` uses it."""

from collections.abc import Callable, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR

from exactsp.families import family
from exactsp.kernel.claim import Bound, Setting
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.losses import CarriedLoss
from exactsp.kernel.outcome import Listing, Outcome
from exactsp.kernel.spaces import Space
from exactsp.kernel.targets import CostTable
from exactsp.kernel.verify import Theorem
from exactsp.notation import brief, decimal
from exactsp.render.claim import given_clause, given_name
from exactsp.render.plain import PLAIN
from exactsp.render.plain import plural as plural
from exactsp.render.plain import shorten as shorten
from exactsp.render.plain import visible as visible

Quote = Callable[[str], str]  # how a format sets off a name or a structure
NAMES = 12  # of slots or outputs, in a sentence

RULES = {
    "exact": "exact optimum: the convex risk is stationary at a rational ray, which ranks all of Y",
    "enclosure": "enclosure: an exactly stationary dual confines the softmaxes of every optimum",
    "own-loss": "own loss: a stationary dual fixes the softmaxes of every optimum, and linear "
    "identities carry them over to the prediction",
    "smooth": "smooth loss: a stationary dual fixes the softmaxes of every optimum, and linear "
    "identities and symmetries carry them over to the prediction",
    "convex": "convex loss: stationary slopes bound the risk from below, and no optimum predicts "
    "an output that would lift it above its infimum",
    "marginals": "marginals: every optimum has the marginals of the distribution, and the decoder "
    "reads nothing else",
    "pieces": "pieces: the observed parts split into independent blocks, each with a checked "
    "optimum",
    "inference": "inference: the optimum is known in closed form, and the decoder's best "
    "structures "
    "are checked without enumeration",
    "piecewise": "piecewise-linear optimum: a dual describes the whole set of minimisers, and "
    "linear identities bound the scores on it",
    "twins": "twins: the two distributions have the same marginals and no mode in common",
    "single-structure": "single structure: there is nothing else to predict",
    "hamming-marginal": "Hamming and marginals: every optimum has the marginals of the "
    "distribution, "
    "and the largest sum of marginals is the least expected Hamming cost",
    "free-slots": "free slots: every assignment is well formed, so each slot takes its likeliest "
    "value",
    "disjoint-parts": "disjoint parts: each part lies in one structure or in all, so the scores "
    "rank structures as their probabilities do",
    "affine-independence": "affine independence: each structure has a free score, so the optimum "
    "reproduces the distribution",
    "majority": "majority: a structure above 1/2 has the likeliest value of each slot, so it alone "
    "is predicted, and it alone has the least expected cost",
    "descent": "descent: the loss is bounded below, and wherever the prediction is wrong the risk "
    "falls along some direction",
    "quadratic-bound": "quadratic bound: wherever the prediction is wrong, the risk falls along a "
    "direction of bounded curvature",
    "linear-bound": "linear bound: wherever the prediction is wrong, a trial point has less risk, "
    "by a multiple of the regret",
}

MEANINGS = {
    "consistent": "every optimum predicts only structures of least expected cost",
    "inconsistent": "some optimum predicts no structure of least expected cost",
    "tie": "every optimum predicts a structure of least expected cost, but some optimum ties it "
    "with a worse one",
}


def space_words(space: Space) -> str:
    own = family(space)
    text = f"{visible(space.name)} with {plural(space.size, own.unit(space))}"
    if space.labels and not own.labels_count:
        text += f" and {plural(len(space.labels), 'label')}"
    if names := own.slot_names(space):
        text += f" ({_some(names)})"
    return text


def _some(names: Sequence[str]) -> str:
    shown = ", ".join(visible(shorten(name, 60)) for name in names[:NAMES])
    return shown + (f", and {len(names) - NAMES:,} more" if len(names) > NAMES else "")


def has_outputs(setting: Setting) -> bool:
    """Whether what is predicted is something else than a structure."""
    return setting.target.outputs is not setting.space


def target_name(setting: Setting) -> str:
    target = setting.target
    return target.label[:80] if isinstance(target, CostTable) and target.label else target.name


def target_words(setting: Setting) -> str:
    # A label is the user's word, and must not pass for a built-in target.
    labelled = isinstance(setting.target, CostTable) and setting.target.label
    text = f"the {'user-defined ' if labelled else ''}target {visible(target_name(setting))}"
    if has_outputs(setting):
        outputs = setting.target.outputs.labels
        text += f" on {plural(len(outputs), 'output')} ({_some(outputs)})"
    return text


def loss_words(setting: Setting) -> str:
    kind = "user-defined loss" if isinstance(setting.loss, CarriedLoss) else "loss"
    return f"the {kind} {visible(setting.loss.name[:80])}"


def headline(theorem: Theorem) -> str:
    kind, setting, bound = theorem.claim.kind, theorem.claim.setting, theorem.claim.bound
    verdict = f"is {theorem.verdict}"
    if bound:
        regret = "regret" if bound.power == 1 else f"regret^{bound.power}"
        verdict = f"has excess risk >= {PLAIN.sum([(bound.constant, regret)])}"
        verdict += " (sharp)" if bound.sharp else ""
    elif theorem.verdict == "tie":
        verdict = "at worst ties" if kind == "all" else "ties"
    scope = {"instance": "on a distribution on", "twins": "on twins on"}.get(kind)
    if given := given_name(setting):
        scope = f"given {given}, {scope or 'on'}"
    loss = loss_words(setting).removeprefix("the ").removeprefix("loss ")
    return (
        f"{loss} {verdict} {scope or 'on all of'} {space_words(setting.space)} "
        f"({visible(target_name(setting))}, {setting.decoder.name})"
    )


def _bound_words(bound: Bound) -> str:
    size = "the regret" if bound.power == 1 else "the square of the regret"
    if bound.constant != 1:
        size = f"{brief(bound.constant)} times {size}"
    best = "no larger constant holds" if bound.sharp else "a larger constant may hold too"
    return f"whatever the scores, the excess risk is at least {size} of each prediction; {best}"


def statement(theorem: Theorem) -> str:
    kind, setting = theorem.claim.kind, theorem.claim.setting
    space, target = space_words(setting.space), target_words(setting)
    given = given_clause(setting)
    if kind == "twins":
        both = f", in each of which {given}," if given else ""
        return (
            f"On {space}, no loss of the form f(scores) - gold score that has an optimum on these "
            f"two distributions{both} is consistent for {target}: it has the same optima on "
            "both, so under any tie-break it is wrong on one."
        )
    if kind == "instance":
        scope = f"this distribution over {space}" + (f", in which {given}" if given else "")
    elif given:
        scope = f"those distributions over {space} in which {given}"
    else:
        scope = f"every distribution over {space}"
    decoder = f"the decoder {visible(setting.decoder.name)}"
    if setting.decoder.by_loss:
        decoder = "decoding by least loss"
    verdict = "gives a tie" if theorem.verdict == "tie" else f"is {theorem.verdict}"
    meaning = MEANINGS[theorem.verdict]
    if theorem.outcome and theorem.outcome.every_optimum_fails:
        meaning = "every optimum misses all structures of least expected cost"
    if has_outputs(setting):
        meaning = meaning.replace("a structure", "an output").replace("structure", "output")
    if kind == "all" and theorem.verdict == "tie":
        verdict, meaning = "gives at worst a tie", meaning.replace("but some", "but on some, an")
    if theorem.claim.bound:
        meaning = _bound_words(theorem.claim.bound)
    loss = loss_words(setting)
    return f"On {scope}, {loss} {verdict} for {target} with {decoder}: {meaning}."


def listing_words(space: Space, listing: Listing | None, quote: Quote = visible) -> str:
    if listing is None:
        return "not fixed by the evidence"
    shown = [quote(shorten(space.spell(y))) for y in listing.members[:4]]
    more = len(listing.members) - len(shown)
    if listing.complete:
        return ", ".join(shown) + (f", and {more:,} more" if more else "")
    return ", ".join(shown) + (f", and at least {more:,} more" if more else ", and perhaps others")


def outcome_words(setting: Setting, outcome: Outcome) -> dict[str, str]:
    outputs = setting.target.outputs
    lines = {
        "should predict": listing_words(outputs, outcome.bayes),
        "predicts": listing_words(outputs, outcome.predicted),
    }
    if outcome.regret is not None:
        lines["regret"] = brief(outcome.regret)
    elif outcome.predicted is not None:
        lines["regret"] = "none defined: an output is ill formed"
    if outcome.risk is not None:
        lines["least risk"] = brief(outcome.risk)
    elif outcome.risk_bounds:
        low, high = outcome.risk_bounds
        lines["least risk"] = f"{decimal(low, 6, ROUND_FLOOR)} to {decimal(high, 6, ROUND_CEILING)}"
    return lines


def distribution_words(space: Space, p: Distribution) -> str:
    likeliest = sorted(p.counts, key=lambda y: -p.counts[y])[:10]
    more = len(p.counts) - len(likeliest)
    shown = [f"p({visible(shorten(space.spell(y)))}) = {brief(p[y])}" for y in likeliest]
    return ", ".join(shown) + (f", and {more:,} more" if more else "")


def rule_words(theorem: Theorem) -> str:
    return RULES.get(theorem.rule, theorem.rule)
