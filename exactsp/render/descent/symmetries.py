"""The symmetries of a proof by cases, and the pairs of outputs that they reach."""

from collections.abc import Mapping

from exactsp.kernel.rules.descent.symmetry import Symmetry, orbits_of
from exactsp.kernel.spaces import Space, Structure
from exactsp.render.descent.outline import Outline
from exactsp.render.formulas import SHOWN, SYMBOLS, Formulas
from exactsp.render.plain import plural
from exactsp.render.step import Step


def other_pairs(outline: Outline) -> str:
    outputs, count = len(outline.problem.outputs.structures), len(outline.symmetries)
    others = outputs * (outputs - 1) - len(outline.pairs)
    if not others:
        return ""
    pairs = "pair of outputs follows" if others == 1 else f"{others:,} pairs of outputs follow"
    maps = "a symmetry" if count == 1 else f"{count} symmetries"
    return f"The other {pairs} by {maps} of the problem."


def in_full(outline: Outline, formulas: Formulas) -> list[Step]:
    if not outline.symmetries:
        return []
    notation = formulas.notation
    room = notation.room(SHOWN)
    kept = ["the costs"]
    if outline.problem.expansion.constraints:
        kept.append("the constraints")
    if outline.claim.setting.given.source:
        kept.append("what is given")
    opening = (
        "Each substitution below turns the loss for a gold, and the score of an output, into those "
        f"of its image, and keeps {' and '.join(kept)}. What is not named stays fixed."
    )
    lines = [_symmetry(outline, formulas, each) for each in outline.symmetries[:room]]
    lines += map(notation.math, formulas.more(len(outline.symmetries) - room))
    return [Step("symmetry", [opening, *lines]), _orbits(outline, formulas)]


def _arrows(formulas: Formulas, moves: list[tuple[str, str]]) -> str:
    notation, room = formulas.notation, formulas.notation.room(SYMBOLS)
    arrows = [f"{before} {notation.arrow} {after}" for before, after in moves[:room]]
    return ", ".join(map(notation.math, arrows + formulas.more(len(moves) - room)))


def _permutation(formulas: Formulas, space: Space, move: Mapping[Structure, Structure]) -> str:
    names = {y: formulas.label(space.spell(y)) for y in move}
    return _arrows(formulas, [(names[y], names[z]) for y, z in move.items() if y != z]) or "fixed"


def _symmetry(outline: Outline, formulas: Formulas, symmetry: Symmetry) -> str:
    problem = outline.problem
    moves = []
    for name in sorted(problem.unknowns):
        image = symmetry.unknowns({name: 1})
        before, after = formulas.unknown(name), formulas.affine(image)
        if before != after:
            moves.append((before, after))
    golds = _permutation(formulas, problem.space, symmetry.structures)
    outputs = _permutation(formulas, problem.outputs, symmetry.outputs)
    moved = f"golds {golds}; outputs {outputs}"
    if golds == outputs:
        moved = f"golds and outputs {golds}"
    return f"{_arrows(formulas, moves) or 'No substitution'}: {moved}."


def _orbits(outline: Outline, formulas: Formulas) -> Step:
    notation, outputs = formulas.notation, outline.problem.outputs
    moves = [symmetry.outputs for symmetry in outline.symmetries]

    def spelled(pair: tuple[Structure, Structure]) -> str:
        predicted, better = (formulas.label(outputs.spell(z)) for z in pair)
        return notation.math(f"({predicted}{notation.comma}{better})")

    room, lines = notation.room(SHOWN), []
    for pair in outline.pairs[:room]:
        others = sorted(orbits_of([pair], moves) - {pair})
        shown = [spelled(other) for other in others[:room]]
        shown += map(notation.math, formulas.more(len(others) - room))
        lines.append(f"{spelled(pair)} gives {', '.join(shown) or 'no other'}.")
    lines += map(notation.math, formulas.more(len(outline.pairs) - room))
    count = len(outputs.structures)
    opening = (
        "So what is proved of a pair (predicted, better) holds of its images. Repeated, the "
        f"substitutions reach all {plural(count * (count - 1), 'pair')}:"
    )
    return Step("all pairs", [opening, *lines])
