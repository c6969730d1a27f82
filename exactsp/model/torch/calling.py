"""Calling a user's criterion as training would, and leaving everything as it was."""

import inspect
import random
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any

import numpy as np
import torch
from torch.nn.modules.module import register_module_forward_pre_hook

from exactsp.kernel.base import require

Criterion = Callable[..., Any]
CONTAINERS = (list, dict, set)
ITEMS = 100  # of a list, in which a counter is looked for


class Attributes:
    """Those of the criterion and of each module that it calls, as they were at first."""

    def __init__(self) -> None:
        self._owners: dict[int, object] = {}
        self._saved: list[tuple[Any, Any]] = []

    def watch(self, owner: object, *_: object) -> None:
        if id(owner) in self._owners or not isinstance(getattr(owner, "__dict__", None), dict):
            return
        self._owners[id(owner)] = owner
        held = [x for x in vars(owner).values() if isinstance(x, CONTAINERS)]
        self._saved += [(x, copy(x)) for x in (vars(owner), *held)]
        for child in owner.children() if isinstance(owner, torch.nn.Module) else ():
            self.watch(child)

    def numbers(self) -> dict[tuple[int, str], object]:
        """What they are now, where they are numbers or tensors."""
        found: dict[tuple[int, str], object] = {}
        for key, owner in self._owners.items():
            for name, x in _variables(owner).items():
                if isinstance(x, int | float | np.number):
                    found[key, name] = repr(x)
                elif isinstance(x, torch.Tensor) and x.layout == torch.strided:
                    found[key, name] = x.double().numpy(force=True).tobytes()
        return found

    def restore(self) -> None:
        for container, contents in self._saved:
            container.clear()
            (container.extend if isinstance(container, list) else container.update)(contents)


def _variables(owner: object) -> dict[str, object]:
    """Its attributes and its class's, what its code names outside, and what those hold."""
    found = {**vars(type(owner)), **vars(owner)}
    for code in (owner, found.get("forward"), found.get("__call__")):
        if inspect.isfunction(code):
            outer = inspect.getclosurevars(code)
            found = {**outer.globals, **outer.nonlocals, **found}
    for name, held in list(found.items()):
        if isinstance(held, dict):
            found |= {str(key): x for key, x in held.items() if key not in found}
        elif isinstance(held, list):
            found |= {f"{name}[{i}]": x for i, x in enumerate(held[:ITEMS])}
        elif not inspect.ismodule(held):
            found |= {f"{name}.{key}": x for key, x in getattr(held, "__dict__", {}).items()}
    return found


def _generators() -> tuple[Any, ...]:
    _, words, *rest = np.random.get_state()
    return random.getstate(), bytes(words), rest  # type: ignore[arg-type]


@contextmanager
def undisturbed(criterion: Criterion) -> Iterator[Attributes]:
    attributes = Attributes()
    attributes.watch(getattr(criterion, "__self__", criterion))
    before, dtype = _generators(), torch.get_default_dtype()
    python, numpy, own = random.getstate(), np.random.get_state(), torch.get_rng_state()
    try:
        with (
            register_module_forward_pre_hook(attributes.watch),
            torch.inference_mode(False),
            torch.enable_grad(),
            torch.autocast("cpu", enabled=False),
            warnings.catch_warnings(action="ignore"),
        ):
            yield attributes
        require(_generators() == before, "it is random: it draws from `random` or `numpy.random`")
    finally:
        attributes.restore()
        random.setstate(python)
        np.random.set_state(numpy)
        torch.set_rng_state(own)
        torch.set_default_dtype(dtype)


def arguments(
    scores: Any, target: torch.Tensor, dtype: torch.dtype
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """A leaf, and logits and a target that the criterion may overwrite."""
    leaf = torch.tensor(scores, dtype=dtype, requires_grad=True)
    kind = dtype if target.is_floating_point() else target.dtype
    return leaf, leaf.clone(), target.detach().to(kind, copy=True)


def single(result: object) -> torch.Tensor:
    require(isinstance(result, torch.Tensor), f"it returns a {type(result).__name__}, not a tensor")
    assert isinstance(result, torch.Tensor)
    require(
        result.numel() == 1,
        f"it returns a tensor of shape {tuple(result.shape)}, not one number; "
        'use reduction="mean", or take the mean as your training does',
    )
    return result


def differentiated(
    criterion: Criterion, scores: Any, target: torch.Tensor, dtype: torch.dtype
) -> tuple[float, Any]:
    """The value of the real call, and its gradient as a flat array."""
    leaf, logits, target = arguments(scores, target, dtype)
    value = single(criterion(logits, target))
    slope = torch.zeros_like(leaf)
    if value.requires_grad:
        (slope,) = torch.autograd.grad(value.sum(), leaf, materialize_grads=True)
    return value.item(), slope.double().numpy().reshape(-1)
