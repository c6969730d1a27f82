"""Exported theorems compile, say what they should, and stop compiling when they are made false.

Nearly all of coqc's time goes to the library, so most files here share one compiled copy of it.
The default run compiles one file; the others are marked slow.
"""

import ast
import json
import random
import re
import shlex
from fractions import Fraction
from itertools import product
from pathlib import Path

import pytest

import exactsp
from exactsp.coq.compiler import objection
from support import brute
from support.coq import REAL_AXIOMS, axioms, changed, code, coqc, export

SAMPLES = Path(__file__).parents[1] / "samples" / "format-1"
FIGURE_1 = {"B I": 6, "B B": 4, "B O": 3, "O B": 4, "O O": 3}
FIGURE_2 = {"0 1": 4, "0 0": 3, "2 0": 3}
HOSTILE = ["*)Axiom(*", '"', "(*", "é\u202e", "*)"]
LISTED = ["k a a", "k a b", "k b a", "k b c", "k c a"]
SPACES = [
    ("multiclass", 1, None),
    ("multiclass", 3, None),
    ("bio", 1, None),
    ("bio", 4, None),
    ("bio", 3, ["PER", "LOC"]),
    ("multi-root", 1, None),
    ("multi-root", 4, None),
    ("multi-root", 2, ["a", "b", "c"]),
    ("single-root", 1, ["a", "b"]),
    ("single-root", 4, None),
    ("single-root", 3, ["a", "b"]),
]
needs_coqc = pytest.mark.needs("coqc")


def prove(name, counts, loss="separable", *, size=None, labels=None, structures=None, **setting):
    size = size or (None if structures else len(next(iter(counts)).split()))
    space = exactsp.space(name, size, labels=labels, structures=structures)
    total = sum(counts.values())
    p = space.distribution({y: Fraction(x, total) for y, x in counts.items()})
    return exactsp.check(p, loss, **setting)


@needs_coqc
@pytest.mark.slow
def test_theorem_2_compiles_alone_on_the_axioms_of_the_reals(command, tmp_path):
    prove("bio", FIGURE_1).export(tmp_path / "t.json")
    out = tmp_path / "theorem_2.v"
    assert command("export", tmp_path / "t.json", "--to", "coq", "--out", out).status == 0
    done = coqc(tmp_path, "theorem_2", out.read_text())
    assert done.returncode == 0, done.stderr
    assert set() < axioms(done.stdout) <= REAL_AXIOMS


def test_the_statement_comes_first_and_is_about_every_minimiser():
    text = export(prove("bio", FIGURE_1))
    head = text[: text.index("End Claim.")]
    assert len(head.splitlines()) < 100
    assert "Structured" not in head
    assert "Definition mode : structure := [0; 1].  (* B I *)" in head
    assert "(exists w, minimiser w) /\\\n" in head
    assert "forall w, minimiser w -> forall y, predicts w y -> p y < p mode." in head
    assert text.endswith("Print Assumptions main.\n")
    assert not re.search(r"\b(Admitted|admit|Axiom|Parameter|Conjecture|Unset)s?\b", text)


@pytest.mark.slow
@needs_coqc
def test_the_general_theorems_hold_on_the_axioms_of_the_reals(compiler):
    names = ["gibbs", "nll_enclosure", "separable_enclosure", "theorem_1", "equations_3_and_4"]
    others = ["low_noise", "separable_predicts", "separable_certificate", "nll_certificate"]
    everything = ", ".join(f"@{x}" for x in [*names, *others])
    after = f"""
        From Coq Require Import List Reals. Require Import Sums Softmax Structured.
        Local Open Scope R_scope.
        Section Any.
          Context n values Y (S : space n values Y) p (D : distribution Y p).
          Check theorem_1 n values Y S p D : forall v,
            (forall y, In y Y -> softmax Y (score n v) y = p y) ->
            minimises (risk Y p (nll n Y)) v /\\ forall w, minimises (risk Y p (nll n Y)) w ->
              (forall y, In y Y -> softmax Y (score n w) y = p y) /\\
              forall y z, predicts n Y w y -> In z Y -> p z <= p y.
          Let r := risk Y p (separable n values).
          Check equations_3_and_4 n values Y S p D : forall w, minimises r w -> forall i v,
            In i (seq 0 n) -> In v (values i) -> softmax (values i) (w i) v = marginal Y p i v.
          Check low_noise n values Y S p D : forall m, In m Y -> 1 / 2 < p m ->
            exists w0, forall w, r w <= r w0 -> forall y, predicts n Y w y -> y = m.
        End Any.
        Definition everything := ({everything}).
        Print Assumptions everything.
    """
    compiler.build(["Structured"])
    done = compiler.together([], after)
    assert done.returncode == 0, done.stderr
    assert set() < axioms(done.stdout.partition("Axioms:")[2]) <= REAL_AXIOMS


def cases():
    """A theorem, its verdict, and whether its statement is about exact minimisers."""
    trees = exactsp.space("single-root", 3).structures
    figure_3 = dict.fromkeys(trees, 1) | {"0 1 1": 6, "0 1 2": 4, "3 0 2": 4}
    for name, counts in (("bio", FIGURE_1), ("multi-root", FIGURE_2)):
        yield prove(name, counts), "inconsistent", True
        yield prove(name, counts, "nll"), "consistent", True
    yield prove("single-root", figure_3), "inconsistent", True
    yield exactsp.verify(SAMPLES / "enclosure.cert.json"), "consistent", False  # irrational
    yield exactsp.verify(SAMPLES / "inference-trees.cert.json"), "consistent", True
    for loss in ("separable", "nll"):
        yield prove("multiclass", {"1": 2, "2": 2, "3": 1}, loss, size=3), "consistent", True
        yield prove("multi-root", {"0": 1}, loss), "consistent", True
        yield prove("multi-root", {"0 1 2 3": 1}, loss), "consistent", False
        yield prove("bio", {"B I": 10**40, "O O": 1}, loss), "consistent", False
        yield prove("bio", {"B I": 10**30 + 1, "O O": 10**30}, loss), None, False
        counts = {"k a a": 3, "k a b": 3, "k b c": 4}
        yield prove("explicit", counts, loss, structures=LISTED), None, False
        counts = {"0:a 1:a": 4, "0:b 1:b": 3, "0:b 1:a": 2}
        yield prove("single-root", counts, loss, labels=["a", "b"]), "inconsistent", False
    square = ["a a", "a b", "b a", "b b"]
    counts = dict(zip(square, (8, 1, 6, 7), strict=True))
    yield prove("explicit", counts, "nll", structures=square), "inconsistent", True

    # Long numbers, and a margin as small as they allow.
    close = {y: 10**90 + i for i, y in enumerate(trees)}
    for loss in ("separable", "nll"):
        yield prove("multiclass", {"1": 3**200, "2": 3**200 + 1}, loss, size=2), "consistent", True
        theorem = prove("single-root", close | {"0 1 1": 10**90 + 11}, loss)
        yield theorem, theorem.verdict, loss == "separable"

    wide = [" ".join([f"v{i:02}"] * 40) for i in range(20)]
    yield prove("explicit", {wide[19]: 2, wide[0]: 1}, structures=wide), "consistent", False

    # Any positive multiple of a direction is as good to the kernel.
    steep = prove("bio", {"B I": 2, "O O": 1}, "nll").certificate
    assert steep["evidence"]["d"]
    steep["evidence"]["d"] = {c: x + "0" * 50 for c, x in steep["evidence"]["d"].items()}
    yield exactsp.verify(steep), "consistent", False


@pytest.mark.slow
@needs_coqc
def test_each_space_loss_and_verdict_compiles(compiler):
    texts = []
    for theorem, verdict, attained in cases():
        verdict = verdict or brute.answer_claim(theorem.certificate["claim"]).verdict
        texts.append(text := export(theorem))
        assert f"Definition statement := setting /\\ {verdict}." in text
        assert ("(exists w, minimiser w)" in text) == attained
    done = compiler.together(texts)
    assert done.returncode == 0, done.stderr


@pytest.mark.slow
@needs_coqc
def test_random_theorems_compile(compiler):
    rng, texts = random.Random(0), []
    while len(texts) < 30:
        if rng.random() < 0.5:
            name, size, labels = rng.choice(SPACES)
            space = {"size": size, "labels": labels}
        else:
            slots = rng.randint(1, 30)
            rows = {" ".join(rng.choices("abc", k=slots)) for _ in range(12)}
            name, space = "explicit", {"structures": sorted(rows)}
        structures = exactsp.space(name, **space).structures
        seen = rng.sample(structures, rng.randint(1, min(len(structures), 12)))
        counts = {y: rng.randint(1, 10 ** rng.randint(1, 6)) for y in seen}
        theorem = prove(name, counts, rng.choice(["separable", "nll"]), **space)
        if theorem.verdict != "tie":
            texts.append(export(theorem))
    done = compiler.together(texts)
    assert done.returncode == 0, done.stderr


@pytest.mark.slow
@needs_coqc
def test_a_certificate_from_an_audit_compiles(compiler, command, tmp_path):
    rows = ["a\tB\tB\tB\tB\tO\tO\tO", "b\tI\tI\tO\tO\tB\tB\tB", "c\tO\tO\tO\tO\tO\tO\tO"]
    (tmp_path / "tags.tsv").write_text("\n".join(rows) + "\n")
    options = ["--annotators", "--space", "bio", "--jobs", 1, "--out", tmp_path / "out"]
    assert command("audit", tmp_path / "tags.tsv", *options).status == 0
    (saved,) = (tmp_path / "out").glob("*.cert.json")
    theorems = [exactsp.verify(saved)]
    pieces = json.loads((SAMPLES / "pieces.cert.json").read_text())
    pieces["claim"] |= {"verdict": "consistent", "distribution": {"B I O B": "1"}}
    pieces["evidence"]["pieces"] = []
    theorems.append(exactsp.verify(pieces))
    assert theorems[0].certificate["evidence"]["rule"] in ("inference", "pieces")
    done = compiler.together(map(export, theorems))
    assert done.returncode == 0, done.stderr


@pytest.mark.slow
@needs_coqc
def test_a_false_statement_is_refused(compiler):
    separable, nll = export(prove("bio", FIGURE_1)), export(prove("bio", FIGURE_1, "nll"))
    zeros = export(prove("bio", {"B I O": 2, "B O O": 2, "O B O": 3}))
    to_consistent = ("p y < p mode", "p mode <= p y"), ("(less_", "(as_")
    to_inconsistent = ("p mode <= p y", "p y < p mode"), ("(as_", "(less_")
    majority = ("[0; 1], 3 # 10", "[0; 1], 3 # 5"), ("1 # 5", "1 # 10"), ("3 # 20", "1 # 10")
    swapped = ("[0; 1], 3 # 10", "[0; 1], 1 # 5"), ("[0; 0], 1 # 5", "[0; 0], 3 # 10")
    other_mode = *swapped, ("mode : structure := [0; 1]", "mode : structure := [0; 0]")
    attained = "(exists w, forall w', risk w <= risk w') /\\ exists w0, forall w, risk w <= risk w0"
    false = [
        changed(separable, *majority),
        changed(separable, ("[0; 1], 3 # 10", "[0; 1], 4 # 10")),
        changed(separable, ("mode : structure := [0; 1]", "mode : structure := [0; 0]")),
        changed(separable, to_consistent[0]),
        changed(separable, *to_consistent),
        changed(separable, *to_consistent, ("  precision := ", "  precision := - ")),
        changed(nll, *to_inconsistent),
        changed(nll, *other_mode),
        changed(zeros, *to_consistent),
        changed(
            zeros,
            ("exists w0, forall w, risk w <= risk w0 -> forall y, p", f"{attained} -> forall y, p"),
        ),
    ]
    for done in compiler.apart(false):
        assert done.returncode == 1
        assert re.search(r"has\s+type|[Uu]nable\s+to\s+unify", done.stderr), done.stderr


@pytest.mark.slow
@needs_coqc
def test_the_enumeration_is_the_oracles(compiler):
    theorems = []
    for name, size, labels in SPACES:
        first = next(iter(brute.space(name, size, labels)))
        theorems.append(prove(name, {first: 1}, size=size, labels=labels))
    shown = "(M{0}.Claim.Y, map M{0}.Claim.values M{0}.Claim.slots)"
    queries = [f"Compute {shown.format(i)}." for i in range(len(SPACES))]
    after = [
        "Import List ListNotations. Open Scope nat_scope. Set Printing Depth 100000.",
        *queries,
    ]
    done = compiler.together(map(export, theorems), "\n".join(after))
    assert done.returncode == 0, done.stderr
    printed = re.findall(r"(?s)= (.*?):", done.stdout.replace(";", ","))
    for (name, size, labels), found in zip(SPACES, printed, strict=True):
        if name == "bio":
            suffixes = [f"-{label}" for label in labels] if labels else [""]
            names = [tag + suffix for suffix in suffixes for tag in "BI"] + ["O"]
        elif name == "multiclass":
            names = [str(i + 1) for i in range(size)]
        else:
            suffixes = [f":{label}" for label in labels] if labels else [""]
            names = [f"{head}{suffix}" for head, suffix in product(range(size + 1), suffixes)]
        listed, values = ast.literal_eval(found.strip())
        expected = brute.space(name, size, labels)
        assert sorted(" ".join(names[v] for v in y) for y in listed) == sorted(expected)
        normalised = {f"{i}={names[v]}" for i, row in enumerate(values, 1) for v in row}
        assert normalised == {part for parts in expected.values() for part in parts}


@pytest.mark.slow
@needs_coqc
def test_labels_and_remarks_stay_text(compiler):
    def files(labels, remark):
        shapes = [("multiclass", "{}", 5), ("bio", "B-{}", 1), ("single-root", "0:{}", 1)]
        for name, shape, size in [*shapes, ("explicit", "{} x", None)]:
            counts = {shape.format(label): i for i, label in enumerate(labels, 1)}
            space = {"labels": labels} if size else {"structures": list(counts)}
            yield export(prove(name, counts, size=size, **space), remark)

    hostile = list(files(HOSTILE, '*)\nAxiom bad : False. (* " << 1 >> (*)'))
    assert list(map(code, hostile)) == list(map(code, files(list("abcde"), "")))
    assert all("<U+002A>)Axiom(<U+002A>" in text for text in hostile)
    done = compiler.together(hostile)
    assert done.returncode == 0, done.stderr


@pytest.mark.slow
@needs_coqc
@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Axiom ours : False.\nPrint Assumptions ours.\n", "it assumes ours"),
        ("Module A'. Axiom x : False. End A'. Print Assumptions A'.x.", "it assumes A'.x"),
        ("Module A. Axiom classic : False. End A. Print Assumptions A.classic.", "A.classic"),
        (
            "Unset Guard Checking. Fixpoint loop (n : nat) : False := loop n. "
            "Print Assumptions loop.",
            "it assumes loop",
        ),
        ("Check (I : False).\n", "coqc refuses it"),
    ],
)
def test_an_axiom_or_an_error_is_an_objection(text, reason):
    assert reason in objection(text)


@pytest.mark.parametrize(
    ("installed", "called"),
    [(["rocq"], "rocq compile -q theorem.v"), (["rocq", "coqc"], "coqc -q theorem.v")],
)
def test_rocq_compiles_where_there_is_no_coqc(installed, called, tmp_path, monkeypatch):
    log = tmp_path / "log"
    for name in installed:
        script = [
            "#!/bin/sh",
            f'echo {name} "$@" > {shlex.quote(str(log))}',
            "echo Axioms:",
            "echo 'Classical_Prop.classic : forall P : Prop, P'",
        ]
        (tmp_path / name).write_text("\n".join(script))
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert objection("") is None
    assert log.read_text().strip() == called


@pytest.mark.parametrize(
    ("make", "named"),
    [
        (lambda: exactsp.verify(SAMPLES / "twins.cert.json"), "kind of claim is twins"),
        (lambda: prove("bio", FIGURE_1, decoder="greedy"), "decoder is greedy"),
        (lambda: exactsp.verify(SAMPLES / "pieces.cert.json"), "verdict is tie"),
        (lambda: prove("multiclass", {"1": 1}, size=126), "more than 125 structures"),
    ],
)
def test_what_is_not_covered_is_refused_by_name(make, named, command, tmp_path):
    make().export(tmp_path / "t.json")
    run = command("export", tmp_path / "t.json", "--to", "coq", "--out", tmp_path / "t.v")
    assert run.status == 2
    assert named in run.err
    assert not (tmp_path / "t.v").exists()


def test_exporting_needs_no_coqc(command, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    out = tmp_path / "not-a-name.v"
    run = command("export", SAMPLES / "exact.cert.json", "--to", "coq", "--out", out)
    assert run.status == 0
    assert "rename not-a-name.v" in run.err
    assert "Theorem main : Claim.statement." in out.read_text()
    run = command("paper", "--coq")
    assert run.status == 2
    assert "coqc is not installed" in run.err


@pytest.mark.slow
@needs_coqc
def test_the_paper_is_written_and_checked(command, tmp_path):
    run = command("paper", "--coq", "--json", "--out", tmp_path)
    assert run.status == 0
    checked = {claim["name"] for claim in run.json["claims"] if "coq" in claim["checked_by"]}
    assert {"theorem-2", "theorem-3", "theorem-4-reconstruction"} <= checked
    assert {"theorem-1", "section-3-one-vs-all", "section-3-one-vs-each"} <= checked
    written = {file.stem.replace("_", "-") for file in tmp_path.glob("*.v")}
    assert {name if name in checked else name[:-2] for name in written} == checked
    assert "Theorem main" in (tmp_path / "theorem_2.v").read_text()
