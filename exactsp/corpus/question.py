"""What an audit is asked: one setting, and perhaps others to compare it with."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from exactsp.api.setting import AnyLoss, fixed_setting
from exactsp.families import family
from exactsp.kernel.base import InputError, TooLarge, require
from exactsp.kernel.claim import Setting
from exactsp.kernel.decoders import DECODERS
from exactsp.kernel.losses import LOSSES
from exactsp.kernel.spaces import SPACES
from exactsp.kernel.spaces.chains import Bigrams
from exactsp.kernel.targets import F1, TARGETS, CostTable, Hamming, ZeroOne
from exactsp.model.criterion import is_module
from exactsp.model.loss import from_torch
from exactsp.model.names import name_of
from exactsp.model.rounding import as_written
from exactsp.prove.long import evidence as long
from exactsp.read.corpus.annotations import space_of

OFFER = "use zero-one, hamming or, for tags, f1"
STANDARD = (
    ("separable", "map"),
    ("separable", "marginal"),
    ("separable", "greedy"),
    ("nll", "map"),
)


class Question(NamedTuple):
    space: str
    loss: AnyLoss
    target: str
    decoder: str

    @property
    def loss_name(self) -> str:
        if isinstance(self.loss, str):
            return self.loss
        return str(getattr(self.loss, "name", getattr(self.loss, "__name__", "own")))

    def rivals(self) -> list["Question"]:
        """The cells of a comparison, row by row. This question is among them."""
        own = self.loss, self.decoder
        rows = STANDARD if own in STANDARD else (*STANDARD, own)
        targets = metrics(self.space)
        return [Question(self.space, loss, x, decoder) for loss, decoder in rows for x in targets]


def ask(space: str, loss: AnyLoss, target: str, decoder: str) -> Question:
    own = callable(target) or ".py" in str(target).lower()
    require(not own, f"an audit takes no target of your own; {OFFER}")
    require(str(target).lower() != CostTable.name, f"an audit has no table of costs; {OFFER}")
    offered = [name for name in TARGETS if name != CostTable.name]
    loss = from_torch(loss) if callable(loss) and is_module(loss) else loss  # for its name
    question = Question(
        name_of(space, "space", SPACES),
        loss if callable(loss) else name_of(loss, "loss", LOSSES),
        name_of(target, "target", offered),
        name_of(decoder, "decoder", DECODERS),
    )
    sentences = family(question.space).annotates
    require(sentences, f"an audit reads tags or dependency trees, not {question.space}")
    require(
        question.target in metrics(question.space),
        "f1 is for tags: every tree has one arc a word, so its F1 is its UAS or LAS; use hamming",
    )
    if not callable(loss):  # a user's may need the corpus's labels, so it is tried later
        try_out(question, ())
    return question


def _sample(question: Question, labels: Sequence[str]) -> Setting:
    space = space_of(question.space, 2, *labels)
    loss, target, decoder = question.loss, question.target, question.decoder
    with as_written():
        return fixed_setting(space, loss, target, decoder, golds=space.structures[-1:])


def try_out(question: Question, labels: Sequence[str]) -> None:
    """Refuse a combination without meaning now, and not sentence by sentence."""
    with suppress(TooLarge):  # each sentence will say so
        _sample(question, labels)


def enumerates(question: Question) -> bool:
    """Whether the audit is known, before any label is, to list every structure of each sentence."""
    try:
        return not long.applies(_sample(question, ()))
    except InputError:
        return False


def metrics(space: str, labelled: bool = False) -> dict[str, str]:
    """The targets that an audit of this space takes, with the field's name for each."""
    if family(space).annotates == "trees":
        return {ZeroOne.name: "exact match", Hamming.name: "LAS" if labelled else "UAS"}
    slots = "tag-pair accuracy" if SPACES[space] is Bigrams else "token accuracy"
    return {ZeroOne.name: "exact match", Hamming.name: slots, F1.name: "span F1"}
