"""The table of losses, decoders and targets, from each sentence's answers."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

from exactsp.corpus.judging import Answer
from exactsp.corpus.question import Row, loss_name
from exactsp.corpus.results import Cell, Comparison, Sentence

Answers = Sequence[Sequence[Answer]]  # a sentence's, for each row and each target


def _complete(answers: Answers) -> bool:
    """A verdict alone is not enough: a regret that is not proved would be summed as 0."""
    return all(x.regret is not None or x.ill_formed for row in answers for x in row)


def _cell(row: Row, target: str, answers: Sequence[Answer], common: Sequence[int]) -> Cell:
    verdicts = Counter(answer.verdict for answer in answers)
    regrets = [answers[i].regret for i in common]
    return Cell(
        loss_name(row.loss),
        row.decoder,
        target,
        regret=sum((regret for regret in regrets if regret), Fraction(0)),
        consistent=verdicts["consistent"],
        tie=verdicts["tie"],
        inconsistent=verdicts["inconsistent"],
        undecided=verdicts["undecided"],
        ill_formed_outputs=sum(answer.ill_formed for answer in answers),
    )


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
    return Comparison(metrics, cells, len(common), words, len(sentences) - len(common))
