"""A pandas `Series`, as the table from its index to its values."""

import sys
from numbers import Real
from typing import Any

from exactsp.kernel.base import at_most, quote, require
from exactsp.kernel.base.limits import MAX_STRUCTURES


def as_dict(table: Any, what: str) -> Any:
    """Anything but a `Series` is returned as it is."""
    pandas = sys.modules.get("pandas")  # whoever has a Series has imported it
    if pandas is None or not isinstance(table, pandas.Series):
        return table
    at_most(len(table), MAX_STRUCTURES, f"structures in {what}")

    def plain(label: Any) -> object:
        if isinstance(label, tuple | list):
            return tuple(map(plain, label))
        missing = pandas.isna(label) is True
        require(not missing, f"the index of {what} has a missing value; drop or fill it")
        # One missing value is enough for pandas to turn a column of integers into floats.
        whole = isinstance(label, Real) and not isinstance(label, bool) and label % 1 == 0
        return int(label) if whole else label

    found: dict[object, object] = {}
    for label, value in zip(table.index, table.array, strict=True):  # `array` keeps a float32
        key = plain(label)
        require(key not in found, f"{what} gives {quote(str(key))} twice; keep one entry")
        found[key] = None if pandas.isna(value) is True else value
    return found
