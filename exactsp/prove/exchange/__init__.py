"""Evidence for the rule `exchange`: the form of a loss, and the signs that it must have."""

from collections.abc import Mapping

from exactsp.kernel.base import Rational
from exactsp.prove import Undecided


class Unmet(Undecided):
    """A hypothesis of the rule fails, or is not seen to hold.

    Where it is seen to fail, `point` has a value for each parameter, for a size k that is
    quantified, and for x if the hypothesis reads it. Otherwise `point` is empty.
    """

    def __init__(self, message: str, point: Mapping[str, Rational] | None = None) -> None:
        super().__init__(message)
        self.point = dict(point or {})
