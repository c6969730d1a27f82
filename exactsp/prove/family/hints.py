"""Sizes at which a function may change: the integers in its code, and in what that refers to."""

import dis
import re
import sys
from collections.abc import Iterator
from functools import partial
from numbers import Real
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import NamedTuple

from exactsp.model.calls import PACKAGE

MAX_VISITS = 5000
LIBRARIES = (PACKAGE, Path(sys.prefix), Path(sys.base_prefix))


class Hints(NamedTuple):
    numbers: set[int]
    thresholds: set[int]  # those that a function may compare with something


def hints(root: object) -> Hints:
    found, pending, seen = Hints(set(), set()), [(root, False)], {}
    while pending and len(seen) < MAX_VISITS:
        thing, compared = pending.pop(0)
        if (id(thing), compared) in seen:
            continue
        seen[id(thing), compared] = thing  # so that its id stays its own
        if isinstance(thing, str) and re.fullmatch("[0-9]{1,4}", thing):  # a class
            found.numbers.add(int(thing))
        elif isinstance(thing, Real) and not isinstance(thing, bool):
            if abs(thing) < 2**63 and thing % 1 == 0:
                found.numbers.add(size := abs(int(float(thing))))
                found.thresholds.update([size] if compared else [])
        elif isinstance(thing, FunctionType):
            pending += _in_function(thing, compared)
        else:
            pending += [(x, compared) for x in _inside(thing)]
    return found


def _in_function(function: FunctionType, compared: bool) -> list[tuple[object, bool]]:
    held: list[object] = [function.__defaults__, function.__kwdefaults__]
    for cell in function.__closure__ or ():
        try:
            held.append(cell.cell_contents)
        except ValueError:  # it is not assigned yet
            continue
    if any(place in Path(function.__code__.co_filename).parents for place in LIBRARIES):
        return [(x, compared) for x in held if callable(x)]  # as in a decorator's wrapper
    codes = list(_codes(function.__code__))
    names = [name for code in codes for name in code.co_names]
    held += [function.__globals__.get(name) for name in names]
    held += [vars(x).get(name) for x in held if isinstance(x, ModuleType) for name in names]
    held += [code.co_consts for code in codes]
    return [(x, compared or any(map(_compares, codes))) for x in held]


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        yield from _codes(constant) if isinstance(constant, CodeType) else ()


def _compares(code: CodeType) -> bool:
    """By order or by division. Equality counts next to a number, since `z != y` is everywhere."""
    steps = list(dis.get_instructions(code))
    for before, step in zip(steps, steps[1:], strict=False):
        if step.opname in ("COMPARE_OP", "BINARY_OP") and re.search("<|>|%|//", step.argrepr):
            return True
        is_number = before.opname == "LOAD_CONST" and isinstance(before.argval, Real)
        if step.opname == "COMPARE_OP" and is_number:
            return True
    return not {"min", "max", "clip"}.isdisjoint(code.co_names)


def _inside(thing: object) -> list[object]:
    match thing:
        case MethodType():
            return [thing.__func__, thing.__self__]
        case partial():
            return [thing.func, thing.args, thing.keywords]
        case range():
            return [thing.start, thing.stop]
        case dict():
            return [*thing, *thing.values()][:100]
        case tuple() | list() | set() | frozenset():
            return list(thing)[:100]
        case ModuleType() | CodeType():
            return []
    attributes = getattr(thing, "__dict__", {}).items()
    kind = [] if isinstance(thing, type) else [type(thing)]
    return [*(x for name, x in attributes if name == "__call__" or name[:2] != "__"), *kind]
