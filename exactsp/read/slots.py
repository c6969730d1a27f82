"""Explicit spaces whose slots have names, and whose values need not be strings."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from itertools import product
from math import prod
from typing import Any

from exactsp.families.classes import Originals, word_for
from exactsp.kernel.base import InputError, at_most, quote, require
from exactsp.kernel.base.limits import MAX_STRUCTURES
from exactsp.model.values import NeverEqual, guard

MAX_ASSIGNMENTS = 1_100_000  # twenty bits
Predicate = Callable[[dict[Any, Any]], object]
Domains = dict[Hashable, list[Hashable]]


def read_domains(slots: Mapping[Any, Any]) -> Domains:
    """The values of each slot."""
    require(slots, "slots is empty; give each slot a name and its values")
    domains: Domains = {}
    for name, values in slots.items():
        what = f"the slot {quote(word_for(name))}"
        listed = isinstance(values, Iterable) and not isinstance(values, str)
        require(listed, f"{what} needs a list of its values")
        if isinstance(values, set | frozenset):  # its order changes from run to run
            values = sorted(values, key=word_for)
        domain = domains[name] = []
        for value in values:
            domain.append(_frozen(value, what))
            at_most(len(domain), MAX_STRUCTURES, f"values in {what}")
        require(domain, f"{what} has no values")
        require(len(set(domain)) == len(domain), f"{what} has a value twice")
    return domains


def _frozen(value: object, what: str) -> Hashable:
    if isinstance(value, list | tuple) and not _hashable(value):
        return tuple(_frozen(x, what) for x in value)
    require(_hashable(value), f"{what} has the value {quote(value)}; use a string, number or tuple")
    return value


def _hashable(value: object) -> bool:
    try:
        hash(value)
    except TypeError:
        return False
    return True


def originals(domains: Domains) -> Originals:
    return Originals(tuple(domains), [_by_word(domain) for domain in domains.values()])


def _by_word(domain: list[Hashable]) -> dict[str, Hashable]:
    values: dict[str, Hashable] = {}
    for value in domain:
        word = word_for(value)
        require(word, "a value of a slot is empty")
        if word in values:
            both = f"{values[word]!r} and {value!r}"
            raise InputError(f"the values {both} are both spelled {quote(word)}; change one")
        values[word] = value
    return values


def assignments(domains: Domains, where: Predicate | None) -> list[tuple[Hashable, ...]]:
    """Those that pass `where`."""
    require(where is None or callable(where), "where must be a function of y")
    at_most(prod(map(len, domains.values())), MAX_ASSIGNMENTS, "assignments of the slots")
    passed = []
    every = [value for domain in domains.values() for value in domain]
    guarded = product(*(guard(domain, every) for domain in domains.values()))
    for values, handed in zip(product(*domains.values()), guarded, strict=True):
        if where is None or _passes(where, domains, handed):
            passed.append(values)
            at_most(len(passed), MAX_STRUCTURES, "structures")
    require(passed, "no assignment of the slots passes where, so the space is empty")
    return passed


def _passes(where: Predicate, domains: Domains, values: tuple[Hashable, ...]) -> bool:
    try:
        return bool(where(dict(zip(domains, values, strict=True))))
    except NeverEqual as error:
        raise InputError(f"in where, {error}") from None
    except (Exception, SystemExit) as error:
        y = dict(zip(domains, values, strict=True))
        raise InputError(f"for y = {y}, where raises {type(error).__name__}: {error}") from error


def require_within(domains: Domains, structures: Iterable[str]) -> None:
    words = [set(map(word_for, domain)) for domain in domains.values()]
    for y in structures:
        for name, known, word in zip(domains, words, y.split(" "), strict=False):
            if word not in known:
                raise InputError(f"in {quote(y)}, the slot {name!r} has no value {quote(word)}")
