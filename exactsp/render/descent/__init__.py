"""Proofs by cases, as a paper would give them."""
