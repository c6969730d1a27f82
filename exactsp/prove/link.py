"""Evidence for a sum of log-sum-exps whose prediction reads its softmaxes."""

from collections.abc import Iterable, Iterator

from exactsp import notation, progress
from exactsp.kernel.base import InputError, Json, Meter, TooLarge
from exactsp.kernel.claim import Setting
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.forms import unknowns
from exactsp.kernel.ray import Ray, Shares, require_softmaxes
from exactsp.kernel.risk import Block
from exactsp.kernel.rules.softmax import ByLink
from exactsp.prove import Undecided, exact

LIMIT_TIE = (
    "a wrong output ties with a right one, but only in the limit of scores that run to infinity, "
    "and no rule tells which of them comes first on the way"
)


def applies(setting: Setting, p: Distribution) -> bool:
    """Whether the risk is of the rule's form, in the scores of parts, and has the softmaxes."""
    if not ByLink().applies(setting):
        return False
    space, meter = setting.space, Meter()
    risk = setting.loss.risk(Block.whole(space, p), setting.target, meter)
    try:
        require_softmaxes(risk.terms)
        setting.link(risk.scores, meter).places(risk.terms, meter)
    except TooLarge:
        raise
    except InputError:
        return False
    parts = set(map(space.part_name, notation.parts_of(space)))
    forms = [risk.rest, *(option for term in risk.terms for option in term.options)]
    return all(parts.issuperset(unknowns(form)) for form in forms)


def attempts(setting: Setting, p: Distribution) -> Iterator[Json]:
    """Evidence at rising precision, until the kernel accepts one."""
    space, loss = setting.space, setting.loss
    block = Block.whole(space, p)
    risk = loss.risk(block, setting.target, Meter())
    progress.report("minimising the risk")
    optima: Iterable[tuple[Ray, Shares | None]]
    if ray := exact.closed_form(loss, block, risk):
        optima = [(ray, None)]
    else:
        from exactsp.prove.solvers.softmaxes import Solver

        optima = Solver(risk, exact.face_of(loss, block, risk)).optima()
    for ray, dual in optima:
        found = {"rule": ByLink.name, **notation.write_ray(space, ray)}
        yield found if dual is None else found | {"dual": notation.write_shares(dual)}
        if dual is None:  # the optimum is exact, so only such a tie is refused
            raise Undecided(LIMIT_TIE)
