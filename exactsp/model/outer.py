"""The atoms of the shape φ(max t) for a curved φ, in floats. No rule uses this."""

from collections.abc import Callable
from typing import Any

from exactsp.kernel.atoms import ATOMS, Atom
from exactsp.kernel.atoms.square import Quadratic


def curve(atom: Atom, x: Any, exp: Callable[[Any], Any]) -> tuple[Any, Any, Any] | None:
    """φ(x), φ′(x) and φ″(x)."""
    if atom is ATOMS["exp"]:
        return (exp(x),) * 3
    return (x * x, 2 * x, 2) if isinstance(atom, Quadratic) else None
