"""The one reader of a loss of your own. It runs the user's functions, and gives their graphs."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any

from exactsp import progress
from exactsp.kernel.atoms import NON_POSITIVE, ZERO
from exactsp.kernel.base import InputError, quote, require
from exactsp.kernel.spaces import Structure
from exactsp.model import calls
from exactsp.model.expression import NO_VALUE, Condition
from exactsp.model.graph import BadPart, Sum, parameter_in, source, spelled
from exactsp.model.loss import Loss
from exactsp.model.parameters import Parameters
from exactsp.model.rewrite import affine
from exactsp.model.scores import Labelling, Outputs, Scores, Unknowns

RELATIONS = {"<=": NON_POSITIVE.name, "==": ZERO.name}
DIVIDED = (
    "it computes with a PyTorch criterion whose divisor depends on the labels, and which is known "
    "only up to that factor; do the computation in PyTorch, and pass that one function"
)


class Reader:
    def __init__(self, own: Loss, unknowns: Unknowns, parameters: Parameters) -> None:
        self.parameters = parameters
        self.own, self.unknowns, self.space = own, unknowns, unknowns.space

    @contextmanager
    def naming(self) -> Iterator[None]:
        """A message says whose it is, and which part of the formula it is about."""
        with calls.naming(f"the loss {self.own.name}"):
            try:
                yield
            except BadPart as error:
                part = source(error.node.origin) or spelled(error.node, self.unknowns.spell)
                raise InputError(f"in `{part}`, {error}") from None

    def graph(self, y: Structure) -> Sum:
        """New arguments for each call, so that what one call does to them cannot reach the next."""
        w, gold = Scores(self.unknowns), self.unknowns.truth(y)
        where = f"for {self.space.spell(y)} it" if isinstance(gold, dict) else "it"
        graph = calls.formula(where, self.own.function, w, gold)
        require(all(x.expand() == graph for x in w._divided), DIVIDED)  # noqa: SLF001
        return self.parameters(graph)

    def graphs(self) -> Iterator[tuple[Structure, Sum]]:
        for done, y in enumerate(self.space.structures):
            progress.report("calling the loss on each structure", done, len(self.space.structures))
            yield y, self.graph(y)

    def scores(self, outputs: Outputs) -> dict[str, Sum]:
        """The score of each output, by its spelling."""
        listed, keys = self.space, self.unknowns.structures
        if outputs.keys:
            listed, keys = outputs.target.outputs, outputs.keys
        scores = {}
        for z, key in zip(map(listed.spell, listed.structures), keys, strict=True):
            where, score = f"the output {quote(z)} has no score: score", self.own.score
            w = Scores(self.unknowns)
            scores[z] = self.parameters(calls.formula(where, score or Scores.score, w, copy(key)))
        return scores

    def constraints(self) -> list[tuple[str, Sum]]:
        """For each condition, the kernel's name for its relation, and its affine left side."""
        if self.own.subject_to is None:
            return []
        found = []
        for item in calls.items("subject_to", self.own.subject_to, Scores(self.unknowns)):
            require(item is not False, "the domain is empty: subject_to lists a false condition")
            if isinstance(item, Condition):
                if own := parameter_in(item.left.expand()):
                    raise InputError(
                        f"subject_to cannot hold the parameter {own.name}: the domain is the same "
                        "for all values; write a number there, or scale the scores in the loss"
                    )
                require(item.relation in RELATIONS, NO_VALUE)
                try:
                    found.append((RELATIONS[item.relation], affine(item.left.expand())))
                except BadPart:
                    cure = "write abs(x) <= 1 as x <= 1 and x >= -1"
                    raise InputError(f"a condition must be affine; {cure}") from None
            elif item is not True:
                raise InputError("subject_to must list conditions, each written with ==, <= or >=")
        return found

    def probe(self, keys: Unknowns, golds: Iterable[Labelling], outputs: Iterable[Any]) -> None:
        """See `calls.probe`."""
        for y in golds:
            calls.probe(self.own.function, Scores(keys), y.copy() if isinstance(y, dict) else y)
        if self.own.score:
            for z in outputs:
                calls.probe(self.own.score, Scores(keys), copy(z))
        if subject_to := self.own.subject_to:
            calls.probe(lambda w: list(subject_to(w)), Scores(keys))
