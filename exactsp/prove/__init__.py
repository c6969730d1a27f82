"""The untrusted prover. It finds evidence by any means; the kernel decides what that proves."""


class Undecided(Exception):
    """No proof was found within the limits. The message says why."""
