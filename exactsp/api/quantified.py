"""A question about many sizes, every cost, or parameters: its setting, its proof and its cases."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from math import ceil

from exactsp import families
from exactsp.api.setting import Asked, make_setting
from exactsp.kernel.base import InputError, Meter, require
from exactsp.kernel.claim import Setting
from exactsp.kernel.given import Given
from exactsp.kernel.losses import BuiltIn
from exactsp.kernel.losses.built_in import Nll, OneVsAll, OneVsEach
from exactsp.kernel.quantifiers import K, Quantifiers, Sizes
from exactsp.kernel.spaces import Space
from exactsp.kernel.targets import TARGETS, AnyCost
from exactsp.kernel.verify import Theorem
from exactsp.model import rounding
from exactsp.model.names import name_of
from exactsp.progress import report
from exactsp.prove import Undecided, every, hunt
from exactsp.prove.exchange import Unmet
from exactsp.prove.hunt import Request
from exactsp.prove.narrowing import Narrowing, write_region
from exactsp.prove.search import points
from exactsp.prove.search.points import Region
from exactsp.prove.survey import Surveyor
from exactsp.read.sizes import resized
from exactsp.records import Account, Point, Survey

MAX_SEARCHED = 256  # structures, at a size past the least


def is_any_cost(target: object) -> bool:
    named = isinstance(target, str) and target
    return bool(named) and name_of(named, "target", (*TARGETS, AnyCost.name)) == AnyCost.name


def sizes_of(asked: Asked, sizes: Sizes | None) -> Sizes | None:
    """Every cost is a claim of the form for many sizes, even at one size."""
    if is_any_cost(asked.target):
        require(asked.costs is None, "the target any stands for every cost; leave out 'cost'")
        if asked.space.one_slot:  # any other space is refused when it is posed
            require(asked.space.size >= 2, "the target any needs two classes or more")
            require(not asked.space.labels, "the target any takes no labels; give only a size")
        return sizes or Sizes(asked.space.size, asked.space.size)
    cure = "give one size, or ask for the target any"
    require(not sizes or asked.costs is None, f"a table of costs is for one size; {cure}")
    return sizes


def hunted(asked: Asked, setting: Setting, request: Request, *, pads: bool = True) -> Account:
    """The search may ask the same on a shorter sentence. A table of costs has no meaning there."""

    def shorter(seed: Space, given: Given) -> Setting:
        return make_setting(*asked._replace(space=seed, given=given))

    return hunt.decide(setting, request, shorter if pads and asked.costs is None else None)


def by_exchange(setting: Setting) -> Theorem:
    from exactsp.prove.exchange.evidence import prove

    return prove(setting)


class Quantified:
    """`first` is the setting at the least size. Like it, this serves one trial of the floats."""

    def __init__(self, asked: Asked, sizes: Sizes | None, first: Setting) -> None:
        self.asked, self.sizes, self.first = asked, sizes, first
        self.region = Region(sizes, Region.of(first.quantifiers).ranges)
        self._posed = {asked.space.size: first}
        self._whole: Setting | None = None
        self._differs: int | None = None  # a size at which the loss leaves its formula

    def pose(self, size: int) -> Setting:
        if size not in self._posed:
            space = resized(self.asked.space, size)
            self._posed[size] = make_setting(*self.asked._replace(space=space))
        return self._posed[size]

    def setting(self) -> Setting:
        """With the loss as a formula. Raises `Undecided` if many sizes have none in common."""
        if self._whole is None:
            self._whole = self._family(self.sizes) if self.sizes else self.first
        return self._whole

    def _family(self, sizes: Sizes) -> Setting:
        from exactsp.prove.family.samples import NoFamily
        from exactsp.prove.family.setting import family_setting

        report("looking for one formula for all sizes")
        try:
            return family_setting(self.pose, sizes, self.asked.loss)
        except NoFamily as error:
            self._differs = error.size
            raise Unmet(str(error), {K: error.size} if error.size else {}) from None

    def prove(self) -> Theorem:
        """That the loss is consistent. Raises `Undecided`."""
        loss = self.first.loss
        if self.asked.space.one_slot and isinstance(loss, Nll | OneVsAll | OneVsEach):
            with suppress(Undecided):  # it derives what a short rule only declares
                return by_exchange(self.setting())
        if isinstance(loss, BuiltIn) and (short := self._by_a_short_rule()):
            return short
        setting = self.setting()
        report("looking for a proof")
        return by_exchange(setting)

    def _by_a_short_rule(self) -> Theorem | None:
        first = self.first
        keys = {"size": first.space.size} | write_region(self.region)
        try:
            parts = first.space, first.loss, first.target, first.decoder, first.given
            setting = Setting(*parts, Quantifiers(keys, Meter()))
        except InputError:  # a table, or conditions on p, name one size
            return None
        evidence = every.find(setting)
        return every.accept(setting, "all", evidence) if evidence else None

    def survey(self, obstacle: Undecided, request: Request) -> Survey:
        """After `prove` has failed with that obstacle."""
        survey = Survey(str(obstacle))
        hint = obstacle.point if isinstance(obstacle, Unmet) else {}
        size = ceil(hint.get(K, self.asked.space.size))
        values = {name: Fraction(hint[name]) for name in self.region.ranges if name in hint}
        near = islice(self.points([size, size + 1, size + 2]), 6 if hint else 0)
        suspects = [point._replace(values={**point.values, **values}) for point in near]
        Surveyor(survey, self, request).run(list(filter(self.region.holds, suspects)))
        if rounding.varies():  # they would have to be screened as well
            survey.proved.clear()
        return survey

    def points(self, sizes: Sequence[int] | None = None) -> Iterator[Point]:
        """At those of these sizes that can be searched; by default, at small ones."""
        least = self.asked.space.size
        if sizes is None:
            sizes = points.small_sizes(self.sizes) if self.sizes else [least]
        fit = [size for size in sizes if size == least or self._searchable(size)]
        return points.points(fit, self.region.ranges, is_any_cost(self.asked.target))

    def _searchable(self, size: int) -> bool:
        if not (self.sizes and self.region.has_size(size)) or size > MAX_SEARCHED:
            return False
        space = resized(self.asked.space, size)
        return size <= self.sizes.least + 2 or not families.larger_than(space, MAX_SEARCHED)

    def at(self, point: Point) -> Asked:
        space = resized(self.asked.space, point.size)
        asked = self.asked._replace(space=space, values=point.values)
        if point.cost is None:
            return asked
        rows = points.cost_table(point.cost, point.size)
        table = {
            y: dict(zip(space.names, row, strict=True))
            for y, row in zip(space.names, rows, strict=True)
        }
        return asked._replace(target=None, costs=table if point.cost else None)

    def setting_at(self, point: Point) -> Setting:
        setting = make_setting(*self.at(point))
        require(not setting.quantifiers, "it has a parameter that it lacks at the least size")
        return setting

    def hunted_at(self, point: Point, request: Request) -> Account:
        pads = point.size == self.asked.space.size  # the sizes between have hunts of their own
        return hunted(self.at(point), self.setting_at(point), request, pads=pads)

    def narrowing(self) -> Narrowing | None:
        setting, least = self._whole, self.asked.space.size
        while not setting and self._differs and self._differs > least:
            most, self._differs = self._differs - 1, None
            with suppress(InputError, Undecided):
                setting = self._family(Sizes(least, most))
            self._differs = self._differs if (self._differs or 0) <= most else None
        return Narrowing(setting, by_exchange) if setting else None

    def proved_at(self, size: int) -> Theorem | None:
        """For all values of the parameters."""
        if self.sizes and self.region.ranges and not is_any_cost(self.asked.target):
            with suppress(InputError, Undecided):
                return by_exchange(self.pose(size))
        return None
