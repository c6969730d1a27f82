"""A theorem as one Coq file: its statement over the reals, the library, and evidence as data."""

import re
import textwrap
from collections.abc import Iterable, Mapping
from importlib.resources import files

from exactsp import families
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.losses import CarriedLoss, FormulaLoss
from exactsp.kernel.rules.boxes import Boxes
from exactsp.kernel.rules.exchange.bound import ExchangeBound
from exactsp.kernel.rules.exchange.rule import Exchange
from exactsp.kernel.spaces import Part, Space, Structure
from exactsp.kernel.spaces.simple import Explicit
from exactsp.kernel.spaces.trees import Trees
from exactsp.kernel.targets import CostTable
from exactsp.kernel.verify import Theorem
from exactsp.records import CoqEvidence
from exactsp.render.formats.plain import plain
from exactsp.render.formula import is_noisy
from exactsp.render.names import LEFT_TO_RIGHT, WHOLE, Names, names_in
from exactsp.render.statement import statement
from exactsp.render.templating import COQ

SPACES = ("multiclass", "bio", "multi-root", "single-root", "explicit")
MAX_STRUCTURES = 125
LONG = 10**60


def refusal(theorem: Theorem) -> str | None:
    """What in the claim has no counterpart in the library, if anything."""
    claim, setting = theorem.claim, theorem.claim.setting
    loss = "a user-defined loss" if isinstance(setting.loss, CarriedLoss) else setting.loss.name
    if isinstance(setting.loss, FormulaLoss):
        loss = "a user-defined formula"
    target = "a table of costs" if isinstance(setting.target, CostTable) else setting.target.name
    if setting.quantifiers:
        what = "many sizes" if setting.sizes else "parameters"
        return f"the claim ranges over {what}, which Coq export does not cover"
    if theorem.rule in (Boxes.name, Exchange.name, ExchangeBound.name):
        return f"the loss is {loss}, and Coq export does not cover its rule, {theorem.rule}"
    if is_noisy(setting):
        return "the loss has label noise, which Coq export does not cover"
    for what, name, covered in (
        ("kind of claim", claim.kind, ("instance",)),
        ("loss", loss, ("separable", "nll")),
        ("target", target, ("zero-one",)),
        ("decoder", setting.decoder.name, ("map",)),
        ("space", setting.space.name, SPACES),
        ("verdict", theorem.verdict, ("consistent", "inconsistent")),
    ):
        if name not in covered:
            return f"the {what} is {name}, and Coq export covers only {', '.join(covered)}"
    if families.larger_than(setting.space, MAX_STRUCTURES):
        return f"the space has more than {MAX_STRUCTURES} structures, the limit of Coq export"
    return None


def comment(text: str) -> str:
    """Text that cannot end its comment or leave a string open. Other signs are code points."""
    paired = '"' if text.count('"') % 2 == 0 else ""  # Coq reads strings even in a comment
    other = rf"[^A-Za-z0-9 ,.:;=_+/()'#\\{paired}-]"
    return re.sub(other, lambda m: f"<U+{ord(m[0]):04X}>", text.replace(LEFT_TO_RIGHT, ""))


def _integer(x: int) -> str:
    """Coq reads long decimals slowly."""
    return str(x) if x < LONG else f"(long {x:#x})"


def _numbers(space: Space, y: Structure) -> str:
    if isinstance(space, Explicit):
        y = tuple(space.values(slot).index(value) for slot, value in enumerate(y))
    listed = f"[{'; '.join(map(str, y))}]"
    # A literal of type nat is as long as its value.
    return f"(map N.to_nat {listed}%N)" if sum(y) > 500 else listed


def _rows(rows: Iterable[tuple[str, str]]) -> str:
    """The items of a list with their comments: one a line, or packed if they are many."""
    items = list(rows)
    cells = [
        code + ";" * (i < len(items)) + (f" (* {comment(note)} *)" if note else "")
        for i, (code, note) in enumerate(items, 1)
    ]
    lines: list[str] = []
    for cell in cells:
        if lines and len(cells) > 12 and len(lines[-1]) + len(cell) < 99:
            lines[-1] += f" {cell}"
        else:
            lines.append(f"  {cell}")
    return "\n".join(lines)


def _table(p: Distribution, names: Names) -> str:
    space = names.space
    named = bool(space.labels) or not isinstance(space, Trees)
    rows = []
    for y in space.structures if isinstance(space, Explicit) else p.counts:
        # Lowest terms read best, but one denominator for all spares Coq long divisions.
        count = p.counts.get(y, 0)
        top, bottom = p[y].as_integer_ratio() if p.total < 10**6 or not count else (count, p.total)
        probability = f"{_integer(top)} # {bottom if bottom < LONG else 'total'}"
        rows.append(
            (f"({_numbers(space, y)}, {probability})", names.show(space.spell(y), WHOLE) * named)
        )
    return _rows(rows)


def _weights(space: Space, weights: Mapping[Part, tuple[int, int]]) -> str:
    """A list for each slot. Coq takes 1 for the values past its end."""
    rows = []
    for slot in range(space.slots if weights else 0):
        values = space.values(slot) if isinstance(space, Explicit) else range(len(space.names))
        row = [weights.get((slot, value), (1, 0)) for value in values]
        while row and row[-1] == (1, 0):
            row.pop()
        rows.append((f"[{'; '.join(f'({_integer(a)}, {k})' for a, k in row)}]", ""))
    return _rows(rows)


def library() -> str:
    return files("exactsp.render.templates").joinpath("Library.v").read_text("ascii")


def source(theorem: Theorem, evidence: CoqEvidence, remark: str = "") -> str:
    claim = theorem.claim
    space, p = claim.setting.space, claim.distributions[0]
    names = space.labels if isinstance(space, Trees) else space.names
    show = names_in(claim.setting).show
    dual = [evidence.dual[y] for y in space.structures if evidence.dual]
    legend = ", ".join(f"{i} = {comment(show(x, 40))}" for i, x in enumerate(names[:12]))
    text = f"{plain(statement(theorem))} {remark}".replace("`", "")
    return COQ.get_template("theorem.v").render(
        summary="\n   ".join(textwrap.wrap(comment(text), 92)),
        space=space,
        loss=claim.setting.loss.name,
        verdict=theorem.verdict,
        legend=legend + ", ..." * (len(names) > 12),
        widths=[len(space.values(slot)) for slot in range(space.slots)],
        long=max([p.total, *dual, *(a for a, _ in evidence.weights.values())]) >= LONG,
        total=_integer(p.total),
        table=_table(p, names_in(claim.setting)),
        mode=_numbers(space, p.modes[0]),
        mode_name=comment(show(space.spell(p.modes[0]), WHOLE)),
        attained=evidence.attained,
        library=library().replace("From Coq Require Import", "Import"),  # no Require in a module
        evidence=evidence,
        champion=_numbers(space, evidence.champion),
        weights=_weights(space, evidence.weights),
        dual=_rows((_integer(x), "") for x in dual),
        multiple=_integer(sum(dual) // p.total),
    )
