"""Whether an annotation is well formed, by the space's own definition."""

from functools import lru_cache

from exactsp.families import family
from exactsp.kernel.base import InputError
from exactsp.kernel.base.limits import MAX_SIZE
from exactsp.kernel.spaces import read_space


@lru_cache(maxsize=4096)
def fault_of(space: str, spelled: str) -> str | None:
    values = spelled.split(" ")
    if len(values) > MAX_SIZE:
        return None  # the sentence will be undecided, which is not the annotator's fault
    try:
        labels = family(space).labels_in(values)
        own = read_space({"space": space, "size": len(values), "labels": labels})
        return own.fault(own.read(spelled))
    except InputError as error:
        return str(error)
