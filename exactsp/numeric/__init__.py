"""Losses in floating point, for `evaluate` and `compare`. Nothing here is a proof."""
