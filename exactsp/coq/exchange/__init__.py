"""Theorems by exchange, and their bounds: for every size, or at one."""
