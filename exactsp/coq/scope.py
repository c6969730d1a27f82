"""The size, the parameters and any costs of a claim, as Coq's variables with their ranges."""

import re
import unicodedata
from collections.abc import Iterator

from exactsp.coq.formulas import real
from exactsp.kernel.claim import Setting
from exactsp.kernel.formulas.intervals import BOTTOM, TOP, Interval
from exactsp.kernel.quantifiers import K

# No statement uses these, so a parameter that has one of them for its name captures nothing.
GREEK = (
    "alpha|beta|gamma|delta|epsilon|eps|zeta|eta|theta|iota|kappa|lambda|lam|mu|nu|xi|rho|sigma"
    "|tau|phi|chi|psi|omega"
)
FREE = re.compile(f"({GREEK}|[a-eqrm]|[A-CT])(_?[0-9]{{1,4}})?|margin|temperature|weight|rate")


def _spelled(name: str) -> str:
    """γ is gamma."""
    title = unicodedata.name(name, "").replace("LAMDA", "LAMBDA") if len(name) == 1 else ""
    return title.removeprefix("GREEK SMALL LETTER ").lower() if "GREEK" in title else name


def ends(variable: str, side: Interval) -> Iterator[str]:
    """The inequalities that put a variable in an interval."""
    low, high = side
    if low != BOTTOM:
        yield f"{real(low.value)} {'<' if low.nudge else '<='} {variable}"
    if high != TOP:
        yield f"{variable} {'<' if high.nudge else '<='} {real(high.value)}"


class Scope:
    """A statement keeps the author's names where they are safe. A proof numbers them."""

    def __init__(self, setting: Setting, *, proof: bool = False) -> None:
        self.sizes = setting.sizes
        self.any_cost = setting.target.stands_for_all
        self.sides = setting.quantifiers.parameters if setting.quantifiers else {}
        self.parameters: dict[str, str] = {}
        for i, name in enumerate(self.sides, 1):
            own = _spelled(name)
            keeps = not proof and FREE.fullmatch(own) and own not in self.parameters.values()
            self.parameters[name] = own if keeps else f"parameter{i}"

    @property
    def names(self) -> dict[str, str]:
        """For a `Printer`."""
        return self.parameters | ({K: "(INR k)"} if self.sizes else {})

    @property
    def variables(self) -> list[str]:
        costs = ["outcomes", "costs"] * self.any_cost
        return ["k"] * bool(self.sizes) + list(self.parameters.values()) + costs

    @property
    def binders(self) -> list[str]:
        reals = " ".join(self.parameters.values())
        costs = ["(outcomes : nat)", "(costs : nat -> nat -> R)"] * self.any_cost
        return ["(k : nat)"] * bool(self.sizes) + [f"({reals} : R)"] * bool(reals) + costs

    @property
    def ranges(self) -> list[str]:
        found = []
        if self.sizes:
            found.append(f"({self.sizes.least} <= k)%nat")
            if self.sizes.most:
                found.append(f"INR k <= {self.sizes.most}")  # a long numeral is no nat for Coq
        for name, variable in self.parameters.items():
            found += ends(variable, self.sides[name])
        return found + ["(forall y z, 0 <= costs y z <= 1)"] * self.any_cost

    def applied(self, function: str) -> str:
        return f"({function} {' '.join(self.variables)})" if self.variables else function
