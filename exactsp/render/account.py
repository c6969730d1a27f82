"""What a search covered, in sentences. It rests on the search; the kernel does not check it."""

from collections.abc import Iterator

from exactsp.kernel.distribution import Distribution
from exactsp.records import Account, Findings
from exactsp.render.document import plural
from exactsp.render.formats.plain import plain
from exactsp.render.statement import problem


def describe(account: Account) -> str:
    return " ".join([*_coverage(account), *_ending(account)])


def _coverage(account: Account) -> Iterator[str]:
    own, source = account.own, account.source
    kind = "corpus with a single mode" if account.unique_mode else "corpus"
    if own.setting.given.source is not None:
        kind = f"given {kind}"
    yield f"The search tried {plural(account.candidates, 'candidate')}."
    if source is account.suspected:
        yield "The example comes from a case that the proof could not close."
    elif source and source is not own:
        yield f"The example is padded from {plain(problem(source.setting.space))}."
    for found in [own] if account.failure else [*account.seeds, own]:
        if found.exhausted:
            left = f", but left {len(found.undecided):,} undecided" if found.undecided else ""
            yield (
                f"On {plain(problem(found.setting.space))} it exhausted, up to symmetry, "
                f"every {kind} of total count up to {found.exhausted}{left}."
            )
    if own.ran_out:
        yield f"It could find no other {kind} to try."
    if account.too_large:
        yield "The space itself is too large to enumerate."


def _ending(account: Account) -> Iterator[str]:
    if account.interrupted:
        yield "It was interrupted."
        if not account.failure and not account.tie:
            yield from _unproved(account)[:1]
    elif account.own.tired and not account.minimal:
        yield "The budget is spent."
    if account.minimal:
        yield "So the example is minimal; that rests on the search, not the kernel."
    elif account.failure:
        yield from ["The example is not known to be minimal."] if account.smallest else ()
    elif account.no_worse:
        yield "A proof by descent excludes worse than a tie, but needs a tie to go with it."
    else:
        if account.own.seeming_tie and not account.tie:
            corpus = _corpus(account.own, account.own.seeming_tie)
            yield f"In floats, which prove nothing, it seems to tie on {corpus}."
        for rule, reason in (("descent", account.obstacle), ("exchange", account.unmet)):
            yield from [f"No proof by {rule} was found: {reason}."] if reason else ()


def _unproved(account: Account) -> list[str]:
    """What an interrupted search saw, but had no time to prove on the whole space."""
    log, sentences = [*account.seeds, account.own, account.suspected], []
    seen = [(found, found.failure, "a failure") for found in log]
    for found, p, what in seen + [(found, found.tie, "a tie") for found in log]:
        if p is not None:
            where = f"on {plain(problem(found.setting.space))}"
            sentences.append(f"It saw {what} {where}, with no certificate: {_corpus(found, p)}.")
    return sentences


def _corpus(found: Findings, p: Distribution) -> str:
    return ", ".join(f"{n} x [{found.setting.space.spell(y)}]" for y, n in p.counts.items())
