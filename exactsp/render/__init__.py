"""Renderers. They present what the kernel proved, and compute no verdict."""
