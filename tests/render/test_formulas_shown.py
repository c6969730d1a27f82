"""What is shown of a loss that is a formula, of noise, and of proofs by boxes and by exchange."""

import json
import re
from decimal import Decimal
from fractions import Fraction

import pytest

import exactsp
from exactsp import log, sigmoid
from exactsp.api.setting import make_setting
from exactsp.kernel.claim import Claim
from exactsp.render import checked
from exactsp.render.definitions import definitions
from exactsp.render.document import Detail
from exactsp.render.formats.plain import lines, plain
from exactsp.render.formula import Formulas
from exactsp.render.proof import proof
from exactsp.render.proof.boxes import digits_between
from exactsp.render.views import verified
from exactsp.write.export import Style, export
from support import formula_claims as spelled
from support import usual_losses as usual
from support.typesetting import HOSTILE, compile_cleanly, host, needs_tex

THREE, BITS = exactsp.space("multiclass", 3), exactsp.space("multilabel", 2)
ON_THREE = usual.on_classes(3)
FOCAL = ON_THREE["focal 2"][0]
FIGURE_1 = {"B I": 6, "B B": 4, "B O": 3, "O B": 4, "O O": 3}


def claimed(space, loss, target=None, detail=Detail.SCREEN):
    """The lines of `verify` about the loss."""
    setting = make_setting(space.kernel, loss, target, "map")
    contents = checked.contents(Claim("all", setting, ()), Formulas(setting, detail))
    return [plain(line).strip() for line in contents]


def argued(theorem, detail=Detail.PAGE):
    return " ".join(line.strip() for line in lines(proof(theorem.kernel, detail)))


def decided(name):
    loss, keys = ON_THREE[name]
    return exactsp.decide(THREE, loss, **keys)


def dice(w, y):
    q = {i: sigmoid(w[i, 1]) for i in y}
    shared = sum(q[i] for i in y if int(y[i]))
    return 1 - (2 * shared + 1) / (sum(q.values()) + sum(map(int, y.values())) + 1)


def soft_max_of_rivals(w, y):
    return exactsp.maximum(q for value, q in w.softmax(1).items() if value != y[1]) ** 2


def normalised(w, y):
    return log(w.softmax(1)[y[1]]) / sum(map(log, w.softmax(1).values()))


@pytest.fixture(scope="module")
def focal():
    return decided("focal 2")


@pytest.mark.parametrize(
    ("space", "loss", "formula"),
    [
        (THREE, FOCAL, "-(1 - q_y)^2 log q_y"),
        (THREE, ON_THREE["Brier"][0], "(1 - q_y)^2 + sum[z != y] q_z^2"),
        (THREE, ON_THREE["pairwise sigmoid"][0], "sum[z != y] σ(w_z - w_y)"),
        (THREE, soft_max_of_rivals, "(max[z != y] q_z)^2"),
        (THREE, normalised, "(log q_y)/(sum[z] log q_z)"),
        (exactsp.space("bio", 2), usual.token_focal, "-sum[i] (1 - q[i,y_i])^2 log q[i,y_i]"),
        (
            BITS,
            usual.ON_LABELS["sigmoid"],
            "sum[i: y_i = 0] σ(w[i,1]) + sum[i: y_i = 1] σ(-w[i,1])",
        ),
    ],
)
def test_one_formula_for_all_golds(space, loss, formula):
    assert claimed(space, loss)[0] == f"loss for the gold y: {formula}"


def test_a_softmax_is_defined_with_its_temperature():
    shown = claimed(THREE, usual.focal_on_structures)
    assert shown[1] == "Here q_z = exp(1/2 w_z) / sum[j] exp(1/2 w_j)."


@pytest.mark.parametrize(
    ("space", "loss"),
    [
        (THREE, lambda w, y: FOCAL(w, y) * (2 if str(y[1]) == "3" else 1)),
        (THREE, lambda w, y: FOCAL(w, y) + (str(y[1]) == "3")),
        (THREE, lambda w, y: FOCAL(w, y) + list(w.softmax(1).values())[2] ** 2),
        (BITS, lambda w, y: usual.token_focal(w, y) + int(y[1]) * int(y[2])),
        (BITS, lambda w, y: sum(i * (1 - w.softmax(i)[y[i]]) ** 3 for i in y)),
    ],
)
def test_golds_that_differ_are_listed(space, loss):
    golds = [line for line in claimed(space, loss) if line.startswith("loss for the gold")]
    assert len(golds) == space.count


def test_a_softmax_of_other_scores_is_not_called_the_usual_one():
    def loss(w, y):
        q = exactsp.softmax(int(z[1]) * w.score(z) for z in w.structures)
        return 1 - q[int(y[1]) - 1]

    shown = claimed(THREE, loss)
    assert shown[0] == "loss for the gold 1: 1 - q1"
    assert "q = softmax(w[1], 2 w[2], 3 w[3])." in shown


@pytest.mark.parametrize("loss", [FOCAL, usual.cross_entropy])
def test_noise_stands_beside_the_loss_as_it_was_written(loss):
    def noise(y, seen):
        return Fraction(3 if seen == y else int(seen[1]) == int(y[1]) % 3 + 1, 4)

    clean, noisy = claimed(THREE, loss), claimed(THREE, exactsp.loss(loss, noise=noise))
    assert noisy == [
        *clean,
        "noise: trained on the seen label, judged on the true one",
        "noise: the truth 1 is seen as 1 with probability 3/4, 2 with probability 1/4",
        "noise: the truth 2 is seen as 2 with probability 3/4, 3 with probability 1/4",
        "noise: the truth 3 is seen as 1 with probability 1/4, 3 with probability 3/4",
    ]
    uniform = claimed(THREE, usual.noisy(loss, Fraction(1, 5)))[-1]
    assert uniform.endswith("probability 4/5, and flipped to each other label with 1/10")


def test_the_focal_loss(focal):
    assert "global optimum" in focal.statement and "no wrong prediction" in focal.statement
    assert "  ℓ(w, t) = f(x_t), f(x) = -(1 - x)^2 log x." in verified(focal.kernel, False)
    text = argued(focal, Detail.SHORT)
    assert "-f'(x) = (1 - x)^2/x - 2 (1 - x) log x" in text and "T = [1/3, 1/2]" in text
    assert "pieces" not in text and focal.inequality is None


def test_a_sign_that_took_splits_says_so(focal):
    certificate = focal.certificate
    split = {"split": "x", "at": "1/2", "below": {}, "above": {}}
    certificate["evidence"]["signs"]["falls"] = split
    assert "by interval arithmetic on 2 pieces" in argued(exactsp.verify(certificate))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "phrases"),
    [
        ("focal under noise", ["L(w, t) = f(x_t) + sum[j != t] g(x_j)"]),
        ("one-vs-all focal", ["sigmoids of the scores", "g -> +inf as x -> 1", "0 < a <= b < 1"]),
        ("pairwise sigmoid", ["sum[u != t] f(x_t - x_u)", "-2Δ f'(0) > 0"]),
        ("weighted Brier", ["κ = 1, m = (1, 2, 3), d = (0, 0, 0)"]),
        ("clamped", ["away from kinks", "-f'(x) >= 0 on (0, 1), and it is positive on T"]),
        ("focal with a temperature", ["x = softmax(1/2 w[1], 1/2 w[2], 1/2 w[3])"]),
    ],
)
def test_each_form_of_exchange(name, phrases):
    text = argued(decided(name))
    assert [phrase for phrase in phrases if phrase not in text] == []


def test_a_symmetric_rest_and_another_form_of_the_derivative():
    x, q = spelled.X, spelled.softmax(*spelled.scores(3))
    f = spelled.minus(spelled.times("1/2", spelled.square(x)), x)
    golds = [
        spelled.add(spelled.times("1/2", p, p), spelled.minus(p), spelled.times(*q)) for p in q
    ]
    evidence = spelled.exchange(spelled.chart([spelled.names(3)]), "softmax", 3, f)
    evidence["link"] = spelled.log(x)
    evidence["rests"] = [spelled.times(*(spelled.unknown(f"q0.{j}") for j in range(3)))] * 3
    evidence["signs"]["floors"]["f"] = spelled.floor(-1)
    other = spelled.times(x, spelled.minus(spelled.power(x, -1), 1))
    evidence["signs"]["falls"] = {"as": other}
    text = argued(exactsp.verify(spelled.certificate(spelled.loss(golds), evidence)))
    assert "ℓ(w, t) = f(x_t) + G_t" in text and "G_t = x1 x2 x3" in text
    assert "-f'(x) = 1 - x = x (1/x - 1)." in text and "As G is smooth and symmetric" in text


@pytest.mark.slow
def test_weights_slot_by_slot():
    def loss(w, y):
        return sum(i * (1 - w.softmax(i)[y[i]]) ** 3 for i in y)

    text = argued(exactsp.decide(BITS, loss, target="hamming"))
    assert "sum[i,j] α[i,j] f(x[i,j])" in text and "for i = 2" in text


def test_bounds_have_the_digits_that_tell_them_apart():
    third = Fraction(1, 3)
    assert digits_between(third, Fraction(1, 2)) == 4
    assert digits_between(third, third + Fraction(1, 10**9)) == 10
    assert digits_between(-third, -third + Fraction(1, 10**9)) == 10


@pytest.mark.slow
def test_boxes_on_figure_1(tmp_path):
    theorem = exactsp.check(exactsp.space("bio", 2).counts(FIGURE_1), usual.token_focal)
    found, text = theorem.kernel.parsed, argued(theorem, Detail.SHORT)
    ceiling, low = map(Decimal, re.search(r"at most (\S+) .* at least (\S+) ", text).groups())
    (bayes,) = theorem.kernel.outcome.bayes.members
    assert found.ceiling <= ceiling < low <= found.losers[bayes].low.value
    assert "predicts B B, with a regret of 1/10. The Bayes set is B I." in text
    assert "no right prediction" in theorem.statement and theorem.inequality is None
    with pytest.raises(exactsp.InputError, match="by boxes"):
        export(theorem.kernel, "coq")
    assert "[loss.gold]" in export(theorem.kernel, "toml").decode()
    assert exactsp.verify(json.loads(export(theorem.kernel, "json"))).statement == theorem.statement


@pytest.mark.slow
@needs_tex
def test_the_pages_fit_one_column_and_two(tmp_path):
    def flips(y, seen):
        return Fraction(3 if seen == y else seen[1] == HOSTILE[0], 3 + (y[1] != HOSTILE[0]))

    odd = exactsp.space("multiclass", labels=[HOSTILE[0], *HOSTILE[-4:]])
    names = ("focal 2", "generalised cross-entropy", "pairwise sigmoid", "focal under noise")
    theorems = [
        *map(decided, (*names, "one-vs-all focal", "weighted pairs", "rejection, generalised")),
        exactsp.decide(exactsp.space("multiclass", 10), ON_THREE["Brier"][0]),
        exactsp.decide(BITS, usual.ON_LABELS["sigmoid focal"], target="hamming"),
        exactsp.decide(BITS, usual.ON_LABELS["ramp"], target="hamming"),
        exactsp.check(exactsp.space("bio", 2).counts(FIGURE_1), usual.token_focal),
        exactsp.check(BITS.counts({"0 0": 3, "0 1": 2, "1 1": 2}), dice),
        exactsp.check(odd.counts({HOSTILE[-1]: 1}), exactsp.loss(FOCAL, noise=flips)),
    ]
    files = []
    for i, theorem in enumerate(theorems):
        for short in (False, True):
            files.append(f"{i}-{short}.tex")
            (tmp_path / files[-1]).write_bytes(export(theorem.kernel, "latex", style=Style(short)))
    for columns in ("onecolumn", "twocolumn"):
        compile_cleanly(host(tmp_path, files, columns))


@pytest.mark.slow
@needs_tex
def test_the_short_focal_theorem_takes_half_a_column(focal, tmp_path):
    focal.export(tmp_path / "focal.tex", short=True)
    layout = r"\usepackage[a4paper, margin=25mm]{geometry}"
    measure = r"\AtEndDocument{\par\typeout{heights \the\pagetotal \the\pagegoal}}"
    log = compile_cleanly(host(tmp_path, ["focal"], "twocolumn", layout + measure))
    used, column = map(float, re.search(r"heights ([\d.]+)pt([\d.]+)pt", log).groups())
    assert 100 < used <= column / 2


def test_the_logistic_loss_of_one_label_is_no_sum_over_outputs():
    def logistic(w, y):
        return exactsp.softplus(-w[1, 1]) + (1 - y[1]) * w[1, 1]

    claim = exactsp.decide(exactsp.space("multilabel", 1), logistic).kernel.claim
    shown = " ".join(lines(definitions(claim, Formulas(claim.setting))))
    assert "A = log(1 + exp(-w[1=1]))" in shown
