"""A theorem's statement as a paper would word it, in LaTeX."""

from exactsp.families import family
from exactsp.kernel.claim import Bound, Setting
from exactsp.kernel.given import Conditions
from exactsp.kernel.losses import CarriedLoss
from exactsp.kernel.spaces import Space
from exactsp.kernel.targets import CostTable
from exactsp.kernel.verify import Theorem
from exactsp.render import tex, words
from exactsp.render.claim import TITLE, given_clause, given_name
from exactsp.render.names import names_in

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
    "explicit": "structured prediction",
}
LOSSES = {
    "separable": "the token-separable loss",
    "nll": "the negative log-likelihood",
    "one-vs-all": "the one-vs-all loss",
    "one-vs-each": "the one-vs-each loss",
    "hinge": "the structured hinge loss",
    "weston-watkins": "the Weston--Watkins hinge loss",
    "sparsemap": "the SparseMAP loss",
}
COSTS = {"zero-one": "the 0--1 cost", "hamming": "the Hamming cost", "f1": "the cost $1 - F_1$"}
DECODERS = {"map": "MAP decoding", "marginal": "max-marginal decoding", "greedy": "greedy decoding"}
NUMERALS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


def _counted(count: int, noun: str) -> str:
    text = words.plural(count, noun)
    return text.replace(str(count), NUMERALS[count], 1) if count < len(NUMERALS) else text


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]


def task(space: Space) -> str:
    return TASKS.get(space.name) or f"the space {tex.code(space.name)}"


def size(space: Space) -> str:
    """To follow "a distribution on"."""
    own = family(space)
    if space.list_key == "structures":
        return f"the {_counted(own.count(space), 'listed structure')}"
    text = _counted(space.size, own.unit(space))
    if space.labels and not own.labels_count:
        text += f" with {_counted(len(space.labels), 'label')}"
    return text


def _own(setting: Setting, name: str) -> str:
    return tex.code(names_in(setting).show(name, TITLE, quote=True))


def loss(setting: Setting) -> str:
    """A user's name is only a label, so it never selects the words for a built-in loss."""
    name = setting.loss.name
    if isinstance(setting.loss, CarriedLoss):
        return f"the user-defined loss {_own(setting, name)}"
    return LOSSES.get(name) or f"the loss {tex.code(name)}"


def cost(setting: Setting) -> str:
    target = setting.target
    if isinstance(target, CostTable):
        label = f" {_own(setting, target.label)}" if target.label else ""
        return f"the user-defined cost{label}"
    return COSTS.get(target.name) or f"the cost {tex.code(target.name)}"


def decoding(setting: Setting) -> str:
    decoder = setting.decoder
    if decoder.by_loss:
        return "decoding by least loss"
    if decoder.by_score and words.has_outputs(setting):
        return "decoding by highest score"
    name = DECODERS.get(decoder.name) or f"the decoder {tex.code(decoder.name)}"
    return name + words.logit_words(setting)


def _given(setting: Setting) -> str:
    if isinstance(setting.given, Conditions):
        return "a condition on the distribution"
    return given_name(setting)


def _bound(bound: Bound) -> str:
    regret = r"\Delta" if bound.power == 1 else rf"\Delta^{bound.power}"
    best = "no larger constant holds" if bound.sharp else "a larger constant may hold too"
    return (
        rf"all scores $w$ satisfy $R(w) - \inf R \geq {tex.LATEX.sum([(bound.constant, regret)])}$,"
        rf" where $R$ is the risk and $\Delta$ the regret of any prediction of $w$; {best}"
    )


def _meaning(theorem: Theorem) -> str:
    if theorem.claim.bound:
        return _bound(theorem.claim.bound)
    noun = "output" if words.has_outputs(theorem.claim.setting) else "structure"
    if theorem.verdict == "consistent":
        return f"every optimum of the risk predicts only Bayes-optimal {noun}s"
    if theorem.verdict == "tie":
        where = "" if theorem.outcome else "on one of these distributions "
        return (
            f"every optimum of the risk predicts a Bayes-optimal {noun}, "
            f"but {where}some optimum ties it with a worse one"
        )
    every = theorem.outcome is not None and theorem.outcome.every_optimum_fails
    return f"{'every' if every else 'some'} optimum of the risk misses all Bayes-optimal {noun}s"


def _verdict(theorem: Theorem) -> str:
    """The predicate of the first sentence. It must be true without the second."""
    if theorem.verdict == "inconsistent":
        return "is not Bayes consistent"
    if theorem.claim.bound:
        return f"has a {'linear' if theorem.claim.bound.power == 1 else 'quadratic'} regret bound"
    if theorem.verdict == "tie":
        return "gives a tie" if theorem.outcome else "gives at worst a tie"
    return "is consistent" if theorem.outcome else "is Bayes consistent"


def statement(theorem: Theorem) -> str:
    claim, setting = theorem.claim, theorem.claim.setting
    space, given = setting.space, given_clause(setting, tex.LATEX)
    if claim.kind == "twins":
        both = f", in each of which {given}," if given else ""
        return (
            r"No loss of the form $\Omega(w) - \langle w, y\rangle$ that has an optimum on the two "
            f"distributions below{both} is Bayes consistent for {task(space)} on {size(space)}, "
            f"with {cost(setting)}. It has the same optima on both, so under any decoder and "
            "tie-break it is wrong on one."
        )
    first = f"{loss(setting)} {_verdict(theorem)} for {task(space)}"
    under = f"with {cost(setting)} and {decoding(setting)}"
    if theorem.verdict == "inconsistent":  # only a counterexample speaks for the whole task
        scope = [f"for this distribution on {size(space)}"]
        scope += [f"in which {given}"] if given else []
    elif theorem.outcome:
        where = f", in which {given}" if given else ""
        first, scope = f"on the distribution below{where}, {first} on {size(space)}", []
    else:
        first += f" on {size(space)}" + (f", given {_given(setting)}" if given else "")
        scope = [f"for those distributions in which {given}" if given else "for every distribution"]
    if setting.target.exact_match and setting.decoder.by_score:  # what a reader would assume
        scope.append(under)
    else:
        first += f", {under}"
    text = f"{_capital(first)}.\n{_capital(', '.join([*scope, _meaning(theorem)]))}."
    if empty := words.empty_words(theorem):
        text += f"\n\\textbf{{{empty}}}"
    return text
