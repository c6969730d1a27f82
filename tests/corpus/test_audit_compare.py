"""An audit's regret: its total, the table of `--compare`, weights, and a loss of your own."""

import csv
import pickle
import random
import re
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from itertools import product
from math import log, prod, sqrt
from multiprocessing.reduction import ForkingPickler
from pathlib import Path

import pytest

import exactsp
from exactsp.corpus import file_loss, judging, terminal, wording
from exactsp.corpus.comparison import paired_interval
from exactsp.prove import enclosure
from exactsp.prove.long import evidence
from exactsp.render.formats.terminal import to_string

TREES = (Path(__file__).parents[2] / "docs" / "examples" / "trees", "--space", "single-root")
CLASH = {"B I O": 2, "B O O": 1, "O O O": 2}  # the separable loss fails, and the NLL does not
STRAY = {"B-X I-X": 3, "O B-X": 2, "O O": 2}  # greedy gives O I-X
SMOOTHED = """
from fractions import Fraction
from multiprocessing.reduction import ForkingPickler
import exactsp

def smoothed(w, y):
    total = 0
    for i, gold in y.items():
        tags = w.values(i)
        total += exactsp.logsumexp(w[i, tag] for tag in tags) - w[i, gold] / 2
        total -= sum(w[i, tag] for tag in tags) * Fraction(1, 2 * len(tags))
    return total
"""


def corpus(*sentences):
    """Each sentence gets words of its own."""
    return [
        ([f"w{i}"] * len(y.split()), y)
        for i, counts in enumerate(sentences)
        for y in Counter(counts).elements()
    ]


def write_tags(path, *sentences):
    lines = []
    for words, y in corpus(*sentences):
        lines += [*map(" ".join, zip(words, y.split(), strict=True)), ""]
    path.write_text("\n".join(lines))
    return path, "--space", "bio"


def cells(found):
    return {cell[:3]: cell for row in found.comparison.rows for cell in row}


def mentions(y):
    found = re.finditer(r"B\S*( I\S*)*", y)
    return {(y[: x.start()].count(" "), x[0]) for x in found}


def cost(target, y, z):
    if target == "f1":
        size = len(mentions(y)) + len(mentions(z))
        return Fraction(len(mentions(y) ^ mentions(z)), size or 1)
    wrong = sum(a != b for a, b in zip(y.split(), z.split(), strict=True))
    return wrong if target == "hamming" else min(wrong, 1)


def brute_regret(everything, counts, decoder, target, pick=max):
    """Of the separable loss; None if greedy may give something ill formed."""
    votes = Counter(part for y in counts.elements() for part in enumerate(y.split()))
    combine = prod if decoder == "map" else sum
    outputs = everything
    if decoder == "greedy":
        columns = zip(*(y.split() for y in counts), strict=True)
        outputs = [" ".join(y) for y in product(*map(set, columns))]
    scores = {z: combine(votes[part] for part in enumerate(z.split())) for z in outputs}
    best = max(scores.values())
    predicted = [z for z in outputs if scores[z] == best]
    if not set(predicted) <= set(everything):
        return None
    risks = {z: sum(n * cost(target, y, z) for y, n in counts.items()) for z in everything}
    return Fraction(pick(risks[z] for z in predicted) - min(risks.values()), counts.total())


@pytest.mark.parametrize(
    ("name", "labels", "metrics"),
    [
        ("bio", ["X", "Y"], ["exact match", "token accuracy", "span F1"]),
        ("single-root", None, ["exact match", "UAS"]),
        pytest.param("multi-root", ["a", "b"], ["exact match", "LAS"], marks=pytest.mark.slow),
    ],
)
@pytest.mark.slow
def test_the_table_matches_enumeration(name, labels, metrics):
    rng = random.Random(1)
    everything = exactsp.space(name, 3, labels=labels).structures
    sentences = [Counter(rng.choices(rng.sample(everything, 5), k=7)) for _ in range(16)]
    found = exactsp.audit(corpus(*sentences), name, compare=True)
    table = found.comparison
    assert list(table.metrics.values()) == metrics
    assert (table.sentences, table.words, table.left_out) == (16, 48, 0)
    assert any(cell.ill_formed_outputs for cell in cells(found).values())
    each = {}
    for (loss, decoder, target), cell in cells(found).items():
        if loss == "nll":
            spaces = (exactsp.space(name, 3, labels=labels).counts(x) for x in sentences)
            regrets = [exactsp.check(p, loss, target=target).regret for p in spaces]
        else:
            regrets = [brute_regret(everything, x, decoder, target) for x in sentences]
            lucky = [brute_regret(everything, x, decoder, target, min) for x in sentences]
            ties = sum(x for x, best in zip(regrets, lucky, strict=True) if best == 0)
            assert (cell.tie_regret, cell.strict_regret) == (ties, cell.regret - ties)
        each[cell] = regrets
        assert cell.regret == sum(filter(None, regrets))
        assert (cell.consistent, cell.ill_formed_outputs) == (regrets.count(0), regrets.count(None))
        assert table.points(cell) == 100 * cell.regret / (48 if target == "hamming" else 16)
    for target, differences in table.differences.items():
        assert len(differences) == 2
        for x in differences:
            gaps = [a - b for a, b in zip(each[x.cell], each[x.least], strict=True) if a != b]
            scale = Fraction(100, 48 if target == "hamming" else 16)
            assert (x.differing, x.total.points) == (len(gaps), scale * sum(gaps))
            assert x.strict.points == scale * (x.cell.strict_regret - x.least.strict_regret)
            margin = scale * sqrt(2 * log(40) * sum(gap**2 for gap in gaps))
            ends = x.total.points - margin, x.total.points + margin
            assert x.total[1:] == pytest.approx(ends, abs=0.002)
    first = table.rows[0][0]
    assert (found.strict_regret, found.tie_regret) == (first.strict_regret, first.tie_regret)
    assert replace(found, comparison=None) == exactsp.audit(corpus(*sentences), name)


def test_the_command_says_what_to_change(command, tmp_path):
    arguments = "audit", *write_tags(tmp_path / "tags", CLASH, STRAY, {"O": 1}), "--jobs", 1
    plain, compared = command(*arguments, "--json"), command(*arguments, "--json", "--compare")
    assert (plain.json["regret"], "comparison" in plain.json) == ("1/5", False)
    parts = [plain.json[x] for x in ("strict_regret", "tie_regret", "single_annotation")]
    assert parts == ["1/5", "0", 1]
    sizes = compared.json["compared"]
    assert "a CRF without transitions" in sizes.pop("nll")
    assert sizes == {"sentences": 3, "words": 6, "left_out": 0, "single_annotation": 1}
    statistics = compared.json["statistics"]
    assert statistics["winners"] == {"zero-one": [], "hamming": [], "f1": []}
    interval = {"points": "20/3", "low": "-5721/500", "high": "991/40"}  # 6.667 ± 18.108
    assert statistics["differences"][0] == {
        **{"cell": 0, "least": 9, "differing": 1, "total": interval, "strict": interval}
    }
    assert len(compared.json["comparison"]) == 12
    assert compared.json["comparison"][6] == {
        **{"loss": "separable", "decoder": "greedy", "target": "zero-one", "regret": "1/5"},
        **{"consistent": 1, "tie": 0, "inconsistent": 2, "undecided": 0, "ill_formed_outputs": 1},
        **{"strict_regret": "1/5", "tie_regret": "0"},
    }
    shown = " ".join(command(*arguments, "--compare").out.split())
    assert "Total regret 1/5 over 3 sentences: 6.667 points of exact match." in shown
    assert shown.count("1 of 3 sentences has a single annotation.") == 2
    assert "On exact match, the data show no winner." in shown
    assert "separable with map loses 6.667 [-11.442, 24.775] more" in shown
    assert "(a statistic, not a theorem)" in shown
    assert "separable greedy (6.667) (0) (6.667) 1" in shown
    assert "each sentence's F1" in shown


@pytest.mark.parametrize("sizes", [[1], [1] * 3, [1] * 8, [1, 1, 1, 2, 2, 3, 5, 9], [1] * 7 + [40]])
@pytest.mark.parametrize("chance", [Fraction(1, 2), Fraction(4, 5), Fraction(19, 20)])
def test_the_interval_covers_however_few_sentences_differ(sizes, chance):
    """Exactly, over every pattern of signs. Each is positive with the given chance."""
    truth = 100 * (2 * chance - 1) * sum(sizes) / 1000
    covered = 0
    for signs in product((1, -1), repeat=len(sizes)):
        gaps = [Fraction(sign * x) for sign, x in zip(signs, sizes, strict=True)]
        _, low, high = paired_interval(gaps, 1000)
        if low <= truth <= high:
            covered += prod(chance if sign > 0 else 1 - chance for sign in signs)
    assert covered >= Fraction(95, 100)


@pytest.mark.parametrize(("copies", "winners"), [(3, []), (7, []), (8, [("nll", "map")])])
def test_a_winner_needs_enough_sentences(copies, winners):
    table = exactsp.audit(corpus(*[CLASH] * copies, {"O": 2}), "bio", compare=True).comparison
    assert [cell[:2] for cell in table.winners("zero-one")] == winners
    assert sum(line[2][1] for line in wording.tables(table)[0][2]) == len(winners)
    assert ("loses least" in next(iter(wording.conclusions(table)))) == bool(winners)


def test_a_winner_must_be_told_from_every_other_row():
    table = exactsp.audit(corpus(*[CLASH] * 8, STRAY), "bio", compare=True).comparison
    near, far = table.differences["zero-one"]
    unclear = near._replace(total=near.total._replace(low=0))
    assert table.winners("zero-one") == [near.least]
    assert replace(table, differences={"zero-one": [unclear, far]}).winners("zero-one") == []


def test_ties_and_single_annotations_are_shown_apart(tmp_path):
    tied = {"B O B": 1, "O O O": 1}  # all four mixtures tie, and two are never seen
    found = exactsp.audit(corpus(CLASH, tied, {"B": 1}, {"O": 1, "I": 1}), "bio", compare=True)
    assert (found.strict_regret, found.tie_regret) == (Fraction(1, 5), Fraction(1, 2))
    assert found.single_annotation == found.comparison.single_annotation == 2
    replace(found, read_as=["<words> in column 1"]).export(tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "&lt;words&gt; in column 1" in page
    for text in (page, " ".join(to_string(terminal.summary(found)).split())):
        assert "Strict failures cost 5.000, and ties 12.500" in text
        assert "5.000 + 12.500" in text
        assert "2 of 4 sentences have a single annotation" in text
        assert "a CRF without transitions" in text


@pytest.mark.parametrize(
    ("space", "y", "said"),
    [
        ("bioes", "S", "is a CRF without transitions"),
        ("bio-bigram", "B", "is a CRF with transitions"),
        ("multi-root", "0", "is a tree CRF"),
    ],
)
def test_the_comparison_says_which_crf_it_means(space, y, said):
    found = exactsp.audit(corpus({y: 2}), space, compare=True)
    assert said in " ".join(to_string(terminal.summary(found)).split())


def test_greedy_cannot_win_by_skipping_its_ill_formed_outputs():
    counts = {"B-X I-X": 3, "O B-X": 2, "O O": 2, "B-Y O": 0}
    found = exactsp.audit(corpus(counts), "bio", compare=True)
    table = found.comparison
    assert not any("greedy" in x for x in wording.conclusions(table))
    assert all(x.cell.decoder != "greedy" != x.least.decoder for x in table.differences["f1"])
    assert "greedy may give an ill-formed output for 1 sentence" in wording.notes(table)[-1]
    alone = exactsp.audit(corpus(counts), "bio", decoder="greedy")
    assert (alone.regret, alone.without_regret) == (0, 1)
    assert wording.total_regret(alone) == ["No regret is proved."]


@pytest.mark.parametrize("verdict", ["undecided", "inconsistent"])
def test_a_sentence_of_unknown_regret_is_left_out_of_every_row(monkeypatch, verdict):
    prove = judging._Prover.prove

    def vague(self, question, certify):
        proved = prove(self, question, certify)
        if (question.loss, question.target, self.space.size) != ("nll", "hamming", 3):
            return proved
        if verdict == "undecided":
            raise exactsp.Undecided("too hard")
        return proved._replace(outcome=proved.outcome._replace(verdict=verdict, regret=None))

    monkeypatch.setattr(judging._Prover, "prove", vague)
    found = exactsp.audit(corpus(CLASH, {"B O": 1}), "bio", compare=True)
    table, first = found.comparison, found.comparison.rows[0][0]
    assert (table.sentences, table.words, table.left_out) == (1, 2, 1)
    assert (found.regret, first.regret, first.inconsistent) == (Fraction(1, 5), 0, 1)
    assert getattr(cells(found)["nll", "map", "hamming"], verdict) == 1
    assert "leaves out 1 sentence" in " ".join(wording.notes(table))
    nothing = exactsp.audit(corpus(CLASH), "bio", compare=True).comparison
    assert "nothing to compare" in " ".join(wording.conclusions(nothing))
    assert wording.tables(nothing)[0][2][0][2] == ("-", False)


def test_each_optimum_is_found_once(monkeypatch):
    calls = Counter()

    def count(module, name):
        function = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *x: calls.update([name]) or function(*x))

    count(enclosure, "evidence")
    count(evidence, "maximum")
    exactsp.audit(corpus(CLASH, CLASH), "bio", compare=True)
    assert calls == {"evidence": 1, "maximum": 2}  # of the product, and of the sum


def test_a_tiny_loss_is_not_shown_as_none():
    shown = map(wording.points, [Fraction(0), Fraction(1, 10**9), Fraction(2, 3), Fraction(100)])
    assert list(shown) == ["0", "<0.001", "0.667", "100.000"]
    assert wording.number(Fraction(34431558379, 434072100)) == "about 79.32"


def test_f1_is_for_tags_of_any_length(command, tmp_path):
    short = {"B O": 1, "O B": 1, "O O": 1}
    long = {y + " O" * 60: n for y, n in short.items()}
    arguments = "audit", *write_tags(tmp_path / "tags", long), "--jobs", 1, "--target", "f1"
    regret = exactsp.check(exactsp.space("bio", 2).counts(short), target="f1").regret
    assert command(*arguments, "--json").json["regret"] == str(regret) != "0"
    assert "not the corpus's" in " ".join(command(*arguments).out.split())
    run = command("audit", *TREES, "--target", "f1")
    assert (run.status, "UAS or LAS" in run.err) == (2, True)
    assert not re.search("cost|FILE.py", command("audit", "--help").out.split("--target")[1][:80])


def test_weights_make_the_distribution(tmp_path):
    weights = {"B I O": Fraction(2, 5), "B O O": Fraction(1, 5), "O O O": Fraction(3, 10)}
    triples = [("a b c", y, weight) for y, weight in weights.items()]
    triples += [("a b c", "O O O", Fraction(1, 40))] * 2
    found = exactsp.audit(triples + [("d e f", y, 1) for _, y, _ in triples], "bio")
    sentence, equal = found.sentences
    assert sentence.counts == equal.counts == {"B I O": 1, "O O O": 3, "B O O": 1}
    assert (sentence.bayes, sentence.predicted, equal.bayes) == (["B I O"], ["B O O"], ["O O O"])
    assert (sentence.mode_probability, found.regret) == (Fraction(8, 19), Fraction(4, 19))
    assert sentence.theorem.distribution["B O O"] == sentence.probabilities["B O O"]
    found.export(tmp_path)
    with (tmp_path / "sentences.csv").open(encoding="utf-8-sig") as file:
        row = next(csv.DictReader(file))
    assert (row["annotations"], row["mode_count"], row["mode_probability"]) == ("5", "1", "8/19")
    assert "has probability 8/19" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_the_weight_of_an_ill_formed_annotation_is_left_out():
    triples = [("a", "B", 1), ("a", "O", 3), ("a", "I", 9)]
    (sentence,) = exactsp.audit(triples, "bio").sentences
    assert sentence.probabilities == {"O": Fraction(3, 4), "B": Fraction(1, 4)}


@pytest.fixture
def smoothed(tmp_path):
    (tmp_path / "loss.py").write_text(SMOOTHED)
    return f"{tmp_path / 'loss.py'}:smoothed"


@pytest.mark.parametrize("loss", ["own", "one-vs-all"])
def test_a_loss_sees_the_labels_of_the_whole_corpus(smoothed, loss):
    loss = file_loss.load(smoothed) if loss == "own" else loss
    counts = {y.replace("B", "B-X").replace("I", "I-X"): n for y, n in CLASH.items()}
    tied = {"B-X O B-X": 2, "O O O": 2, "B-X O O": 1, "O O B-X": 1}
    for own in (counts, tied):
        sentence = exactsp.audit(corpus(own, {"B-Y": 1}), "bio", loss).sentences[0]
        whole = exactsp.check(exactsp.space("bio", 3, labels=["X", "Y"]).counts(own), loss)
        assert (sentence.verdict, sentence.regret) == (whole.verdict, whole.regret)
    assert sentence.theorem.certificate["claim"]["labels"] == ["X", "Y"]


def test_a_token_wise_loss_runs_at_any_length_in_several_processes(command, tmp_path, smoothed):
    long = {y + " O" * 40: n for y, n in CLASH.items()}
    arguments = *write_tags(tmp_path / "tags", long, CLASH), "--loss", smoothed, "--compare"
    run = command("audit", *arguments, "--jobs", 2, "--json", "--out", tmp_path / "out")
    assert (run.status, run.json["regret"], "lists every" in run.err) == (0, "2/5", False)
    assert [x["loss"] for x in run.json["comparison"][-4:]] == ["nll", *["smoothed"] * 3]
    assert run.json["compared"]["left_out"] == 0
    verdicts = [exactsp.verify(x).verdict for x in (tmp_path / "out").glob("*.cert.json")]
    assert verdicts == ["inconsistent"] * 2


def test_a_fresh_process_loads_the_loss_from_its_file(monkeypatch, smoothed):
    file_loss.make_sendable()
    sent = ForkingPickler.dumps(file_loss.load(smoothed))
    monkeypatch.setattr(file_loss, "_LOADED", {})
    assert pickle.loads(sent).name == "smoothed"


def test_class_weights_may_name_the_labels_of_the_corpus():
    weight = {"B-X": 3, "I-X": 3, "O": 1}

    def weighted(w, y):
        normalisers = {i: exactsp.logsumexp(w[i, tag] for tag in w.values(i)) for i in y}
        return sum(weight[y[i]] * (normalisers[i] - w[i, y[i]]) for i in y)

    (sentence,) = exactsp.audit(corpus({"B-X O": 1, "O O": 2}), "bio", weighted).sentences
    assert (sentence.predicted, sentence.regret) == (["B-X O"], Fraction(1, 3))
    with pytest.raises(exactsp.InputError, match="returns None"):
        exactsp.audit(corpus({"B-X O": 1}), "bio", lambda w, y: None)
