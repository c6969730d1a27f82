"""`decide`: counterexamples, proofs for every distribution, and what a search may claim."""

import json
import random
import subprocess
from collections import Counter
from itertools import combinations_with_replacement, count, product, takewhile
from math import gcd

import pytest

import exactsp
from exactsp import logsumexp
from exactsp.api.setting import make_setting
from exactsp.kernel.verify import FORMAT
from exactsp.prove import hunt
from exactsp.prove.search import candidates as corpora
from exactsp.prove.search.corpora import Corpora
from exactsp.prove.search.judge import Judge
from support import brute

TREES = ("multi-root", "single-root", "projective-multi-root", "projective-single-root")
LABELLED = ("bio", "bioes", "bio-bigram", *TREES)
# The largest size, up to 4, at which separable and nll are consistent.
SAFE = {
    "multiclass": (4, 4),
    "multilabel": (1, 1),
    "bio": (1, 1),
    "bioes": (1, 1),
    "bio-bigram": (1, 2),
    "multi-root": (1, 2),
    "single-root": (2, 2),
    "projective-multi-root": (1, 2),
    "projective-single-root": (2, 2),
    "bracketing": (3, 4),
    "permutation": (2, 2),
}
SMALLEST = [
    ("bio", 2, "separable", 5, 5),
    ("bio", 2, "nll", 5, 7),
    ("multi-root", 2, "separable", 5, 7),
    ("single-root", 3, "separable", 4, 5),
    ("single-root", 3, "nll", 4, 5),
]
BIO = exactsp.space("bio", 2)


def one_mode(counts):
    return list(counts.values()).count(max(counts.values())) == 1


def holds_on_random_distributions(claim, allowed, tries=2):
    Y = brute.space(claim["space"], claim["size"], claim.get("labels"), claim.get("structures"))
    rng = random.Random(0)
    for _ in range(tries):
        p = {y: rng.randint(1, 3) for y in rng.sample(list(Y), rng.randint(1, len(Y)))}
        assert brute.answer_claim(claim | {"distribution": p}).verdict in allowed, p


@pytest.mark.parametrize("name", SAFE)
@pytest.mark.parametrize("loss", ["separable", "nll"])
@pytest.mark.slow
def test_sizes_one_to_four(name, loss):
    for size in range(1, 5):
        found = exactsp.decide(exactsp.space(name, size), loss)
        claim = found.certificate["claim"]
        if size <= SAFE[name][loss == "nll"]:
            assert (found.verdict, claim["distribution"]) == ("consistent", "all"), size
            assert found.counts is None and found.search is None
            holds_on_random_distributions(claim, ["consistent"])
        else:
            assert found.verdict == "inconsistent", size
            assert len(found.counts) <= 7 and sum(found.counts.values()) <= 30
            Y = brute.space(name, size)
            seen = brute.marginals(Y, found.counts)  # no optimum predicts a part that is not seen
            Y = {y: parts for y, parts in Y.items() if all(map(seen.get, parts))}
            assert brute.answer(Y, found.counts, loss).verdict == "inconsistent"


@pytest.mark.parametrize(("name", "size", "loss", "any_modes", "single"), SMALLEST)
def test_smallest_corpora(name, size, loss, any_modes, single):
    for unique, total in ((False, any_modes), (True, single)):
        found = exactsp.decide(exactsp.space(name, size), loss, smallest=True, unique_mode=unique)
        assert sum(found.counts.values()) == total
        assert one_mode(found.counts) or not unique
        assert (found.search.minimal, found.search.exhausted) == (True, total - 1)
        assert "rests on the search" in found.search.description
        assert brute.answer(brute.space(name, size), found.counts, loss).verdict == "inconsistent"


@pytest.mark.parametrize("row", [row for row in SMALLEST if row[2] == "separable"], ids=str)
def test_plain_brute_force_finds_the_same_sizes(row):
    Y = brute.space(*row[:2])
    every = (Counter(c) for n in count(1) for c in combinations_with_replacement(Y, n))
    totals = []
    for p in every:
        if brute.predict(Y, p).isdisjoint(y for y in p if p[y] == max(p.values())):
            totals.append(p.total())
            if one_mode(p):
                break
    assert (totals[0], totals[-1]) == row[3:]


@pytest.mark.parametrize(
    ("name", "size", "labels"),
    [
        ("single-root", 3, None),
        ("bio", 2, ["x", "y"]),
        ("permutation", 3, None),
        ("bioes", 2, None),
    ],
)
def test_symmetry_skips_no_corpus(name, size, labels):
    space = exactsp.space(name, size, labels=labels).kernel
    n, group = len(space.structures), corpora.symmetries(space)
    tried = takewhile(lambda c: sum(c[1]) <= 4, corpora.by_total(n, group, False))
    covered = {
        frozenset((g[i], x) for i, x in zip(*corpus, strict=True))
        for corpus in tried
        for g in (range(n), *group)
    }
    every = (Counter(c) for k in range(1, 5) for c in combinations_with_replacement(range(n), k))
    assert group and covered == {frozenset(p.items()) for p in every if gcd(*p.values()) == 1}


@pytest.mark.parametrize("name", ["bio", "single-root"])
def test_the_verdicts_of_the_search_are_right(name):
    space, Y, rng = exactsp.space(name, 3), brute.space(name, 3), random.Random(1)
    settings = product(["separable"], ("zero-one", "hamming"), ("map", "marginal", "greedy"))
    for setting in (*settings, ("nll", "zero-one", "map")):
        judge = Judge(make_setting(space.kernel, *setting, None))
        for _ in range(12):
            chosen = rng.sample(range(len(Y)), 4)
            counts = sorted((rng.randint(1, 3) for _ in chosen), reverse=True)
            p = {space.structures[i]: x for i, x in zip(chosen, counts, strict=True)}
            assert judge.verdict((chosen, counts)) == brute.answer(Y, p, *setting).verdict


def test_an_undecided_smaller_corpus_spoils_minimality(monkeypatch):
    real = Judge.verdict
    monkeypatch.setattr(
        Judge, "verdict", lambda self, c: "undecided" if c[1] == (2, 1) else real(self, c)
    )
    found = exactsp.decide(BIO, smallest=True)
    assert not found.search.minimal
    assert "undecided" in found.search.description
    assert "not known to be minimal" in found.search.description


@pytest.mark.parametrize("loss", ["separable", "nll"])
@pytest.mark.parametrize(
    ("name", "labels"),
    [*((x, None) for x in SAFE if x != "multiclass"), *((x, ["x", "y"]) for x in LABELLED)],
)
@pytest.mark.slow
def test_padding(name, labels, loss):
    size = 20 if name == "bracketing" else 200 if loss == "separable" else 40
    found = exactsp.decide(exactsp.space(name, size, labels=labels), loss)
    assert (found.verdict, found.certificate["claim"]["size"]) == ("inconsistent", size)
    assert found.certificate["evidence"]["rule"] in ("pieces", "inference")
    assert "padded" in found.search.description and not found.search.minimal


@pytest.mark.parametrize(
    ("name", "size", "loss", "target", "decoder"),
    [
        *(("multiclass", 4, loss, "zero-one", "map") for loss in brute.SMOOTH),
        *(("bracketing", 4, loss, "zero-one", "map") for loss in brute.SMOOTH[1:]),
        *(("single-root", 3, loss, "hamming", "marginal") for loss in brute.SMOOTH[:3]),
        *(("multilabel", 3, loss, "hamming", "map") for loss in brute.SMOOTH[:2]),
        ("multilabel", 3, "one-vs-all", "hamming", "greedy"),
        ("single-root", 2, "one-vs-each", "hamming", "map"),
    ],
)
def test_claims_about_every_distribution(name, size, loss, target, decoder):
    found = exactsp.decide(exactsp.space(name, size), loss, target=target, decoder=decoder)
    assert (found.verdict, found.certificate["claim"]["kind"]) == ("consistent", "all")
    holds_on_random_distributions(found.certificate["claim"], ["consistent"], 6)


def test_a_tie_comes_with_an_example_and_a_proof():
    found = exactsp.decide(exactsp.space("permutation", 2), decoder="greedy")
    assert (found.verdict, found.example.verdict) == ("tie", "tie")
    assert found.counts == {"1 2": 1, "2 1": 1}
    holds_on_random_distributions(found.certificate["claim"], ["consistent", "tie"], 20)


def test_a_tie_without_a_proof_is_undecided_and_shown(command):
    run = command("decide", "--space", "multi-root", "--size", 2, "--budget", 12, "--json")
    assert (run.status, run.json["verdict"]) == (3, "undecided")
    assert "exhausted" in run.json["reason"]
    assert brute.answer(brute.space("multi-root", 2), run.json["counts"]).verdict == "tie"


@pytest.mark.parametrize("name", SAFE)
def test_twins_exist_just_where_nll_fails(name):
    for size in range(1, 6):
        found = exactsp.decide(exactsp.space(name, size), "any-marginal")
        if size <= SAFE[name][1] or name == "multiclass":
            assert (found.verdict, found.certificate["claim"]["loss"]) == ("consistent", "nll")
        else:
            Y, (p, q) = brute.space(name, size), found.twins
            assert found.verdict == "not-consistent"
            assert brute.marginals(Y, p) == brute.marginals(Y, q)
            assert brute.bayes(Y, p).isdisjoint(brute.bayes(Y, q))


@pytest.mark.slow
def test_a_loss_of_ones_own():
    def local(w, y):
        return sum(logsumexp([w[i, 0], w[i, 3 - i]]) for i in (1, 2)) - w.score(y)

    def nll(w, y):
        return logsumexp(map(w.score, w.structures)) - w.score(y)

    def backwards(w, y):
        return logsumexp(-w.score(z) for z in w.structures) + w.score(y)

    found = exactsp.decide(exactsp.space("bio", 3), backwards)
    assert (found.verdict, found.certificate["claim"]["loss"]["name"]) == (
        "inconsistent",
        "backwards",
    )
    assert "padded" in found.search.description
    found = exactsp.decide(exactsp.space("multi-root", 2), local, smallest=True)
    assert sum(found.counts.values()) == 5 and found.search.minimal
    assert brute.answer(brute.space("multi-root", 2), found.counts).verdict == "inconsistent"
    found = exactsp.decide(BIO, nll, smallest=True)
    assert sum(found.counts.values()) == 5 and found.search.candidates < 300
    assert exactsp.decide(exactsp.space("multiclass", 2), nll, budget=10).verdict == "consistent"


def test_costs():
    cost = {"a": {"b": 1}, "b": {"a": 3}}
    found = exactsp.decide(exactsp.space("multiclass", labels=["a", "b"]), cost=cost, smallest=True)
    assert found.counts == {"a": 2, "b": 1} and found.search.minimal
    assert brute.answer_claim(found.certificate["claim"]).verdict == "inconsistent"


@pytest.mark.parametrize(
    ("loss", "verdict"), [("separable", "inconsistent"), ("nll", "consistent")]
)
def test_an_explicit_space_from_a_file(loss, verdict, tmp_path, command):
    (tmp_path / "p.toml").write_text('space = "explicit"\nstructures = ["a a", "a b", "b a"]\n')
    run = command("decide", "--problem", tmp_path / "p.toml", "--loss", loss, "--json")
    assert (run.status, run.json["verdict"]) == (0, verdict)
    assert ("counts" in run.json) == (verdict == "inconsistent")


@pytest.mark.parametrize("budget", [1, 2, 7, 30, 100, 300])
def test_the_budget_is_kept(budget):
    try:
        found = exactsp.decide(exactsp.space("single-root", 4), smallest=True, budget=budget)
        assert not found.search.minimal or sum(found.counts.values()) == 4
    except exactsp.Inconclusive as error:
        found = error
        assert not found.search.minimal and "budget is spent" in str(error)
    assert 0 < found.search.candidates <= budget


@pytest.mark.parametrize("budget", [0, -1, 2.5, "9", True])
def test_a_budget_is_a_positive_count(budget):
    with pytest.raises(exactsp.InputError, match="budget"):
        exactsp.decide(BIO, budget=budget)


def interrupt(*_):
    raise KeyboardInterrupt


def test_an_interrupt_with_nothing_in_hand(monkeypatch, command):
    monkeypatch.setattr(Judge, "verdict", interrupt)
    run = command("decide", "--space", "bio", "--size", 2, "--json")
    assert (run.status, run.json["search"]["interrupted"]) == (3, True)


def test_an_interrupt_keeps_the_padded_example(monkeypatch):
    monkeypatch.setattr(hunt, "AFTER_INTERRUPT", 600)

    def progress(what, candidates):
        if what.startswith("size 4"):
            interrupt()

    found = exactsp.decide(exactsp.space("single-root", 4), smallest=True, progress=progress)
    assert found.verdict == "inconsistent"
    assert found.search.interrupted and not found.search.minimal


def test_an_interrupt_keeps_the_example_that_was_being_shrunk(monkeypatch):
    monkeypatch.setattr(hunt, "AFTER_INTERRUPT", 600)
    monkeypatch.setattr(corpora, "by_total", lambda *_: iter(()))
    monkeypatch.setattr(Corpora, "smaller", interrupt)
    found = exactsp.decide(BIO)
    assert found.verdict == "inconsistent"
    assert found.search.interrupted and not found.search.minimal


QUESTIONS = [
    ("--space", "multi-root", "--size", 2, "--smallest"),
    ("--space", "bracketing", "--size", 4, "--loss", "nll"),
    ("--space", "bio", "--size", 2, "--loss", "any-marginal"),
    ("--space", "permutation", "--size", 2, "--decoder", "greedy"),
    ("--space", "single-root", "--size", 12, "--loss", "nll"),
]


@pytest.mark.parametrize("question", QUESTIONS, ids=lambda question: question[1])
@pytest.mark.slow
def test_the_files_check_and_are_the_same_on_every_run(question, tmp_path, command):
    runs = [command("decide", *question, "--json", "--out", tmp_path / x) for x in "ab"]
    first, second = ({f.name: f.read_bytes() for f in (tmp_path / x).iterdir()} for x in "ab")
    assert runs[0].status == 0 and runs[0].out == runs[1].out and first == second
    assert command("verify", *tmp_path.glob("a/*.cert.json")).status == 0
    problems = sorted(tmp_path.glob("a/*.toml"))
    loss = ["--loss", "separable"] if "any-marginal" in question else []
    verdicts = [command("check", path, *loss, "--json").json["verdict"] for path in problems]
    verdict = runs[0].json["verdict"]
    if verdict == "not-consistent":
        assert len(verdicts) == 2 and verdicts != ["consistent"] * 2
    else:
        assert verdicts == [verdict] * (verdict != "consistent")
    assert command("decide", *question).out.count(verdict.split("-")[-1])
    formats = {json.loads(first[name])["format"] for name in first if name.endswith(".json")}
    assert formats == {FORMAT}


@pytest.mark.needs("pdflatex")
@pytest.mark.parametrize("question", QUESTIONS[:4], ids=lambda question: question[1])
@pytest.mark.slow
def test_the_latex_compiles(question, tmp_path, command):
    command("decide", *question, "--out", tmp_path)
    sources = [path.name for path in tmp_path.glob("*.tex")]
    assert sources and any("simplex" in name for name in sources) == ("multi-root" in question)
    options = ["-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", "-draftmode"]
    for name in sources:
        done = subprocess.run(
            ["pdflatex", *options, name], cwd=tmp_path, capture_output=True, timeout=120
        )
        assert done.returncode == 0, done.stdout[-1500:]


def test_flags_take_precedence_over_a_problem_file(command, tmp_path):
    (tmp_path / "p.toml").write_text('space = "single-root"\nsize = 2\n')
    question = ("decide", "--problem", tmp_path / "p.toml", "--json")
    assert command(*question).json["verdict"] == "consistent"
    assert command(*question, "--size", 3).json["verdict"] == "inconsistent"


def by_hand(w, y):
    return logsumexp(w.score(z) for z in w.structures) - w.score(y)


def test_two_symmetries_serve_for_many_classes():
    theorem = exactsp.decide(exactsp.space("multiclass", 14), by_hand)
    assert theorem.verdict == "consistent"
    assert len(theorem.certificate["evidence"]["symmetries"]) == 2


def test_the_default_budget_counts_work_and_a_given_one_does_not(monkeypatch):
    monkeypatch.setattr(hunt, "ALLOWANCE", 100_000)
    monkeypatch.setattr(hunt.Hunt, "_prove", lambda _: None)

    def tried(budget):
        with pytest.raises(exactsp.Undecided, match="The budget is spent") as caught:
            exactsp.decide(exactsp.space("multiclass", 4), by_hand, budget=budget)
        return caught.value.search.candidates

    assert 3 < tried(None) == tried(None) < 25
    assert tried(40) == 40


@pytest.mark.slow
def test_a_search_for_symmetries_takes_turns_with_the_search_for_an_example(monkeypatch):
    from exactsp.prove.solvers.automorphisms import Graph

    searches, search_once = count(), Graph.automorphism

    def counted(graph, pairs):
        next(searches)
        return search_once(graph, pairs)

    monkeypatch.setattr(Graph, "automorphism", counted)
    assert exactsp.decide(exactsp.space("bio", 5), by_hand).verdict == "inconsistent"
    assert next(searches) < 30
