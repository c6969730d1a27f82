"""The partition function Z, in the symbols u[part]."""

from typing import Any

import sympy as sp

from exactsp import families
from exactsp.kernel.base import InputError
from exactsp.kernel.spaces import Part, Space
from exactsp.kernel.spaces.chains import Chain
from exactsp.kernel.spaces.trees import Trees
from exactsp.notation import parts_of
from exactsp.prove.solvers.partition import forward_backward, laplacian


def weight(name: str) -> Any:
    return sp.Symbol(f"u[{name}]", positive=True)


def _weights(space: Space) -> dict[Part, Any]:
    return {part: weight(space.part_name(part)) for part in parts_of(space)}


def enumerated(space: Space) -> Any:
    structures, u = families.structures(space), _weights(space)
    return sp.Add(*(sp.Mul(*(u[part] for part in enumerate(y))) for y in structures))


def recurrence(space: Space) -> Any:
    """As the code for marginal inference computes it, run on symbols."""
    if isinstance(space, Trees) and not space.projective:
        return sp.Matrix(laplacian(space, _weights(space))).det(method="berkowitz")
    if isinstance(space, Chain):
        return forward_backward(space, _weights(space))[0]
    raise InputError(f"marginal inference on {space.name} enumerates the space")
