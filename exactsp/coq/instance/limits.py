"""What would take Coq more than about a minute. Its integers are lists of bits."""

from exactsp.coq import NotCovered
from exactsp.coq.convex import Convex
from exactsp.coq.instance.search import Evidence
from exactsp.coq.instance.two_numbers import Instance
from exactsp.kernel.atoms import LOG_SUM_EXP
from exactsp.kernel.base import bit_size
from exactsp.kernel.forms import ONE
from exactsp.kernel.rules.convex.duality import floor
from exactsp.prove.convex.model import is_curved

MAX_SIZE = 1700  # of the losses and scores, written out
MAX_STEPS = 2 * 10**9  # of arithmetic, where a step handles one bit
REDUCTION = 10  # steps to reduce a fraction, over the square of its bits


def size(convex: Convex) -> int:
    """A log-sum-exp of more than two options is read once, however many losses hold it."""
    loss, link = convex.expansion, convex.link
    sizes = [sum(max(1, len(option)) for option in term.options) for term in convex.terms]
    named = {k for k, x in enumerate(convex.terms) if x.atom is LOG_SUM_EXP and len(x.options) > 2}
    total = sum(sizes)
    for weights, rest in loss.gold.values():
        total += len(rest) + sum(1 if k in named else sizes[k] for k in weights)
    if link:  # each probability is written with its whole softmax, which Coq reads faster
        widest = max(sum(map(len, options)) for options in link.softmaxes)
        return total + widest * sum(map(len, link.scores.values())) // 8
    return total + sum(map(len, loss.scores.values()))


def _require_steps(steps: int, cause: str) -> None:
    if steps > MAX_STEPS:
        raise NotCovered(f"{cause}, past the limit of Coq export for a problem of this size")


def require_small(instance: Instance) -> None:
    summands, posed = size(instance.convex), instance.convex.posed
    if summands > MAX_SIZE:
        raise NotCovered(
            f"the losses and scores have more than {MAX_SIZE:,} summands, the limit of Coq export"
        )
    bits = instance.p.total.bit_length()
    fractions = summands + len(posed.truths.structures) * len(posed.outputs.structures)
    _require_steps(REDUCTION * fractions * bits**2, "the probabilities have too many digits")


def require_short(instance: Instance, evidence: Evidence) -> None:
    risk, reasons = instance.risk, evidence.reasons.values()
    slopes = [x for row in evidence.slopes for x in row]
    new = [x for reason in reasons for row in reason.slopes.values() for x in row.values()]
    fractions = size(instance.convex) + 4 * len(new)
    steps = REDUCTION * fractions * (bit_size([*slopes, *new]) // 2) ** 2
    _require_steps(steps, "the slopes at the optimum have too many digits")

    numbers = [floor(risk, evidence.slopes, instance.meter), *(reason.gain for reason in reasons)]
    values = sum(len(number.keys() - {ONE}) for number in numbers)  # of exp and log
    values += sum(len(options) + 1 for _, atom, options in risk.terms if is_curved(atom))
    if evidence.predicted is not None and (link := instance.convex.link):
        values += sum(2 * len(options) ** 2 for options in link.softmaxes)
    squarings = evidence.bits + 8
    steps += values * squarings * (2 * squarings + 40) ** 2
    _require_steps(steps, f"the margin shows only at {evidence.bits} bits")
