"""Exact marginal inference without enumeration: forward-backward and the matrix-tree theorem."""

from collections.abc import Mapping
from fractions import Fraction
from math import prod
from typing import Any

from flint import fmpq, fmpq_mat

from exactsp import families
from exactsp.kernel.spaces import Part, Space
from exactsp.kernel.spaces.chains import Chain
from exactsp.kernel.spaces.trees import Trees
from exactsp.prove.solvers.algebra import to_fmpq, to_fraction

RingWeights = Mapping[Part, Any]  # u = exp w, in any ring: FLINT's rationals, or SymPy's symbols


def forward_backward(space: Chain, u: RingWeights) -> tuple[Any, dict[Part, Any]]:
    """Z, and for each part the sum of u^y over the structures that hold it."""
    values = [space.values(slot) for slot in range(space.slots)]
    forward = [{v: u[0, v] for v in values[0]}]
    for slot in range(1, space.slots):
        last = forward[-1].items()
        forward.append(
            {v: u[slot, v] * sum(x for a, x in last if space.follows(a, v)) for v in values[slot]}
        )
    backward: dict[int, Any] = dict.fromkeys(values[-1], 1)
    held = {}
    for slot in reversed(range(space.slots)):
        held.update({(slot, v): forward[slot][v] * backward[v] for v in values[slot]})
        ahead = [(v, u[slot, v] * x) for v, x in backward.items()]
        before = values[slot - 1] if slot else ()
        backward = {a: sum(x for v, x in ahead if space.follows(a, v)) for a in before}
    return sum(forward[-1].values()), held


def _cells(space: Trees, part: Part) -> list[tuple[int, int, int]]:
    """Where an arc enters the Laplacian, and with which sign. Column m − 1 belongs to word m."""
    word, head = part[0], part[1] // space.width - 1
    if head < 0:
        return [(0 if space.single_root else word, word, 1)]
    # With a single root, the root's arcs take the place of the first row (Koo et al., 2007).
    cells = [(word, word, 1), (head, word, -1)]
    return [cell for cell in cells if cell[0] or not space.single_root]


def laplacian(space: Trees, u: RingWeights) -> list[list[Any]]:
    """The matrix whose determinant is Z."""
    matrix: list[list[Any]] = [[0] * space.size for _ in range(space.size)]
    for part, x in u.items():
        for row, column, sign in _cells(space, part):
            matrix[row][column] += sign * x
    return matrix


def matrix_tree(space: Trees, u: RingWeights) -> tuple[Any, dict[Part, Any]]:
    matrix = fmpq_mat(laplacian(space, u))
    z = matrix.det()
    if not z:
        return z, {}
    inverse = matrix.inv()
    return z, {
        part: z * x * sum(sign * inverse[column, row] for row, column, sign in _cells(space, part))
        for part, x in u.items()
    }


def enumeration(space: Space, u: RingWeights) -> tuple[Any, dict[Part, Any]]:
    z, held = fmpq(0), dict.fromkeys(u, fmpq(0))
    for y in families.structures(space):
        mass = prod(u[part] for part in enumerate(y))
        z += mass
        for part in enumerate(y):
            held[part] += mass
    return z, held


def sums(space: Space, weights: Mapping[Part, Fraction]) -> tuple[Fraction, dict[Part, Fraction]]:
    """Z, and Z times each marginal of the distribution u^y / Z. `weights` holds every part."""
    u = {part: to_fmpq(x) for part, x in weights.items()}
    if isinstance(space, Chain):
        z, held = forward_backward(space, u)
    elif isinstance(space, Trees) and not space.projective:
        z, held = matrix_tree(space, u)
    else:
        z, held = enumeration(space, u)
    return to_fraction(z), {part: to_fraction(held[part]) for part in sorted(held)}
