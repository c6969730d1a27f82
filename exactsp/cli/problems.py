"""The setting of a problem, as the flags override it."""

from exactsp.api.setting import AnyCosts, AnyLoss
from exactsp.api.target import AnyTarget
from exactsp.cli.common import note
from exactsp.kernel.base import require
from exactsp.kernel.targets import TARGETS, AnyCost, CostTable
from exactsp.model.names import name_of
from exactsp.read.problem import ProblemFile
from exactsp.read.python import name_or_function


def choose(
    problem: ProblemFile, loss: str | None, target: str | None, decoder: str | None
) -> tuple[AnyLoss, AnyTarget, str, AnyCosts | None]:
    """The loss, target, decoder and costs."""
    cause = "the problem file is for a loss of your own; pass --loss FILE.py:NAME"
    require(loss or problem.own_loss is None, cause)
    chosen = name_or_function(loss or problem.loss, "loss")
    goal = name_or_function(target or problem.target, "target")
    known = (*TARGETS, AnyCost.name)
    has_costs = not callable(goal) and name_of(goal, "target", known) == CostTable.name
    if problem.costs is not None and not has_costs and target is None:
        note(f'note: [cost] is unused, as the target is {goal}; set target = "cost" to use it')
    return chosen, goal, decoder or problem.decoder, problem.costs if has_costs else None
