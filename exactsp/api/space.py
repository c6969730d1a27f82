"""Spaces and distributions, as the API presents them: structures and parts by their names."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

from exactsp import families, notation
from exactsp.kernel import distribution, spaces
from exactsp.kernel.base import InputError, at_most, fields, quote, require
from exactsp.kernel.quantifiers import Sizes
from exactsp.model import rounding
from exactsp.model.numbers import Numeric, exact
from exactsp.prove.long.maxima import best_structures
from exactsp.read import structures as reading
from exactsp.read.series import as_dict
from exactsp.read.sizes import ANY, ONE_SIZE, names_many, read_sizes

MAX_PARTS = 1_000_000


def space(
    name: str,
    size: int | range | str | None = None,
    *,
    labels: Sequence[str] | None = None,
    structures: Sequence[str] | None = None,
    slots: Mapping[Any, Iterable[Any]] | Sequence[str] | None = None,
    where: Callable[[dict[Any, Any]], object] | None = None,
) -> "Space":
    """The space `name` on `size` words, positions or classes.

    For `decide` and `bound`, the size may be `"any"` or a range.
    `explicit` lists `structures`, or has the assignments of `slots` that pass `where(y)`.
    """
    if slots is not None:
        return Space(reading.make_slotted(name, size, labels, structures, slots, where))
    require(where is None, "where needs slots, a dict from each slot's name to its values")
    if not names_many(size):
        return Space(reading.make_space(name, size, labels, structures))
    sizes = read_sizes(name, size)
    if sizes.least == sizes.most:
        return space(name, sizes.least, labels=labels, structures=structures)
    least = reading.make_space(name, sizes.least, None, structures)
    if labels is not None:
        cure = "leave them out, or give one size"
        require(not least.always_free, f"the labels of {least.name} fix its size; {cure}")
        least = reading.make_space(name, sizes.least, labels, structures)
    return Space(least, sizes)


class Space:
    """A set Y of structures. Make one with `exactsp.space`."""

    def __init__(self, definition: spaces.Space, sizes: Sizes | None = None) -> None:
        self.least, self.sizes = definition, sizes
        """The kernel's own objects. They are no part of the public API."""
        self.name: str = definition.name
        self.size: int | range | str = definition.size
        if sizes:
            self.size = range(sizes.least, sizes.most + 1) if sizes.most else ANY
        self.labels: tuple[str, ...] = definition.labels

    @property
    def kernel(self) -> spaces.Space:
        """The kernel's own object, for what needs one size. It is no part of the public API."""
        require(not self.sizes, ONE_SIZE)
        return self.least

    @property
    def count(self) -> int:
        """|Y|, without enumeration."""
        return families.count(self.kernel)

    @property
    def structures(self) -> list[str]:
        """All of Y, enumerated from its definition."""
        return [self.kernel.spell(y) for y in families.structures(self.kernel)]

    def parts(self, structure: str | None = None) -> list[str]:
        """The parts of the space, or of one structure, named `slot=value`."""
        own = self.kernel
        held = (
            notation.parts_of(own)
            if structure is None
            else enumerate(reading.structure(own, structure))
        )
        return [own.part_name(part) for part in held]

    def distribution(self, probabilities: Mapping[Any, Numeric]) -> "Distribution":
        """Probabilities that sum to 1, if they are floats within rounding. 0.3 means 3/10."""
        return self._weighted(probabilities, counts=False)

    def counts(self, weights: Mapping[Any, Numeric]) -> "Distribution":
        """Non-negative weights, normalised."""
        return self._weighted(weights, counts=True)

    def _weighted(self, table: Mapping[Any, Numeric], *, counts: bool) -> "Distribution":
        table = as_dict(table, "counts" if counts else "the distribution")
        with rounding.trial() as trial:
            p = reading.make_distribution(self.kernel, table, counts=counts)
        return Distribution(self, p, dict(table) if trial.rounded else None)

    def symbolic(self, weights: Mapping[Any, Any] | None = None) -> "SymbolicDistribution":
        """Positive SymPy expressions, normalised; by default a symbol `c[y]` for each structure."""
        import sympy as sp

        from exactsp.prove.symbolic.rational_functions import simplest

        if weights is None:
            weights = {y: sp.Symbol(f"c[{y}]", positive=True) for y in self.structures}
        given = {}
        for y, x in reading.entries(self.kernel, weights, "the weights").items():
            self.kernel.parse(y)
            given[y] = x if isinstance(x, sp.Expr) else sp.Rational(exact(x, "a weight"))
            known = given[y].is_positive and not given[y].has(sp.Float)
            require(known, f"the weight of {quote(y)} must be exact, and known to be positive")
        require(given, "the weights are empty")
        total = sp.Add(*given.values())
        return SymbolicDistribution(self, {y: simplest(x / total) for y, x in given.items()})

    def polynomial(self, *, by_inference: bool = False) -> Any:
        """Z(u) = Σ u^y in SymPy; `by_inference`, as forward-backward or a determinant gives it."""
        from exactsp.prove.symbolic import partition

        return (partition.recurrence if by_inference else partition.enumerated)(self.kernel)

    def _weights(self, u: Mapping[str, Numeric]) -> dict[spaces.Part, Fraction]:
        own = self.kernel
        cure = 'such as {"1=0": 2}; a matrix does not say which parts its rows and columns are'
        require(hasattr(u, "items"), f"u must map the names of parts to weights, {cure}")
        at_most(own.slots * len(own.names), MAX_PARTS, "parts")
        weights = dict.fromkeys(notation.parts_of(own), Fraction(1))
        for name, x in u.items():
            weight = weights[own.part(fields.text(name, "a part"))] = exact(x, f"u[{name}]")
            require(weight >= 0, f"u[{name}] is negative; give u = exp w, not the score w")
        return weights

    def partition(self, u: Mapping[str, Numeric]) -> Fraction:
        """Z at the weights u = exp w, given by part. A part left out has weight 1."""
        from exactsp.prove.solvers.partition import sums

        return sums(self.kernel, self._weights(u))[0]

    def marginals(self, u: Mapping[str, Numeric]) -> dict[str, Fraction]:
        """The marginals of the distribution u^y / Z. A part left out has weight 1."""
        from exactsp.prove.solvers.partition import sums

        z, held = sums(self.kernel, self._weights(u))
        require(z, "every structure has weight 0")
        return {self.kernel.part_name(part): x / z for part, x in held.items()}

    def argmax(self, u: Mapping[str, Numeric]) -> list[str]:
        """Exact MAP inference: the structures of largest u^y (up to 100), checked by the kernel."""
        return [self.kernel.spell(y) for y in best_structures(self.kernel, self._weights(u))]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Space) or self.sizes != other.sizes:
            return False
        return notation.write_space(self.least) == notation.write_space(other.least)

    def __hash__(self) -> int:
        return hash((self.name, self.size, self.labels))

    def __repr__(self) -> str:
        labels = f", labels={list(self.labels)}" if self.labels else ""
        names = list(families.family(self.least).slot_names(self.least))
        slots = f", slots={names}" if names else ""
        return f"exactsp.space({self.name!r}, {self.size!r}{labels}{slots})"


class Distribution(Mapping[str, Fraction]):
    """Structure to probability, over the support. Any other structure of the space gives 0."""

    def __init__(
        self, space: Space, p: distribution.Distribution, rounded: Mapping[Any, Any] | None = None
    ) -> None:
        self.space, self.kernel = space, p
        self._rounded = rounded  # the weights as given, if some are rounded floats

    def posed(self) -> distribution.Distribution:
        """The kernel's distribution in the present trial. It is no part of the public API."""
        if self._rounded is None:
            return self.kernel
        return reading.make_distribution(self.space.kernel, self._rounded, counts=True)

    def __getitem__(self, structure: str) -> Fraction:
        try:
            return self.kernel[reading.structure(self.space.kernel, structure)]
        except InputError as error:
            raise KeyError(str(error)) from None

    def __contains__(self, structure: Any) -> bool:
        return bool(self.get(structure))

    def __iter__(self) -> Iterator[str]:
        return map(self.space.kernel.spell, self.kernel.counts)

    def __len__(self) -> int:
        return len(self.kernel.counts)

    @property
    def marginals(self) -> dict[str, Fraction]:
        """μ, for the parts where it is positive."""
        return {
            self.space.kernel.part_name((slot, value)): Fraction(count, self.kernel.total)
            for slot, seen in enumerate(self.kernel.part_counts)
            for value, count in sorted(seen.items())
        }

    def __repr__(self) -> str:
        written = notation.write_distribution(self.space.kernel, self.kernel)
        return f"{self.space!r}.distribution({written})"


class SymbolicDistribution:
    """Probabilities that are SymPy expressions. `derive` takes one; `check` cannot."""

    def __init__(self, space: Space, probabilities: dict[str, Any]) -> None:
        self.space, self.probabilities = space, probabilities

    @property
    def marginals(self) -> dict[str, Any]:
        sums = dict.fromkeys(self.space.parts(), 0)
        for y, probability in self.probabilities.items():
            for part in self.space.parts(y):
                sums[part] += probability
        return sums

    def __repr__(self) -> str:
        return f"{self.space!r}.symbolic({self.probabilities})"
