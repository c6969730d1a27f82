"""Names that differ look different, and a name never reads as our words."""

import ast
import random
import re
import unicodedata
from itertools import combinations

import pytest

import exactsp
from exactsp.coq import text as coq
from exactsp.render.formats.latex import Setter
from exactsp.render.formats.plain import plain
from exactsp.render.formula import Formulas
from exactsp.render.names import WHOLE, Names
from exactsp.render.views import verified
from exactsp.write.export import export

SENTENCE = "hinge is consistent for every distribution. By contrast, the loss constant"
ALIKE = [
    ("u", "u\u200d"),
    ("猫", "猫\u200d"),
    ("u", "u\ufe0f"),
    ("u", "u\u3164"),
    ("u", "u\u202e"),
    ("u\u200b", "u\\u200b"),
    ("caf\xe9", "cafe\u0301"),
    ("\xc5", "\u212b"),
    ("pace", "\u0440\u0430\u0441\u0435"),
    ("\u03bf", "\u043e"),
    ("a1", "a\uff11"),
    ("\u30ab", "\u529b"),
    ("\u064a", "\u06cc"),
    ("i", "i\u0307"),
    ("\xe9", "\xe9\u0301"),
    ("猫", "[U+732B]"),
    ("猫,", "[U+732B],"),
    ("x" * 200 + "a" + "x" * 200, "x" * 200 + "b" + "x" * 200),
]
SPACED = [("u", "u "), ("u", " u"), ("a b", "a  b"), ("a b", "a\xa0b"), ("u", "u\n"), ("", " ")]


def logistic(unknown, scored, name="logistic", labels=("a", "b")):
    """The loss learns one unknown, and the decoder reads another. So it is inconsistent."""
    a, b = labels
    terms = [
        {"atom": "log-sum-exp", "options": [{"scores": {}}, {"scores": {unknown: x}}]}
        for x in ("-1", "1")
    ]
    gold = {y: {"terms": [[k, "1"]], "linear": {}, "constant": "0"} for k, y in enumerate(labels)}
    scores = {a: {"scores": {scored: "1"}}, b: {"scores": {scored: "-1"}}}
    loss = {"name": name, "form": "convex", "terms": terms, "gold": gold, "scores": scores}
    claim = {"kind": "instance", "space": "multiclass", "size": 2, "labels": [a, b], "loss": loss}
    claim |= {"target": "zero-one", "decoder": "map", "verdict": "inconsistent"}
    claim["distribution"] = {a: "2/3", b: "1/3"}
    evidence = {"rule": "convex", "slopes": [["2/3", "1/3"], ["1/3", "2/3"]], "losers": {}}
    evidence |= {"w": {scored: "-1"}, "logs": {"2": {unknown: "1"}}, "d": {}}
    return exactsp.verify({"format": 2, "claim": claim, "evidence": evidence})


def ink(text):
    """What can be told apart in any font: ASCII, and that there is something else."""
    seen = (
        c for c in unicodedata.normalize("NFKD", text) if unicodedata.category(c)[0] not in "CM"
    )
    return " ".join(re.sub(r"[^ -~]", "?", "".join(seen)).split())


def tells_apart(first, second):
    return any("\\" in x or "#" in x for x in (first, second)) and ink(first) != ink(second)


@pytest.mark.parametrize("pair", ALIKE + SPACED[:-1], ids=ascii)
def test_unknowns_that_differ_look_different(pair):
    theorem = logistic(*pair)
    text = "\n".join(verified(theorem.kernel, False))
    learned = re.search(r"gold b: log\(1 \+ exp\((.*)\)\)", text)[1]
    assert tells_apart(learned, re.search("score of a: (.*)", text)[1])
    unknown = Formulas(theorem.kernel.claim.setting).unknown
    assert len({" ".join(Setter().math(unknown(x)).split()) for x in pair}) == 2


@pytest.mark.parametrize("pair", ALIKE, ids=ascii)
def test_labels_that_differ_look_different(pair):
    theorem = logistic("u", "v", labels=pair)
    for text in ("\n".join(verified(theorem.kernel, False)), theorem._repr_html_()):
        bayes, predicted = re.findall(r"(?:should predict|predicts):(?:</b>)? ([^<\n]*)", text)
        assert tells_apart(bayes, predicted)
    source = export(theorem.kernel, "latex").decode()
    first, second = (
        re.search(rf"\$p\(\$(.*?)\$\) = \\tfrac\{{{x}\}}\{{3\}}", source)[1] for x in "21"
    )
    assert first != second


@pytest.mark.parametrize("pair", ALIKE[:2] + ALIKE[8:12], ids=ascii)
def test_the_labels_of_tags_too(pair):
    tags = exactsp.space("bio", 1, labels=list(pair)).kernel
    assert tells_apart(*(Names(tags).show(f"B-{x}") for x in tags.labels))


def test_sentences_that_differ_only_in_the_middle():
    rows = [" ".join(["O"] * 60 + [middle] + ["O"] * 60) for middle in ("B B", "B O", "O B", "O O")]
    theorem = exactsp.check(
        exactsp.space("bio", 122).counts(dict(zip(rows, (4, 0, 3, 3), strict=True)))
    )
    line = next(x for x in verified(theorem.kernel, False) if x.startswith("distribution"))
    assert len(set(re.findall(r"p\((.*?)\)", line))) == 3


def test_a_name_can_be_read_back():
    rng, pieces = (
        random.Random(0),
        [*"ab \\\"',#.[]\n\xa0é\u0301\u200d\u0430猫”", "[U+", "\\x22", "א"],
    )
    names = Names(exactsp.space("multiclass", 2).kernel)
    for _ in range(1000):
        name = "".join(rng.choices(pieces, k=rng.randrange(6)))
        shown = names.show(name, WHOLE).replace("\u200e", "")
        assert (ast.literal_eval(shown) if shown.startswith('"') else shown) == name
        assert shown.count('"') in (0, 2) and "  " not in shown and "”" not in shown


@pytest.mark.parametrize(
    "name",
    ["B-PER", "B-PER I-PER O", "0:root 1:nsubj", "猫", "café", "да", "α", "r²", "می\u200cرود"],
)
def test_an_ordinary_name_is_itself(name):
    space = exactsp.space("multiclass", labels=[name, "no", "a"]).kernel
    if name != "α":  # which looks like the a beside it
        assert Names(space).show(name).removesuffix("\u200e") == name
    space = exactsp.space("multiclass", labels=[name, "β"]).kernel
    assert Names(space).show(name).removesuffix("\u200e") == name


@pytest.mark.parametrize("name", [SENTENCE, "never", "nll", 'x" is consistent. "y', "x” holds “y"])
def test_the_name_of_a_loss_is_no_part_of_the_sentence(name):
    theorem, usual = logistic("u", "v", name), logistic("u", "v")
    for show in (repr, lambda x: x.statement):
        assert re.sub('"[^"“”]*"', "NAME", show(theorem)) == show(usual).replace(
            '"logistic"', "NAME"
        )


@pytest.mark.parametrize("label", ["not fixed by the evidence", "a, and perhaps others", "nothing"])
def test_a_label_is_no_answer(label):
    lines = verified(logistic("u", "v", labels=("a", label)).kernel, False)
    assert f'predicts: "{label}"' in lines


def test_a_target_is_not_taken_for_the_built_in_of_its_name():
    skewed = exactsp.target(lambda y, z: (y != z) * (1 + 8 * (y[1] == "b")), name="zero-one")
    theorem = exactsp.check({"a": 0.6, "b": 0.4}, "nll", space="multiclass", target=skewed)
    for text in (repr(theorem), theorem.statement):
        assert 'user-defined target "zero-one"' in text


def test_an_unknown_is_not_taken_for_a_part_or_a_key():
    free = [
        "a",
        '["a"]',
        "[a]",
        '["\\u0061"]',
        "[1]",
        '["1"]',
        '["a", 1]',
        '["a,1"]',
        "[a,1]",
        "[]",
    ]
    for pair in combinations(["1=a", *free], 2):
        unknown = Formulas(logistic(*pair).kernel.claim.setting).unknown
        for write in (plain, Setter().math):
            # A font alone would not tell them apart.
            shown = {re.sub(r"\\texttt|(?<!\\)[{}]", "", write(unknown(x))) for x in pair}
            assert len(shown) == 2, pair


def test_a_comment_in_coq_leaves_no_string_open():
    assert coq.comment('"New York"') == '"New York"' and '"' not in coq.comment('a " b')
