"""Nothing in a corpus file goes unexplained, and every remedy that a refusal offers works."""

import json
import re
import shlex
import zipfile
from fractions import Fraction

import pandas as pd
import pytest

import exactsp
from exactsp.corpus import running

WORDS = ["Ivy", "toured", "Leeds"]
VOTES = ["B-PER O B-LOC", "B-PER O B-LOC", "B-ORG O B-ORG", "B-PER O B-ORG", "B-LOC O B-ORG"]
CORPUS = [(WORDS, VOTES), (["It", "rained"], ["O O"] * 5)]
TALLY = {y: VOTES.count(y) for y in VOTES}
SHARES = {y: Fraction(n, 5) for y, n in TALLY.items()}
BOTH = {"Ivy toured Leeds": SHARES, "It rained": {"O O": 1}}
FIRST = {"Ivy toured Leeds": SHARES}
EVEN = {"Ivy toured Leeds": dict.fromkeys(TALLY, Fraction(1, 4))}
IDS = ["O", "B-PER", "B-ORG", "B-LOC"]
NAMES = ["a1", "a2", "a3", "a4", "a5"]

LONG = pd.DataFrame(
    {"s": s, "i": i + 1, "who": f"u{who}", "token": word, "tag": tag}
    for s, (words, votes) in enumerate(CORPUS)
    for who, tags in enumerate(votes)
    for i, (word, tag) in enumerate(zip(words, tags.split(), strict=True))
)
WIDE = pd.DataFrame(
    {"s": s, "token": word, **{name: y.split()[i] for name, y in zip(NAMES, votes, strict=True)}}
    for s, (words, votes) in enumerate(CORPUS)
    for i, word in enumerate(words)
)
BEST = pd.DataFrame(
    {"sent_id": 7, "rank": rank, "token": word, "tag": tag, "prob": n / 5}
    for rank, (y, n) in enumerate(TALLY.items())
    for word, tag in zip(WORDS, y.split(), strict=True)
)
NUMBERED = WIDE.assign(**{name: WIDE[name].map(IDS.index) for name in NAMES})
SKIPPED = WIDE.assign(a5=WIDE.a5.where(WIDE.s == 0))
LABELS = f"--annotators --labels {','.join(IDS)}"


def csv(frame, **keys):
    return frame.to_csv(**{"index": False, **keys})


def n_best(**numbers):
    """A record for each structure, with a number under each key."""
    records = [
        {"tokens": WORDS, "tags": y.split(), **{key: f(n) for key, f in numbers.items()}}
        for y, n in TALLY.items()
    ]
    return "".join(json.dumps(record) + "\n" for record in records)


def blocks(comment="", cell=""):
    """A block for each structure. `{}` stands for its probability."""
    text = ""
    for y, n in TALLY.items():
        rows = [f"{word}\t{tag}{cell}\n" for word, tag in zip(WORDS, y.split(), strict=True)]
        text += (comment + "".join(rows) + "\n").replace("{}", str(n / 5))
    return text


def side_by_side(cell="{0}"):
    rows = [
        [word, *(cell.format(y.split()[i], n / 5) for y, n in TALLY.items())]
        for i, word in enumerate(WORDS)
    ]
    return "".join(" ".join(row) + "\n" for row in rows)


@pytest.fixture
def audit(command, tmp_path):
    """The distribution of each sentence as the command reads it, or its refusal."""

    def run(text, flags="", name="corpus.csv", space="bio"):
        path = tmp_path / name
        path.write_text(text, encoding="utf-8")
        seen, whole = [], running.audit_files
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(
                running,
                "audit_files",
                lambda *args, **keys: seen.append(whole(*args, **keys)) or seen[-1],
            )
            done = command("audit", path, "--space", space, "--jobs", 1, *shlex.split(flags))
        if done.status == 2:
            return " ".join(done.err.split())
        assert not seen[0].ill_formed
        assert seen[0].read_as[0] in " ".join(done.out.split())
        return {" ".join(s.words): s.probabilities for s in seen[0].sentences}

    return run


TABLES = {
    "words last": (csv(WIDE[["s", *NAMES, "token"]]), "--annotators"),
    "sentences last": (csv(WIDE[["token", *NAMES, "s"]]), "--annotators"),
    "with pandas' index": (WIDE[["token", *NAMES, "s"]].to_csv(), "--annotators"),
    "named by letters": (csv(WIDE.assign(s=WIDE.s.map("ab".__getitem__))), "--annotators"),
    "one id a document": (csv(WIDE.assign(sent_id=0)), "--annotators"),
    "a language a word": (csv(WIDE.assign(lang=["en", "en", "de", "de", "en"])), "--annotators"),
    "Excel's separator": ("sep=;\r\n" + csv(WIDE, sep=";"), "--annotators"),
    "a note of two lines": (csv(WIDE.assign(note=['a,\n"b"', "", "", "", ""])), "--annotators"),
    "the same with tabs": (csv(WIDE.assign(note=["a\nb", *"cdef"]), sep="\t"), "--annotators"),
    "NA": (csv(SKIPPED, na_rep="NA"), "--annotators"),
    "ids with gaps": (csv(NUMBERED.assign(a5=NUMBERED.a5.where(WIDE.s == 0))), LABELS),
    "by name": (csv(WIDE), "--column a1,a2,a3,a4,a5"),
    "a row an annotator": (csv(LONG.drop(columns="i")), ""),
    "sorted by annotator": (csv(LONG.sort_values("who", kind="stable").drop(columns="i")), ""),
    "sorted by word": (csv(LONG.sort_values(["s", "i"], kind="stable")), ""),
    "no annotator's name": (csv(LONG[["s", "token", "tag"]]), ""),
    "only an index": (csv(LONG[["i", "token", "tag"]]), ""),
}


@pytest.mark.parametrize("name", TABLES)
def test_tables_as_people_save_them(audit, name):
    assert audit(*TABLES[name]) == BOTH


NESTED = {"tokens": WORDS, "hyps": [{"tags": y.split(), "prob": n / 5} for y, n in TALLY.items()]}
LISTS = {"tokens": WORDS, "tags": [y.split() for y in TALLY], "probs": [0.4, 0.2, 0.2, 0.2]}
WEIGHTED = {
    "a column": (blocks(cell="\t{}"), ""),
    "a table": (csv(BEST), ""),
    "a table without ranks": (csv(BEST.drop(columns="rank")), ""),
    "a comment": (blocks("# score = {}\n"), ""),
    "a bare comment": (blocks("# {}\n"), ""),
    "a comment over the columns": ("# 0.4 0.2 0.2 0.2\n" + side_by_side(), "--annotators"),
    "a column after each": (side_by_side("{0} {1}"), "--annotators"),
    "a key": (n_best(probability=lambda n: n / 6, logprob=lambda n: -1 / n), ""),
    "counts": (n_best(count=int), ""),
    "a nested key": (n_best(meta=lambda n: {"p": n / 7}), ""),
    "a list of objects": (json.dumps(NESTED), "--annotators"),
    "two lists": (json.dumps(LISTS), "--annotators"),
}


@pytest.mark.parametrize("name", WEIGHTED)
def test_probabilities_that_are_plainly_given_are_used(audit, name):
    assert audit(*WEIGHTED[name]) == FIRST


def test_a_flag_ignores_them(audit):
    assert audit(csv(BEST), "--ignore prob") == EVEN
    assert audit(blocks(cell="\t{}"), "--ignore 3") == EVEN


def test_numbers_that_cannot_be_weights_are_passed_over(audit):
    ranks = iter(range(9))
    assert audit(n_best(seconds=lambda n: 2.5, line=lambda n: next(ranks), id=int)) == EVEN


HEADS = ["0 1 1", "0 1 1", "0 1 2", "2 0 2", "3 0 2"]
TREES = {"Ivy toured Leeds": {y: Fraction(HEADS.count(y), 5) for y in HEADS}}
PARSED = pd.DataFrame(
    {"id": [1, 2, 3], "form": WORDS, **dict(zip(NAMES, map(str.split, HEADS), strict=True))}
)


def conll(row, comment=""):
    """The five trees. In `row`, {0} is the ID, {1} the word and {2} the head."""
    lines = []
    for y in HEADS:
        rows = [row.format(i + 1, WORDS[i], y.split()[i], min(i, 1)) for i in range(3)]
        lines += [comment + "\n".join(rows).replace(" ", "\t") + "\n"]
    return "\n".join(lines)


@pytest.mark.parametrize(
    "text",
    [
        csv(PARSED),
        csv(PARSED, sep="\t", header=False),
        csv(PARSED.assign(x="_", y="_", z="_"), sep="\t", header=False),
        csv(PARSED.assign(a6=None, a1=PARSED.a1.astype(float))),
        conll("{0} {1} _ _ _ _ {2} dep _ _", "# seconds = 1.5\n"),
    ],
)
def test_columns_of_heads_are_annotations(audit, text):
    assert audit(text, space="single-root") == TREES


AMBIGUOUS = {
    "several columns of tags": (csv(WIDE), "", "bio", "--annotators", BOTH),
    "lists of tags": (
        json.dumps({"tokens": WORDS, "tags": [y.split() for y in VOTES]}),
        "",
        "bio",
        "--annotators",
        FIRST,
    ),
    "votes": (n_best(votes=int), "", "bio", "--weights votes", FIRST),
    "scores": (blocks("# score = {}e1\n"), "", "bio", "--weights score", FIRST),
    "a column of scores": (blocks(cell="\t{}e1"), "", "bio", "--weights 3", FIRST),
    "logarithms": (n_best(logp=lambda n: -1 / n), "", "bio", "--ignore logp", EVEN),
    "a gap in the weights": (
        n_best(prob=lambda n: 0.5 if n > 1 else None),
        "",
        "bio",
        "--ignore prob",
        EVEN,
    ),
    "too few weights": (
        "# 0.4 0.6\n" + side_by_side(),
        "--annotators",
        "bio",
        "--ignore comment",
        EVEN,
    ),
    "sentences among ids": (
        csv(NUMBERED[["token", *NAMES, "s"]]),
        LABELS,
        "bio",
        "--sentence-column s",
        BOTH,
    ),
    "ids that come back": (
        csv(pd.concat([WIDE, WIDE])),
        "--annotators",
        "bio",
        "--sentence-column s",
        BOTH,
    ),
    "predicted heads": (
        conll("{0} {1} _ _ _ _ _ _ {3} {2} a b _ _"),
        "",
        "single-root",
        "--column 10",
        TREES,
    ),
    "projective heads": (
        conll("{0} {1} _ _ _ _ {3} a {2} b"),
        "",
        "single-root",
        "--column 9",
        TREES,
    ),
}


@pytest.mark.parametrize("name", AMBIGUOUS)
def test_a_refusal_names_flags_that_work(audit, name):
    text, flags, space, remedy, meant = AMBIGUOUS[name]
    refusal = audit(text, flags, space=space)
    offered = re.findall(r"--annotators|--[a-z-]+ [\w.]+(?:,[\w.]+)*", refusal)
    assert remedy in offered
    assert audit(text, f"{flags} {remedy}", space=space) == meant
    for other in offered:
        assert isinstance(audit(text, f"{flags} {other}", space=space), dict)


def test_remedies_that_change_the_file(audit):
    frame = pd.DataFrame({"tokens": [WORDS] * 5, "tags": [y.split() for y in VOTES]})
    assert "lists in its cells" in audit(csv(frame))
    assert audit(frame.to_json(orient="records", lines=True)) == FIRST
    assert "put a tab between them" in audit(blocks(cell="/{}"))
    quoted = 'token,tag\n",O\nIvy,B-PER\n",O\n'
    assert 'as """"' in audit(quoted)
    assert audit(quoted.replace('"', '""""')) == {'" Ivy "': {"O B-PER O": 1}}
    assert "mark no mentions" in audit("Ivy NOUN NOUN\nran VERB NOUN\n", "--annotators")


def test_a_workbook_is_named(command, tmp_path):
    with zipfile.ZipFile(path := tmp_path / "book.xlsx", "w") as book:
        book.writestr("xl/workbook.xml", "<workbook/>")
    assert re.search("a workbook.*as CSV", command("audit", path, "--space", "bio").err)


def test_the_tag_of_a_multiword_token_goes_to_its_words(audit):
    rows = ["1-3 dos ner=S-LOC", "1 d _", "2 o _", "3 s _", "4 x ner=O"]
    assert audit("\n".join(rows)) == {"d o s x": {"B-LOC I-LOC I-LOC O": 1}}


def test_comments_may_follow_a_header(audit):
    assert audit("token\ttag\n# sent_id = 1\nIvy\tB-PER\n") == {"Ivy": {"B-PER": 1}}


def test_spaces_around_a_token_are_no_part_of_it(audit):
    assert audit(n_best(count=int).replace('"Ivy"', '" Ivy "', 1)) == FIRST


def test_weights_across_files(tmp_path):
    paths = [tmp_path / name for name in "ab"]
    for path, tag, share in zip(paths, "BO", (0.7, 0.3), strict=True):
        path.write_text(f"# trust = {share}\nIvy {tag}\n")
    (sentence,) = exactsp.audit_files(paths, "bio").sentences
    assert sentence.probabilities == {"B": Fraction(7, 10), "O": Fraction(3, 10)}


def test_files_with_their_own_annotators_need_share_no_sentence(tmp_path):
    for name in "ab":
        (tmp_path / name).write_text(f"{name} B O\n")
    assert exactsp.audit_files(tmp_path, "bio", column="2-").warnings == []


@pytest.mark.parametrize(("space", "given"), [("bio", ["B", "O"]), ("multi-root", [0, 1])])
def test_pandas_missing_values_in_memory(space, given):
    skipped = pd.array([None, None], dtype="string")
    assert exactsp.audit([("a b", given), ("a b", skipped)], space).annotations == 1


def records(row):
    """A record for each sentence, from its words and its annotations."""
    found = (row(words, [y.split() for y in votes]) for words, votes in CORPUS)
    return "".join(json.dumps(record) + "\n" for record in found)


BY_WORD = LONG.sort_values(["s", "i"], kind="stable")
WHO = LONG.who.str[1].astype(int)
R_KEYS = {"index": True, "index_label": False, "quoting": 2}
LOOKALIKES = {
    "R's row names": (csv(WIDE, sep="\t", **R_KEYS), "--annotators"),
    "R's spaces": (csv(WIDE, sep=" ", **R_KEYS), "--annotators"),
    "annotators that count like words": (csv(BY_WORD.assign(who=WHO)), ""),
    "annotators that look like ids": (
        csv(LONG[["s", "token", "tag"]].assign(w=WHO)),
        f"{LABELS},I-PER",
    ),
    "annotators that look like tags": (csv(LONG.assign(who="u_" + LONG.who)), "--annotators"),
    "tags in a string": (
        records(lambda words, ys: {"tokens": words, "a": ys[:4], "b": " ".join(ys[4])}),
        "--annotators",
    ),
    "scores of spans": (
        records(lambda words, ys: {"tokens": words, "a": ys, "ents": [{"p": "?"}, {"p": 0.1}]}),
        "--annotators",
    ),
}


@pytest.mark.parametrize("name", LOOKALIKES)
def test_columns_that_look_like_others(audit, name):
    assert audit(*LOOKALIKES[name]) == BOTH


@pytest.mark.parametrize(
    "text",
    [
        blocks("# rank=1 prob={}\n"),
        blocks("# sent_id = 7, prob = {}\n"),
        blocks("# score {}\n"),
        blocks("# 0 {}\n"),
        csv(BEST.assign(prob=BEST.prob.where(BEST.token == "Leeds"))),
        csv(BEST, sep=";", decimal=","),
        n_best(count=int, _task_hash=lambda n: -987654321 * n),
    ],
)
def test_weights_wherever_they_stand(audit, text):
    assert audit(text) == FIRST


def test_each_nested_annotation_has_its_own_weight(audit):
    def record(*votes):
        own = {who: {"tags": [tag], "prob": p} for who, tag, p in votes}
        return json.dumps({"tokens": [votes[0][0]], "by": own}) + "\n"

    text = record(("a", "B", 0.75), ("b", "O", 0.25)) + record(("c", "B", 0.5), ("a", "O", 0.5))
    assert audit(text, "--annotators") == {"a": {"B": 0.75, "O": 0.25}, "c": {"B": 0.5, "O": 0.5}}


def test_ids_of_another_layer_are_no_annotation(audit):
    words = [f"w{i}" for i in range(24)]
    record = {"tokens": words, "pos": [1, 3, 2] * 8, "mask": [1] * 24, "ner_tags": [1] + [0] * 23}
    assert audit(json.dumps(record), LABELS) == {" ".join(words): {"B-PER" + " O" * 23: 1}}


def test_chunks_are_annotations_where_nothing_else_is(audit):
    assert audit("Ivy NN B-NP O\n", "--annotators") == {"Ivy": {"O": 1}}
    assert audit("Ivy NN B-NP B-NP\nran VB O I-NP\n", "--annotators") == {
        "Ivy ran": {"B-NP O": 0.5, "B-NP I-NP": 0.5}
    }


def test_the_last_columns_of_conll_are_watched_to_the_end(audit):
    early = conll("{0} {1} _ _ _ _ {2} a _ _") + "\n"
    late = conll("{0} {1} _ _ _ _ {2} a {3} b")
    assert "columns 7, 9 hold heads" in audit(early * 40 + late, space="single-root")
    text = "1 Ivy _ _ _ _ 0 a _ 0.75\n2 ran _ _ _ _ 1 a _ 0.75\n\n"
    text += "1 Ivy _ _ _ _ 2 a _ 0.25\n2 ran _ _ _ _ 0 a _ 0.25\n"
    found = audit(text.replace(" ", "\t"), space="single-root")
    assert found == {"Ivy ran": {"0 1": 0.75, "2 0": 0.25}}


def test_rows_that_cannot_be_grouped_are_refused(audit):
    assert "names each row's annotator" in audit(csv(BY_WORD.drop(columns="who")))
    named = LONG.rename(columns={"s": "sent_id"})
    mixed = named.iloc[[0, 15, 1, 16, 2, 17, 3, 18, 4, 5]]
    assert "sort them by column sent_id" in audit(csv(mixed))
    ends = "token,tag,last\n" + "a,O,no\nb,O,no\nc,O,no\nd,O,yes\n" * 2
    assert "put blank lines there" in audit(ends)
    assert audit(ends.replace("yes\n", "yes\n\n")) == {"a b c d": {"O O O O": 1}}
