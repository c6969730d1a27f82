"""Coq's proofs of the signs and the equalities that the kernel checked on formulas.

Each check that Coq will compute is computed here first, so that it refuses no file.
"""

from exactsp.coq.signs.lemmas import Lemmas

__all__ = ["Lemmas"]
