"""The table of losses, decoders and targets, from each sentence's answers."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from math import ceil, floor, isqrt

from exactsp.corpus.judging import Answer
from exactsp.corpus.question import Row, loss_name
from exactsp.corpus.results import Cell, Comparison, Difference, Interval, Sentence, regret_of

Answers = Sequence[Sequence[Answer]]  # a sentence's, for each row and each target
STRICT = "inconsistent"  # no tie-break avoids the failure
HOEFFDING = Fraction(7378, 1000)  # just over 2 log(2 / 0.05), for 95% on two sides


def paired_interval(differences: Sequence[Fraction], size: int) -> Interval:
    """100 * sum(differences) / size, and its interval, rounded outwards to three places.

    Hoeffding's inequality on the signs of the differences, given their magnitudes. Unlike a normal
    interval or a bootstrap, it holds however few are not zero.
    """
    points = [Fraction(100 * x, size) for x in differences if x]
    if not points:
        return Interval(Fraction(0), Fraction(0), Fraction(0))
    square = HOEFFDING * sum(x * x for x in points)
    margin = Fraction(isqrt(floor(square * 10**18)) + 1, 10**9)
    mean = sum(points, Fraction(0))
    low, high = floor(1000 * (mean - margin)), ceil(1000 * (mean + margin))
    return Interval(mean, Fraction(low, 1000), Fraction(high, 1000))


def _complete(answers: Answers) -> bool:
    """A verdict alone is not enough: a regret that is not proved would be summed as 0."""
    return all(x.regret is not None or x.ill_formed for row in answers for x in row)


def _cell(row: Row, target: str, answers: Sequence[Answer], common: Sequence[int]) -> Cell:
    verdicts = Counter(answer.verdict for answer in answers)
    strict, ties = (regret_of([answers[i] for i in common], x) for x in (STRICT, "tie"))
    return Cell(
        loss_name(row.loss),
        row.decoder,
        target,
        regret=strict + ties,
        consistent=verdicts["consistent"],
        tie=verdicts["tie"],
        inconsistent=verdicts["inconsistent"],
        undecided=verdicts["undecided"],
        ill_formed_outputs=sum(answer.ill_formed for answer in answers),
        strict_regret=strict,
        tie_regret=ties,
    )


def _differences(table: Comparison, column: int, compared: Sequence[Answers]) -> list[Difference]:
    """Each ranked row against the first of those with the least regret."""
    cells = {r: row[column] for r, row in enumerate(table.rows) if table.ranks(row)}
    best, *others = sorted(cells, key=lambda r: cells[r].regret)
    found = []
    for r in others:
        pairs = [(own[r][column], own[best][column]) for own in compared]
        unlike = [(x, y) for x, y in pairs if x != y]
        gaps = [(x.regret or Fraction(0)) - (y.regret or 0) for x, y in unlike]
        strict = [regret_of([x], STRICT) - regret_of([y], STRICT) for x, y in unlike]
        intervals = (paired_interval(x, table.size(cells[r])) for x in (gaps, strict))
        found.append(Difference(cells[r], cells[best], sum(map(bool, gaps)), *intervals))
    return found


def tabulate(
    rows: Sequence[Row],
    metrics: dict[str, str],
    sentences: Sequence[Sentence],
    answers: Sequence[Answers],
) -> Comparison:
    common = [i for i, own in enumerate(answers) if _complete(own)]
    cells = [
        [_cell(row, target, [x[r][t] for x in answers], common) for t, target in enumerate(metrics)]
        for r, row in enumerate(rows)
    ]
    words = sum(len(sentences[i].words) for i in common)
    single = sum(sentences[i].single_annotation for i in common)
    table = Comparison(metrics, cells, len(common), words, len(sentences) - len(common), single)
    if common:
        for column, target in enumerate(metrics):
            table.differences[target] = _differences(table, column, [answers[i] for i in common])
    return table
