"""Numbers, claims and evidence, written as the kernel reads them."""

from collections.abc import Callable, Mapping
from decimal import ROUND_HALF_EVEN, Context, Decimal

from exactsp.families import family
from exactsp.kernel.base import Rational, limits
from exactsp.kernel.base.fields import Json
from exactsp.kernel.claim import Bound, Setting
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.forms import ONE, Form, unknowns
from exactsp.kernel.formulas.formula import PRODUCT, SUM, UNKNOWN, Formula
from exactsp.kernel.formulas.reading import POWER
from exactsp.kernel.losses import CarriedLoss
from exactsp.kernel.ray import Ray, Shares
from exactsp.kernel.rules import RULES
from exactsp.kernel.spaces import Part, Space
from exactsp.kernel.spaces.simple import Explicit
from exactsp.kernel.targets import CostFormulas, Table
from exactsp.kernel.verify import FORMAT

_TOO_LONG = 10**limits.MAX_DIGITS


def write(number: Rational) -> str:
    if max(abs(number.numerator), number.denominator) < _TOO_LONG:
        return str(number)
    # str() refuses very long integers; Decimal does not.
    return f"{Decimal(number.numerator)}/{Decimal(number.denominator)}".removesuffix("/1")


def brief(number: Rational) -> str:
    """A number for a person: a very long one shows its ends."""
    return "/".join(
        half if len(half) <= 64 else f"{half[:12]}...{half[-12:]} ({len(half)} digits)"
        for half in write(number).split("/")
    )


def decimal(x: Rational, digits: int = 6, rounding: str = ROUND_HALF_EVEN) -> str:
    context = Context(prec=digits, rounding=rounding, Emin=-(10**9), Emax=10**9)
    return f"{context.divide(Decimal(x.numerator), Decimal(x.denominator)):g}"


def parts_of(space: Space) -> list[Part]:
    return [(slot, value) for slot in range(space.slots) for value in space.values(slot)]


def write_parts(space: Space, numbers: Mapping[Part, Rational]) -> dict[str, str]:
    """A vector over parts, without its zeros."""
    return {space.part_name(part): write(x) for part, x in sorted(numbers.items()) if x}


def write_ray(space: Space, ray: Ray) -> Json:
    u, d = ({space.part(str(name)): x for name, x in v.items()} for v in (ray.u, ray.d))
    return {"u": write_parts(space, u), "d": write_parts(space, d)}


def write_shares(shares: Shares) -> list[list[str]]:
    return [[write(x) for x in row] for row in shares]


def write_distribution(space: Space, p: Distribution) -> dict[str, str]:
    return {space.spell(y): write(p[y]) for y in p.counts}


def write_form_in_p(form: Form) -> Json:
    weights = {y: write(form[y]) for y in unknowns(form) if form[y]}
    return {"weights": weights, "constant": write(form.get(ONE, 0))}


def write_formula(x: Formula, inner: Callable[[Formula], object] | None = None) -> object:
    """`inner` writes its arguments, if some of them are shared."""
    inner = inner or write_formula
    if x.number is not None:
        return write(x.number)
    if x.operation == UNKNOWN:
        return [UNKNOWN, x.name]
    arguments: list[object] = []
    if x.operation == SUM:
        for term, n in x.terms.items():
            if term is x.algebra.one:
                arguments.append(write(n))
            else:
                arguments.append(inner(term) if n == 1 else [PRODUCT, write(n), inner(term)])
    elif x.operation == PRODUCT:
        for base, n in x.factors.items():
            arguments.append(inner(base) if n == 1 else [POWER, inner(base), write(n)])
    else:
        return [x.operation, *map(inner, x.arguments)]
    return arguments[0] if len(arguments) == 1 else [x.operation, *arguments]


def write_space(space: Space) -> Json:
    listed = family(space).listed(space)
    keys = {"space": space.name, "size": space.size} | ({space.list_key: listed} if listed else {})
    if isinstance(space, Explicit) and space.slot_names:
        keys["slots"] = list(space.slot_names)
    return keys


def write_setting(setting: Setting) -> Json:
    loss, target, spell = setting.loss, setting.target, setting.space.spell
    keys: Json = write_space(setting.space) | {
        "loss": loss.source if isinstance(loss, CarriedLoss) else loss.name,
        "target": target.name,
        "decoder": setting.decoder.name,
    }
    if setting.quantifiers:
        keys.update(setting.quantifiers.source.items())
    if isinstance(target, Table):
        entry: Callable[..., object] = write_formula if isinstance(target, CostFormulas) else write
        keys["cost"] = {
            spell(y): {target.outputs.spell(z): entry(x) for z, x in row.items()}
            for y, row in target.rows.items()
        }
        if target.outputs is not target.space:
            keys["outputs"] = list(target.outputs.labels)
        if target.label is not None:
            keys["target-name"] = target.label
    if setting.given.source is not None:
        keys["given"] = setting.given.source
    return keys


def certificate(
    setting: Setting, distribution: object, evidence: Json, bound: Bound | Formula | None = None
) -> Json:
    """The verdict is left for the kernel to fill in. A formula is a `Claim.formula_bound`."""
    kind = RULES[evidence["rule"]].kind
    claim = {"kind": kind, **write_setting(setting), "verdict": None, "distribution": distribution}
    if isinstance(bound, Formula):
        claim["bound"] = {"constant": write_formula(bound), "power": 2, "sharp": False}
    elif bound is not None:
        claim["bound"] = bound._asdict() | {"constant": write(bound.constant)}
    return {"format": FORMAT, "claim": claim, "evidence": evidence}
