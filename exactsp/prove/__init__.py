"""The untrusted prover. It finds evidence by any means; the kernel decides what that proves."""

from exactsp.kernel.base import InputError


class Undecided(Exception):
    """No proof was found within the limits. The message says why."""

    interrupted = False  # by Ctrl-C


class Unbounded(InputError):
    """The risk is unbounded below."""
