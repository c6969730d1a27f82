"""Everything that the kernel has registered, for the suites that run over all of it."""

from functools import cache

import exactsp
from exactsp.kernel.base import InputError
from exactsp.kernel.spaces import SPACES, read_space

LISTED = ["a x", "b x", "b a"]


@cache
def small_spaces(most):
    """The kernel's spaces of each name, plain and labelled, with up to `most` structures."""
    found = []
    for name, kind in SPACES.items():
        for listed in (LISTED,) if kind.list_key == "structures" else ([], ["PER", "é名"]):
            for size in range(1, 5):
                try:
                    space = read_space({"space": name, "size": size, kind.list_key: listed})
                except InputError:
                    continue
                if len(space.structures) <= most:
                    found.append(space)
    return found


def label(space):
    return f"{space.name}-{space.size}{'-labelled' if space.labels else ''}"


def random_counts(space, rng, most, full=False):
    structures = space.structures
    chosen = structures if full else rng.sample(structures, rng.randint(1, len(structures)))
    return {space.spell(y): rng.randint(1, most) for y in chosen}


def distribution(space, counts):
    return exactsp.Space(space).counts(counts)
