"""The search for proofs by descent, and for regret bounds."""
