"""Many sizes at once, as people write them: "any", a range, or "2..1000"."""

import re

from exactsp.kernel.base import quote, require
from exactsp.kernel.base.limits import MAX_SIZE
from exactsp.kernel.quantifiers import Sizes
from exactsp.kernel.spaces import SPACES, Space, read_space
from exactsp.model.names import name_of

ANY = "any"
ONE_SIZE = "this needs one size; many are only for decide and bound, and not in a problem file"
LAST = 10**18


def names_many(size: object) -> bool:
    if isinstance(size, str):
        return size.strip().lower() == ANY or ".." in size
    return isinstance(size, range)


def read_sizes(name: object, size: object) -> Sizes:
    """For a size that `names_many`."""
    kind = SPACES[name_of(name, "space", SPACES)]
    require(kind.list_key == "labels", "an explicit space has one size, that of its structures")
    if isinstance(size, range):
        require(size.step == 1, f"the sizes must follow each other, and {size} has a step")
        least, most = size.start, size.stop - 1
    elif str(size).strip().lower() == ANY:
        return Sizes(2 if kind.one_slot else 1, None)
    else:
        ends = [end.strip() for end in str(size).split("..")]
        plain = len(ends) == 2 and all(re.fullmatch("[0-9]{1,30}", end) for end in ends)
        require(plain, f"the size is {quote(size)}; write a number, any, or a range as in 2..1000")
        least, most = map(int, ends)
    require(least <= most, "the range of sizes is empty")
    require(1 <= least <= MAX_SIZE, f"the least size must be from 1 to {MAX_SIZE:,}")
    require(most <= LAST, "the last size must be at most 10^18; or ask for the size any")
    return Sizes(least, most)


def resized(space: Space, size: int) -> Space:
    if size == space.size:
        return space
    return read_space({"space": space.name, "size": size, "labels": list(space.labels)})
