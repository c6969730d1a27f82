"""`bound`: its constants and its picture against closed forms, and its command."""

import json
import re
from fractions import Fraction
from itertools import product
from math import log

import pytest
from exactsp.proofs.published.bartlett_2006 import margin_loss
from exactsp.proofs.published.fathony_2016 import adversarial

import exactsp
from exactsp import maximum, softplus
from exactsp.prove.calibration import points
from exactsp.prove.calibration.excess import Excess
from exactsp.prove.descent.model import DescentModel
from exactsp.render.page import compile_pdf
from exactsp.write.export import export

BINARY = exactsp.space("multiclass", labels=["+1", "-1"])
THREE = exactsp.space("multiclass", 3)
HINGE = margin_loss("hinge", lambda t: maximum(0, 1 - t))
TWELFTHS = [Fraction(k, 12) for k in range(1, 13)]
CLASSES = ("bound", "--space", "multiclass", "--size")


def page(theorem):
    return " ".join(export(theorem.kernel, "latex").decode().split())


def calibration(theorem):
    claim = theorem.kernel.claim
    return points.calibration(claim.setting, claim.bound)


def test_the_hinge_loss_has_the_identity():
    theorem = exactsp.bound(BINARY, HINGE).expect("consistent", constant=1, power=1, sharp=True)
    found = calibration(theorem)
    assert found.exhaustive
    assert [(x.regret, x.low, x.high) for x in found.points] == [(x, x, x) for x in TWELFTHS]


def test_the_squared_loss_lies_on_its_bound():
    theorem = exactsp.bound(BINARY, margin_loss("squared", lambda t: (1 - t) ** 2))
    found = calibration(theorem.expect("consistent", constant=1, power=2, sharp=False))
    assert not found.exhaustive
    assert [x.regret for x in found.points] == TWELFTHS
    for x in found.points:
        assert x.low <= x.regret**2 <= x.high < x.low + Fraction(1, 10**9)


def test_the_logistic_loss_traces_the_entropy():
    theorem = exactsp.bound(BINARY, margin_loss("logistic", lambda t: softplus(-t)))
    found = calibration(theorem.expect("consistent", constant="1/2", power=2))
    psi = [sum(t * log(t) / 2 for t in (1 + x, 1 - x) if t) for x in TWELFTHS]
    assert [float(x.low) for x in found.points] == pytest.approx(psi, abs=1e-9)
    assert [float(x.high) for x in found.points] == pytest.approx(psi, abs=1e-9)


def test_the_adversarial_loss_has_a_third_and_no_distribution_is_below_its_dots():
    theorem = exactsp.bound(THREE, adversarial)
    found = calibration(theorem.expect("consistent", constant="1/3", power=1, sharp=True))
    excess, grid = Excess(DescentModel(theorem.kernel.claim.setting)), []
    for p in (p for p in product(range(13), repeat=3) if sum(p) == 12):
        z = THREE.kernel.structures[0]
        grid.append((Fraction(max(p) - p[0], 12), excess.estimate(p, z) * excess.model.units.risk))
    assert found.exhaustive
    assert found.points[0].high == Fraction(1, 36)
    for x in found.points:
        assert x.low == x.high <= min(value for regret, value in grid if regret >= x.regret)


def test_the_dots_keep_to_what_is_given():
    theorem = exactsp.bound(BINARY, HINGE, given=lambda p: p["+1"] >= Fraction(3, 4))
    found = calibration(theorem)
    assert [x.high for x in found.points] == [max(x, Fraction(1, 2)) for x in TWELFTHS]
    assert "passes through the dots" in page(theorem)


def test_too_many_vertices_leave_dots_that_claim_less(monkeypatch):
    monkeypatch.setattr(points, "WORK_ON_VERTICES", 1)
    body = page(exactsp.bound(BINARY, HINGE))
    assert "is nowhere above a dot" in body
    assert "passes through" not in body


def test_a_false_constant_is_a_false_claim():
    with pytest.raises(exactsp.FalseClaim, match="constant: proved 1, but the claim is 2"):
        exactsp.bound(BINARY, HINGE).expect("consistent", constant=2)


def test_the_command_writes_a_certificate_and_a_picture(command, tmp_path):
    run = command(*CLASSES, 2, "--loss", "weston-watkins", "--json", "--out", tmp_path)
    keys = {"verdict": "consistent", "constant": "1", "power": 1, "sharp": True}
    assert run.status == 0
    assert run.json == keys | {"statement": run.json["statement"]}
    stem = "multiclass-2-weston-watkins"
    certificate, whole, alone = sorted(tmp_path.glob("[!.]*"))
    assert [x.name.removeprefix(stem) for x in (certificate, whole, alone)] == [
        "-bound.cert.json",
        "-bound.tex",
        "-calibration.tex",
    ]
    (result,) = command("verify", certificate, "--json").json["results"]
    assert keys.items() <= result.items()
    for file in (whole, alone):
        dots = [json.loads(x) for x in re.findall(r"; % (\{.*)", file.read_text())]
        assert [Fraction(dot["excess"]) for dot in dots] == TWELFTHS


def test_the_terminal_opens_with_the_bound(command):
    assert command(*CLASSES, 3, "--loss", "nll").out.startswith("excess risk >= 1/2 regret^2\n")


def test_without_a_bound_the_answer_is_the_example(command, tmp_path):
    run = command(*CLASSES, 3, "--loss", "hinge", "--json", "--out", tmp_path)
    assert (run.status, run.json["constant"], run.json["power"]) == (0, "0", 1)
    assert run.json["sharp"] and run.json["counts"] and run.json["statement"]
    certificate = tmp_path / "multiclass-3-hinge-no-bound.cert.json"
    (result,) = command("verify", certificate, "--json").json["results"]
    assert result["verdict"] == run.json["verdict"] != "consistent"
    assert "constant" not in result
    assert not list(tmp_path.glob("*calibration*"))
    shown = command(*CLASSES, 3, "--loss", "hinge").out
    assert shown.startswith("No regret bound holds")
    assert "should predict" in shown


def test_the_smallest_example_fails_strictly(command):
    run = command("bound", "--space", "multi-root", "--size", 2, "--smallest", "--json")
    assert (run.json["verdict"], run.json["minimal"]) == ("inconsistent", True)


def test_undecided_gives_its_reason(command, tmp_path):
    arguments = (*CLASSES, 3, "--loss", "hinge", "--given", "majority")
    run = command(*arguments, "--json", "--out", tmp_path)
    assert (run.status, run.json["verdict"], run.json["constant"]) == (3, "undecided", None)
    assert "no regret bound was proved" in run.json["reason"]
    assert not list(tmp_path.iterdir())
    assert command(*arguments).out.startswith("undecided\n")


@pytest.mark.parametrize(
    ("flags", "message"),
    [(("--budget", 0), "--budget"), (("--loss", "Any-Marginal"), "a bound needs one loss")],
)
def test_bad_input(command, flags, message):
    run = command(*CLASSES, 3, *flags)
    assert (run.status, run.out) == (2, "")
    assert message in run.err


def test_a_large_problem_gets_a_note_in_place_of_the_picture(command, tmp_path, monkeypatch):
    monkeypatch.setattr(points, "MAX_OPTIONS", 3)
    run = command(*CLASSES, 3, "--loss", "nll", "--out", tmp_path)
    assert run.status == 0
    assert "note: the calibration function is not drawn: there are more than 3" in run.err
    assert not list(tmp_path.glob("*calibration*"))
    assert "is not drawn" in (tmp_path / "multiclass-3-nll-bound.tex").read_text()


@pytest.mark.slow
@pytest.mark.needs("pdflatex")
def test_the_picture_compiles_and_names_stay_text(tmp_path):
    space = exactsp.space("multiclass", labels=["\\fail{", "^^M%名$"])

    def loss(w, y):
        return maximum(0, 1 - 2 * w.score(y) + sum(map(w.score, w.structures))) / 1000

    loss.__name__ = "a_b\\fail}"
    theorem = exactsp.bound(space, loss, given=lambda p: p["\\fail{"] >= Fraction(1, 4))
    theorem.export(tmp_path / "bound.tex")
    source = (tmp_path / "bound.tex").read_text()
    assert "passes through the dots" in source
    assert compile_pdf(source).startswith(b"%PDF")
