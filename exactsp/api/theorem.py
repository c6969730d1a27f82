"""A theorem, as the API presents it: the kernel's, with ways to read, test and save it."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, Self, TypeVar

from exactsp import jsontext
from exactsp.api.constant import AnyBound, equal, write_constant
from exactsp.families import larger_than
from exactsp.kernel import verify as checker
from exactsp.kernel.base import InputError, Rejected, TooLarge
from exactsp.kernel.outcome import Listing
from exactsp.kernel.product import LISTED
from exactsp.kernel.rules.descent.refutation import NoBound
from exactsp.kernel.spaces import Space as KernelSpace
from exactsp.kernel.targets import CostFormulas, CostTable
from exactsp.migrate.opening import as_saved, opened
from exactsp.model.names import unknown
from exactsp.model.numbers import Numeric, exact
from exactsp.read.text import read_bytes
from exactsp.render.document import Paragraph, Passage
from exactsp.render.formats.html import html
from exactsp.render.formats.plain import plain
from exactsp.render.proof import summary
from exactsp.render.statement import headline, statement
from exactsp.render.views import explained

if TYPE_CHECKING:
    from exactsp.api.space import Distribution

MAX_TABULATED = 500  # structures, for the table of a target that has a name


class FalseClaim(AssertionError):
    """Something that a proof script states is not so. Unlike `assert`, it survives `python -O`."""


class Theorem:
    """A claim that the kernel has checked. `Theorem(certificate)` checks it, or raises `Rejected`.

    `bayes`, `predicted`, `regret`, `risk` and `inequality` speak of the claim's distribution, and
    are None for a claim that has no single one.
    """

    kernel: checker.Theorem
    """The kernel's own object. It is no part of the public API."""
    _space: KernelSpace  # as the question gave it, with the user's own slots and values
    case = ""
    """If it answers a quantified question by one size and some values, a sentence that says so."""
    reading = ""
    """How its formula was read from a PyTorch criterion. The kernel does not check this."""

    def __init__(self, certificate: object) -> None:
        checked = isinstance(certificate, checker.Theorem)
        vars(self)["kernel"] = certificate if checked else opened(certificate)
        vars(self)["_space"] = self.kernel.claim.setting.space

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a theorem cannot be changed")

    def _spelled(self, listing: Listing | None, limit: int | None = None) -> list[str] | None:
        spell = self.kernel.claim.setting.target.outputs.spell
        return None if listing is None else [spell(y) for y in listing.members[:limit]]

    @property
    def verdict(self) -> str:
        """`consistent`, `tie`, `inconsistent`, for twins `not-consistent`, or `refuted`."""
        return self.kernel.verdict

    @property
    def certificate(self) -> dict[str, Any]:
        """A fresh copy of the JSON object that proves it, as `export` saves it."""
        return as_saved(self.kernel)

    @property
    def statement(self) -> str:
        """What was proved, in words."""
        return f"{plain(statement(self.kernel))} {self.case}".rstrip()

    @property
    def distribution(self) -> "Distribution | None":
        from exactsp.api.space import Distribution, Space

        given = self.kernel.claim.distributions
        return Distribution(Space(self._space), given[0]) if len(given) == 1 else None

    @property
    def cost(self) -> dict[str, dict[str, Fraction]] | None:
        """The target, as `cost[truth][prediction]`. None if it is not one table of numbers."""
        setting = self.kernel.claim.setting
        space, target = setting.space, setting.target
        if setting.sizes or isinstance(target, CostFormulas) or target.stands_for_all:
            return None
        if not isinstance(target, CostTable) and larger_than(space, MAX_TABULATED):
            return None
        outputs = {target.outputs.spell(z): z for z in target.outputs.structures}
        return {
            space.spell(y): {name: Fraction(target.cost(y, z)) for name, z in outputs.items()}
            for y in space.structures
        }

    @property
    def bayes(self) -> list[str] | None:
        """The outputs of least expected cost; on a long sentence, perhaps only some of them."""
        return self._spelled(self.kernel.outcome.bayes if self.kernel.outcome else None)

    @property
    def predicted(self) -> list[str] | None:
        """What the deciding optimum ties for first (up to 100); None if it is only enclosed."""
        return self._spelled(self.kernel.outcome.predicted if self.kernel.outcome else None, LISTED)

    @property
    def regret(self) -> Fraction | None:
        """The excess expected cost of the worst prediction; None if unknown or ill formed."""
        return self.kernel.outcome.regret if self.kernel.outcome else None

    @property
    def risk(self) -> Fraction | None:
        """The least risk, for the losses where it is rational."""
        return self.kernel.outcome.risk if self.kernel.outcome else None

    @property
    def written_bound(self) -> AnyBound | None:
        """It is no part of the public API."""
        # If some optimum predicts a wrong output, the best constant is 0, whatever the power.
        if self.verdict in ("tie", "inconsistent") or self.kernel.rule == NoBound.name:
            return AnyBound("0", 1, sharp=True)
        return AnyBound.of(self.kernel) if self.holds else None

    @property
    def holds(self) -> bool | None:
        """Whether the regret bound that it states is true. None if it states none."""
        return None if AnyBound.of(self.kernel) is None else self.verdict != "refuted"

    @property
    def constant(self) -> Any:
        """The excess risk is at least constant · regret ^ power. None if no bound is proved.

        It is a Fraction, or a SymPy expression in the parameters and the size `k`.
        """
        return self.written_bound.value() if self.written_bound else None

    @property
    def power(self) -> int | None:
        return self.written_bound.power if self.written_bound else None

    @property
    def sharp(self) -> bool | None:
        """Whether it is proved that no larger constant holds."""
        return self.written_bound.sharp if self.written_bound else None

    @property
    def inequality(self) -> tuple[Fraction, str, Fraction] | None:
        """(the Bayes set's best value, `<`, `=` or `>`, the best other value), if proved."""
        found = summary.inequality(self.kernel)
        return None if found is None else (found.left, found.relation, found.right)

    def expect(
        self,
        verdict: str,
        *,
        bayes: Iterable[str] | None = None,
        predicted: Iterable[str] | None = None,
        regret: Numeric | None = None,
        risk: Numeric | None = None,
        inequality: tuple[Numeric, str, Numeric] | None = None,
        constant: Any = None,
        power: int | None = None,
        sharp: bool | None = None,
        holds: bool | None = None,
    ) -> Self:
        """Raise `FalseClaim` unless all that is given holds. Returns the theorem."""
        from exactsp.read.structures import spelling

        outputs, outcome = self.kernel.claim.setting.target.outputs, self.kernel.outcome
        pairs: list[tuple[str, Any, Any]] = [("verdict", self.verdict, verdict)]
        for what, given, listing in (
            ("bayes", bayes, outcome.bayes if outcome else None),
            ("predicted", predicted, outcome.predicted if outcome else None),
        ):
            if given is not None:
                if listing is not None and not listing.complete:
                    raise FalseClaim(f"{what}: the certificate does not prove the whole set")
                listed = [given] if isinstance(given, str) else given
                found = self._spelled(listing)
                stated_set = sorted(spelling(outputs.name, y) for y in listed)
                pairs.append((what, found and sorted(found), stated_set))
        for what, number in (("regret", regret), ("risk", risk)):
            if number is not None:
                pairs.append((what, getattr(self, what), exact(number, what)))
        if constant is not None:
            claimed = AnyBound(write_constant(constant, "constant"), 2, sharp=False).value()
            same = self.constant is not None and equal(self.constant, claimed)
            pairs.append(("constant", claimed if same else self.constant, claimed))
        for what, flag in (("power", power), ("sharp", sharp), ("holds", holds)):
            if flag is not None:
                pairs.append((what, getattr(self, what), flag))
        if inequality is not None:
            left, relation, right = inequality
            stated = (exact(left, "a side"), relation, exact(right, "a side"))
            pairs.append(("inequality", self.inequality, stated))
        for what, found, expected in pairs:
            if found != expected:
                raise FalseClaim(f"{what}: proved {found}, but the claim is {expected}")
        return self

    def export(
        self,
        path: str | PathLike[str],
        to: str | None = None,
        *,
        short: bool = False,
        names: Mapping[str, str] | None = None,
        symbols: Mapping[str, str] | None = None,
    ) -> Self:
        """Write the certificate (`.json`), its problem (`.toml`), or `.tex`, `.pdf` or `.v`.

        `short` writes the brief form of `.tex` or `.pdf`, for the body of a paper. There,
        `names` has your words for the `loss`, the `problem` or the `target`, as text, and
        `symbols` your LaTeX for a letter such as `w`, or for a name such as an output.
        """
        from exactsp.write.export import FORMATS, Style, export
        from exactsp.write.files import write_files

        target = Path(path)
        if to is None and target.suffix.lower() not in FORMATS:
            raise unknown("file ending", target.suffix, FORMATS)
        to = to or FORMATS[target.suffix.lower()]
        style = Style(short, {} if names is None else names, {} if symbols is None else symbols)
        remark = self.case
        if to == "coq" and self.reading:  # a reviewer has only this file to match with the code
            remark += f" How the code was read, which Coq does not check: {self.reading}"
        written = export(
            self.kernel, to, remark.strip(), self._space, style=style, stem=target.stem
        )
        write_files({target: written})
        return self

    def __repr__(self) -> str:
        return f"<Theorem: {headline(self.kernel)}>"

    def _beside(self) -> list[Passage]:
        """Other theorems that are shown with it."""
        return []

    def __str__(self) -> str:
        from exactsp.render import console
        from exactsp.render.formats import terminal

        text = terminal.to_string(console.explain(self.kernel))
        if beside := self._beside():
            text = f"{text.rstrip()}\n\n{terminal.to_string(terminal.renderable(beside))}"
        if self.reading:
            read = terminal.to_string(console.reading(self.kernel, self.reading))
            text = f"{text.rstrip()}\n{read}"
        return f"{text.rstrip()}\n\n{self.case}" if self.case else text

    def _repr_html_(self) -> str:
        from exactsp.render import reading

        verdict, passages = explained(self.kernel)
        notes = reading.passages(self.kernel, self.reading) if self.reading else []
        notes += [Paragraph([self.case])] if self.case else []
        return html(verdict, [*passages, *self._beside(), *notes])


T = TypeVar("T", bound=Theorem)


def posed_on(space: KernelSpace, theorem: T) -> T:
    """The theorem, with the space of its question in place of the one that its claim spells."""
    vars(theorem)["_space"] = space
    return theorem


def verify(certificate: str | PathLike[str] | Mapping[str, Any]) -> Theorem:
    """Run the kernel alone on a certificate file or object. Raises `Rejected` if it fails."""
    if not isinstance(certificate, str | PathLike):
        return Theorem(certificate)
    return read_certificate(certificate)[0]


def read_certificate(certificate: str | PathLike[str]) -> tuple[Theorem, bytes]:
    """The theorem of a file, and the bytes that were checked."""
    try:
        data = read_bytes(Path(certificate), jsontext.MAX_BYTES)
    except TooLarge as error:
        raise Rejected(f"the file {error}") from None
    except InputError as error:
        raise InputError(f"{certificate}: {error}") from None
    try:
        loaded = jsontext.load(data)
    except InputError as error:
        raise Rejected(str(error)) from None
    return Theorem(loaded), data
