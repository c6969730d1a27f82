"""What would take Coq more than about a minute. Its integers are lists of bits."""

from exactsp.coq import NotCovered
from exactsp.coq.instance.search import Evidence
from exactsp.coq.instance.two_numbers import Instance
from exactsp.kernel.base import bit_size
from exactsp.kernel.forms import ONE
from exactsp.kernel.rules.convex.duality import floor
from exactsp.prove.convex.model import is_curved

MAX_STEPS = 2 * 10**9  # of arithmetic, where a step handles one bit
REDUCTION = 10  # steps to reduce a fraction, over the square of its bits


def _require_steps(steps: int, cause: str) -> None:
    if steps > MAX_STEPS:
        raise NotCovered(f"{cause}, past the limit of Coq export for a problem of this size")


def require_few_digits(instance: Instance) -> None:
    summands, posed = instance.convex.size, instance.convex.posed
    bits = instance.p.total.bit_length()
    fractions = summands + len(posed.truths.structures) * len(posed.outputs.structures)
    _require_steps(REDUCTION * fractions * bits**2, "the probabilities have too many digits")


def require_short(instance: Instance, evidence: Evidence) -> None:
    risk, reasons = instance.risk, evidence.reasons.values()
    slopes = [x for row in evidence.slopes for x in row]
    new = [x for reason in reasons for row in reason.slopes.values() for x in row.values()]
    fractions = instance.convex.size + 4 * len(new)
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
