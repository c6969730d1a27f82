"""The tree of cases, which is the same for a verdict and for a bound."""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from math import lcm, prod
from typing import Any

from exactsp.kernel.base import Json, Rational
from exactsp.kernel.facts import ABOVE, Fact
from exactsp.kernel.forms import ONE, Form, minus, unknowns
from exactsp.kernel.rules.descent.problem import Case
from exactsp.notation import write, write_form_in_p
from exactsp.prove import Undecided
from exactsp.prove.descent.implications import TOLERANCE
from exactsp.prove.descent.model import DescentModel, written
from exactsp.prove.descent.products import SHORTFALL, TOO_CLOSE, Products, shortfall

Multipliers = dict[Any, Fraction]  # of pairs of facts, and of the extras


def roots(model: DescentModel, tie: bool) -> Iterator[list[Case]]:
    """The cases of each pair that stands for its orbit."""
    alternatives = model.problem.setting.given.alternatives()
    for pair in model.orbits[0]:
        yield [model.problem.case(pair, facts, tie) for facts in alternatives]


def by_cases(model: DescentModel, tie: bool, prove: Callable[[Case], Json]) -> Json:
    """All the evidence but the name of the rule. `prove` gets only cases that can occur."""
    premises, listed = model.premises, []
    for cases in roots(model, tie):
        proofs = []
        for case in cases:
            model.pause()
            proofs.append(empty(model, case) or prove(case))
        predicted, better = map(model.problem.outputs.spell, cases[0].pair)
        listed.append({"predicted": predicted, "better": better, "proofs": proofs})
    return premises | {"cases": listed}


def branch(
    model: DescentModel,
    case: Case,
    on: str,
    form: Form,
    depth: int,
    prove: Callable[[Case, int], Json],
) -> Json:
    """Split on a form in p or in w. `prove` gets each side, with the sign of the form there."""
    name, spell = f"split {depth + 1}", write_form_in_p if on == "p" else _write_form_in_w
    node = {"split": name, "on": on, "form": spell(form)}
    opposite = Fact(minus({}, form, model.problem.meter))
    for side, sign, fact in ("positive", 1, Fact(form, ABOVE)), ("otherwise", -1, opposite):
        model.pause()
        narrower = case.extended({name: fact}, {}) if on == "p" else case.extended({}, {name: fact})
        node[side] = proof = prove(narrower, sign)
        if not _uses(proof, name):  # it closes the other side too
            return proof
    return node


def _write_form_in_w(form: Form) -> Json:
    scores = written({name: form[name] for name in unknowns(form)})
    keys: Json = {"scores": scores} | ({"offset": write(form[ONE])} if form.get(ONE) else {})
    if logs := {n: x for n, x in form.items() if isinstance(n, int) and n != ONE}:
        root = lcm(*(x.denominator for x in logs.values()))
        factor = prod(Fraction(n) ** int(x * root) for n, x in logs.items())
        keys |= {"factor": write(factor), "root": write(root)}
    return keys


def _uses(node: Json, name: str) -> bool:
    if "split" in node:
        return _uses(node["positive"], name) or _uses(node["otherwise"], name)
    reasons = [reason for lemma in node["lemmas"].values() for reason in lemma["because"]]
    return any(name in names for names in (*reasons, *node["products"]))


def written_products(multipliers: Mapping[Any, Rational]) -> list[list[str]]:
    return [[write(x), *pair] for pair, x in multipliers.items() if type(pair) is tuple]


def closing(products: Products) -> Multipliers | None:
    """The exact multipliers of an identity, if there is one without a shortfall."""
    found = products.minimise(SHORTFALL)
    if found is None:
        raise Undecided("a linear program failed in floating point")
    if found[SHORTFALL] > TOLERANCE / 10:
        return None
    products.sparsest(SHORTFALL, 0, 0)
    if (multipliers := products.exactly()) is None:
        raise Undecided(TOO_CLOSE)
    return multipliers


def empty(model: DescentModel, case: Case) -> Json | None:
    """A leaf, if the facts of a case contradict each other."""
    products = Products(model, case.about_p, model.without_slopes(case.about_w), shortfall(model))
    if (multipliers := closing(products)) is None:
        return None
    return {"direction": {}, "lemmas": {}, "products": written_products(multipliers)}
