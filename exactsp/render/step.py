"""A proof as steps that every format can set, and how much of it to show."""

import sys
from collections.abc import Sequence
from typing import NamedTuple


class Step(NamedTuple):
    heading: str
    lines: Sequence[str]
    listed: bool = False  # every line is an item; otherwise the first is a sentence


class Detail(NamedTuple):
    """A proof with more cases, or more products in all, shows its shape and one case."""

    cases: int
    products: int  # no single case shows more
    by_hand: bool = False  # with all that it takes to redo the proof
    short: bool = False  # with only what decides


SHORT = Detail(1, 20, short=True)
SCREEN = Detail(3, 20)
PAGE = Detail(12, 120, by_hand=True)
WHOLE = Detail(sys.maxsize, sys.maxsize, by_hand=True)
