"""A loss of your own that is a cross-entropy for each slot. It is read without enumerating Y."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from exactsp.kernel.atoms import LOG_SUM_EXP
from exactsp.kernel.base import InputError, Meter, Rational
from exactsp.kernel.losses import TokenLoss, tokenwise
from exactsp.kernel.spaces import Part, Space, Structure
from exactsp.kernel.spaces.factored import Factored
from exactsp.model import calls
from exactsp.model.expression import Sum
from exactsp.model.loss import Loss
from exactsp.model.scores import Assignment, Scores, Unknowns
from exactsp.model.values import has_look_alike
from exactsp.notation import write, write_parts


class _ListsAll(BaseException):
    """No `Exception`, so that it passes through the user's code and `calls` as it is."""


class _Unlisted(Unknowns):
    @property
    def structures(self) -> list[Assignment]:
        raise _ListsAll


def token_wise(own: Loss, space: Space, golds: Iterable[Structure]) -> TokenLoss | None:
    """The loss for these gold structures, if for each it has that form."""
    if (
        own.score
        or own.subject_to
        or own.predicts != "highest-score"
        or not isinstance(space, Factored)
    ):
        return None
    unknowns, gold, golds = _Unlisted(space), {}, list(golds)
    has_optimum = False  # one that gives some structure a positive probability
    values = list(space.all_values(Meter()))
    for y in golds:
        spelled = space.spell(y)
        try:
            x = calls.expression(
                f"for {spelled} it", own.function, Scores(unknowns), unknowns.assignment(y)
            )
        except _ListsAll:
            return None
        except InputError as error:
            raise InputError(f"the loss {own.name} has no normal form: {error}") from None
        if (targets := _targets(x, values)) is None:
            return None
        has_optimum = has_optimum or all(part in targets for part in enumerate(y))
        gold[spelled] = {
            "targets": write_parts(space, targets),
            "constant": write(x.value(x.constant)),
        }
    as_keys = _Unlisted(space, as_keys=True)
    if has_look_alike((last := as_keys.assignment(golds[-1]))[as_keys.slots[0]]):
        with suppress(_ListsAll):
            calls.probe(own.function, Scores(as_keys), last)
    source = {"name": own.name, "form": tokenwise.FORM, "gold": gold}
    return TokenLoss(space, source, Meter()) if has_optimum else None


def _targets(x: Sum, values: list[Sequence[int]]) -> dict[Part, Rational] | None:
    """Each slot must have one normaliser over all its values, weighted as its targets sum."""
    balance = [0] * len(values)
    for atom, weight in x.atoms:
        first = atom.options[0].scores
        slot = first[0][0][0] if first else -1
        if atom.form != LOG_SUM_EXP.name or slot < 0:
            return None
        if atom.options != tuple([((((slot, v), 1),), 0) for v in values[slot]]):
            return None
        balance[slot] += weight
    for (slot, _), n in x.scores:
        if slot < 0 or n > 0:
            return None
        balance[slot] += n
    if any(balance):
        return None
    # With one value the cross-entropy is 0 whatever its weight, and so has left no trace.
    forced = {(slot, some[0]): 1 for slot, some in enumerate(values) if len(some) == 1}
    return {part: x.value(-n) for part, n in x.scores} | forced
