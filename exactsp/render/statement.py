"""What a theorem says, in one sentence for every format. This module is light: `verify` uses it.

LaTeX has the same sentence, with a paper's nouns in place of the names that commands take.
"""

from collections.abc import Mapping, Sequence
from types import MappingProxyType

from exactsp.families import family
from exactsp.kernel.claim import Bound, Claim, Setting
from exactsp.kernel.given import Conditions, FullSupport, Majority
from exactsp.kernel.losses import CarriedLoss, ConvexLoss, FamilyLoss, FormulaLoss
from exactsp.kernel.risk import default_scores
from exactsp.kernel.rules.descent.refutation import NoBound
from exactsp.kernel.spaces import Space
from exactsp.kernel.spaces.chains import Multilabel
from exactsp.kernel.spaces.simple import Explicit
from exactsp.kernel.targets import Table
from exactsp.kernel.verify import Theorem
from exactsp.render import quantifiers
from exactsp.render.document import (
    Code,
    Detail,
    Inline,
    Math,
    Name,
    Scalar,
    Typeset,
    fill,
    join,
    plural,
)
from exactsp.render.emptiness import Emptiness, emptiness
from exactsp.render.expression import scaled
from exactsp.render.formats.plain import plain
from exactsp.render.formula import Formulas, is_noisy
from exactsp.render.letters import letters_in
from exactsp.render.names import Names, names_in
from exactsp.render.typeset import either, total

NOUNS = ("loss", "problem", "target")
Nouns = Mapping[str, str]  # the author's words for some of those
OURS: Nouns = MappingProxyType({})
NAMES = 12  # of slots or outputs, in a sentence
CONDITIONS = 3  # likewise
TITLE = 80  # characters of the name of a loss or a target

# What is missing from these tables goes by its name.
TASKS = {
    "multiclass": "multiclass classification",
    "multilabel": "multilabel classification",
    "bio": "BIO tagging",
    "bioes": "BIOES tagging",
    "bio-bigram": "BIO tagging with scores for pairs of tags",
    "multi-root": "dependency parsing",
    "single-root": "single-root dependency parsing",
    "projective-multi-root": "projective dependency parsing",
    "projective-single-root": "projective single-root dependency parsing",
    "bracketing": "binary constituency parsing",
    "permutation": "predicting permutations",
}
LOSS_TITLES = {
    "separable": "the token-separable loss",
    "nll": "the negative log-likelihood",
    "one-vs-all": "the one-vs-all loss",
    "one-vs-each": "the one-vs-each loss",
    "hinge": "the structured hinge loss",
    "weston-watkins": "the Weston–Watkins hinge loss",
    "sparsemap": "the SparseMAP loss",
}
COSTS = {"zero-one": "the 0–1 cost", "hamming": "the Hamming cost", "f1": "the cost 1 – F₁"}
DECODINGS = {
    "map": "MAP decoding",
    "marginal": "max-marginal decoding",
    "greedy": "greedy decoding",
    "minimum-risk": "minimum-risk decoding",
}
NUMERALS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
GIVEN = {  # in a headline, and as a clause
    Majority: ("a majority", "some structure has a probability above 1/2"),
    FullSupport: ("full support", "every structure has a positive probability"),
}
RULES = {
    "exact": "exact optimum: the convex risk is stationary at a rational ray, which ranks all of Y",
    "enclosure": "enclosure: an exactly stationary dual confines the softmaxes of every optimum",
    "least-loss": "least loss: a stationary dual fixes the softmaxes of every optimum, and linear "
    "identities carry them over to the loss of each structure",
    "link": "link: a stationary dual confines the softmaxes of every optimum, and the prediction "
    "reads nothing else",
    "convex": "convex loss: stationary slopes bound the risk from below, and no optimum predicts "
    "an output that would lift it above its infimum",
    "marginals": "marginals: every optimum has the marginals of the distribution, and the decoder "
    "reads nothing else",
    "pieces": "pieces: the observed parts split into independent blocks, each with a checked "
    "optimum",
    "inference": "inference: the optimum is known in closed form, and the decoder's best "
    "structures are checked without enumeration",
    "twins": "twins: the two distributions have the same marginals and no mode in common",
    "single-structure": "single structure: there is nothing else to predict",
    "hamming-marginal": "Hamming and marginals: every optimum has the marginals of the "
    "distribution, and the largest sum of marginals is the least expected Hamming cost",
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
    "boxes": "boxes: by interval arithmetic, wherever an excluded output is first, the risk is "
    "above that of one point",
    "exchange": "exchange: wherever the prediction is wrong, a swap or a small move between two "
    "outputs lowers the risk",
    "family": "family: at every size, wherever the prediction is wrong, a swap or a small move "
    "between two outputs lowers the risk",
    "exchange-bound": "exchange bound: the loss has the form of an exchange, and Pinsker's "
    "inequality or a bound on its curvature gives the constant",
    "quadratic-bound": "quadratic bound: wherever the prediction is wrong, the risk falls along a "
    "direction of bounded curvature",
    "linear-bound": "linear bound: wherever the prediction is wrong, a trial point has less risk, "
    "by a multiple of the regret",
    "below-bound": "below the bound: one point predicts an output with regret, and its risk is too "
    "close to a lower bound on all risks",
    "no-bound": "no bound: an optimum predicts an output that has regret",
}
VERDICTS = {  # as a paper says them
    "consistent": "is Bayes consistent",
    "tie": "is Bayes consistent only up to ties",
    "inconsistent": "is not Bayes consistent",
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


def has_outputs(setting: Setting) -> bool:
    """Whether what is predicted is something else than a structure."""
    return setting.target.outputs is not setting.space


def _counted(count: int, noun: str) -> Inline:
    digits = plural(count, noun)
    if count >= len(NUMERALS):
        return digits
    return either(digits, f"{NUMERALS[count]} {digits.partition(' ')[2]}")


def _listed(names: Names, listed: Sequence[str]) -> Inline:
    shown = join(Name(names, name, 60) for name in listed[:NAMES])
    more = f", and {len(listed) - NAMES:,} more" if len(listed) > NAMES else ""
    return ["(", shown, more, ")"]


def problem(space: Space, names: Names | None = None, nouns: Nouns = OURS) -> Inline:
    """A paper's reader learns the size too, unless the structures are listed for them."""
    own, names = family(space), names or Names(space)
    size, slots = _counted(space.size, own.unit(space)), own.slot_names(space)
    if space.labels and not own.labels_count:
        size = [size, either(" and ", " with "), _counted(len(space.labels), "label")]
    typed = [Code(space.name), " with ", size, [" ", _listed(names, slots)] if slots else ""]
    if isinstance(space, Explicit):
        default = _listed(names, slots) if slots else "the given structures"
        return either(typed, nouns.get("problem", default))
    task = TASKS.get(space.name) or ["the space ", Code(space.name)]
    return either(typed, [nouns.get("problem", task), " on ", size])


def _task(setting: Setting, nouns: Nouns) -> Inline:
    """The problem without a size, for a claim on many."""
    space, names = setting.space, names_in(setting)
    typed = Code(space.name)
    task = either(typed, nouns.get("problem", TASKS.get(space.name) or ["the space ", typed]))
    if not space.labels:
        return task
    return [task, " with ", _counted(len(space.labels), "label"), " ", _listed(names, space.labels)]


def scope(setting: Setting, nouns: Nouns = OURS) -> Inline:
    """The problem, with its size or all its sizes."""
    if not setting.sizes:
        return problem(setting.space, names_in(setting), nouns)
    between = " and " if setting.space.labels else either(" with ", " on ")
    return [_task(setting, nouns), between, quantifiers.counted(setting.space, setting.sizes)]


def _own(setting: Setting, kind: str, name: str) -> Inline:
    """Always in quotes, since even one word, such as `never`, can change a sentence."""
    return [f"user-defined {kind} ", Name(names_in(setting), name, TITLE, quote=True)]


def _loss_name(setting: Setting) -> Inline:
    name = setting.loss.name
    return _own(setting, "loss", name) if isinstance(setting.loss, CarriedLoss) else Code(name)


def loss(setting: Setting, nouns: Nouns = OURS) -> Inline:
    """A user's name is only a label, so it never selects the words for a built-in loss."""
    name = _loss_name(setting)
    if isinstance(setting.loss, CarriedLoss):
        noisy = " under label noise" if is_noisy(setting) else ""
        return [either(["the ", name], nouns.get("loss", fill("the loss $ℓ$"))), noisy]
    typed = ["the loss ", name]
    return either(typed, nouns.get("loss", LOSS_TITLES.get(setting.loss.name, typed)))


def _target_name(setting: Setting) -> Inline:
    own = setting.target
    label = own.label if isinstance(own, Table) else None
    return _own(setting, "target", label) if label else Code(own.name)


def target(setting: Setting, nouns: Nouns = OURS) -> Inline:
    own, name = setting.target, _target_name(setting)
    if own.stands_for_all:
        return either("that cost", nouns.get("target", "that cost"))
    typed: list[Inline] = ["the target " if isinstance(name, Code) else "the ", name]
    if has_outputs(setting):
        outputs = own.outputs.labels
        typed += [f" on {plural(len(outputs), 'output')} ", _listed(names_in(setting), outputs)]
    default = fill("the cost $c$") if isinstance(own, Table) else COSTS.get(own.name, typed)
    return either(typed, nouns.get("target", default))


def decoding(setting: Setting) -> Inline:
    decoder = setting.decoder
    if decoder.by_loss:
        return "decoding by least loss"
    if decoder.by_link:
        return "decoding by a link on the model's probabilities"
    typed = ["the decoder ", Code(decoder.name)]
    if decoder.by_risk:
        return either(typed, DECODINGS[decoder.name])
    title = DECODINGS.get(decoder.name)
    if has_outputs(setting) or setting.target.stands_for_all:
        title = "decoding by highest score"
    return [either(typed, title or typed), _logits(setting)]


def _logits(setting: Setting) -> str:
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


def given(setting: Setting) -> Inline:
    """What is given of p, to follow "in which". It is empty if nothing is."""
    own, formulas = setting.given, Formulas(setting)
    if not isinstance(own, Conditions):
        return "" if own.source is None else GIVEN[type(own)][1]
    facts = [Math(formulas.fact(fact, formulas.probability)) for fact in own.facts[:CONDITIONS]]
    more = len(own.facts) - len(facts)
    rest = f", with {plural(more, 'more condition')} that the certificate lists" if more else ""
    return [join(facts, " and "), rest] if facts else ""


def _given_name(setting: Setting) -> str:
    """The same in a few words, to follow "given"."""
    own, clause = setting.given, plain(letters_in(setting).apart(given(setting)))
    if isinstance(own, Conditions):
        return clause if len(clause) <= 60 else f"{plural(len(own.facts), 'condition')} on p"
    return clause and GIVEN[type(own)][0]


def least_excess(bound: Bound, regret: str = "Δ") -> Inline:
    return total([(bound.constant, regret if bound.power == 1 else f"{regret}^{bound.power}")])


def claimed_excess(claim: Claim, regret: str = "Δ") -> Inline:
    """The right side of the claim's bound. It is empty if there is none."""
    if claim.formula_bound:
        return scaled(Formulas(claim.setting, Detail.WHOLE), claim.formula_bound, f"{regret}^2")
    return least_excess(claim.bound, regret) if claim.bound else ""


def _refutation(theorem: Theorem, bound: Bound, where: Inline, nouns: Nouns) -> Inline:
    setting = theorem.claim.setting
    formula = fill(
        "$R(w) - inf R >= {least}$, in the risk $R$ and the regret $Δ$,", least=least_excess(bound)
    )
    how = "some scores predict an output whose regret is too large for their excess risk"
    if theorem.rule == NoBound.name:
        how = "an optimum predicts an output that has regret, so no bound holds"
    return fill(
        "The bound {bound} is false for {loss} and {target} with {decoding}: on {scope}, {how}.",
        bound=either(bound_line(theorem.claim), formula),
        loss=loss(setting, nouns),
        target=target(setting, nouns),
        decoding=decoding(setting),
        scope=where,
        how=how,
    )


def _predicts_outputs(theorem: Theorem) -> bool:
    return has_outputs(theorem.claim.setting) or theorem.claim.setting.target.stands_for_all


def _meaning(theorem: Theorem) -> Inline:
    if theorem.claim.formula_bound:
        formula = fill(
            "$R(w) - inf R >= {least}$ for the risk $R$ and the regret $Δ$ of each prediction",
            least=claimed_excess(theorem.claim),
        )
        both = either(bound_line(theorem.claim), formula)
        return ["whatever the scores, ", both, "; a larger constant may hold too"]
    if bound := theorem.claim.bound:
        times: Inline = "" if bound.constant == 1 else [Scalar(bound.constant), " times "]
        size = "the regret" if bound.power == 1 else "the square of the regret"
        best = "no larger constant holds" if bound.sharp else "a larger constant may hold too"
        in_words = ["the excess risk is at least ", times, size]
        formula = fill(
            "$R(w) - inf R >= {least}$ for the risk $R$ and the regret $Δ$",
            least=least_excess(bound),
        )
        return ["whatever the scores, ", either(in_words, formula), f" of each prediction; {best}"]
    article, noun = ("an", "output") if _predicts_outputs(theorem) else ("a", "structure")
    if theorem.verdict == "consistent":
        return f"every optimum predicts only {noun}s of least expected cost"
    if theorem.verdict == "tie":
        which = "some" if theorem.outcome else "on some, an"
        best = f"every optimum predicts {article} {noun} of least expected cost"
        return f"{best}, but {which} optimum ties it with a worse one"
    if theorem.outcome and theorem.outcome.every_optimum_fails:
        return f"every optimum misses all {noun}s of least expected cost"
    return f"some optimum predicts no {noun} of least expected cost"


def _global(theorem: Theorem) -> str:
    """Without convexity, training may stop at a local optimum."""
    if not isinstance(theorem.claim.setting.loss, FormulaLoss | FamilyLoss):
        return ""
    which = "wrong" if theorem.verdict == "consistent" else "right"
    return (
        f" This concerns the global optimum: no {which} prediction comes arbitrarily near the "
        "least risk."
    )


def statement(theorem: Theorem, nouns: Nouns = OURS) -> Inline:
    return letters_in(theorem.claim.setting).apart(_statement(theorem, nouns))


def _statement(theorem: Theorem, nouns: Nouns) -> Inline:
    kind, setting = theorem.claim.kind, theorem.claim.setting
    space, clause = (
        _task(setting, nouns) if setting.sizes else scope(setting, nouns),
        given(setting),
    )
    if kind == "twins":
        return fill(
            "{on} {space}, no loss of the form {form} that has an optimum on these two "
            "distributions{both} {verdict} for {target}: it has the same optima on both, so "
            "under any tie-break it is wrong on one.",
            on=either("On", "For"),
            space=space,
            form=either("f(scores) - gold score", Math("Ω(w) - ⟨w, y⟩")),
            verdict=either("is consistent", VERDICTS["consistent"]),
            both=clause and [", in each of which ", clause, ","],
            target=target(setting, nouns),
        )
    is_task = "problem" in nouns or not isinstance(setting.space, Explicit)
    over = [either(" over ", " for " if is_task else " over "), space]
    if setting.target.stands_for_all:
        over = [" of the outcomes"]
    if theorem.claim.distributions:
        where: Inline = ["this distribution", over, clause and [", in which ", clause]]
    elif clause:
        where = ["those distributions", over, " in which ", clause]
    else:
        where = ["every distribution", over]
    if kind == "refutation" and theorem.claim.bound:
        return _refutation(theorem, theorem.claim.bound, where, nouns)
    tie = "gives a tie" if theorem.outcome else "gives at worst a tie"
    typed = tie if theorem.verdict == "tie" else f"is {theorem.verdict}"
    empty = EMPTY.get(emptiness(theorem))
    every = quantifiers.quantified(theorem.claim)
    return fill(
        "{on} {scope}, {loss} {verdict} for {target} with {decoding}: {meaning}.{note}{empty}",
        on=["For ", every, ", on"] if every else "On",
        scope=where,
        loss=loss(setting, nouns),
        verdict=either(typed, VERDICTS[theorem.verdict]),
        target=target(setting, nouns),
        decoding=decoding(setting),
        meaning=_meaning(theorem),
        note=_global(theorem),
        empty=Typeset(" #1", r" \textbf{#1}", [empty]) if empty else "",
    )


def empty_mark(theorem: Theorem) -> str:
    """What follows a verdict that stands without its statement."""
    found = emptiness(theorem)
    if found is Emptiness.UNKNOWN:
        return ", but perhaps empty"
    return ", but empty: no output can have regret" if found in EMPTY else ""


def bound_line(claim: Claim) -> str:
    sharp = " (sharp)" if claim.bound and claim.bound.sharp else ""
    return f"excess risk >= {plain(claimed_excess(claim, 'regret'))}{sharp}"


def headline(theorem: Theorem) -> str:
    claim, kind, setting = theorem.claim, theorem.claim.kind, theorem.claim.setting
    has = "does not have" if kind == "refutation" else "has"
    verdict = f"{has} {bound_line(claim)}" if claimed_excess(claim) else f"is {theorem.verdict}"
    if theorem.verdict == "tie":
        verdict = "at worst ties" if kind == "all" else "ties"
    where = {1: "on a distribution on", 2: "on twins on"}.get(len(claim.distributions))
    if is_noisy(setting):
        verdict += " under label noise"
    if condition := _given_name(setting):
        where = f"given {condition}, {where or 'on'}"
    space = plain(scope(setting))
    if ranges := quantifiers.parameters(setting):
        space += f", for {plain(quantifiers.listed(ranges))}"
    cost = "every cost" if setting.target.stands_for_all else plain(_target_name(setting))
    return (
        f"{plain(_loss_name(setting))} {verdict} {where or 'on all of'} {space} "
        f"({cost}, {setting.decoder.name}){empty_mark(theorem)}"
    )
