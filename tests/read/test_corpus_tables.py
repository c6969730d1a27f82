"""The shapes in which corpora are published: what each column is, and what is refused."""

import json
import random
from fractions import Fraction

import numpy as np
import pytest

import exactsp
from exactsp import InputError
from exactsp.read.corpus import conllu


def tabs(text):
    """Rows are written with `/` between them, and `;` for a tab."""
    return text.replace(";", "\t").replace("/", "\n") + "\n"


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def pooled(audit):
    return {"|".join(sentence.words): sentence.counts for sentence in audit.sentences}


def warnings(audit):
    return [warning for warning in audit.warnings if "no sentence has two" not in warning]


@pytest.fixture
def read(tmp_path):
    """Audit a folder that has a file for each text."""

    def run(*texts, space="bio", suffix="", **keys):
        paths = [tmp_path / f"{i}{suffix}" for i in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text, encoding="utf-8")
        return exactsp.audit_files(paths, space, **keys)

    return run


IVY = {"Ivy|ran": {"B-PER O": 1}}


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("1;Ivy;B-PER/2;ran;O", {}),
        ("0 Ivy B-PER/1 ran O", {}),
        ("41;Ivy;B-PER/42;ran;O", {}),
        ("3-1;0-3;Ivy;B-PER/3-2;4-7;ran;O", {}),
        ("1;Ivy;B-PER/2;ran;O", {"column": "2-"}),
        ("1;Ivy;1/2;ran;0", {"labels": "O,B-PER"}),
        ("1;B-PER;Ivy/2;O;ran", {"column": 2}),
        ("# sent_id = a/1;Ivy;B-PER;-;kim/2;ran;O;-;-", {"column": 3}),
        ("#;source;[2020]/1;Ivy;B-PER/2;ran;O", {}),
        ("doc 0 0 Ivy NNP B-PER/doc 0 1 ran VBD O", {}),
        ("B-PER;0;3;Ivy/O;4;7;ran", {}),
        ("B-PER Ivy/O ran", {}),
        ("B-PER;0;3;Ivy/O;4;7;ran", {"column": 1, "token_column": 4}),
        ("NNP;Ivy;B-PER/VBD;ran;O", {"token_column": 2}),
        (";Ivy;B-PER/;ran;O", {}),
        ("  Ivy B-PER/  ran O", {}),
        ("Ivy B-PER;/ran O;", {}),
        ("Ivy;NNP B-PER/ran;VBD O", {}),
        ("Ivy;B-PER/ran O", {}),
        ("Ivy;B-PER;/ran;O;", {"column": "2-"}),
        ("Ivy B-PER sure/ran O", {"column": 2}),
        ("Token;Tag/Ivy;B-PER/ran;O", {}),
        ("token tag//Ivy B-PER/ran O", {}),
        (";word;label/0;Ivy;B-PER/1;ran;O", {}),
        ("pos;word;ner;note/NNP;Ivy;B-PER;x/VBD;ran;O;y", {}),
        ('"word";"tag"/"Ivy";"B-PER"/"ran";"O"', {}),
        ("# global.columns = ID UPOS FORM NE/1;X;Ivy;B-PER/2;X;ran;O", {}),
        ("# by team B/Ivy B-PER/ran O", {}),
        ("# team B/Ivy X B-PER/ran X O", {}),
        ("word;tag;sure/Ivy;1;yes/ran;0;no", {"labels": "O,B-PER"}),
        ("# team B/Ivy;X;B-PER/ran;X;O", {}),
        ("# sent_id = 1;;/Ivy;X;B-PER/ran;X;O", {}),
        ("1-2;Ivyran;_;_/1;Ivy;_;ne=B-PER|x=y/2;ran;_;_/2.1;off;_;_", {}),
        ("Ivy PER-B/ran O", {}),
        ("Ivy B_PER/ran O", {}),
        ("[CLS] -100/Ivy 1/ran 0/[SEP] -100", {"labels": "O,B-PER"}),
        ("Ivy B-PER/ran O", {"labels": "PER,LOC"}),
    ],
)
def test_the_words_and_tags_are_found(read, text, options):
    found = read(tabs(text), **options)
    assert (pooled(found), found.ill_formed, warnings(found)) == (IVY, [], [])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a B-X/ I-X/b O", {"a||b": {"B-X I-X O": 1}}),
        ("a B-X// O//b O", {"a": {"B-X": 1}, "": {"O": 1}, "b": {"O": 1}}),
        ("a;N;B-X/ ;SP;O/;SP;O/b;N;O/c;V;O", {"a| ||b|c": {"B-X O O O O": 1}}),
        ("a b;B-Job Title/c;I-Job Title", {"a b|c": {"B-Job_Title I-Job_Title": 1}}),
        ("a B-X/b M-X/c E-X/d S-X", {"a|b|c|d": {"B-X I-X I-X B-X": 1}}),
        ('";";O/"a";";O', {'"|"a"': {"O O": 1}}),
        ('a;O/"b";O', {'a|"b"': {"O O": 1}}),
        ('a;O/"""";O/",";O', {'a|"|,': {"O O O": 1}}),
        ("I PRP O/O UH O", {"I|O": {"O O": 1}}),
        ("word NN O/a NN B-X", {"word|a": {"O B-X": 1}}),
        ("1990 CD O//7 CD B-X", {"1990": {"O": 1}, "7": {"B-X": 1}}),
        ("52 NN O/7 NN B-X", {"52|7": {"O B-X": 1}}),
        ("w1 NN O/w2 NN B-X", {"w1|w2": {"O B-X": 1}}),
        ("#nlp;N;O", {"#nlp": {"O": 1}}),
        ("# # O/a NN B-X", {"#|a": {"O B-X": 1}}),
        ("Sentence #;Word;Tag/s1;a;O/;b;B-X/s2;c;O", {"a|b": {"O B-X": 1}, "c": {"O": 1}}),
        ("id;token;tag/7;a;O/7;c;O/7;d;O/8;f;O/8;g;O", {"a|c|d": {"O O O": 1}, "f|g": {"O O": 1}}),
        ("1 a O/2 c O/3 d O/1 f O/2 g O", {"a|c|d": {"O O O": 1}, "f|g": {"O O": 1}}),
        ("* O/* O//a O//b O", {"*|*": {"O O": 1}, "a": {"O": 1}, "b": {"O": 1}}),
    ],
)
def test_unusual_cells(read, text, expected):
    assert pooled(read(tabs(text))) == expected


@pytest.mark.parametrize("delimiter", ",;\t")
def test_csv(read, delimiter):
    text = 'token|kim|lee\nIvy|B-PER|O\n","|O|O\n||\nran|O|\n'.replace("|", delimiter)
    expected = {"Ivy|,": {"B-PER O": 1, "O O": 1}, "ran": {"O": 1}}
    assert pooled(read(text, suffix=".csv", column="2-")) == expected


def test_an_empty_cell_stays_in_place(read):
    found = read(tabs("a;B-X;B-Y/b;O;//c;O;/d;O//e;;O/f;-;O"), column="2-3")
    assert pooled(found) == {"a|b": {"B-X O": 1}, "c|d": {"O O": 1}, "e|f": {"O O": 1}}
    assert [entry.reason for entry in found.ill_formed] == ["word 2 has no tag"]


def test_annotators_pass_over_a_column_of_notes(read):
    found = read(tabs("Ivy;NNP;B-PER;O;sure/ran;VBD;O;O;"), column="2-")
    assert pooled(found) == {"Ivy|ran": {"B-PER O": 1, "O O": 1}}
    assert found.read_as == ["Columns: words in 1; tags in 3, 4; not needed: 2, 5"]


def test_columns_that_cannot_change_the_result_are_passed_over(read):
    for text in ("Ivy NN B-NP B-PER/ran VB B-VP O", "1;Ivy;B-PER;B-ORG;kim/2;ran;O;-;-"):
        assert pooled(read(tabs(text))) == IVY
    assert pooled(read(tabs("Ivy B-PER B-PER/ran O O"))) == IVY


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("_;B-X/_;O//_;O/_;O", "masked.*--align"),
        ("1;[TOK];N;B-X/2;[TOK];V;O", "masked.*--align"),
        ("_ B-X/_ O/. O", "masked.*--align"),
        ("Our corpus;/token;tag/a;O", "line 2: .* header, it must be first"),
        ("sent_id;kim/1;O/1;O", "no column holds the words"),
        ("Wort Anna/a O", "header"),
        ("XXX B-X/XXX O", "masked.*--align"),
        ("1 B-X/2 O", "counts the words.*--align"),
        ("s1;a;B-X/s1;b;O", "--token-column"),
        ("New York B-LOC/won O", "line 1: .* has 3 columns, but other rows have 2"),
        ("a O/b O//New York B-LOC", "line 4: .* has 3 columns"),
        ("a;B-X,B-Y", "a list"),
        ("a;B-X|B-Y", "a list"),
        ("a;O/b;B-X B-Y", "a list"),
        ("a PERSON/b O", "line 1: 'PERSON' is not a tag"),
        ("a B-NP O/b B-VP PERSON", "line 2: .*IO scheme"),
        ("a B-NP 0/b B-VP 1", "the tag id '0' has no name"),
        ("a B-NP ?/c B-VP ?", "no annotations"),
        ("a (ORG*/b *)", "brackets"),
        ("a;B-X;O;n/b;O;O;x", "columns 2, 3 hold tags"),
        ("1;a;_;_;_;_;0;root;_;_", "CoNLL-U with no tags"),
        ("a O/# sent_id = 2/b O", "blank line missing"),
        ("a I-X", "none of its annotations is well formed.*iob1"),
        ('{"tokens": ["a"], "tags": ["O"], "labels": ["B-X"]}', "columns tags, labels hold tags"),
        ('{"text": "a", "spans": []}', "offsets"),
        ('[/ [/  {/"text": "a"}]]', "JSON array"),
    ],
)
def test_refusals_name_their_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(tabs(text))


def test_a_masked_part_of_a_corpus(read):
    plain = "".join(f"a{i} O\nb O\n\n" for i in range(9))
    assert "masked" in warnings(read(plain + "_ O\n_ O\n\n_ B\n_ O\n"))[0]
    with pytest.raises(InputError, match="line 28: the words are masked"):
        read(plain + "".join("_ O\n" * n + "\n" for n in (2, 3, 4)))


def test_a_stray_file_in_a_folder(tmp_path):
    (tmp_path / "a.bio").write_text("a O\n")
    (tmp_path / "a.txt").write_text("a\n")
    with pytest.raises(InputError, match=r"name the \*.bio files instead of the folder"):
        exactsp.audit_files(tmp_path, "bio")


@pytest.mark.parametrize("key", ["tags", "labels", "ner_tags"])
def test_json_keys(read, key):
    assert pooled(read(lines({"tokens": ["Ivy", "ran"], key: ["B-PER", "O"]}))) == IVY


def test_skipped_pieces_still_tell_sentences_apart(read):
    records = [
        {"tokens": ["<s>", "Ad", end], "tags": [-100, "B", -100]} for end in ("a", "a", "am")
    ]
    assert [s.counts for s in read(lines(*records)).sentences] == [{"B": 2}, {"B": 1}]


@pytest.mark.parametrize(
    "text",
    [
        "# global.columns = ID FORM HEAD DEPREL/1;we;2;a/2;won;0;b",
        "# global.columns = DEPREL HEAD FORM ID//a;2;we;1/b;0;won;2",
        "# global.columns = ID LEMMA FORM U X F HEAD DEPREL D M/1;_;we;_;_;_;2;a;_;_/"
        "2;_;won;_;_;_;0;b;_;_",
        "ID;FORM;HEAD;DEPREL/1;we;2;a/2;won;0;b",
        "1;we;_;_;_;_;_;_;2;2;a;x;_;_;A0/2;won;_;_;_;_;_;_;0;0;b;x;Y;win.01;_",
        "1 we _ _ _ _ _ _ 2 _ a _ _ _/2 won _ _ _ _ _ _ 0 _ b _ _ _",
        "1;we;_;_;_;_;_;_;_;2;_;a;_;_/2;won;_;_;_;_;_;_;_;0;_;b;_;_",
        "1;we;we;PRP;O;2;a/2;won;win;VBD;O;0;b",
        "1;we;_;_;_;_;2;a;_;_;*/2;won;_;_;_;_;0;b;_;_;1",
        "we;PRP;2;a/won;VBD;0;b",
    ],
)
def test_layouts_of_trees(read, text):
    found = read(tabs(text), space="single-root", labelled=True)
    assert pooled(found) == {"we|won": {"2:a 0:b": 1}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# global.columns = ID FORM/1;a", "names no HEAD"),
        ("1;a;_;_;_;_;_;_;_;_", "none of its annotations is well formed; at line 1, .* no head"),
        ("1;a;_;_;_;_;1;_;_;_", "none of its annotations is well formed"),
        ("1;_;_;_;_;_;0;_;_;_/2;_;_;_;_;_;1;_;_;_", "masked"),
        ("1;a;0;2/2;b;1;0", "columns 3, 4 hold heads"),
        ('{"tokens": ["a"], "heads": [0]}', "not from JSON"),
    ],
)
def test_refusals_of_trees(read, text, message):
    with pytest.raises(InputError, match=message):
        read(tabs(text), space="single-root")


@pytest.mark.parametrize("seed", range(200))
def test_the_fast_reading_of_trees_agrees_with_the_slow(read, monkeypatch, seed):
    rng = random.Random(seed)
    rows = []
    for number in range(4):
        rows += [f"# sent_id = {number}"]
        rows += [f"{i}\tw{i}\t_\t_\t_\t_\t{i - 1}\tdep\t_\t_" for i in range(1, 4)] + [""]
    for _ in range(2):
        i = rng.randrange(len(rows))
        extra = ["", " ", "# note", "1-2" + "\t_" * 9, "2.1" + "\t_" * 9]
        edits = [("\t", " "), ("\t", "\t\t"), ("\t_", ""), ("w", "w "), ("\t1\t", "\t_\t")]
        if rng.random() < 0.6:
            rows.insert(i, rng.choice(extra))
        else:
            rows[i] = rows[i].replace(*rng.choice(edits), 1)
    rows += ["1\tlast\t_\t_\t_\t_\t1\tdep\t_\t_"]  # ill formed, so that its line is reported

    def outcome():
        try:
            found = read("\n".join(rows), space="single-root", labelled=True)
        except InputError as error:
            return str(error)
        return pooled(found), found.ill_formed

    fast = outcome()
    monkeypatch.setattr(conllu, "_regular", lambda *arguments, **keys: None)
    assert outcome() == fast


def test_align_by_position(read):
    first, second = tabs("_;B/_;O//_;?/_;?//_;O/_;O"), tabs("_;O/_;O//_;O/_;B//_;O/_;O")
    found = read(first, second, align="position")
    assert [s.counts for s in found.sentences] == [{"B O": 1, "O O": 1}, {"O O": 2}, {"O B": 1}]
    with pytest.raises(InputError, match=r"has 1 sentences, but .* has 3"):
        read(first, tabs("_;O/_;O"), align="position")
    with pytest.raises(InputError, match=r"line 1: the sentence has 1 words, but .* has 2"):
        read(first, tabs("_;O//_;O//_;O"), align="position")


def test_align_by_id(read):
    first = tabs("# sent_id = 7/a;B//# sent_id = 8/a;O")
    second = lines({"id": 8, "tokens": ["A"], "tags": ["O"]})
    found = read(first, second, align="id")
    assert [s.counts for s in found.sentences] == [{"B": 1}, {"O": 2}]
    assert "the words at line 1 differ" in found.warnings[0]
    with pytest.raises(InputError, match="line 1: the sentence has no sent_id"):
        read(tabs("a;O"), align="id")
    tree = tabs("# sent_id = 1/1;_;_;_;_;_;0;_;_;_//# sent_id = 2/1;_;_;_;_;_;0;_;_;_")
    assert read(tree, tree, space="multi-root", align="id").totals["sentences"] == 2


def weighted(kind, *weights):
    if kind == "json":
        return "".join(f'{{"tokens": ["a"], "tags": ["O"], "prob": {x}}}\n' for x in weights)
    row = "a\tO" if kind == "columns" else "1\ta\t_\t_\t_\t_\t0\troot\t_\t_"
    return "".join(f"# prob = {x}\n{row}\n\n" for x in weights)


@pytest.mark.parametrize(
    ("kind", "space"), [("json", "bio"), ("columns", "bio"), ("", "multi-root")]
)
def test_weights(read, kind, space):
    text = weighted(kind, "0.1", "0.20000000000000000001", "1e-2", "0")
    found = read(text, space=space, weights="prob")
    (sentence,) = found.sentences
    assert list(sentence.weights.values()) == [Fraction("0.31000000000000000001")]
    assert list(sentence.counts.values()) == [3]
    assert "weight 0 are left out" in found.warnings[0]
    assert read(text, space=space).sentences == found.sentences
    assert read(text, space=space, ignore="prob").sentences[0].weights is None
    for weight, message in (("-1", "negative"), ("NaN", "finite"), ("0", "has the weight 0")):
        with pytest.raises(InputError, match=message):
            read(weighted(kind, weight), space=space, weights="prob")
    with pytest.raises(InputError, match="the sentence has no 'score'"):
        read(text, space=space, weights="score")


def test_labels_fix_the_label_set(read):
    with pytest.raises(InputError, match="line 3: the label 'Y' is not in --labels"):
        read(tabs("a B-X//b B-Y"), labels="O,B-X,I-X")
    with pytest.raises(InputError, match="the label 'A' is not in"):  # the same in every run
        read(tabs("a B-D/b B-A/c B-C/d B-B"), labels="O,B-X,I-X")
    tree = tabs("1;a;_;_;_;_;0;root;_;_")
    assert read(tree, space="multi-root", labelled=True, labels="root,obj").annotations == 1
    with pytest.raises(InputError, match="the label 'root' is not in --labels"):
        read(tree, space="multi-root", labelled=True, labels="obj")
    with pytest.raises(InputError, match="give --labelled"):
        read(tree, space="multi-root", labels="root")


def test_only_repairs_that_succeed_are_counted(read):
    found = read(tabs("a I-X/b O//a I-X/b ?"), repair=True)
    assert (found.repaired, len(found.ill_formed)) == (1, 1)


def test_one_small_file_of_slips_is_no_reason_to_change_the_scheme(read):
    good = tabs("a B-X/b B-X")
    (warning,) = read(good, good, tabs("a I-X/b O")).warnings
    assert "none of its annotations is well formed" in warning
    assert "iob1" not in warning
    with pytest.raises(InputError, match="none of its annotations"):
        read(good, tabs("a O/b ?"))


def test_arrays_and_schemes_in_memory():
    words = np.array(["a", "b"])
    trees = [(words, np.array([2, 0]), np.float32(0.1)), (words, [2.0, 0.0], Fraction(1, 5))]
    assert exactsp.audit(trees, "single-root").sentences[0].weights == {"2 0": Fraction(3, 10)}
    tags = [(words, np.array(["B-X", "L-X"])), (words, ["U-X", "O"])]
    assert pooled(exactsp.audit(tags, "bio")) == {"a|b": {"B-X I-X": 1, "B-X O": 1}}
    ids = [(words, np.array([1, -100]))]
    assert pooled(exactsp.audit(ids, "bio", labels=["O", "B-X"])) == {"a": {"B-X": 1}}


@pytest.mark.parametrize(
    "annotations",
    [
        None,
        "corpus.txt",
        [{"tokens": ["a"], "ner_tags": ["O"]}],
        [("a",)],
        [(None, "O")],
        [("a", None)],
        [("a", np.zeros((1, 2)))],
        [({"a"}, "O")],
        [("a", "O", "much")],
        [("a", "O", -1)],
        [("a", "O", 1), ("a", "O")],
        [("a", [0])],
    ],
    ids=str,
)
def test_anything_else_in_memory_is_an_input_error(annotations):
    with pytest.raises(InputError):
        exactsp.audit(annotations, "bio")


def test_a_matrix_is_not_taken_for_the_weights_of_parts():
    with pytest.raises(InputError, match="names of parts"):
        exactsp.space("multi-root", 2).argmax([[1, 0, 3], [1, 2, 0]])
