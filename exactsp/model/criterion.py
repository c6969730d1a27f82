"""A PyTorch criterion as a function of the scores and the gold. PyTorch loads when it is called."""

import sys
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from exactsp.kernel.base import InputError, quote, require
from exactsp.model import rounding
from exactsp.model.expression import Expression
from exactsp.model.outcome import Outcome
from exactsp.model.scores import Labelling, Scores

LARGE = "large"


def is_module(thing: object) -> bool:
    """Whoever has made a `torch.nn.Module` has imported it."""
    return isinstance(thing, getattr(sys.modules.get("torch.nn"), "Module", ()))


@dataclass(frozen=True, eq=False)
class Criterion:
    """`function(logits, target)`, on large batches or on one row."""

    function: Any
    batch: str | int

    def __post_init__(self) -> None:
        cure = 'install it with pip install "exactsp[torch]"'
        require(find_spec("torch"), f"from_torch needs PyTorch; {cure}")
        cause = "from_torch takes a module or a function of logits and target"
        require(callable(self.function), f"{cause}, not {quote(self.function)}")
        require(not isinstance(self.function, type), f"{cause}, not a class; add () to make one")
        known = type(self.batch) in (str, int) and self.batch in (LARGE, 1)
        require(known, f'batch must be "{LARGE}" or 1, not {quote(self.batch)}')

    def __call__(self, w: Scores, y: Labelling) -> Expression:
        from exactsp.model.torch.batches import Batches

        cause = 'with target="any" the truth is no class, and a PyTorch criterion needs one'
        require(not isinstance(y, Outcome), f"{cause}; name a target")
        unknowns = w._unknowns  # noqa: SLF001
        # A trial poses one question once, so neither the module nor a float changes within it.
        read = trial.criteria if (trial := rounding.current_trial()) else {}
        key = self, id(unknowns.space), unknowns.lists_all  # `Batches` keeps the space alive
        if key not in read:
            read[key] = Batches(self.function, unknowns.space, self.batch == 1, unknowns.lists_all)
        gold = tuple(unknowns.part(slot, y[slot])[1] for slot in unknowns.slots)
        try:
            formula: Expression = read[key].formula(gold)
        except InputError as error:  # or `calls` would quote a line of Python's own library
            raise InputError(str(error)) from None
        if read[key].is_weighted:
            w._divided.append(formula)  # noqa: SLF001
        return formula


def has_divisor() -> bool:
    """Whether a formula of this trial stands for a loss whose divisor depends on the labels."""
    trial = rounding.current_trial()
    return trial is not None and any(batches.is_weighted for batches in trial.criteria.values())


def how_read() -> str:
    """For each criterion of this trial, its batches and its constants, on the first space."""
    trial, notes = rounding.current_trial(), dict[int, str]()
    for (criterion, *_), batches in trial.criteria.items() if trial else ():
        if batches.formulas and id(criterion.function) not in notes:
            notes[id(criterion.function)] = batches.describe()
    return " ".join(dict.fromkeys(notes.values()))
