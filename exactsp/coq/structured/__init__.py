"""The two losses of the paper under the 0-1 cost, on spaces of many slots."""
