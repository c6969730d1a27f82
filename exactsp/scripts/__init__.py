"""Proof scripts: how one is written and run, and those that ship with the package."""
