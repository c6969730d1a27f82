"""Pictures in TikZ: structures as tag grids and arc diagrams, and the simplex of three."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from exactsp.families import family
from exactsp.families.base import Arcs, Grid
from exactsp.kernel.claim import Setting
from exactsp.kernel.spaces import Structure
from exactsp.render import statement
from exactsp.render.document import Detail, Figure, Inline, Math, Scalar, Typeset, fill, join
from exactsp.render.formula import INDEX, Formulas

MAX_WORDS = 10
MAX_TAGS = 9
FEW_PICTURES = 4  # more would crowd out the short form
COLOURS = {
    "consistent": "white",
    "tie": "orange!45",
    "inconsistent": "red!70!black",
    "undecided": "black!30",
    "not given": "blue!10",
}
_CENTRED = (
    r"\par\nopagebreak\smallskip{\centering\small\lineskip=5pt\lineskiplimit=3pt\leavevmode #1\par}"
)
_CAPTIONED = r"\exactspeither{\begin{tabular}[b]{@{}c@{}}#1\\{}#2\end{tabular}}{#3}"
_GAP = Typeset(" ", "\\ifhmode\\hskip.8em\\fi\n")
_HEXAGON = (
    "+(.333,.333) -- +(-.333,.667) -- +(-.667,.333) -- +(-.333,-.333) -- +(.333,-.667) -- "
    "+(.667,-.333) -- cycle"
)


def tikz(options: str, commands: Sequence[str], parts: Sequence[Inline] = ()) -> Typeset:
    """In the commands, #1 is the first part."""
    opening = rf"\begin{{tikzpicture}}[font=\footnotesize\upshape, {options}]"
    return Typeset("", "\n".join([opening, *commands, r"\end{tikzpicture}"]), parts)


def gallery(formulas: Formulas, p: Mapping[Structure, Fraction], letter: str) -> Inline:
    """Some structures with their probabilities, each as a picture if there is one."""
    short, cells = formulas.detail is Detail.SHORT, []
    for i, (y, x) in enumerate(p.items(), 1):
        name = formulas.name(formulas.space.spell(y))
        line: list[Inline] = [Math(f"{letter}("), name, Math([") = ", Scalar(x)])]
        picture = None if short and len(p) > FEW_PICTURES else _structure(formulas, y)
        if picture:
            stacked = Typeset("", r"#1\\[1pt] #2", [name, Math([f"{letter} = ", Scalar(x)])])
            cells.append(Typeset("#3", _CAPTIONED, [picture, line if short else stacked, line]))
        else:
            line = [*line, "," if i < len(p) else ""]
            cells.append(Typeset("#1", r"\exactspeither{#1}{\exactspline{#1}}", [line]))
    return Typeset("#1", _CENTRED, [join(cells, _GAP)])


def _structure(formulas: Formulas, y: Structure) -> Typeset | None:
    """None if the spelling says it better."""
    space = formulas.space
    diagram = family(space).diagram(space, y) if space.size <= MAX_WORDS else None
    if isinstance(diagram, Arcs):
        return tikz("inner sep=1pt, >=stealth", _arcs(diagram.heads))
    if isinstance(diagram, Grid) and len(diagram.rows) <= MAX_TAGS:
        tags = [Math(formulas.name(row, INDEX)) for row in diagram.rows]
        return tikz("inner sep=1pt, x=3.6mm, y=-3.6mm", _grid(len(tags), diagram.marks), tags)
    return None


def _grid(tags: int, y: Sequence[int]) -> list[str]:
    commands = [rf"\fill[black!70] ({i},{tag}) rectangle +(1,1);" for i, tag in enumerate(y)]
    commands.append(rf"\draw[step=3.6mm] (0,0) grid ({len(y)},{tags});")
    commands += [rf"\node[left] at (0,{tag}.5) {{#{tag + 1}}};" for tag in range(tags)]
    return commands + [rf"\node[above] at ({i}.5,0) {{{i + 1}}};" for i in range(len(y))]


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


def subject(setting: Setting, nouns: statement.Nouns = statement.OURS) -> Inline:
    """What a caption is about."""
    loss, target = statement.loss(setting, nouns), statement.target(setting, nouns)
    return [statement.problem(setting.space, nouns=nouns), ", with ", loss, " and ", target]


def simplex(setting: Setting, steps: int, verdicts: Mapping[tuple[int, int, int], str]) -> Figure:
    """Barycentric counts are the coordinates, so that TeX gets integers."""
    axes = f"x={{({72 / steps}mm,0)}}, y={{({36 / steps}mm,{62.354 / steps:.4f}mm)}}"
    commands = [r"\begin{scope}", rf"\clip (0,0) -- ({steps},0) -- (0,{steps}) -- cycle;"]
    commands += [
        rf"\filldraw[{COLOURS[verdict]}, line width=.1pt] ({b},{c}) {_HEXAGON};"
        for (_, b, c), verdict in verdicts.items()
        if verdict != "consistent"
    ]
    commands += [
        r"\end{scope}",
        r"\draw[every node/.style={text width=34mm, inner xsep=0pt}]",
        "(0,0) node[below right, align=flush left] {#1}",
        f"-- ({steps},0) node[below left, align=flush right] {{#2}}",
        f"-- (0,{steps}) node[above, align=flush center] {{#3}} -- cycle;",
    ]
    for i, verdict in enumerate(x for x in COLOURS if x in verdicts.values()):
        square = f"(52mm,{58 - 5 * i}mm) rectangle +(3mm,3mm) +(3mm,1.5mm)"
        commands.append(rf"\filldraw[fill={COLOURS[verdict]}] {square} node[right] {{{verdict}}};")
    space, formulas = setting.space, Formulas(setting)
    corners = [formulas.name(space.spell(y), 26) for y in space.structures]
    caption = fill(
        f"The kernel's verdicts at multiples of $1/{steps}$, for {{subject}}, under {{decoding}}.",
        subject=subject(setting),
        decoding=statement.decoding(setting),
    )
    return Figure(tikz(axes, commands, corners), caption)
