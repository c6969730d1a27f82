"""A loss of your own: a function of the scores and the gold structure."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, overload

from exactsp.kernel.base import require
from exactsp.kernel.losses.convex import LEAST_LOSS, PREDICTS
from exactsp.model.criterion import LARGE, Criterion, is_module
from exactsp.model.expression import Expression
from exactsp.model.names import unknown
from exactsp.model.numbers import Numeric
from exactsp.model.scores import Labelling, Scores

LossFunction = Callable[[Scores, Labelling], Expression | Numeric]
LinkFunction = Callable[[Scores, Any], Expression | Numeric]
NoiseFunction = Callable[[Labelling, Labelling], Expression | Numeric]
Domain = Callable[[Scores], Iterable[Any]]


@dataclass(frozen=True)
class Loss:
    """A function of the scores and the gold structure. Make one with the decorator `loss`."""

    function: LossFunction
    name: str
    predicts: str = "highest-score"
    score: LinkFunction | None = None
    subject_to: Domain | None = None
    noise: NoiseFunction | None = None

    def __call__(self, w: Scores, y: Labelling) -> Expression | Numeric:
        return self.function(w, y)

    def __repr__(self) -> str:
        return f"Loss({self.name!r})"


@overload
def loss(
    function: LossFunction,
    /,
    *,
    name: str | None = None,
    predicts: str | None = None,
    score: LinkFunction | None = None,
    subject_to: Domain | None = None,
    noise: NoiseFunction | None = None,
) -> Loss: ...
@overload
def loss(
    *,
    name: str | None = None,
    predicts: str | None = None,
    score: LinkFunction | None = None,
    subject_to: Domain | None = None,
    noise: NoiseFunction | None = None,
) -> Callable[[LossFunction], Loss]: ...
def loss(
    function: LossFunction | None = None,
    /,
    *,
    name: str | None = None,
    predicts: str | None = None,
    score: LinkFunction | None = None,
    subject_to: Domain | None = None,
    noise: NoiseFunction | None = None,
) -> Loss | Callable[[LossFunction], Loss]:
    """Mark `f(w, y)` as a loss. A locally normalised model says `predicts="least-loss"`.

    `score(w, z)` is the score of output z, and `subject_to(w)` lists affine conditions.
    `noise(y, seen)` is the probability of training on `seen` when the truth is y.
    If f is a `Loss` already, it keeps what is not given here.
    """
    if predicts is not None and predicts not in PREDICTS:
        raise unknown("predicts", predicts, PREDICTS)
    require(score is None or callable(score), "score must be a function of w and an output")
    require(subject_to is None or callable(subject_to), "subject_to must be a function of w")
    require(noise is None or callable(noise), "noise must be a function of y and the seen label")

    def mark(f: LossFunction) -> Loss:
        require(callable(f), "a loss of your own must be a function of w and y")
        f = from_torch(f) if is_module(f) else f
        old = f if isinstance(f, Loss) else Loss(f, getattr(f, "__name__", "loss"))
        own = Loss(
            f,
            name or old.name,
            predicts or old.predicts,
            score or old.score,
            subject_to or old.subject_to,
            noise or old.noise,
        )
        if own.predicts == LEAST_LOSS:
            cause = "a model that predicts by least loss"
            require(own.score is None, f"{cause} reads no scores; drop score= or predicts=")
            require(own.noise is None, f"{cause} takes no noise; drop noise= or predicts=")
        return own

    return mark if function is None else mark(function)


def from_torch(
    criterion: Callable[[Any, Any], Any], *, name: str | None = None, batch: str | int = LARGE
) -> Loss:
    """The loss of PyTorch's `criterion(logits, target)`, read anew for each question.

    It is that of the limit of large batches, or with `batch=1` of one example at a time.
    """
    own_name = getattr(criterion, "__name__", type(criterion).__name__)
    return Loss(Criterion(criterion, batch), name or own_name)


def as_loss(function: LossFunction) -> Loss:
    return function if isinstance(function, Loss) else loss(function)
