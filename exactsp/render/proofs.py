"""Proof scripts and their results, as the terminal shows them."""

from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from exactsp.families import family
from exactsp.kernel.verify import Theorem
from exactsp.notation import brief
from exactsp.records import Derivation, Result
from exactsp.render import summary, words
from exactsp.render.terminal import literal, table
from exactsp.render.text import explain


def _status(result: Result) -> Text:
    if result.failure:
        return Text("FAILS", "bold red")
    return Text("confirmed" if result.kind == "erratum" else "holds", "green")


def sizes(result: Result) -> list[str]:
    """The spaces on which a claim was checked, such as "bio with 2 and 3 words"."""
    groups: dict[tuple[str, str], set[int]] = {}
    for space in [] if result.failure else result.spaces:
        groups.setdefault((space.name, family(space).unit(space)), set()).add(space.size)
    phrases = []
    for (name, unit), found in groups.items():
        *smaller, largest = sorted(found)
        first = f"{', '.join(map(str, smaller))} and " if smaller else ""
        phrases.append(f"{name} with {first}{words.plural(largest, unit)}")
    return phrases


def proof(result: Result) -> RenderableType:
    parts: list[RenderableType] = [literal(result.remark, "bold"), ""]
    for step in result.steps:
        if isinstance(step, Theorem):
            parts.append(Padding(explain(step), (1, 0, 1, 2)))
        elif isinstance(step, Derivation):
            on = f" on {words.space_words(step.posed.space)}" if step.posed else ""
            parts.append(literal(f"SymPy solved the stationarity conditions{on}:"))
            parts += [literal(f"  w[{part}] = {x}") for part, x in step.scores.items()]
        else:
            by = " by SymPy" if step.by_sympy else ""
            parts.append(literal(f"checked{by}: {step.what}"))
    reason = f": {result.failure}" if result.failure else ""
    return Group(*parts, Text.assemble(f"{result.name} ", _status(result), literal(reason)))


def paper(results: Sequence[Result]) -> RenderableType:
    rows = []
    for result in results:
        details = [result.title]
        if result.failure:
            details.append(f"[{result.failure}]")
        elif result.kind == "theorem" and len(result.theorems) == 1:
            shown = summary.summarise(*result.theorems.values())
            found = shown.inequality if shown else None
            if found and found.exact and found.relation == "<":
                details.append(f"[{brief(found.left)} < {brief(found.right)}]")
        statement = literal(" ".join(details))
        if checked := sizes(result):
            statement += Text("\n") + literal(f"Checked on {'; '.join(checked)}.")
        rows.append((result.name, _status(result), "+".join(result.checked_by), statement))
    held = sum(not result.failure for result in results)
    grid = table(("claim", "result", "checked by", "statement"), rows)
    for column in grid.columns[:3]:
        column.no_wrap = True
    return Group(grid, "", Text(f"{held} of {len(results)} claims hold.", "bold"))
