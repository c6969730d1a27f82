"""Sizes at which a function may change: the integers in its code, and in what that refers to."""

import dis
import re
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice, pairwise
from numbers import Real
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

from exactsp.model.calls import PACKAGE
from exactsp.model.criterion import Criterion
from exactsp.model.loss import Loss

MAX_VISITS, MAX_ITEMS = 5000, 100  # in all, and of one collection
CUTS = ("COMPARE_OP", "CONTAINS_OP", "BUILD_SLICE", "BINARY_SLICE")
TORCH = "torch"  # its code checks shapes everywhere, and its operations are alike at every size
STEPS = {"min", "max", "clip", "floor", "ceil", "round", "divmod", "bit_length"}


class Hints(NamedTuple):
    numbers: set[int]
    branches: bool  # some of the code compares or rounds numbers, or names a class


def hints(loss: Loss) -> Hints:
    home = _package(loss.function)
    numbers, branches = set[int](), False
    pending, seen = deque[Any]([loss]), dict[int, object]()
    while pending and len(seen) < MAX_VISITS:
        thing = pending.popleft()
        if id(thing) in seen:
            continue
        seen[id(thing)] = thing  # so that its id stays its own
        if isinstance(thing, str):
            if re.fullmatch("[0-9]{1,4}", thing):  # the name of a class
                numbers.add(int(thing))
                branches = True
        elif isinstance(thing, Real):
            number: Any = abs(thing)
            numbers.update([int(number)] if number < 2**63 and number == int(number) else [])
        elif not isinstance(thing, FunctionType):
            pending += _inside(thing)
        elif _is_library(thing, home):
            pending += filter(callable, _bound(thing))  # as in a decorator's wrapper
        else:
            codes = list(_codes(thing.__code__))
            branches = branches or any(map(_branches, codes))
            pending += [*_bound(thing), *_named(thing, codes)]
    return Hints(numbers, branches)


def _package(function: object) -> str:
    while isinstance(function, Loss | Criterion):
        function = function.function
    return str(getattr(function, "__module__", "")).partition(".")[0]


def _is_library(function: FunctionType, home: str) -> bool:
    places = Path(function.__code__.co_filename).parents
    installed = Path(sys.prefix) in places or Path(sys.base_prefix, "lib") in places
    package = _package(function)
    return PACKAGE in places or package == TORCH or (installed and package != home)


def _bound(function: FunctionType) -> Iterator[object]:
    yield from (function.__defaults__, function.__kwdefaults__)
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # it is not assigned yet
            yield cell.cell_contents


def _named(function: FunctionType, codes: list[CodeType]) -> list[object]:
    names = [name for code in codes for name in code.co_names]
    found = [function.__globals__.get(name) for name in names]
    modules = [x for x in found if isinstance(x, ModuleType)]
    found += [vars(module).get(name) for module in modules for name in names]
    return found + [constant for code in codes for constant in code.co_consts]


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        yield from _codes(constant) if isinstance(constant, CodeType) else ()


def _branches(code: CodeType) -> bool:
    """Equality counts only after a number or a global, since `z != y` is everywhere."""
    for before, step in pairwise(dis.get_instructions(code)):
        if step.opname in ("COMPARE_OP", "BINARY_OP") and re.search("<|>|%|//", step.argrepr):
            return True
        if step.opname in CUTS and _loads_number(before):
            return True
    return not STEPS.isdisjoint(code.co_names)


def _loads_number(step: dis.Instruction) -> bool:
    """0 is left out, for the constraint that the scores sum to it."""
    numbers = isinstance(step.argval, Real | tuple | frozenset) and step.argval != 0
    is_constant = step.opname in ("LOAD_CONST", "LOAD_SMALL_INT")
    return (is_constant and numbers) or step.opname == "LOAD_GLOBAL"


def _inside(thing: object) -> list[object]:
    match thing:
        case MethodType():
            return [thing.__func__, thing.__self__]
        case partial():
            return [thing.func, thing.args, thing.keywords]
        case range():
            return [thing.start, thing.stop]
        case dict():
            return [x for pair in islice(thing.items(), MAX_ITEMS) for x in pair]
        case tuple() | list() | set() | frozenset():
            return list(islice(thing, MAX_ITEMS))
        case ModuleType() | CodeType():
            return []
        case type() if _package(thing) == TORCH:
            return []
    attributes = getattr(thing, "__dict__", {}).items()
    held = [x for name, x in attributes if name in ("__call__", "__wrapped__") or name[:2] != "__"]
    held += thing.__bases__ if isinstance(thing, type) else ()  # it may inherit its code
    is_ours = type(thing).__module__.partition(".")[0] in ("builtins", PACKAGE.name)
    return held if is_ours else [*held, type(thing)]
