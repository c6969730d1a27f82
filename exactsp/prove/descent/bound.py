"""A regret bound, as a theorem."""

import json
from fractions import Fraction
from itertools import count

from exactsp.kernel.claim import Bound, Setting
from exactsp.kernel.rules.descent.bounds import greatest_regret
from exactsp.kernel.rules.descent.cases import Cases
from exactsp.kernel.verify import Theorem
from exactsp.progress import report
from exactsp.prove.descent.linear import LinearSearch
from exactsp.prove.descent.model import DescentModel, giving_up
from exactsp.prove.descent.quadratic import QuadraticSearch
from exactsp.prove.descent.restore import restored
from exactsp.prove.every import accept


def prove(setting: Setting, effort: int | None = None) -> Theorem:
    """Raises `Undecided`, with the reason."""
    cases = count(1)

    def announce(work: int) -> None:
        report(f"bounding the regret, case {next(cases):,}")

    with giving_up():
        return bounded(setting, DescentModel(setting, effort, announce))


def bounded(setting: Setting, model: DescentModel) -> Theorem:
    bound, evidence = (LinearSearch if model.is_linear else QuadraticSearch)(model).bound()
    evidence = restored(model, evidence)
    constant = bound.constant * model.units.risk / model.units.cost**bound.power
    return accept(setting, "all", evidence, bound._replace(constant=constant))


def best_at(proved: Theorem, power: int) -> Fraction:
    """The constant that a bound's evidence gives at this power. It is 0 at a lower one."""
    bound, cases = proved.claim.bound, proved.parsed
    assert bound is not None and isinstance(cases, Cases)
    if power <= bound.power:
        return bound.constant if power == bound.power else Fraction(0)
    leaves = [leaf for leaf in cases.leaves if leaf.trial]
    regrets = [greatest_regret(cases.problem, leaf.case.pair) for leaf in leaves]
    return bound.constant / max([x for x in regrets if x > 0], default=1)


def restated(proved: Theorem, stated: Bound) -> Theorem:
    """The same proof, for a bound that asks no more."""
    bound, evidence = proved.claim.bound, json.loads(proved.text)["evidence"]
    if bound and stated == bound._replace(sharp=False):
        return proved
    evidence.pop("sharp", None)
    return accept(proved.claim.setting, "all", evidence, stated)
