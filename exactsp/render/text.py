"""Theorems and the catalogue, as the terminal shows them."""

from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from exactsp.kernel.base.fields import Json
from exactsp.kernel.claim import Setting
from exactsp.kernel.verify import Theorem
from exactsp.notation import brief
from exactsp.render import summary, words
from exactsp.render.argument import distributions, steps
from exactsp.render.catalogue import catalogue
from exactsp.render.names import names_in
from exactsp.render.plain import PLAIN
from exactsp.render.terminal import labelled, literal, table

COLOURS = {"consistent": "green", "tie": "yellow", "inconsistent": "red", "not-consistent": "red"}


def inequality_words(setting: Setting, found: summary.Inequality, heading: str) -> str:
    best, rival = (words.output_words(setting, y, 60) for y in (found.best, found.rival))
    if found.relation == "=":
        return f"{heading} of {best} = {brief(found.left)} = {heading} of {rival}"
    joint = "=" if found.exact else {"<": "<=", ">": ">="}[found.relation]
    return (
        f"{heading} of {best} {joint} {brief(found.left)} {found.relation} "
        f"{brief(found.right)} {joint} {heading} of {rival}"
    )


def explain(theorem: Theorem) -> RenderableType:
    claim, verdict = theorem.claim, theorem.verdict
    parts: list[RenderableType] = [
        Text(words.verdict_words(theorem), f"bold {COLOURS[verdict]}"),
        literal(words.statement(theorem)),
        "",
    ]
    lines, proof = {}, steps(theorem, PLAIN)
    if shown := summary.summarise(theorem):
        heading = shown.scores.heading
        rows = [
            (words.output_words(claim.setting, y), summary.number(probability), value, role)
            for y, probability, value, role in shown.rows
        ]
        parts += [table((*shown.headings, ""), rows), ""]
        if shown.has_outputs:
            lines["distribution"] = words.distribution_words(claim.setting, shown.p)
        lines |= words.outcome_words(claim.setting, shown.outcome)
        if shown.inequality:
            lines["because"] = inequality_words(claim.setting, shown.inequality, heading)
        lines[heading] = shown.scores.meaning
    else:
        proof = [*distributions(claim), *proof]
    lines["kernel rule"] = words.rule_words(theorem)
    return Group(*parts, labelled(lines, proof))


def decision(theorems: Sequence[Theorem], keys: Json) -> RenderableType:
    """The theorems of `decide`, with the corpus and the search that its JSON keys hold."""
    parts: list[RenderableType] = []
    lines = {}
    if "reason" in keys:
        parts += [
            Text("undecided", "bold"),
            literal(keys["reason"][0].upper() + keys["reason"][1:]),
            "",
        ]
    elif "search" in keys:
        lines["search"] = keys["search"]["description"]
    if "counts" in keys:
        show = names_in(theorems[-1].claim.setting).show
        corpus = [f"{n} x [{show(y)}]" for y, n in keys["counts"].items()]
        lines = {f"corpus of {sum(keys['counts'].values())}": ", ".join(corpus)} | lines
    for theorem in theorems:
        parts += [explain(theorem), ""]
    return Group(*parts, labelled(lines))


def names() -> RenderableType:
    parts: list[RenderableType] = []
    for group, lines in catalogue().items():
        parts += [table((group, "example", ""), [(name, *row) for name, row in lines.items()]), ""]
    return Group(
        *parts,
        Text("A loss of your own: --loss FILE.py:NAME"),
        Text("A target of your own: --target FILE.py:NAME"),
    )
