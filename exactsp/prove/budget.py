"""What a budget of candidates is by default, and how much work it allows a proof."""

from contextlib import suppress

from exactsp import families
from exactsp.kernel.base import TooLarge
from exactsp.kernel.base.limits import MAX_DESCENT
from exactsp.kernel.claim import Setting
from exactsp.kernel.given import Conditions, FullSupport, Given
from exactsp.prove import Undecided
from exactsp.prove.search.judge import in_integers, learns_if_independent

# In the prover's units of work: about what a candidate takes, and what the prover takes to start.
QUICK_CANDIDATE, SCREENED_CANDIDATE, SLOW_CANDIDATE = 20, 100, 8_000
START, START_PER_PAIR = 40_000, 200
SYMMETRIES_PER_TRIPLE = 10  # to find and to check them, which no proof counts as it goes
LEAST_EFFORT, HEAD_START, FEW = 2_000_000, 60_000, 10


def default_budget(setting: Setting, smallest: bool) -> int:
    budget = 500_000 if in_integers(setting) else 30_000 if smallest else 3_000
    if setting.given.source is None:
        return budget
    # A candidate takes longer to draw, and longer still to judge if it must hold many structures.
    return max(100, min(budget, 100_000) // max(1, _support(setting.given) // 8))


def _support(given: Given) -> int:
    """About how many structures a corpus needs, to be given."""
    if isinstance(given, Conditions):
        return len(given.example.counts)
    with suppress(TooLarge):
        return families.count(given.space) if isinstance(given, FullSupport) else 1
    return 1  # a space too large to count is not searched


def candidate_price(setting: Setting) -> int:
    if in_integers(setting):
        return QUICK_CANDIDATE
    # Most candidates are cleared at a glance, and where that is not so for all, there are twins.
    screened = learns_if_independent(setting) and setting.given.source is None
    return SCREENED_CANDIDATE if screened else SLOW_CANDIDATE


def starting_price(setting: Setting) -> int:
    """On few structures a proof takes no longer than a few slow candidates, so it goes first."""
    size = len(setting.space.structures)
    if size <= FEW and candidate_price(setting) == SLOW_CANDIDATE:
        return -HEAD_START
    return START + START_PER_PAIR * size**2


def effort(setting: Setting, budget: int, price: int = SLOW_CANDIDATE) -> int:
    """The work of so many candidates. Even the least leaves room for a proof on few structures."""
    return budget * price + (0 if families.larger_than(setting.space, FEW) else LEAST_EFFORT)


def require_start(setting: Setting, work: int | None) -> None:
    """Raise `Undecided` unless a proof by cases can start, on the work that a user allows."""
    if families.larger_than(setting.space, MAX_DESCENT):
        raise Undecided(f"it takes at most {MAX_DESCENT} structures")
    if work and work < START + SYMMETRIES_PER_TRIPLE * len(setting.space.structures) ** 3:
        raise Undecided("on so many structures it needs a larger budget")
