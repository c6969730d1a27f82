"""Corpus files as people save them, read by `exactsp audit`."""

import gzip
import json
import unicodedata

import pytest

import exactsp


def row(*cells):
    """A CoNLL-U line, from its ID, form, head and label."""
    number, form, head, label = [*map(str, cells), "dep"][:4]
    return "\t".join([number, form, "_", "_", "_", "_", head, label, "_", "_"]) + "\n"


def tree(*heads):
    return "".join(row(i, f"w{i}", head) for i, head in enumerate(heads, 1)) + "\n"


def tagged(*sentences):
    return "".join(
        "".join(f"w{i}\t{tag}\n" for i, tag in enumerate(tags.split(), 1)) + "\n"
        for tags in sentences
    )


def record(tokens, tags):
    return json.dumps({"id": "0", "tokens": tokens, "ner_tags": tags}) + "\n"


def pooled(audit):
    return {"|".join(sentence.words): sentence.counts for sentence in audit.sentences}


@pytest.fixture
def save(tmp_path):
    def write(content, name="corpus"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(save):
    return lambda content, space="bio", **keys: exactsp.audit_files(save(content), space, **keys)


WORDS = row(1, "Zoë", 2, "nsubj") + row(2, "left", 0, "root")


@pytest.mark.parametrize(
    "text",
    [
        WORDS + "\n",
        WORDS.rstrip("\n"),
        "# newdoc\n# text = Zoë left\n" + WORDS + "\n\n\n",
        row("1-2", "Zoëleft", "_") + WORDS,
        WORDS.replace("2\tleft", row("2-2", "left", "_") + "2\tleft"),
        WORDS + row("2.1", "went", "_"),
        WORDS.replace("\t", "  "),
        "1\tZoë\tZoë\tN\tNNP\t_\t2\tnsubj\t2\tSBJ\n2\tleft\tleave\tV\tVBD\t_\t0\troot\t0\tROOT\n",
    ],
    ids=["plain", "no-end", "comments", "range", "range-of-one", "empty-node", "spaces", "conll-x"],
)
def test_conll(read, text):
    assert pooled(read(text, "single-root")) == {"Zoë|left": {"2 0": 1}}
    assert pooled(read(text, "single-root", labelled=True)) == {"Zoë|left": {"2:nsubj 0:root": 1}}


def test_forms_with_spaces_are_one_word(read):
    text = row(1, "10 000", 0) + row(2, "#", 1) + "\n" + row(1, "10", 0) + row(2, "000 #", 1)
    assert pooled(read(text, "single-root")) == {"10 000|#": {"0 1": 1}, "10|000 #": {"0 1": 1}}


def test_labels_split_trees_only_when_asked(read):
    text = WORDS + "\n" + WORDS.replace("nsubj", "nsubj:pass")
    assert pooled(read(text, "single-root")) == {"Zoë|left": {"2 0": 2}}
    both = {"2:nsubj 0:root": 1, "2:nsubj:pass 0:root": 1}
    assert pooled(read(text, "single-root", labelled=True)) == {"Zoë|left": both}


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Zoë\tB-PER\nleft\tO\n", {}),
        ("Zoë B-PER\nleft   O", {}),
        ("Zoë\t\tB-PER\t\nleft \tO \n", {}),
        ("Zoë NNP B-NP B-PER\nleft VBD B-VP O\n", {}),
        ("Zoë B-PER NNP\nleft O VBD\n", {"column": 2}),
        ("Zoë\t\tB-PER\tO\nleft\t\tO\tO\n", {"column": 3}),
        ("-DOCSTART- -X- O\n\nZoë B-PER\nleft O\n", {}),
        ("-DOCSTART- -X- O\nZoë B-PER\nleft O\n", {}),
        ("\n\nZoë B-PER\nleft O\n \n\t\n\n", {}),
        ("# id 7\n# text = I\nZoë B-PER\nleft O\n", {}),
        ("Zoë 1\nleft 0\n", {"labels": ["O", "B-PER"]}),
        (record(["Zoë", "left"], ["B-PER", "O"]), {}),
        (record(["Zoe\u0308", "left"], [1, 0]) + "\n", {"labels": ["O", "B-PER"]}),
        (record(["Zoë", "left"], [1.0, 0.0]), {"labels": ["O", "B-PER"]}),
    ],
)
def test_tags(read, text, options):
    assert pooled(read(text, **options)) == {"Zoë|left": {"B-PER O": 1}}


def test_tokens_may_start_with_a_hash_or_hold_spaces(read):
    found = read("#nlp B-X\n# O\n\n# O\n#1 O\n\nNew York\tB-X\n")
    assert pooled(found) == {"#nlp|#": {"B-X O": 1}, "#|#1": {"O O": 1}, "New York": {"B-X": 1}}


@pytest.mark.parametrize(
    ("tags", "scheme"),
    [
        ("B-X I-X I-X B-X O B-Y", None),
        ("B-X I-X E-X S-X O S-Y", None),
        ("B-X I-X L-X U-X O U-Y", None),
        ("I-X I-X I-X B-X O I-Y", "iob1"),
    ],
)
@pytest.mark.parametrize(
    ("space", "spelled"), [("bio", "B-X I-X I-X B-X O B-Y"), ("bioes", "B-X I-X E-X S-X O S-Y")]
)
def test_schemes(read, tags, scheme, space, spelled):
    found = read(tagged(tags), space, scheme=scheme)
    assert ([s.counts for s in found.sentences], found.repaired) == ([{spelled: 1}], 0)


def test_iob1_is_suggested_but_not_assumed(read):
    found = read(tagged("I-X I-X O", "O I-X B-X", "O O O"))
    assert len(found.ill_formed) == 2
    assert "--scheme iob1" in found.warnings[0]
    assert read(tagged("B-X I-X O", "B-X O I-X", "B-X O O")).warnings == []


def test_a_column_for_each_annotator(read, save, command):
    text = "a B-X ? O B-X\nb I-X ? O I-X\n\nc O O ? O\nd O ? ? O\n"
    found = read(text, column="2-")
    assert pooled(found) == {"a|b": {"B-X I-X": 2, "O O": 1}, "c|d": {"O O": 2}}
    assert [entry[1:] for entry in found.ill_formed] == [(4, "word 2 has no tag")]
    assert pooled(read(text, column="2,4"))["a|b"] == {"B-X I-X": 1, "O O": 1}
    run = command("audit", save(text), "--space", "bio", "--annotators", "--jobs", 1, "--json")
    assert (run.json["annotations"], run.json["disputed"]) == (6, 1)


ENCODINGS = {
    "gzip": lambda text: gzip.compress(text.encode()),
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-unmarked": lambda text: text.encode("utf-16-be"),
    "nfd": lambda text: unicodedata.normalize("NFD", text).encode(),
}


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize(
    ("text", "space", "spelled"),
    [
        (WORDS, "single-root", "2 0"),
        ("Zoë B\nleft O\n", "bio", "B O"),
        ('{"tokens": ["Zoë", "left"], "ner_tags": ["B", "O"]}\n', "bio", "B O"),
    ],
    ids=["conllu", "columns", "jsonl"],
)
def test_encodings_are_pooled_together(save, encoding, text, space, spelled):
    files = [save(text, "a"), save(ENCODINGS[encoding](text), "b")]
    assert pooled(exactsp.audit_files(files, space)) == {"Zoë|left": {spelled: 2}}


def test_a_folder_gives_each_data_file_one_vote(save, tmp_path):
    first = save(tagged("B O"), "a.txt")
    save(tagged("O O"), "deeper/b.txt")
    for name in ("README.md", ".DS_Store", "report.html"):
        save("not a corpus", name)
    found = exactsp.audit_files([tmp_path, first], "bio")
    assert pooled(found) == {"w1|w2": {"B O": 1, "O O": 1}}


@pytest.mark.parametrize(
    ("space", "good", "bad"),
    [
        ("bio", tagged("B-PER O O"), tagged("O I-PER O")),
        ("bio", tagged("B-PER O O"), tagged("B-LOC I-PER O")),
        ("bio", tagged("S-PER O O"), tagged("B-PER O O")),
        ("multi-root", tree(0, 0, 1), tree(0, 3, 2)),
        ("multi-root", tree(0, 0, 1), tree(0, 2, 1)),
        ("multi-root", tree(0, 0, 1), tree(0, 1, 9)),
        ("multi-root", tree(0, 0, 1), tree(0, "_", 1)),
        ("single-root", tree(0, 1, 1), tree(0, 0, 1)),
        ("projective-single-root", tree(0, 1, 1), tree(2, 0, 1)),
    ],
)
def test_ill_formed_annotations_are_listed_and_left_out(save, command, space, good, bad):
    path = save(good + bad + good)
    run = command("audit", path, "--space", space, "--jobs", 1, "--json")
    counted = [run.json[key] for key in ("annotations", "ill_formed", "sentences", "disputed")]
    assert (run.status, counted) == (0, [3, 1, 1, 0])
    assert [(x["file"], x["line"]) for x in run.json["left_out"]] == [(str(path), 5)]
    assert f"{path}: line 5: ill formed" in run.err


def test_repair_counts_the_tags_it_changes(read):
    found = read(tagged("O I-X I-X I-Y", "O B-X I-X B-Y"), repair=True)
    assert pooled(found) == {"w1|w2|w3|w4": {"O B-X I-X B-Y": 2}}
    assert (found.repaired, found.ill_formed) == (2, [])


@pytest.mark.parametrize(
    ("space", "content", "message"),
    [
        ("single-root", row(1, "a", 0) + "2\tb\n", "line 2: 2 columns"),
        ("single-root", row(1, "a", 0) + row(2, "b", "x"), "line 2: the head, in column 7, is 'x'"),
        ("single-root", WORDS + WORDS, "line 3: the ID is '1', but this is word 3; is a blank"),
        ("bio", "a O\nb\n", "line 2: a tag is missing"),
        ("bio", "a,O\n", "line 1: a tag is missing from 'a,O'; set columns apart with tabs"),
        ("bio", "a O\nb NNP\n", "line 2: 'NNP' is not a tag"),
        ("bio", b"a O\nZo\xeb O\n", "line 2: not valid UTF-8"),
        ("bio", gzip.compress(b"a O\n", mtime=0)[:-6], "cannot be read"),
        ("bio", record(["a"], [1]), "line 1: the tag id '1' has no name; give --labels"),
        ("bio", record(["a", "b"], ["O"]), "line 1: it has 2 tokens but 1 tags"),
        ("bio", record(["a"], ["O"]) + "{\n", "line 2: not one JSON object"),
        ("bio", '[\n{"tokens": []}]', "line 1: not one JSON object on one line: this is a JSON"),
    ],
)
def test_an_unreadable_file_gives_its_line_and_cause(save, command, space, content, message):
    path = save(content)
    run = command("audit", path, "--space", space, "--jobs", 1, "--json")
    assert (run.status, run.out) == (2, "")
    assert f"{path}: {message}" in run.err


def test_missing_and_empty_files(save, command, tmp_path):
    for path, message in ((tmp_path / "absent", "cannot be read"), (save(""), "no annotations")):
        run = command("audit", path, "--space", "bio", "--jobs", 2)
        assert run.status == 2
        assert message in run.err


def test_a_file_that_shares_few_sentences_is_named(save):
    files = [save(tagged("O", "B O"), "a"), save(tagged("B", "B O"), "b")]
    assert exactsp.audit_files(files, "bio").warnings == []
    odd = save("w1 O\n\nx O\n\ny O\n", "c")
    (warning,) = exactsp.audit_files([*files, odd], "bio").warnings
    assert warning.startswith(f"{odd}: only 1 of its 3 sentences")


def test_single_annotations_draw_a_warning(save, command):
    run = command("audit", save(tagged("O", "B O")), "--space", "bio", "--jobs", 1)
    assert run.status == 0
    assert "warning: no sentence has two annotations" in run.err
