"""What `decide` and `bound` share: both ask about every distribution."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

from exactsp.api.decide import Decision, Search
from exactsp.api.setting import Asked, make_setting
from exactsp.api.space import space
from exactsp.api.theorem import Theorem
from exactsp.cli.common import note, working
from exactsp.cli.problems import choose
from exactsp.kernel.base import InputError, Json, require
from exactsp.kernel.claim import Bound
from exactsp.kernel.losses import LOSSES
from exactsp.kernel.losses.loss import AnyMarginal
from exactsp.kernel.quantifiers import Sizes
from exactsp.model.names import name_of
from exactsp.model.rounding import as_written
from exactsp.notation import write, write_setting
from exactsp.prove.hunt import Request
from exactsp.read.problem import ProblemFile, read_problem
from exactsp.read.python import name_or_function
from exactsp.read.sizes import ANY
from exactsp.write.folder import Output

T = TypeVar("T")
NAME_LENGTH = 30  # of a function, in the name of a file
USUAL = ("zero-one", "map")  # left out of that name


class Invocation:
    """The question that a command's flags pose."""

    def __init__(self, command: str, flags: Mapping[str, Any]) -> None:
        self.command, self.flags = command, flags
        self.sizes: Sizes | None = None
        posed = self._problem()
        self.space = posed.space
        self.chosen = choose(posed, flags["loss"], flags["target"], flags["decoder"])
        self.given = flags["given"] and name_or_function(flags["given"], "given")

    def _problem(self) -> ProblemFile:
        file, flags = self.flags["problem"], self.flags
        keys = {key: flags[key] for key in ("space", "size", "labels") if flags[key] is not None}
        if file is None:
            cure = "name a space with --space and --size, or give --problem FILE"
            require("space" in keys, cure)
            named = space(flags["space"], flags["size"], labels=flags["labels"])
            self.sizes = named.sizes
            return ProblemFile(named.least)
        posed = read_problem(file, keys)
        if posed.p is not None:
            reason = f"{self.command} answers for every distribution"
            note(f"note: the distribution in {file} is unused; {reason}")
        return posed

    def reserve(self, out: Path, endings: Sequence[str], stated: Bound | None = None) -> Output:
        """The place of the answer, checked before the work starts, and named after the question."""
        loss, target, decoder, costs = self.chosen
        name = None if callable(loss) else name_of(loss, "loss", (*LOSSES, AnyMarginal.name))
        one = "nll" if name == AnyMarginal.name else loss
        with as_written():
            setting = make_setting(self.space, one, target, decoder, costs, self.given)
        words = [self.space.name, self._size(), name or _own(setting.loss.name)]
        words += [x.name for x in (setting.target, setting.decoder) if x.name not in USUAL]
        if callable(self.given):
            words += ["given", _own(self.flags["given"].rpartition(":")[2])]
        elif self.given:
            words += ["given", str(setting.given.source)]
        question, file = [self.command, write_setting(setting)], self.flags["problem"]
        question += [self._size()] if self.sizes else []
        if stated:
            constant = write(stated.constant)
            words += ["at-least", constant.replace("/", "_")[:NAME_LENGTH], str(stated.power)]
            question.append(f"{constant},{stated.power}")
        output = Output(out, question, endings, stem="-".join(words), inputs=[file] if file else [])
        output.check()
        return output

    def _size(self) -> str:
        if not self.sizes:
            return str(self.space.size)
        least, most = self.sizes
        return f"{least}-to-{most}" if most else ANY

    def ask(self, answer: Callable[..., T], stage: str) -> T:
        search = self.flags["budget"], self.flags["smallest"], self.flags["unique_mode"]
        with working(stage) as show:

            def progress(what: str, candidates: int) -> None:
                show(f"{what}: {candidates:,} candidates tried")

            asked = Asked(self.space, *self.chosen, self.given)
            return answer(asked, Request(*search, progress), self.sizes)

    def files(self, output: Output, suffix: str, theorem: Theorem) -> dict[str, bytes]:
        """By ending: the certificate, its LaTeX, and its problems."""
        from exactsp.write.export import certified, problem

        pair = certified(theorem.kernel, output.free_stem() + suffix, theorem.case)
        written = {suffix + ending: content for ending, content in pair.items()}
        claim = theorem.kernel.claim
        for i in range(len(claim.distributions)):
            twin = f"-{i + 1}" if claim.kind == "twins" else ""
            try:
                written[f"{suffix}{twin}.toml"] = problem(
                    claim, which=i, space=None if self.sizes else self.space
                )
            except InputError as error:
                note(f"note: no .toml is written: {error}")
        return written


def _own(name: str) -> str:
    """A user's name, as a part of a file's."""
    return "-".join(["own", *re.findall(r"\w+", name[:NAME_LENGTH])])


def theorem_endings(*suffixes: str) -> list[str]:
    return [suffix + ending for suffix in suffixes for ending in (".cert.json", ".tex", ".toml")]


def case_keys(theorem: Theorem) -> Json:
    """Where one case answers a quantified question."""
    if not (isinstance(theorem, Decision) and theorem.case):
        return {}
    values = {name: write(x) for name, x in theorem.parameters.items()}
    return {"size": theorem.kernel.claim.setting.space.size, "parameters": values}


def search_keys(search: Search | None) -> Json:
    return {"minimal": search.minimal, "search": asdict(search)} if search else {}
