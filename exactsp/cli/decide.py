"""`decide`."""

from pathlib import Path
from typing import Any

from exactsp.api import decide
from exactsp.api.theorem import Theorem
from exactsp.cli.common import UNDECIDED, answer, note, print_json, save, show_reading, working
from exactsp.cli.every import Invocation, case_keys, search_keys, theorem_endings
from exactsp.families import larger_than
from exactsp.kernel.base import Json
from exactsp.kernel.claim import Setting
from exactsp.kernel.losses.loss import AnyMarginal
from exactsp.notation import write
from exactsp.prove.search.judge import simplex

ENDINGS = [*theorem_endings("", "-tie"), "-1.toml", "-2.toml", "-simplex.tex"]
PARTS = [f"-part-{i}" for i in range(1, 13)]  # of a quantified claim
ENDINGS += [part + ending for part in PARTS for ending in (".cert.json", ".tex")]


def _simplex(setting: Setting | None) -> dict[str, bytes]:
    """The picture, if there are just three structures."""
    from exactsp.render import figures, page
    from exactsp.render.formats.latex import Setter

    if not setting or setting.quantifiers:
        return {}
    three = larger_than(setting.space, 2) and not larger_than(setting.space, 3)
    if not three or isinstance(setting.loss, AnyMarginal):
        return {}
    figure = Setter().passages([figures.simplex(setting, *simplex(setting))])
    return {"-simplex.tex": page.document([figure]).encode()}


def _implied_keys(theorem: decide.Decision) -> Json:
    keys: Json = {}
    if (cost := theorem.implied_cost) and (rows := cost.cost):
        table = {y: {z: write(x) for z, x in row.items()} for y, row in rows.items()}
        keys["implied_cost"] = {"statement": cost.statement, "cost": table}
    if ends := theorem.threshold:
        low, high = map(write, ends)
        keys["threshold"] = {"statement": ends.statement, "low": low, "high": high}
    return keys


def run(out: Path | None, as_json: bool, **flags: Any) -> int:
    asked = Invocation("decide", flags)
    output = out and asked.reserve(out, ENDINGS)
    theorem = None
    setting: Setting | None
    parts: list[Theorem] = []
    try:
        theorem = asked.ask(decide.answer, "deciding")
        search, example, setting = theorem.search, theorem.example, theorem.kernel.claim.setting
        keys = answer(theorem) | case_keys(theorem)
    except decide.Inconclusive as error:
        search, example, setting = error.search, error.example, error.kernel
        keys = {"verdict": "undecided", "reason": str(error)}
        if parts := error.proved:
            keys["proved"] = [part.statement for part in parts]
    tie = None if example is theorem else example
    theorems = {suffix: x for suffix, x in (("", theorem), ("-tie", tie)) if x}
    if example:
        keys["counts"] = decide.counts_of(example)
    loss = asked.chosen[0]
    if theorem and theorem.twins:
        keys["twins"] = theorem.twins
    elif isinstance(loss, str) and "marginal" in loss.lower():
        note("note: this space has no twins, and one loss of that form is consistent on it: nll")
    keys |= search_keys(search)
    interrupted = bool(search and search.interrupted)
    if theorem and not interrupted:
        with working("looking for the implied cost"):
            keys |= _implied_keys(theorem)
    if output:
        files: dict[str, bytes] = {}
        with working("writing the certificates"):
            for suffix, proved in [*theorems.items(), *zip(PARTS, parts, strict=False)]:
                files |= asked.files(output, suffix, proved)
            if not interrupted:
                files |= _simplex(setting)
        # A run that gave up must not remove the proof of one that did not.
        save(output, files, partial=interrupted or not theorem)
    if as_json:
        print_json(keys)
    else:
        from exactsp.render import console
        from exactsp.render.formats import terminal

        beside = theorem._beside() if theorem else []  # noqa: SLF001
        terminal.show(console.decision([x.kernel for x in theorems.values()], keys, beside))
        show_reading(theorem)
    return 0 if theorem else UNDECIDED
