"""Files as people save them read as clean ones do; wrong ones get one message with the cure."""

import codecs
import gzip
from fractions import Fraction

import pytest

import exactsp
from exactsp.notation import write_distribution
from exactsp.read.problem import read_problem

CLEAN = """space = "bio"

[distribution]
"B I" = 0.3
"B B" = 0.2
"B O" = 0.15
"O B" = 0.2
"O O" = 0.15
"""
FIGURE_1 = {"B I": "3/10", "B B": "1/5", "B O": "3/20", "O B": "1/5", "O O": "3/20"}
JSON = """{"Space": "BIO", "loss": null, "Counts":
  {"B I": 6, "b b": "4", "B,O": 3.0, "O B": 0.4e1, "O O": "6/2"}}"""


@pytest.fixture
def save(tmp_path):
    def write(content):
        path = tmp_path / "problem.toml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


def distribution(path):
    problem = read_problem(path)
    return write_distribution(problem.space, problem.p())


def table(space, entries, kind="counts"):
    return f'space = "{space}"\n[{kind}]\n' + "\n".join(entries.split("; "))


SAVED = {
    "clean": CLEAN,
    "bom": codecs.BOM_UTF8 + CLEAN.encode(),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16-le": CLEAN.encode("utf-16-le"),
    "utf-16-be": CLEAN.encode("utf-16-be"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "upper-case": CLEAN.upper(),
    "lower-case": CLEAN.lower(),
    "spaces": CLEAN.replace('"B I"', '  " B   I "\t').replace('"bio"', '" bio "'),
    "no-break-spaces": CLEAN.replace(" ", "\u00a0"),
    "full-width": CLEAN.replace("bio", "ｂｉｏ"),
    "commas": CLEAN.replace("B I", "B,I").replace("O B", "O, B"),
    "json": JSON,
    "json-utf-16": JSON.encode("utf-16"),
    **{x: CLEAN.replace("0.3", x) for x in ("3e-1", '"3/10"', '"30%"', '"30 %"', '"0,3"', "+0.30")},
}


@pytest.mark.parametrize("name", SAVED)
def test_reads_as_the_clean_file(name, save):
    assert distribution(save(SAVED[name])) == FIGURE_1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (table("multiclass", "cat = 3; Cat = 1"), {"cat": "3/4", "Cat": "1/4"}),
        (table("multiclass", "size = 1; loss = 1"), {"size": "1/2", "loss": "1/2"}),
        (table("multiclass", "1 = 1; 2 = 1_000"), {"1": "1/1001", "2": "1000/1001"}),
        (table("BIO", '"b-Per i-Per" = 1; "B-名 o" = 1'), {"B-Per I-Per": "1/2", "B-名 O": "1/2"}),
        (table("bio", '"B-e\u0301" = 1; "O" = 0'), {"B-é": "1"}),
        (table("Single_Root", '"0:root, 1:Obj" = 2'), {"0:root 1:Obj": "1"}),
        (table("bracketing", '"( (1,2) 3 )" = 2'), {"((1 2) 3)": "1"}),
    ],
)
def test_keys_and_labels(text, expected, save):
    assert distribution(save(text)) == expected


def test_decimals_are_read_as_written(save):
    text = table("bio", f"B = 0.5{'0' * 48}1; O = 0.4{'9' * 49}", "distribution")
    assert Fraction(distribution(save(text))["B"]) == Fraction(1, 2) + Fraction(1, 10**50)
    assert exactsp.space("bio", 1).distribution({"B": 0.3, "O": 0.7})["B"] == Fraction(3, 10)


REFUSED = {
    "sum": (CLEAN.replace("0.3", "0.29"), "99/100", "[counts]"),
    "negative": (CLEAN.replace("0.3", "-0.3"), "'B I'", "negative", "0 or more"),
    "infinite": (CLEAN.replace("0.3", "inf"), "'B I'", "finite"),
    "nan": (CLEAN.replace("0.3", "nan"), "'B I'", "finite"),
    "json-nan": ('{"space": "bio", "counts": {"B": NaN}}', "'B'", "finite"),
    "boolean": (CLEAN.replace("0.3", "true"), "'B I'", "a number"),
    "zero-division": (CLEAN.replace("0.3", '"3/0"'), "'B I'", "zero"),
    "all-zero": (table("bio", "B = 0"), "positive"),
    "ambiguous": (table("bio", 'B = "1,000"; O = 2'), "'B'", "ambiguous", "write 1000"),
    "twice": (CLEAN + '"B I" = 0\n', "B I", "twice", "keep one"),
    "twice-respelled": (CLEAN + '"b,i" = 0\n', "'B I'", "'b,i'", "keep one"),
    "twice-json": ('{"space": "bio", "counts": {"B": 1, "B": 1}}', "'B'", "twice"),
    "twice-like-a-place": (
        table("multiclass", 'a = 1; [cost."line 12"]; a = 1; [cost."line 12"]; a = 1'),
        "line 6,",
        "twice",
    ),
    "twice-like-a-whole-place": (
        table("multiclass", 'a = 1; ["(at line 1, column 2)"]; ["(at line 1, column 2)"]; a = 1'),
        "line 5,",
        "twice",
    ),
    "key-like-a-cause": ("twice = {}\ntwice.x = 1\n", "line 2,", "not valid TOML"),
    "json-place": ('{"space": "bio",\n"counts": {"line 9" 1}\n}', "line 2,", "not valid JSON"),
    "key-twice": ('Space = "bio"\n' + CLEAN, "'space'", "twice"),
    "tag-order": (CLEAN + '"O I" = 0\n', "'O I'", "word 2", "cannot follow O"),
    "unknown-tag": (CLEAN + '"O X" = 0\n', "'O X'", "word 2", "'X'"),
    "cycle": (table("multi-root", '"2 1" = 1'), "'2 1'", "word 1", "cycle"),
    "two-roots": (table("single-root", '"0 0" = 1'), "word 2", "second root"),
    "crossing": (table("projective-single-root", '"2 0 1" = 1'), "word 3", "crosses"),
    "lengths": (CLEAN + '"O O O" = 0\n', "'O O O'", "same length"),
    "size": ("size = 3\n" + CLEAN, "size is 3"),
    "key": (CLEAN.replace("distribution", "distrbution"), "did you mean 'distribution'"),
    "space": (CLEAN.replace("bio", "multiroot"), "did you mean 'multi-root'"),
    "dependency": (CLEAN.replace("bio", "dependency"), "single-root or multi-root"),
    "loss": ('loss = "seperable"\n' + CLEAN, "did you mean 'separable'"),
    "target": ('target = "haming"\n' + CLEAN, "did you mean 'hamming'"),
    "decoder": ('decoder = "gredy"\n' + CLEAN, "did you mean 'greedy'"),
    "code-as-loss": ('loss = "mine.py:loss"\n' + CLEAN, "unknown loss"),
    "key-in-table": (CLEAN + 'loss = "nll"\n', "'loss'", "move it to the top"),
    "both-tables": (CLEAN + '[counts]\n"B I" = 1\n', "keep one"),
    "no-table": ('space = "bio"\nsize = 2\n', "[distribution] or [counts]"),
    "empty-table": ('space = "bio"\n[counts]\n', "[counts] is empty"),
    "empty": ("", "is empty"),
    "no-space": (CLEAN.replace('space = "bio"', ""), '"space" is missing'),
    "unquoted": (CLEAN.replace('"B I"', "B I"), "line 4", "quotes"),
    "latin-1": (table("multiclass", '"é" = 1').encode("latin-1"), "line 3", "UTF-8"),
    "cost-gap": (table("multiclass", "a = 1; b = 1; [cost.a]; b = 1"), "'a'", "every pair"),
    "cost-negative": (
        table("multiclass", "a = 1; b = 1; [cost.a]; b = 1; [cost.b]; a = -1"),
        "the cost of 'a' for 'b' is negative",
    ),
    "size-in-table": (CLEAN + "size = 2\n", "'size'", "move it to the top"),
    "dotted-key": (table("multiclass", "v1.2 = 1"), "'v1'", "in quotes"),
    "fence": (f"```toml\n{CLEAN}```", "line 1", "Markdown"),
    "json-comma": ('{"space": "bio", "counts": {"B": 1,}}', "no comma before"),
    "json-null": ('{"space": "bio", "counts": {"B": null}}', "'B'", "no value"),
    "digits": (CLEAN.replace("0.3", "0." + "3" * 501), "'B I'", "500"),
    "long-integer": (table("bio", "B = " + "9" * 5000), "digits"),
    "exponent": (CLEAN.replace("0.3", "1e-999999999"), "'B I'", "500"),
    "huge-size": ("size = 1000000000\n" + CLEAN, "2000"),
    "huge-space": (
        'target = "hamming"\n' + table("permutation", '"1 2 3 4 5 6 7 8 9" = 1'),
        "50,000",
    ),
    "huge-file": (gzip.compress(b" " * (9 * 2**20), 1, mtime=0), "8 MiB"),
    "nested": ('{"space": ' + "[" * 100_000, "nested"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refused_in_one_line(name, save, command):
    content, *words = REFUSED[name]
    run = command("check", path := save(content), "--json")
    assert (run.status, run.out) == (2, "")
    (message,) = run.err.splitlines()
    for word in (str(path), *words):
        assert word in message


@pytest.mark.parametrize(
    ("label", "shown"),
    [
        *((label, label) for label in ("%", "_", "é", "名")),
        *((label, f'"{label}"') for label in ("[bold]", "[/]", ":smile:")),
        (r"\input{x}", r'"\\input{x}"'),
    ],
)
def test_a_label_is_never_read_as_markup(label, shown, save, command):
    run = command("check", save(table("multiclass", f"'{label}' = 2; other = 1")))
    assert run.status == 0
    assert ["predicts", shown] in [line.split() for line in run.out.splitlines()]


def test_a_label_cannot_steer_the_terminal(save, command):
    run = command("check", save(table("multiclass", r'"a\u001b[2J\u202e" = 2; b = 1')))
    assert r"a\x1b[2J\u202e" in run.out
    assert not {"\x1b", "\u202e"} & set(run.out)
