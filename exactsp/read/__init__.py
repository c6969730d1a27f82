"""Readers for what users write. They are lenient; the kernel sees only canonical forms."""
