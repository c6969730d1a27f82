"""Structures as TikZ pictures: tag grids and arc diagrams."""

from collections.abc import Sequence

from exactsp.families import family
from exactsp.families.base import Arcs, Grid
from exactsp.kernel.spaces import Structure
from exactsp.render.names import Names
from exactsp.render.tex import narrow

MAX_WORDS = 10
MAX_TAGS = 9


def picture(names: Names, y: Structure) -> str:
    """A picture, or nothing if the spelling says it better."""
    space = names.space
    diagram = family(space).diagram(space, y) if space.size <= MAX_WORDS else None
    if isinstance(diagram, Arcs):
        commands = _arcs(diagram.heads)
    elif isinstance(diagram, Grid) and len(diagram.rows) <= MAX_TAGS:
        commands = _grid([narrow(names, row, 16) for row in diagram.rows], diagram.marks)
    else:
        return ""
    opening = r"\begin{tikzpicture}[font=\footnotesize\upshape, inner sep=1pt, >=stealth]"
    return "\n".join([opening, *commands, r"\end{tikzpicture}"])


def _grid(names: Sequence[str], y: Sequence[int]) -> list[str]:
    commands = [r"\begin{scope}[x=3.6mm, y=-3.6mm]"]
    commands += [rf"\fill[black!70] ({i},{tag}) rectangle +(1,1);" for i, tag in enumerate(y)]
    commands.append(rf"\draw[step=3.6mm] (0,0) grid ({len(y)},{len(names)});")
    for tag, name in enumerate(names):
        commands.append(rf"\node[left] at (0,{tag}.5) {{{name}}};")
    commands += [rf"\node[above] at ({i}.5,0) {{{i + 1}}};" for i in range(len(y))]
    return [*commands, r"\end{scope}"]


def _arcs(heads: Sequence[int]) -> list[str]:
    commands = [rf"\node[below] at ({5 * i}mm,0) {{{i}}};" for i in range(len(heads) + 1)]
    for word, head in enumerate(heads, 1):
        # An arc leaves beside its head, so that it does not cover the arrow that arrives there.
        start, end = 5 * head + (1 if word > head else -1), 5 * word
        height = 1 + 2 * abs(word - head)
        commands.append(
            rf"\draw[->] ({start}mm,0) .. controls ({start}mm,{height}mm) "
            rf"and ({end}mm,{height}mm) .. ({end}mm,0);"
        )
    return commands
