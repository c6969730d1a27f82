"""The table of losses, decoders and targets, from each sentence's answers."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import ceil, floor, isqrt

from exactsp.corpus.question import Question
from exactsp.corpus.results import (
    Answer,
    Confidence,
    Difference,
    Performance,
    Sentence,
    Standings,
    regret_of,
    verdict_counts,
)

Answers = Sequence[Answer]
STRICT = "inconsistent"  # no tie-break avoids the failure
HOEFFDING = Fraction(7378, 1000)  # just over 2 log(2 / 0.05), for 95% on two sides


def paired_interval(differences: Sequence[Fraction], size: int) -> Confidence:
    """100 * sum(differences) / size, and its interval, rounded outwards to three places.

    Hoeffding's inequality on the signs of the differences, given their magnitudes. Unlike a normal
    interval or a bootstrap, it holds however few are not zero.
    """
    points = [Fraction(100 * x, size) for x in differences if x]
    if not points:
        return Confidence(Fraction(0), Fraction(0), Fraction(0))
    square = HOEFFDING * sum(x * x for x in points)
    margin = Fraction(isqrt(floor(square * 10**18)) + 1, 10**9)
    mean = sum(points, Fraction(0))
    low, high = floor(1000 * (mean - margin)), ceil(1000 * (mean + margin))
    return Confidence(mean, Fraction(low, 1000), Fraction(high, 1000))


def _cell(question: Question, answers: Answers, compared: Answers) -> Performance:
    strict, ties = regret_of(compared, STRICT), regret_of(compared, "tie")
    return Performance(
        question.loss_name,
        question.decoder,
        question.target,
        regret=strict + ties,
        **verdict_counts(answers),
        ill_formed_outputs=sum(answer.ill_formed for answer in answers),
        strict_regret=strict,
        tie_regret=ties,
    )


def _differences(column: Sequence[tuple[Performance, Answers]], size: int) -> Iterator[Difference]:
    """Each cell against the first of those with the least regret."""
    (least, best), *others = sorted(column, key=lambda pair: pair[0].regret)
    for cell, answers in others:
        unlike = [(x, y) for x, y in zip(answers, best, strict=True) if x != y]
        gaps = [(x.regret or Fraction(0)) - (y.regret or 0) for x, y in unlike]
        strict = [regret_of([x], STRICT) - regret_of([y], STRICT) for x, y in unlike]
        intervals = (paired_interval(x, size) for x in (gaps, strict))
        yield Difference(cell, least, sum(map(bool, gaps)), *intervals)


def tabulate(
    rivals: Sequence[Question], metrics: dict[str, str], judged: Sequence[tuple[Sentence, Answers]]
) -> Standings:
    """Each sentence comes with its answers to the `rivals`."""
    common = [(sentence, own) for sentence, own in judged if all(x.is_known for x in own)]
    compared = [[own[i] for _, own in common] for i in range(len(rivals))]
    cells = [_cell(x, [own[i] for _, own in judged], compared[i]) for i, x in enumerate(rivals)]
    width = len(metrics)
    rows = [cells[i : i + width] for i in range(0, len(cells), width)]
    words = sum(len(sentence.words) for sentence, _ in common)
    single = sum(sentence.single_annotation for sentence, _ in common)
    table = Standings(metrics, rows, len(common), words, len(judged) - len(common), single)
    for i, target in enumerate(metrics) if common else ():
        pairs = zip(rows, compared[i::width], strict=True)
        column = [(row[i], answers) for row, answers in pairs if table.ranks(row)]
        table.differences[target] = list(_differences(column, table.size(cells[i])))
    return table
