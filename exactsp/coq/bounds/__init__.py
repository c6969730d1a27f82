"""Regret bounds for a convex loss, and `consistent` for every distribution through one."""
