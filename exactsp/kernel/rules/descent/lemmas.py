"""Facts that hold only where the case implies a premise."""

from fractions import Fraction

from ...atoms import Atom
from ...atoms.atom import Choice, Lemma
from ...base import InputError, Json, fields, require
from ...facts import ABOVE, Fact
from ...forms import minus
from .problem import Case, Problem


def read_lemma(problem: Problem, case: Case, given: Json) -> Lemma:
    """The conclusion of `tied` is about p, and that of the others is about slopes."""
    if "behind" in given:
        fields.record(given, "a lemma", ("behind", "because"))
        return _behind(problem, _choice(problem, given["behind"])[1])
    if "tied" in given:
        fields.record(given, "a lemma", ("tied", "because"))
        return _tied(problem, case, fields.text(given["tied"], "an output"))
    fields.record(given, "a lemma", ("compare", "factor", "because"))
    sides = fields.array(given["compare"], "the slopes to compare", 2)
    return _compare(problem, sides, fields.positive(given["factor"], "a factor"))


def _choice(problem: Problem, value: object) -> tuple[Atom, Choice]:
    term, option = fields.array(value, "a slope", 2)
    k = fields.index(term, "the term of a slope", 0, len(problem.terms))
    j = fields.index(option, "the option of a slope", 0, len(problem.terms[k].options))
    return problem.terms[k].atom, Choice(problem.sites[k], j)


def _behind(problem: Problem, choice: Choice) -> Lemma:
    """An option that is strictly below the top has no slope."""
    site, j = choice
    premise = Fact(minus(site.peak(), site.options[j], problem.meter), ABOVE)
    conclusion = Fact(minus({}, site.slopes[j], problem.meter))
    return Lemma([premise], conclusion, "behind", site.options[j])


def _compare(problem: Problem, sides: list[object], factor: Fraction) -> Lemma:
    """A side that is null is the atom's unit."""
    chosen = [None if side is None else _choice(problem, side) for side in sides]
    atoms = {atom for atom, _ in filter(None, chosen)}
    require(len(atoms) == 1, "a comparison is between terms of one atom")
    (atom,) = atoms
    a, b = (_unit(atom) if side is None else side[1] for side in chosen)
    return atom.compare(a, b, factor, problem.meter)


def _unit(atom: Atom) -> Choice:
    if atom.unit is None:
        raise InputError(f"the slopes of {atom.name} cannot be compared with a number")
    return Choice(atom.unit, 0)


def _tied(problem: Problem, case: Case, spelled: str) -> Lemma:
    """An output that ties with z is predicted too, and so is assumed to be worse than y."""
    require(case.tie, "only a proof of a tie may assume that all predicted outputs are wrong")
    (x,), (z, y) = problem.outputs.parse_all([spelled], problem.meter), case.pair
    return Lemma([Fact(problem.lead(x, z))], Fact(problem.excess_cost(x, y), ABOVE), "tied", x)
