"""Symmetry: affine maps of the unknowns that keep the risk, and permute the outputs' scores.

Each takes optima to optima, so their average is an optimum that scores each orbit alike.
"""

from collections import Counter
from collections.abc import Callable, Mapping

from ...base import Json, Meter, fields, require
from ...forms import Form, linear, read_form, substitute
from ...losses.expansion import Program
from ...spaces import Space, Structure


class Symmetry:
    """A map of the unknowns, checked to permute the scores as `move` permutes the outputs."""

    def __init__(
        self, scores: Mapping[Structure, Form], outputs: Space, given: Json, meter: Meter
    ) -> None:
        listed = fields.table(given["unknowns"], "unknowns").items()
        self.images = {name: read_form(image, "an image") for name, image in listed}
        self.move, self.meter = read_permutation(outputs, given, "outputs", meter), meter
        for z, score in scores.items():
            carried = self._moved(score) == self._same(scores[self.move[z]])
            require(carried, "a symmetry must carry the scores")

    def _moved(self, form: Form) -> Form:
        return substitute(form, self.images, self.meter)

    def _same(self, form: Form) -> Form:
        return linear([(1, form)], self.meter)

    def require_carries(self, program: Program, image: Program) -> None:
        """The first risk at the image of a point is the second at the point."""
        unchanged = _shape(program, self._moved) == _shape(image, self._same)
        require(unchanged, "a symmetry must leave the risk and the constraints unchanged")


def read_permutation(
    space: Space, given: Json, key: str, meter: Meter
) -> dict[Structure, Structure]:
    names = fields.array(given[key], key, len(space.structures))
    images = space.parse_all([fields.text(y, "an image") for y in names], meter)
    require(len(set(images)) == len(images), f"a symmetry must permute the {key}")
    return dict(zip(space.structures, images, strict=True))


def permutation(
    program: Program, outputs: Space, value: object, meter: Meter
) -> dict[Structure, Structure]:
    """How a map permutes the outputs, once it is checked to be a symmetry."""
    given = fields.record(value, "a symmetry", ("unknowns", "outputs"))
    symmetry = Symmetry(program.scores, outputs, given, meter)
    symmetry.require_carries(program, program)
    return symmetry.move


def _shape(program: Program, write: Callable[[Form], Form]) -> object:
    """The risk, whatever the order of its terms and options."""
    terms = Counter(
        (weight, atom, frozenset(Counter(frozenset(write(t).items()) for t in options).items()))
        for weight, atom, options in program.terms
    )
    return terms, write(program.rest)
