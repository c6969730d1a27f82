"""Claims in plain words. This module is light: `verify` uses it."""

from collections.abc import Callable, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR

from exactsp.families import family
from exactsp.kernel.claim import Bound, Setting
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.losses import CarriedLoss, ConvexLoss
from exactsp.kernel.outcome import Listing, Outcome
from exactsp.kernel.risk import default_scores
from exactsp.kernel.spaces import Space, Structure
from exactsp.kernel.spaces.chains import Multilabel
from exactsp.kernel.targets import CostTable
from exactsp.kernel.verify import Theorem
from exactsp.notation import brief, decimal
from exactsp.render.claim import TITLE, given_clause, given_name
from exactsp.render.emptiness import Emptiness, emptiness
from exactsp.render.names import SPELLED, Names, names_in
from exactsp.render.plain import PLAIN
from exactsp.render.plain import plural as plural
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
_NO_REGRET = "This claim is empty: {}, so no output can have regret, whatever the loss."
EMPTY = {
    Emptiness.ONE_OUTPUT: _NO_REGRET.format("there is only one output"),
    Emptiness.EQUAL_COSTS: _NO_REGRET.format("for each gold, all outputs have the same cost"),
    Emptiness.HERE: _NO_REGRET.format("on this distribution all outputs are Bayes-optimal"),
    Emptiness.GIVEN: _NO_REGRET.format("under these conditions all outputs are Bayes-optimal"),
    Emptiness.WELL_FORMED: "This claim is empty, apart from saying that each prediction is well "
    "formed: all structures are Bayes-optimal, so none can have regret.",
    Emptiness.UNKNOWN: "This claim may be empty: whether any output can have regret was not "
    "settled within the limit on work.",
}


def empty_words(theorem: Theorem) -> str:
    return EMPTY.get(emptiness(theorem), "")


def empty_mark(theorem: Theorem) -> str:
    """What follows a verdict that stands without its statement."""
    found = emptiness(theorem)
    if found is Emptiness.UNKNOWN:
        return ", but perhaps empty"
    return ", but empty: no output can have regret" if found in EMPTY else ""


def verdict_words(theorem: Theorem) -> str:
    return theorem.verdict + empty_mark(theorem)


def space_words(space: Space, names: Names | None = None) -> str:
    own = family(space)
    text = f"{visible(space.name)} with {plural(space.size, own.unit(space))}"
    if space.labels and not own.labels_count:
        text += f" and {plural(len(space.labels), 'label')}"
    if slots := own.slot_names(space):
        text += f" ({_some(names or Names(space), slots)})"
    return text


def _some(names: Names, listed: Sequence[str]) -> str:
    shown = ", ".join(names.show(name, 60) for name in listed[:NAMES])
    return shown + (f", and {len(listed) - NAMES:,} more" if len(listed) > NAMES else "")


def has_outputs(setting: Setting) -> bool:
    """Whether what is predicted is something else than a structure."""
    return setting.target.outputs is not setting.space


def _own(setting: Setting, kind: str, name: str) -> str:
    """Always in quotes, since even one word, such as `never`, can change a sentence."""
    return f"user-defined {kind} {names_in(setting).show(name, TITLE, quote=True)}"


def target_name(setting: Setting) -> str:
    target = setting.target
    if isinstance(target, CostTable) and target.label:
        return _own(setting, "target", target.label)
    return target.name


def target_words(setting: Setting) -> str:
    name = target_name(setting)
    text = f"the target {name}" if name == setting.target.name else f"the {name}"
    if has_outputs(setting):
        outputs = setting.target.outputs.labels
        text += f" on {plural(len(outputs), 'output')} ({_some(names_in(setting), outputs)})"
    return text


def logit_words(setting: Setting) -> str:
    """What follows the decoder, if a label has one logit in place of a score for each bit."""
    space, loss = setting.space, setting.loss
    if (
        not isinstance(space, Multilabel)
        or not isinstance(loss, ConvexLoss)
        or has_outputs(setting)
    ):
        return ""
    read = set[object]().union(*loss.whole.scores.values())
    unread = {space.part_name((slot, 0)) for slot in range(space.slots)} - read
    for y, score in default_scores(space).items():
        if not unread or loss.whole.scores[y] != {
            k: x for k, x in score.items() if k not in unread
        }:
            return ""
    which = "each label" if len(unread) == space.slots else f"{len(unread)} of the labels"
    return f" (one logit for {which}, which predicts 1 where it is positive)"


def loss_name(setting: Setting) -> str:
    loss = setting.loss
    return _own(setting, "loss", loss.name) if isinstance(loss, CarriedLoss) else loss.name


def loss_words(setting: Setting) -> str:
    name = loss_name(setting)
    return f"the loss {name}" if name == setting.loss.name else f"the {name}"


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
    space = space_words(setting.space, names_in(setting))
    return (
        f"{loss_name(setting)} {verdict} {scope or 'on all of'} {space} "
        f"({target_name(setting)}, {setting.decoder.name}){empty_mark(theorem)}"
    )


def _bound_words(bound: Bound) -> str:
    size = "the regret" if bound.power == 1 else "the square of the regret"
    if bound.constant != 1:
        size = f"{brief(bound.constant)} times {size}"
    best = "no larger constant holds" if bound.sharp else "a larger constant may hold too"
    return f"whatever the scores, the excess risk is at least {size} of each prediction; {best}"


def statement(theorem: Theorem) -> str:
    kind, setting = theorem.claim.kind, theorem.claim.setting
    space, target = space_words(setting.space, names_in(setting)), target_words(setting)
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
    decoder = f"the decoder {visible(setting.decoder.name)}{logit_words(setting)}"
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
    text = f"On {scope}, {loss} {verdict} for {target} with {decoder}: {meaning}."
    return f"{text} {empty_words(theorem)}".rstrip()


def output_words(setting: Setting, z: Structure, limit: int = SPELLED) -> str:
    return names_in(setting).show(setting.target.outputs.spell(z), limit)


def listing_words(setting: Setting, listing: Listing | None, quote: Quote = str) -> str:
    if listing is None:
        return "not fixed by the evidence"
    shown = [quote(output_words(setting, y)) for y in listing.members[:4]]
    more = len(listing.members) - len(shown)
    if listing.complete:
        return ", ".join(shown) + (f", and {more:,} more" if more else "")
    return ", ".join(shown) + (f", and at least {more:,} more" if more else ", and perhaps others")


def outcome_words(setting: Setting, outcome: Outcome) -> dict[str, str]:
    lines = {
        "should predict": listing_words(setting, outcome.bayes),
        "predicts": listing_words(setting, outcome.predicted),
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


def distribution_words(setting: Setting, p: Distribution) -> str:
    show, spell = names_in(setting).show, setting.space.spell
    likeliest = sorted(p.counts, key=lambda y: -p.counts[y])[:10]
    more = len(p.counts) - len(likeliest)
    shown = [f"p({show(spell(y))}) = {brief(p[y])}" for y in likeliest]
    return ", ".join(shown) + (f", and {more:,} more" if more else "")


def rule_words(theorem: Theorem) -> str:
    return RULES.get(theorem.rule, theorem.rule)
