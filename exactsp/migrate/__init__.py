"""Formats 1 and 2, translated for the kernel. Only the translation of a claim is trusted."""
