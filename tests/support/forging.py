"""Ways to damage a certificate, and to read why it is rejected."""

from copy import deepcopy

import pytest

import exactsp

GONE = object()


def put(certificate, path, value):
    *route, last = path
    for key in route:
        certificate = certificate[key]
    if value is GONE:
        del certificate[last]
    else:
        certificate[last] = deepcopy(value)


def rejection(certificate):
    with pytest.raises(exactsp.Rejected) as caught:
        exactsp.verify(certificate)
    reason = str(caught.value)
    assert len(reason.splitlines()) == 1 and len(reason) < 400
    return reason


def places(value, path=()):
    """The path to everything inside a JSON value, with what is there."""
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield (*path, key), inner
            yield from places(inner, (*path, key))


JUNK = [GONE, None, True, -1, 10**5000, 0.5, "", "\n\ud800", "9" * 5000, [], [[]], {}, {"": {}}]
