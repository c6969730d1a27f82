"""A statement asks the claim's question. Coq parses it, and the tests evaluate what Coq read."""

import math
import random
import re
from fractions import Fraction
from pathlib import Path

import pytest

import exactsp
from exactsp.coq import NotCovered, library
from exactsp.coq.formulas import Printer
from exactsp.coq.scope import Scope
from exactsp.coq.setting import Posed
from exactsp.coq.statement import stated
from exactsp.coq.text import comment
from exactsp.kernel.base import Meter
from exactsp.kernel.formulas.formula import Algebra
from exactsp.kernel.targets import CostFormulas
from support.claim_values import value_of
from support.coq import code, export, statement
from support.usual_losses import cross_entropy

SAMPLES = sorted((Path(__file__).parents[1] / "samples").glob("format-*/*.cert.json"))
TWO = exactsp.space("multiclass", labels=["a", "b"])
needs_coqc = pytest.mark.needs("coqc")
FUNCTIONS = {
    "Rplus": lambda a, b: a + b,
    "Rminus": lambda a, b: a - b,
    "Rmult": lambda a, b: a * b,
    "Ropp": lambda a: -a,
    "Rinv": lambda a: 1 / a,
    "pow": pow,
    "power": lambda a, e: a**e if a > 0 else 0,
    "exp": math.exp,
    "ln": math.log,
    "Rmax": max,
    "cons": lambda a, rest: [a, *rest],
    "nil": [],
}
SHOW = """
    From Coq Require Import List Reals. Require Import Meaning. Import ListNotations.
    Open Scope R_scope. Unset Printing Notations. Set Printing Depth 1000000.
    Section Anywhere. Variables w v : nat -> R.
"""
UNFOLDED = "Eval cbv -[Rplus Rminus Rmult Ropp Rinv IZR pow power exp ln Rmax] in"


def evaluated(printed, **functions):
    """Of a term that Coq printed without notations."""
    stack = [[]]
    unqualified = re.sub(r"\w+\.|%nat", "", printed)
    for word in re.findall(r"[()]|[-\w]+", f"({unqualified})"):
        if word == "(":
            stack.append([])
        elif word == ")":
            head, *arguments = stack.pop()
            stack[-1].append(head(*arguments) if arguments else head)
        else:
            stack[-1].append(int(word) if word[-1].isdigit() else (FUNCTIONS | functions)[word])
    return stack[0][0]


def read_by_coq(compiler, texts, terms):
    compiler.build(["Meaning"])
    queries = "".join(f"{UNFOLDED} ({term}).\n" for term in terms)
    done = compiler.together(texts, f"{SHOW}{queries}End Anywhere.")
    assert done.returncode == 0, done.stderr
    return re.findall(r"(?s)= (.*?):", done.stdout)


def random_formula(rng, algebra, depth):
    def some():
        return random_formula(rng, algebra, depth - 1)

    def positive():
        return algebra.one + some() ** 2

    def number():
        return Fraction(rng.choice([-3, -2, -1, 1, 2, 5]), rng.choice([1, 1, 2, 3]))

    def softmax():
        options = some(), some(), some()
        return algebra.apply("softmax", options[1], algebra.apply("log-sum-exp", *options))

    if not depth:
        return rng.choice([*map(algebra.unknown, "abc"), algebra.constant(number())])
    ways = [
        lambda: algebra.sum([(some(), number()) for _ in range(3)]),
        lambda: -some() - some(),
        lambda: some() * some(),
        lambda: some() * positive() ** -1 * positive() ** -2,
        lambda: positive() ** number(),
        lambda: algebra.apply("max", algebra.zero, some()) ** Fraction(3, 2),
        lambda: algebra.apply("exp", -positive() * algebra.apply("log", positive())),
        lambda: algebra.apply("exp", -positive()),
        lambda: algebra.apply("log", positive()),
        lambda: algebra.apply("max", some(), some(), some()),
        lambda: algebra.apply("log-sum-exp", -positive(), algebra.one),
        softmax,
    ]
    return rng.choice(ways)()


@pytest.mark.slow
@needs_coqc
def test_coq_reads_a_formula_as_the_kernel_does(compiler):
    rng, algebra = random.Random(0), Algebra(Meter())
    formulas = [random_formula(rng, algebra, 1 + i % 2) for i in range(300)]
    show = Printer({name: f"(w {i}%nat)" for i, name in enumerate("abc")})
    for formula, term in zip(formulas, read_by_coq(compiler, [], map(show, formulas)), strict=True):
        point = [rng.uniform(-1, 1) for _ in "abc"]
        expected = value_of(formula, dict(zip("abc", point, strict=True)))
        assert evaluated(term, w=point.__getitem__) == pytest.approx(expected)


def small_settings():
    for path in SAMPLES:
        theorem = exactsp.verify(path).kernel
        setting = theorem.claim.setting
        if not setting.sizes and setting.loss.name != "sparsemap" and theorem.verdict != "tie":
            try:
                posed = Posed(setting)
            except NotCovered:
                continue
            if len(posed.truths.structures) <= 20:
                yield theorem, posed


def expected_values(setting, point):
    """From the kernel's own formulas, which have the noise averaged in."""
    truths, target = setting.space.structures, setting.target
    outputs, kernel = target.outputs.structures, setting.formulation(Meter())
    if isinstance(target, CostFormulas):
        costs = [value_of(target.rows[y][z], point) for y in truths for z in outputs]
    else:
        costs = [target.cost(y, z) for y in truths for z in outputs]
    losses = [value_of(kernel.gold[y], point) for y in truths]
    return [*losses, *(value_of(kernel.scores[z], point) for z in outputs), *costs]


@pytest.mark.slow
@needs_coqc
def test_each_sample_is_stated_with_its_loss_scores_and_costs(compiler):
    rng, cases = random.Random(0), list(small_settings())
    assert len(cases) > 30
    texts = [library.self_contained("", stated(x, posed.text()), "") for x, posed in cases]
    terms = []
    for i, (_, posed) in enumerate(cases):
        values = [f"(v {j}%nat)" for j in range(len(Scope(posed.setting).parameters))]
        terms.append(f"""
            let P := M{i}.Claim.setting {" ".join(values)} in
            let Y := seq 0 (truths P) in let Z := seq 0 (outputs P) in
            concat (map (loss P w) Y :: map (score P w) Z :: map (fun y => map (cost P y) Z) Y)
        """)
    for (_, posed), term in zip(cases, read_by_coq(compiler, texts, terms), strict=True):
        w = {name: rng.uniform(-1, 1) for name in posed.unknowns}
        v = {name: rng.uniform(0.1, 0.4) for name in Scope(posed.setting).parameters}
        found = evaluated(term, w=[*w.values()].__getitem__, v=[*v.values()].__getitem__)
        assert found == pytest.approx(list(map(float, expected_values(posed.setting, w | v))))


def flat_statement(theorem):
    return " ".join(code(statement(export(theorem))).split())


def test_the_constraints_and_the_distribution_are_stated():
    def constraints(w):
        return [w[1, "a"] + w[1, "b"] == 1, w[1, "a"] >= -2]

    loss = exactsp.loss(cross_entropy, subject_to=constraints)
    text = flat_statement(exactsp.check(TWO.counts({"a": 2, "b": 1}), loss))
    assert "allowed (w_a w_b : R) := w_a + w_b - 1 = 0 /\\ - w_a - 2 <= 0." in text
    assert "p := entry [ 2 / 3; 1 / 3 ]." in text


def test_what_is_given_is_stated():
    def given(p):
        return [p["a"] > p["b"], p["b"] <= Fraction(2, 5)]

    text = flat_statement(exactsp.bound(TWO, cross_entropy, given=given))
    assert "given (p : nat -> R) := 0 < p 0%nat - p 1%nat /\\ 0 <= 2 / 5 - p 1%nat." in text
    assert "(exists p, distribution P p /\\ given p) /\\ forall p," in text


def on_classes(k, loss=cross_entropy, **more):
    return exactsp.check(exactsp.space("multiclass", k).counts({"1": 2, "2": 1}), loss, **more)


def with_spare_unknowns(w, y):
    return cross_entropy(w, y) + sum(exactsp.square(w.free(i)) for i in range(127))


def many_conditions(p):
    return [p["a"] >= p["b"] / (i + 2) for i in range(33)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ask", "named"),
    [
        (lambda: on_classes(65, "nll", target="hamming"), "4,096 entries"),
        (lambda: on_classes(2, with_spare_unknowns), "128 unknowns"),
        (lambda: exactsp.bound(TWO, cross_entropy, given=many_conditions), "32 conditions"),
        (lambda: exactsp.decide(exactsp.space("multiclass", 101), "nll"), "10,000 pairs"),
    ],
)
def test_a_statement_past_a_limit_is_refused(ask, named):
    with pytest.raises(NotCovered, match=f"more than {named}"):
        export(ask())


def test_long_costs_are_refused():
    theorem = on_classes(8, "nll", target=lambda y, z: Fraction(y != z, 3**1500))
    with pytest.raises(NotCovered, match="the costs have too many digits"):
        export(theorem)


def test_a_comment_keeps_an_inequality_and_cannot_fake_a_code_point():
    assert comment("p < 1/3 * <U+002A>") == "p < 1/3 <U+002A> <U+003C>U+002A>"


def smoothed(name):
    share = exactsp.parameter(name, at_least=0, below=1)

    def loss(w, y):
        mean = sum(cross_entropy(w, z) for z in w.structures) / len(w.structures)
        return (1 - share) * cross_entropy(w, y) + share * mean

    return exactsp.decide(exactsp.space("multiclass", 2), loss)


@pytest.mark.parametrize(
    ("name", "written"),
    [("ε", "epsilon"), ("λ", "lambda"), ("c", "c"), ("rho_1", "rho_1")]
    + [(name, "parameter1") for name in ("gap", "least", "p", "P", "ln", "fun", "w_1", "名")],
)
def test_a_parameter_captures_no_word_of_the_statement(name, written):
    setting = smoothed(name).kernel.claim.setting
    assert Scope(setting).ranges == [f"0 <= {written}", f"{written} < 1"]
    assert (f"is written {written}." in Posed(setting).text()) == (name != written)


@pytest.mark.slow
@needs_coqc
def test_names_stay_text(compiler):
    def file(labels, remark):
        space = exactsp.space("multiclass", labels=labels)
        return export(exactsp.bound(space, cross_entropy), remark)

    hostile = file(["*)Axiom(*", '"', "é\u202e"], '*)\nAxiom bad : False. (* " << 1 >> (*)')
    assert code(hostile).split() == code(file(["?", "!", "??"], "")).split()
    assert "w0 is" in statement(hostile)
    done = compiler.together([hostile])
    assert done.returncode == 0, done.stderr
