"""What the tools around the kernel know of each kind of space. No verdict rests on any of it."""

from collections.abc import Sequence

from exactsp.families.base import Family
from exactsp.families.classes import Bits, Classes, Enumerated, Orders
from exactsp.families.spans import Brackets
from exactsp.families.tags import Mentions, TagPairs
from exactsp.families.trees import Dependencies
from exactsp.kernel.base import TooLarge, limits
from exactsp.kernel.spaces import SPACES, Space, Structure

_FAMILIES: dict[type[Space], Family] = {
    kind.space: kind()
    for kind in (Classes, Bits, Orders, Enumerated, Mentions, TagPairs, Dependencies, Brackets)
}
_DEFAULT = Family()


def family(space: Space | str) -> Family:
    """Of a space, or of its name. A space that has none gets the defaults."""
    # A subclass of a space may define other structures, so it inherits nothing.
    return _FAMILIES.get(SPACES[space] if isinstance(space, str) else type(space), _DEFAULT)


def count(space: Space) -> int:
    """|Y|, without enumeration where its family knows how."""
    return family(space).count(space)


def larger_than(space: Space, limit: int) -> bool:
    try:
        return count(space) > limit
    except TooLarge:
        return True


def structures(space: Space) -> Sequence[Structure]:
    """All of Y. Too large a space is refused at once, where the kernel would start to list it."""
    if larger_than(space, limits.MAX_STRUCTURES):
        raise TooLarge(
            f"{space.name} of size {space.size} has too many structures to enumerate: "
            f"the limit is {limits.MAX_STRUCTURES:,}"
        )
    return space.structures
