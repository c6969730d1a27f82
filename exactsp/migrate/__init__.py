"""Certificates of formats 1 and 2 are translated, and the kernel then checks them as new ones.

So nothing here is trusted but the translation of a claim, in `tables.convex_loss`.
"""
