"""Small spaces inside a large one: an example on a few words, padded to many."""

from collections.abc import Iterator

from exactsp.families import family, larger_than
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.spaces import Space, Structure, read_space

MAX_SEED = 2000  # structures


def seeds(space: Space) -> Iterator[Space]:
    """Spaces of the same family that are small enough to search, the smallest first."""
    own = family(space)
    for size in range(1, space.size + 1) if own.pads else ():
        labels = space.labels[: size if own.labels_count else 1]
        seed = read_space({"space": space.name, "size": size, "labels": list(labels)})
        if larger_than(seed, MAX_SEED) or (size, labels) == (space.size, space.labels):
            return
        yield seed


def pad(p: Distribution, seed: Space, space: Space) -> Distribution:
    """The new words are the same in every structure, so they change no comparison."""
    if seed is space:
        return p
    return Distribution({pad_structure(y, seed, space): n for y, n in p.counts.items()})


def pad_structure(y: Structure, seed: Space, space: Space) -> Structure:
    spelled = seed.spell(y)
    for word in range(seed.size + 1, space.size + 1):
        spelled = family(space).pad(space, spelled, word)
    return space.read(spelled)
