"""The setting for many sizes: fit a formula at a few of them, then compare it at many more."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import cache

from exactsp.kernel.base import InputError, Json, Meter, TooLarge, limits
from exactsp.kernel.claim import Setting
from exactsp.kernel.decoders import DECODERS
from exactsp.kernel.formulas.formula import Algebra, Formula
from exactsp.kernel.given import Conditions
from exactsp.kernel.losses import BuiltIn, FamilyLoss, family
from exactsp.kernel.quantifiers import K, Quantifiers, Sizes
from exactsp.kernel.spaces import Space, read_space
from exactsp.model import rounding
from exactsp.model.loss import LossFunction, as_loss
from exactsp.notation import write_formula
from exactsp.progress import report
from exactsp.prove.family import samples
from exactsp.prove.family.comparison import VALUE, difference
from exactsp.prove.family.fitting import Interpolation, NoFit, outline
from exactsp.prove.family.gathering import Gathered, arrangements, gather
from exactsp.prove.family.hints import Hints, hints
from exactsp.prove.family.samples import FITTED, NoFamily, Sample

Pose = Callable[[int], Setting]
TYPICAL = 4  # below this size, terms coincide that do not in general
FIRST = 11  # so many of the least sizes are compared
LARGE, LARGEST = 101, 1000
CHEAP, LINEAR = 150, 4000  # units of work for each class or label, at the size `LARGE`
LISTED = 8  # the last size for a loss that lists all sets of labels
# A built-in loss has one definition for all sizes, so that a few will do.
BUILT_IN_CLASSES, BUILT_IN_LABELS = Sizes(2, 6), Sizes(1, 4)


def family_setting(pose: Pose, sizes: Sizes, loss: str | LossFunction) -> Setting:
    """`pose(size)` is the setting of this loss at one size. Raises `NoFamily`."""
    first = _posed(pose, sizes)
    _admit(first)
    fitter = Fitter(pose, first, sizes, loss)
    source = fitter.fitted()
    source["compared"] = fitter.compared(source)
    quantifiers, space = fitter.quantifiers(sizes), fitter.space(sizes.least)
    try:
        carried = FamilyLoss(quantifiers, source)
    except InputError as error:
        raise NoFamily(f"{fitter.whose} is not seen to be defined at every size: {error}") from None
    target, decoder = type(first.target)(space), DECODERS[first.decoder.name]
    return Setting(space, carried, target, decoder, type(first.given)(space), quantifiers)


def _posed(pose: Pose, sizes: Sizes) -> Setting:
    """For its refusals, and for all but the loss. A fault at two sizes is not one of the size."""
    size = min(sizes.least, TYPICAL)
    try:
        return pose(size)
    except InputError as error:
        try:
            other = pose(size + 1)
        except InputError:
            raise error from None
        if size < sizes.least:
            return other
        raise NoFamily(f"at size {size}, {error}", size) from None


def _admit(setting: Setting) -> None:
    space, target, decoder = setting.space, setting.target, setting.decoder
    by_class = space.one_slot and (target.exact_match or target.stands_for_all)
    if not space.always_free or space.labels:
        need = "the space multiclass or multilabel, without names for its classes"
    elif len(space.names) < 2:
        need = "two classes or more"
    elif not (by_class or target.counts_slots):
        need = "the target hamming, or on classes zero-one or any"
    elif not (decoder.by_score or decoder.by_link):
        need = "a model that predicts the highest score"
    elif isinstance(setting.given, Conditions):
        need = "no condition on p, or one that has a name"
    elif isinstance(setting.loss, BuiltIn) and setting.loss.expansion(target, Meter()).inner:
        need = f"a loss in closed form, and {setting.loss.name} has none"
    else:
        return
    raise NoFamily(f"one formula for every size needs {need}")


class Fitter:
    def __init__(self, pose: Pose, first: Setting, sizes: Sizes, loss: str | LossFunction) -> None:
        if not callable(loss):
            sizes = BUILT_IN_CLASSES if first.space.one_slot else BUILT_IN_LABELS
        self.pose, self.first, self.sizes = pose, first, sizes
        self.own = as_loss(loss) if callable(loss) else None
        self.hints = hints(self.own) if self.own else Hints(set(), False)
        self.whose = f"the loss {first.loss.name}"
        self.sample = cache(self._sample)
        self.last = min(sizes.most or limits.MAX_SIZE, limits.MAX_SIZE)
        self.start = max(sizes.least, min(TYPICAL if first.space.one_slot else 2, self.last))
        given = self.sample(self.start).quantifiers
        self.ranges: Json = given.source["parameters"] if given else {}

    def space(self, size: int) -> Space:
        return read_space({"space": self.first.space.name, "size": size})

    def quantifiers(self, sizes: Sizes) -> Quantifiers:
        ends = {"from": sizes.least} | ({"to": sizes.most} if sizes.most else {})
        ranges = {"parameters": self.ranges} if self.ranges else {}
        return Quantifiers({"size": ends, **ranges}, Meter())

    @contextmanager
    def _at(self, size: int) -> Iterator[None]:
        try:
            yield
        except NoFamily:
            raise
        except TooLarge as error:
            cause = f"{self.whose} cannot be compared with one formula at size {size}"
            raise NoFamily(f"{cause}: {error}", size) from None
        except InputError as error:
            raise NoFamily(f"at size {size}, {error}", size) from None

    def _sample(self, size: int) -> Sample:
        report(f"calling the loss at size {size}")
        with self._at(size):
            if not self.own:
                return samples.of_built_in(self.pose(size))
            space, classes = self.space(size), self.hints.numbers if self.hints.branches else ()
            golds = samples.golds_at(space, classes, self.sizes.least)
            return samples.of_own(self.own, type(self.first.target)(space), golds)

    def fitted(self) -> Json:
        """The claim's loss. Each number in it is right at one size more than determines it."""
        over, start, least = self._arrangement(), self.start, self.sizes.least
        inside = [*range(start, min(least + FITTED, self.last + 1))]
        beyond = range(self.last + 1, min(least + FITTED, limits.MAX_SIZE + 1))
        inside += range(start - 1, least - 1, -1) if beyond else ()
        alike: dict[tuple[str, ...], dict[int, Gathered]] = {}
        for size in [*inside, *beyond]:
            with suppress(NoFamily if size in beyond else NoFit), self._at(size):
                found = gather(self.sample(size), over)
                known = alike.setdefault(tuple(outline(x)[0] for x in found), {})
                known[size] = found
                for skipped in range(len(known) - 1):  # the first may lie below a threshold
                    with suppress(NoFit):
                        return self._source(over, dict(list(known.items())[skipped:]), spare=1)
        if beyond:  # every size will be compared, so any formula through them will do
            known = max(alike.values(), key=len)
            with suppress(NoFit):
                return self._source(over, {n: known[n] for n in inside if n in known}, spare=0)
        raise NoFamily(
            f"{self.whose} changes with the size k, and from {start} to {max(inside)} its numbers "
            "are no quotients of polynomials in k"
        )

    def _arrangement(self) -> str:
        """The first in which the loss has the form, at one size."""
        size, sample, reasons = self.start, self.sample(self.start), []
        for over in arrangements(sample):
            with suppress(InputError):
                source = self._source(over, {size: gather(sample, over)}, spare=0)
                reasons.append(self._difference(source, size))
                if reasons[-1] is None:
                    return over
        if reason := next((x for x in reasons if x and not x.startswith(VALUE)), None):
            raise NoFamily(f"{self.whose} has no formula for every size: at size {size}, {reason}")
        unit = "class" if sample.space.one_slot else "label"
        raise NoFamily(
            f"{self.whose} has no formula for every size: at size {size} it is not seen to be a "
            f"sum that treats each {unit} alike, with terms that read one probability, one score "
            "or one difference of scores"
        )

    def _source(self, over: str, known: dict[int, Gathered], spare: int) -> Json:
        algebra = Algebra(Meter())
        fit = Interpolation(algebra.unknown(K), list(known), spare)
        found = Gathered(*map(fit.formula, zip(*known.values(), strict=True)))
        ways: list[Sequence[Formula]] = [(found.gold, found.rival, algebra.zero)]
        if self.first.target.stands_for_all:
            ways = [(algebra.zero, algebra.zero, found.rival)]
        elif over != "pairs":
            ways.append((found.lead, algebra.zero, found.rival))
        written = min(([write_formula(x) for x in way] for way in ways), key=_length)
        source = {"name": self.first.loss.name, "form": family.FORM, "over": over}
        functions = dict(zip(("gold", "rival", "each"), written, strict=True))
        noise = {"noise": write_formula(found.noise)} if self.own and self.own.noise else {}
        return source | {"scale": write_formula(found.scale)} | functions | noise

    def _difference(self, source: Json, size: int) -> str | None:
        sample = self.sample(size)
        ranges = sample.quantifiers.source["parameters"] if sample.quantifiers else {}
        if any(self.ranges.get(name) != ends for name, ends in ranges.items()):
            return "its parameters or their ranges are not those of other sizes"
        return difference(FamilyLoss(self.quantifiers(Sizes(size, size)), source), sample)

    def compared(self, source: Json) -> list[int]:
        """The sizes at which the formula is the loss. Raises at the least one where it is not."""
        done = []
        for size in self._compared():
            try:
                self._compare(source, size)
            except NoFamily:
                if self._rounded(size) <= self._rounded(self.start):
                    raise
                if size > LARGE and not self.hints.branches:  # nothing hints at a change there
                    continue
                raise NoFamily(
                    f"at size {size}, {self.whose} has a float that is too long to be read as a "
                    "fraction; work out what depends on the size with fractions.Fraction"
                ) from None
            done.append(size)
        return done

    def _compare(self, source: Json, size: int) -> None:
        with self._at(size):
            reason = self._difference(source, size)
        if reason:
            cause = f"{self.whose} has no formula for every size"
            raise NoFamily(f"{cause}: at size {size}, {reason}", size)

    def _rounded(self, size: int) -> set[Fraction]:
        """The floats in the loss that stand for no fraction that we can name."""
        with rounding.trial() as trial:
            self._sample(size)
        return set(trial.rounded)

    def _compared(self) -> Iterator[int]:
        least, most = self.sizes
        if not self.own:
            yield from range(least, self.last + 1)
            return
        listed = not self.first.space.one_slot and self.sample(self.start).lists_all
        last = min(self.last, max(least, LISTED)) if listed else self.last
        numbers, branches = self.hints
        large = min(max(LARGE, least), last)
        wanted = {*range(least, least + FIRST), large, *numbers, *(n + 1 for n in numbers)}
        yield from sorted(n for n in wanted if least <= n <= large)
        if self._affords(self.sample(large)):
            wanted.add(last if last == most else min(LARGEST, last))
        yield from sorted(n for n in wanted if large < n <= last)
        unreached = [n for n in numbers if last <= n <= (most or n) and last != most]
        if branches and unreached:
            raise NoFamily(
                f"{self.whose} may compare the size with {min(unreached)}, which its code holds, "
                f"and it cannot be run past the size {last}; ask for a range that ends below that"
            )

    def _affords(self, sample: Sample) -> bool:
        """Whether to go on to the largest size, by the work that this one took."""
        if sample.noise and not sample.space.one_slot:  # its chances would have too many digits
            return False
        work = sample.loss.algebra.meter.spent // (sample.space.size * len(sample.loss.gold))
        return work <= (LINEAR if self.hints.branches else CHEAP)


def _length(written: object) -> int:
    return len(json.dumps(written))
