"""An exported problem file poses the question of its theorem, or says what to pass."""

from pathlib import Path

import pytest

import exactsp
from exactsp import logsumexp, maximum

P = exactsp.space("multiclass", 3).counts({"1": 4, "2": 3, "3": 2})


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def weighted(w, y):
    return (5 if y[1] == "3" else 1) * (logsumexp(map(w.score, w.structures)) - w.score(y))


def hinge(w, y):
    return maximum((z != y) + w.score(z) - w.score(y) for z in w.structures)


def squares(w, y):
    return sum((w.score(z) + (z == y)) ** 2 for z in w.structures)


def tokens(w, y):
    return sum(
        (9 if y[i] == "O" else 1) * (logsumexp(w[i, v] for v in w.values(i)) - w[i, y[i]])
        for i in w.slots
    )


@exactsp.loss(name='a "b"\u00a0e\u0301 \U0001d4c1\x7f', score=lambda w, z: w.free(z))
def answers(w, y):
    return (w.free("sí") - (y[1] == "1")) ** 2 + (w.free("no") - (y[1] != "1")) ** 2


@exactsp.target(outputs=["sí", "no"], name="first")
def first(y, z):
    return 3 if y[1] == "1" and z == "no" else y[1] != "1" and z == "sí"


LONG = exactsp.space("bio", 12).counts({"B " * 11 + "B": 3, "O " * 11 + "O": 1})
QUESTIONS = {
    "log-sum-exp": (P, weighted, {}),
    "least-loss": (P, exactsp.loss(weighted, predicts="least-loss"), {}),
    "maximum": (P, hinge, {}),
    "convex": (P, squares, {}),
    "constraints": (P, exactsp.loss(squares, subject_to=lambda w: [w[1, "1"] >= 0]), {}),
    "token-wise": (LONG, tokens, {}),
    "target": (P, weighted, {"target": lambda y, z: (y != z) * (2 if y[1] == "2" else 1)}),
    "outputs": (P, answers, {"target": first}),
    "decoder": (P, "nll", {"decoder": "greedy", "target": "hamming"}),
}


@pytest.mark.parametrize("name", QUESTIONS)
def test_check_proves_the_same_claim(name, command):
    p, loss, others = QUESTIONS[name]
    theorem = exactsp.check(p, loss, **others).export("p.toml")
    assert command("check", "p.toml", "--out", "out").status == 0
    assert exactsp.verify("out/p.cert.json").certificate["claim"] == theorem.certificate["claim"]


def test_the_example_of_decide_fails_again_and_can_be_edited(command):
    own = ("--loss", f"{__file__}:weighted")
    command("decide", "--space", "multiclass", "--size", 2, "--labels", "1,3", *own, "--out", ".")
    (path,) = Path().glob("*.toml")
    assert command("check", path, "--json").json["verdict"] == "inconsistent"
    assert command("check", path, "--json", "--loss", "nll").json["verdict"] == "consistent"
    assert "pass --loss FILE.py:NAME" in command("decide", "--problem", path).err
    assert command("decide", "--problem", path, *own, "--json").json["verdict"] == "inconsistent"
    head, rest = path.read_text().split("[counts]")
    path.write_text(head + '[counts]\n"1" = 6\n"3" = 1\n' + rest[rest.index("[loss]") :])
    assert command("check", path, "--json").json["verdict"] == "consistent"
    path.write_text(path.read_text().replace('"3"]', '"3", "4"]').replace("size = 2", "size = 3"))
    assert "[loss] does not fit this problem" in command("check", path).err


def test_a_twin_asks_for_a_loss(command):
    command("decide", "--space", "bio", "--size", 2, "--loss", "any-marginal", "--out", ".")
    run = command("check", "bio-2-any-marginal-1.toml")
    assert (run.status, "pass --loss separable" in run.err) == (2, True)
    again = command("decide", "--problem", "bio-2-any-marginal-2.toml", "--json")
    assert again.json["verdict"] == "not-consistent"


@pytest.mark.parametrize("gap", [" ", "\n# "])
def test_a_released_file_without_its_loss_asks_for_it(gap, command):
    counts = 'space = "multiclass"\n[counts]\n"1" = 4\n"2" = 3\n"3" = 2\n'
    Path("p.toml").write_text(f"# Check it with{gap}--loss FILE.py:weighted\n{counts}")
    assert "pass --loss FILE.py:NAME" in command("check", "p.toml").err
    run = command("check", "p.toml", "--loss", f"{__file__}:weighted", "--json")
    assert run.json["predicted"] == ["3"]


@pytest.mark.parametrize("table", ["", 'name = "f"', "form = []", 'form = "convex"\nname = 1'])
def test_a_broken_loss_is_bad_input(table, command):
    Path("p.toml").write_text(f'space = "multiclass"\n[counts]\na = 2\nb = 1\n[loss]\n{table}')
    run = command("check", "p.toml")
    assert (run.status, "pass --loss FILE.py:NAME" in run.err) == (2, True)


def test_a_file_that_could_not_be_read_is_not_written(monkeypatch):
    monkeypatch.setattr("exactsp.write.export.MAX_BYTES", 200)
    with pytest.raises(exactsp.InputError, match=r"export to \.json"):
        exactsp.check(P, weighted).export("p.toml")
    assert not Path("p.toml").exists()
