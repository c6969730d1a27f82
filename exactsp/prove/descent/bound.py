"""A regret bound, as a theorem."""

from itertools import count

from exactsp.kernel.claim import Setting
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
        model = DescentModel(setting, effort, announce)
        bound, evidence = (LinearSearch if model.is_linear else QuadraticSearch)(model).bound()
        evidence = restored(model, evidence)
    constant = bound.constant * model.units.risk / model.units.cost**bound.power
    return accept(setting, "all", evidence, bound._replace(constant=constant))
