"""The statement, which has the rule of the space in place of a list, and the evidence as data."""

from collections.abc import Mapping

from exactsp.coq.setting import require_small
from exactsp.coq.structured.weights import find_evidence
from exactsp.coq.text import comment, filled, rows
from exactsp.kernel.distribution import Distribution
from exactsp.kernel.losses.built_in import Nll, Separable
from exactsp.kernel.spaces import Part, Space, Structure
from exactsp.kernel.spaces.simple import Explicit
from exactsp.kernel.spaces.trees import Trees
from exactsp.kernel.verify import Theorem
from exactsp.render.names import WHOLE, Names, names_in

SPACES = ("multiclass", "bio", "multi-root", "single-root", "explicit")
LONG = 10**60


def covers(theorem: Theorem) -> bool:
    setting = theorem.claim.setting
    return (
        theorem.claim.kind == "instance"
        and isinstance(setting.loss, Separable | Nll)
        and setting.target.exact_match
        and setting.decoder.name == "map"
        and setting.space.name in SPACES
    )


def _integer(x: int) -> str:
    """Coq reads long decimals slowly."""
    return str(x) if x < LONG else f"(long {x:#x})"


def _numbers(space: Space, y: Structure) -> str:
    if isinstance(space, Explicit):
        y = tuple(space.values(slot).index(value) for slot, value in enumerate(y))
    listed = f"[{'; '.join(map(str, y))}]"
    # A literal of type nat is as long as its value.
    return f"(map N.to_nat {listed}%N)" if sum(y) > 500 else listed


def _table(p: Distribution, names: Names) -> str:
    space = names.space
    named = bool(space.labels) or not isinstance(space, Trees)
    lines = []
    for y in space.structures if isinstance(space, Explicit) else p.counts:
        # Lowest terms read best, but one denominator for all spares Coq long divisions.
        count = p.counts.get(y, 0)
        top, bottom = p[y].as_integer_ratio() if p.total < 10**6 or not count else (count, p.total)
        probability = f"{_integer(top)} # {bottom if bottom < LONG else 'total'}"
        lines.append(
            (f"({_numbers(space, y)}, {probability})", names.show(space.spell(y), WHOLE) * named)
        )
    return rows(lines)


def _weights(space: Space, weights: Mapping[Part, tuple[int, int]]) -> str:
    """A list for each slot. Coq takes 1 for the values past its end."""
    lines = []
    for slot in range(space.slots if weights else 0):
        values = space.values(slot) if isinstance(space, Explicit) else range(len(space.names))
        row = [weights.get((slot, value), (1, 0)) for value in values]
        while row and row[-1] == (1, 0):
            row.pop()
        lines.append((f"[{'; '.join(f'({_integer(a)}, {k})' for a, k in row)}]", ""))
    return rows(lines)


def export(theorem: Theorem) -> tuple[str, str]:
    claim = theorem.claim
    space, p = claim.setting.space, claim.distributions[0]
    require_small(space)
    evidence = find_evidence(theorem)
    names = space.labels if isinstance(space, Trees) else space.names
    show = names_in(claim.setting).show
    dual = [evidence.dual[y] for y in space.structures if evidence.dual]
    legend = ", ".join(f"{i} = {comment(show(x, 40))}" for i, x in enumerate(names[:12]))
    common = {
        "space": space,
        "loss": claim.setting.loss.name,
        "verdict": theorem.verdict,
        "total": _integer(p.total),
        "attained": evidence.attained,
    }
    statement = filled(
        "structured_claim.v",
        legend=legend + ", ..." * (len(names) > 12),
        widths=[len(space.values(slot)) for slot in range(space.slots)],
        long=max([p.total, *dual, *(a for a, _ in evidence.weights.values())]) >= LONG,
        table=_table(p, names_in(claim.setting)),
        mode=_numbers(space, p.modes[0]),
        mode_name=comment(show(space.spell(p.modes[0]), WHOLE)),
        **common,
    )
    proof = filled(
        "structured.v",
        evidence=evidence,
        champion=_numbers(space, evidence.champion),
        weights=_weights(space, evidence.weights),
        dual=rows((_integer(x), "") for x in dual),
        multiple=_integer(sum(dual) // p.total),
        **common,
    )
    return statement, proof
