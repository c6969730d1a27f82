"""The evidence of a proof by cases, from the prover's units back into those of the claim."""

from exactsp.kernel.base import Json, Rational
from exactsp.kernel.rules.descent.problem import REGRET, UNIT
from exactsp.notation import write
from exactsp.prove.descent.model import DescentModel
from exactsp.prove.solvers.algebra import primitive
from exactsp.prove.units import restored_slopes, scaled, times


def restored(model: DescentModel, evidence: Json) -> Json:
    units, constraints = model.units, len(model.problem.expansion.constraints)
    whole = evidence | {
        "point": times(evidence["point"], units.score),
        "floors": [restored_slopes(x, constraints, units.weight) for x in evidence["floors"]],
        "cases": [
            case | {"proofs": [_node(model, node) for node in case["proofs"]]}
            for case in evidence["cases"]
        ],
    }
    if sharp := evidence.get("sharp"):
        whole["sharp"] = restored_example(model, sharp)
    if exps := evidence.get("exps"):  # with an exp, the unit of the scores is 1
        whole["exps"] = exps | {
            "floors": [restored_slopes(x, constraints, units.weight) for x in exps["floors"]],
            "most": write(scaled(exps["most"], units.weight)),
        }
    return whole


def restored_example(model: DescentModel, example: Json) -> Json:
    units, constraints = model.units, len(model.problem.expansion.constraints)
    slopes = restored_slopes(example["slopes"], constraints, units.weight)
    return example | {"w": times(example["w"], units.score), "slopes": slopes}


def _node(model: DescentModel, node: Json) -> Json:
    if "split" not in node:
        return _leaf(model, node)
    form = dict(node["form"])
    if node["on"] == "w" and "offset" in form:
        form["offset"] = write(scaled(form["offset"], model.units.score))
    if "root" in form:
        form["root"] = write(scaled(form["root"], 1 / model.units.score))
    sides = {side: _node(model, node[side]) for side in ("positive", "otherwise")}
    return node | sides | {"form": form}


def _leaf(model: DescentModel, leaf: Json) -> Json:
    """A multiplier gains the unit of the left side, and loses those of its two facts."""
    units, lemmas, pairs = model.units, leaf["lemmas"], [pair for _, *pair in leaf["products"]]
    left = units.risk if "trial" in leaf else units.weight
    multipliers: list[Rational] = [
        scaled(x, left) / _unit_in_p(model, lemmas, first) / _unit_in_w(model, lemmas, second)
        for x, first, second in leaf["products"]
    ]
    if "trial" in leaf:
        point = {"trial": times(leaf["trial"], units.score)}
    else:  # the scale of a direction is free, so all is written in the smallest integers
        direction = leaf["direction"]
        integers = primitive([*multipliers, *(scaled(x, 1) for x in direction.values())])
        multipliers, steps = [*integers[: len(pairs)]], integers[len(pairs) :]
        point = {"direction": dict(zip(direction, map(write, steps), strict=True))}
    products = [[write(x), *pair] for x, pair in zip(multipliers, pairs, strict=True)]
    return leaf | point | {"products": products}


def _unit_in_p(model: DescentModel, lemmas: Json, name: str) -> Rational:
    """The only lemma about p compares costs too."""
    of_costs = name == REGRET or name.startswith("bayes ") or name in lemmas
    return model.units.cost if of_costs else 1


def _unit_in_w(model: DescentModel, lemmas: Json, name: str) -> Rational:
    """A fact speaks of slopes or of scores. Where one can speak of both, both have the unit 1."""
    problem, lemma = model.problem, lemmas.get(name)
    constraints = range(len(problem.expansion.terms), len(problem.terms))
    if lemma:
        of_constraint = "behind" in lemma and lemma["behind"][0] in constraints
    elif name.startswith("first ") and problem.setting.decoder.by_risk:
        return model.units.cost
    elif name in problem.always and name not in model.domain:
        of_constraint = name.startswith(tuple(f"term {k} " for k in constraints))
    else:
        return 1 if name == UNIT else model.units.score
    return model.units.weight if of_constraint else 1
