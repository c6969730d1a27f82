"""The vertices of a polytope of distributions, kept up as it is cut."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import product

from exactsp.kernel.base import Rational
from exactsp.prove.solvers.algebra import primitive
from exactsp.prove.work import Work

Vertex = tuple[int, ...]  # counts
FormInP = Sequence[Rational]  # its value at each point mass


def dot(form: FormInP, point: Vertex) -> Rational:
    return sum(a * x for a, x in zip(form, point, strict=True) if x)


def centre(points: Iterable[Vertex]) -> Vertex:
    """The mean of the distributions."""
    shares = [[Fraction(x, sum(p)) for x in p] for p in points]
    return tuple(primitive(map(sum, zip(*shares, strict=True))))


def crossing(form: FormInP, inside: Vertex, outside: Vertex) -> Vertex:
    """Where the form is 0 between them."""
    above, below = dot(form, inside), dot(form, outside)
    return tuple(primitive(above * b - below * a for a, b in zip(inside, outside, strict=True)))


class Polytope:
    """Each vertex has a bit for each inequality that is tight at it."""

    def __init__(self, vertices: dict[Vertex, int], inequalities: int, work: Work) -> None:
        self.vertices, self.inequalities, self.work = vertices, inequalities, work

    @classmethod
    def simplex(cls, size: int, work: Work) -> "Polytope":
        corners = [tuple(int(i == j) for j in range(size)) for i in range(size)]
        return cls({x: (2**size - 1) ^ (1 << i) for i, x in enumerate(corners)}, size, work)

    def cut(self, form: FormInP) -> "Polytope":
        """The part where the form is not negative."""
        values = {point: dot(form, point) for point in self.vertices}
        bit = 1 << self.inequalities
        kept = {
            x: tight | (0 if values[x] else bit)
            for x, tight in self.vertices.items()
            if values[x] >= 0
        }
        inside, outside = (
            [x for x, value in values.items() if side * value > 0] for side in (1, -1)
        )
        self.work.charge(len(values) * (len(form) + len(inside) * len(outside) // 20))
        for a, b in product(inside, outside):
            shared = self.vertices[a] & self.vertices[b]
            on_face = sum(tight & shared == shared for tight in self.vertices.values())
            if on_face == 2:  # an edge
                kept[crossing(form, a, b)] = shared | bit
        return Polytope(kept, self.inequalities + 1, self.work)
