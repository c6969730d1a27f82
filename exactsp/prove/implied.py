"""The cost for which a loss is consistent: guessed from its slopes, and then proved."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from exactsp import families
from exactsp.kernel.base import InputError, quote
from exactsp.kernel.claim import Setting
from exactsp.kernel.losses import BuiltIn
from exactsp.kernel.rules import RULES
from exactsp.kernel.targets import CostTable, Hamming, Target, ZeroOne
from exactsp.kernel.verify import Theorem
from exactsp.notation import brief, write
from exactsp.prove import Undecided, every, hunt
from exactsp.prove.exchange import evidence as exchange
from exactsp.prove.hunt import Request
from exactsp.prove.slopes import Matrix, in_fractions, slopes, weighted_error
from exactsp.prove.work import capped

MAX_STRUCTURES, MAX_SHOWN = 128, 4
QUICK_WORK, QUICK_CANDIDATES = 500_000, 10


def prove(setting: Setting, request: Request) -> Theorem:
    """That the loss of the setting is consistent for some cost. Raises `Undecided`."""
    if families.larger_than(setting.space, MAX_STRUCTURES):
        raise Undecided(f"an implied cost is sought on at most {MAX_STRUCTURES} structures")
    reasons = []
    for what, target in _candidates(setting):
        try:
            _require_a_choice(target)
            return consistent(_against(setting, target), request)
        except Undecided as error:
            if error.interrupted:
                raise
            reasons.append(f"For {what}: {str(error).rstrip('.')}.")
    raise Undecided(" ".join(["no cost was found for which the loss is consistent.", *reasons]))


def prove_quickly(setting: Setting) -> Theorem | None:
    """For a loss that is refuted in this setting: only what its slopes suggest, on little work."""
    refuted = _matrix(setting.target)
    with capped(QUICK_WORK):
        for _, target in _candidates(setting, fallbacks=False):
            with suppress(Undecided, InputError):
                _require_a_choice(target)
                if _matrix(target) != refuted:
                    return consistent(_against(setting, target), Request(QUICK_CANDIDATES))
    return None


def consistent(setting: Setting, request: Request) -> Theorem:
    """As `decide` proves it, but the rules that need no search go first."""
    if evidence := every.find(setting):
        return every.accept(setting, "all", evidence)
    obstacle = "no rule applies"
    if RULES["exchange"].applies(setting):
        try:
            return exchange.prove(setting)
        except Undecided as error:
            obstacle = str(error)
    if RULES["quadratic-bound"].applies(setting):
        account = hunt.decide(setting, request._replace(ties_suffice=True), None)
        if found := account.proof or account.failure or account.tie:
            if found.verdict == "consistent":
                return found
            raise Undecided("it can tie" if found.verdict == "tie" else "it is inconsistent")
        if account.interrupted:
            raise KeyboardInterrupt
        obstacle = account.obstacle or obstacle
    raise Undecided(f"no proof was found; {obstacle}")


def _require_a_choice(target: Target) -> None:
    """A cost that needs no learning is no answer."""
    space, table = target.space, _matrix(target)
    for i, z in enumerate(space.structures):
        if all(row[i] == min(row) for row in table):
            raise Undecided(f"{quote(space.spell(z))} would be best whatever the truth")


def _against(setting: Setting, target: Target) -> Setting:
    """The same loss: one of your own keeps the costs that it read."""
    loss = setting.loss
    reads_cost = isinstance(loss, BuiltIn) and any(x.cost for x in loss.formula.options)
    if reads_cost and _matrix(target) != _matrix(setting.target):
        raise Undecided(f"{loss.name} reads the cost, and would be another loss")
    return Setting(setting.space, loss, target, setting.decoder)


def _matrix(target: Target) -> Matrix:
    structures = target.space.structures
    return [[Fraction(target.cost(y, z)) for z in structures] for y in structures]


def _candidates(setting: Setting, *, fallbacks: bool = True) -> Iterator[tuple[str, Target]]:
    """A cost that has a name is posed by it, since more rules apply then."""
    space, rates = setting.space, slopes(setting)
    suggested = in_fractions(rates) if rates else None
    named = [ZeroOne(space), Hamming(space)]
    tried: list[Matrix] = []
    tables = [suggested, weighted_error(suggested)] if suggested else []
    for table in [*tables, *map(_matrix, named if fallbacks else [])]:
        if not table or table in tried:
            continue
        tried.append(table)
        if known := next((x for x in named if _matrix(x) == table), None):
            yield known.name, known
            continue
        names = list(map(space.spell, space.structures))
        rows = [dict(zip(names, map(write, row), strict=True)) for row in table]
        yield _described(table), CostTable(space, dict(zip(names, rows, strict=True)))


def _described(table: Matrix) -> str:
    if len(table) > MAX_SHOWN:
        return "a table that its slopes suggest"
    rows = "; ".join(", ".join(map(brief, row)) for row in table)
    return f"the table ({rows}), which its slopes suggest"
