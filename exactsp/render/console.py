"""The answers of the commands and of proof scripts, as the terminal shows them."""

from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from exactsp.families import family
from exactsp.kernel.base import Json
from exactsp.kernel.verify import Theorem
from exactsp.notation import brief
from exactsp.records import Derivation, Result
from exactsp.render import statement
from exactsp.render.catalogue import catalogue
from exactsp.render.document import Paragraph, Passage, join, plural
from exactsp.render.formats.plain import plain
from exactsp.render.formats.terminal import literal, renderable, table
from exactsp.render.formula import Formulas
from exactsp.render.proof import summary
from exactsp.render.views import explained

COLOURS = {"consistent": "green", "tie": "yellow"}  # the others are red
NO_BOUND = (
    "No regret bound holds: on the distribution below, an optimum has no excess risk, "
    "and predicts an output that has regret."
)


def explain(theorem: Theorem) -> RenderableType:
    verdict, passages = explained(theorem)
    return Group(Text(verdict, f"bold {COLOURS.get(theorem.verdict, 'red')}"), renderable(passages))


def decision(
    theorems: Sequence[Theorem], keys: Json, beside: Sequence[Passage] = ()
) -> RenderableType:
    """The theorems of `decide`, with the corpus and the search that its JSON keys hold."""
    parts: list[RenderableType] = []
    lines = []
    if "counts" in keys:
        name = Formulas(theorems[-1].claim.setting).name
        corpus = join([f"{n} x [", name(y), "]"] for y, n in keys["counts"].items())
        lines.append(Paragraph(corpus, f"corpus of {sum(keys['counts'].values())}"))
    if reason := keys.get("reason"):
        parts += [Text("undecided", "bold"), literal(reason[0].upper() + reason[1:]), ""]
    elif "search" in keys:
        lines.append(Paragraph(keys["search"]["description"], "search"))
    for theorem in theorems:
        parts += [explain(theorem), ""]
    return Group(*parts, renderable([*lines, *beside]))


def bound(theorem: Theorem | None, keys: Json) -> RenderableType:
    if theorem is None:
        return decision([], keys)
    if statement.claimed_excess(theorem.claim):
        line = statement.bound_line(theorem.claim) + statement.empty_mark(theorem)
        if "at_least" in keys:
            line = f"The stated bound {'holds' if keys['holds'] else 'is false'}: {line}"
        return Group(Text(line, "bold"), "", explain(theorem))
    return Group(Text(NO_BOUND, "bold"), "", decision([theorem], keys))


def reading(theorem: Theorem, note: str) -> RenderableType:
    from exactsp.render.reading import passages  # it loads what draws figures

    return Group("", renderable(passages(theorem, note)))


def names() -> RenderableType:
    parts: list[RenderableType] = []
    for group, lines in catalogue().items():
        parts += [table((group, "example", ""), [(name, *row) for name, row in lines.items()]), ""]
    return Group(
        *parts,
        Text("A loss of your own: --loss FILE.py:NAME"),
        Text("A target of your own: --target FILE.py:NAME"),
    )


def _status(result: Result) -> Text:
    if result.failure:
        return Text("FAILS", "bold red")
    return Text("confirmed" if result.kind == "erratum" else "holds", "green")


def sizes(result: Result) -> list[str]:
    """The spaces on which a claim was checked, such as "bio with 2 and 3 words"."""
    groups: dict[tuple[str, str], set[int]] = {}
    settings = [] if result.failure else [x.claim.setting for x in result.theorems.values()]
    for space in [] if result.failure else result.spaces:
        if any(space is setting.space and setting.sizes for setting in settings):
            continue  # it is only the least of them
        groups.setdefault((space.name, family(space).unit(space)), set()).add(space.size)
    phrases = []
    for (name, unit), found in groups.items():
        *smaller, largest = sorted(found)
        first = f"{', '.join(map(str, smaller))} and " if smaller else ""
        phrases.append(f"{name} with {first}{plural(largest, unit)}")
    many = [plain(statement.scope(setting)) for setting in settings if setting.sizes]
    return [*phrases, *dict.fromkeys(many)]


def script(result: Result) -> RenderableType:
    parts: list[RenderableType] = [literal(result.remark, "bold"), ""]
    for step in result.steps:
        if isinstance(step, Theorem):
            parts.append(Padding(explain(step), (1, 0, 1, 2)))
        elif isinstance(step, Derivation):
            on = f" on {plain(statement.problem(step.posed.space))}" if step.posed else ""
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
            found = summary.inequality(*result.theorems.values())
            if found and found.exact and found.relation == "<":
                details.append(f"[{brief(found.left)} < {brief(found.right)}]")
        cell = literal(" ".join(details))
        if checked := sizes(result):
            cell += Text("\n") + literal(f"Checked on {'; '.join(checked)}.")
        rows.append((result.name, _status(result), "+".join(result.checked_by), cell))
    held = sum(not result.failure for result in results)
    grid = table(("claim", "result", "checked by", "statement"), rows)
    for column in grid.columns[:3]:
        column.no_wrap = True
    return Group(grid, "", Text(f"{held} of {len(results)} claims hold.", "bold"))
