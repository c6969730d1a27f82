"""A PyTorch criterion as a loss: its batches, its shapes, and each question that takes one."""

import json
import math
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

import exactsp
from exactsp import InputError, from_torch
from exactsp.prove.family.hints import hints

pytestmark = pytest.mark.slow

TWO, THREE = exactsp.space("multiclass", 2), exactsp.space("multiclass", 3)
BITS = exactsp.space("multilabel", 2)
WEIGHTED_ERROR = {"1": {"1": 0, "2": 1}, "2": {"1": 2, "2": 0}}
TAGS = Path(__file__).parents[2] / "docs" / "examples" / "tags.tsv"


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def entropy(torch):
    return torch.nn.functional.cross_entropy


@pytest.fixture
def weighted(torch):
    def make(*weights, **options):
        return torch.nn.CrossEntropyLoss(weight=torch.tensor(weights), **options)

    return make


def test_class_weights_count_in_large_batches_and_cancel_in_one_row(weighted):
    p, criterion = TWO.counts({"1": 3, "2": 2}), weighted(1.0, 2.0)
    exactsp.check(p, criterion).expect("inconsistent", predicted=["2"], regret="1/5")
    exactsp.check(p, from_torch(criterion, batch=1)).expect("consistent")
    exactsp.decide(TWO, criterion, cost=WEIGHTED_ERROR).expect("consistent")


@pytest.mark.parametrize("weights", [(2.0, 1.0, 4.0), (0.28318531, 2.7182818, 1.4142135)])
def test_the_risk_is_the_loss_of_a_batch_up_to_its_divisor(torch, weighted, weights):
    criterion, scores, golds = weighted(*weights, label_smoothing=0.1), [0.3, -1, 2], [0, 0, 1, 2]
    real = criterion(torch.tensor([scores] * 4), torch.tensor(golds)).item()
    total = sum(exactsp.evaluate(THREE, criterion, scores, str(y + 1)) for y in golds)
    assert total * max(weights) / sum(weights[y] for y in golds) == pytest.approx(real, rel=1e-5)


def test_the_greatest_weight_is_found_among_many_classes(weighted):
    criterion = weighted(*[1.0] * 17, 4.0, 1.0, 1.0)
    value = exactsp.evaluate(exactsp.space("multiclass", 20), criterion, [0] * 20, "1")
    assert value == pytest.approx(math.log(20) / 4)


@pytest.mark.parametrize("divides", [False, True])
def test_a_divisor_leaves_a_bound_neither_sharp_nor_refuted(torch, divides):
    def hinge(logits, target):
        weights = torch.tensor([1.0, 2.0])[target]
        margins = (logits[:, 1] - logits[:, 0]) * (2 * target - 1)
        return (weights * (1 - margins).relu()).sum() / (weights.sum() if divides else 1)

    def bound(**stated):
        return exactsp.bound(TWO, from_torch(hinge), cost=WEIGHTED_ERROR, **stated)

    if divides:
        bound().expect("consistent", constant="1/2", power=1, sharp=False)
        assert bound(at_least=("1/2", 1)).sharp is False
        with pytest.raises(exactsp.Undecided, match="greatest weight"):
            bound(at_least=("3/5", 1))
    else:
        bound().expect("consistent", constant=1, power=1, sharp=True)
        bound(at_least=("6/5", 1)).expect("refuted")


def test_a_wrong_optimum_refutes_a_bound_whatever_the_divisor(weighted):
    exactsp.bound(TWO, weighted(1.0, 2.0), at_least=(1, 2)).expect("refuted")


@pytest.mark.parametrize("ignored", [0, 1])
def test_an_ignored_class(torch, entropy, ignored):
    def guarded(logits, target):
        kept = target != ignored
        return (entropy(logits, target, reduction="none") * kept).sum() / kept.sum().clamp(min=1)

    p = THREE.counts({str(ignored + 1): 5, "3": 1})
    summed = torch.nn.CrossEntropyLoss(ignore_index=ignored, reduction="sum")
    for criterion in (summed, from_torch(guarded)):
        exactsp.check(p, criterion).expect("inconsistent", predicted=["3"])
    with pytest.raises(InputError, match=r'nan on a batch of only .* reduction="sum"'):
        exactsp.check(p, torch.nn.CrossEntropyLoss(ignore_index=ignored))


def test_a_small_guard_in_the_divisor(torch, entropy):
    def guarded(logits, target):
        weights = torch.tensor([1.0, 2.0])[target]
        return (entropy(logits, target, reduction="none") * weights).sum() / (weights.sum() + 1e-6)

    exactsp.decide(TWO, from_torch(guarded), cost=WEIGHTED_ERROR).expect("consistent")


def test_a_weight_of_zero_is_refused_where_it_leaves_no_divisor(weighted):
    with pytest.raises(InputError, match="nan on a batch of only 2"):
        exactsp.decide(THREE, weighted(1.0, 0.0, 1.0))


def test_a_loss_that_pools_the_batch_is_refused(torch, entropy):
    def dice(logits, target):
        q = logits.sigmoid()
        return 1 - 2 * (q * target).sum() / (q.sum() + target.sum())

    def by_class(x, t):  # any two rows give their mean
        return torch.stack([entropy(x[t == c], t[t == c]) for c in t.unique()]).mean()

    def first_rows(x, t):
        return entropy(x[:100], t[:100])

    def hardest(x, t):
        return entropy(x, t, reduction="none").max()

    def root(x, t):
        return entropy(x, t, reduction="sum") / len(t) ** 2

    for space, criterion in [
        (BITS, dice),
        *((TWO, f) for f in (by_class, first_rows, hardest, root)),
    ]:
        with pytest.raises(InputError, match=r"pools the batch.*batch=1"):
            exactsp.decide(space, from_torch(criterion))
    value = exactsp.evaluate(BITS, from_torch(dice, batch=1), [[0, 0], [0, 0]], "0 1")
    assert value == pytest.approx(1 / 2)


def test_a_criterion_that_does_not_fit_is_told_its_shapes(torch, weighted):
    with pytest.raises(InputError, match=r"logits of shape \(2, 3\).*\(2,\), not one number"):
        exactsp.decide(THREE, torch.nn.CrossEntropyLoss(reduction="none"))
    with pytest.raises(InputError, match=r"\(1, 2\) and a target of floats .* a lambda"):
        exactsp.decide(BITS, torch.nn.NLLLoss())
    with pytest.raises(InputError, match="its weight has 3 entries, so ask about that one size"):
        exactsp.decide(exactsp.space("multiclass", "any"), weighted(1.0, 2.0, 3.0))
    with pytest.raises(InputError, match=r"exactsp\.from_torch\(function\)"):
        exactsp.decide(TWO, torch.nn.functional.cross_entropy)
    with pytest.raises(InputError, match="name a target"):
        exactsp.decide(TWO, torch.nn.CrossEntropyLoss(), target="any")


@pytest.mark.parametrize("batch", [2, True, 1.0, "all", None])
def test_bad_arguments(torch, batch):
    with pytest.raises(InputError, match='batch must be "large" or 1'):
        from_torch(torch.nn.CrossEntropyLoss(), batch=batch)
    with pytest.raises(InputError, match="not a class"):
        from_torch(torch.nn.CrossEntropyLoss)


def test_one_logit_a_label(torch):
    criterion = torch.nn.BCEWithLogitsLoss(pos_weight=torch.tensor(3.0))
    p = BITS.counts({"1 0": 3, "0 1": 1, "0 0": 6})
    exactsp.check(p, criterion, target="hamming").expect("inconsistent", predicted=["1 0"])


def test_other_spaces_have_a_row_for_each_slot(entropy):
    own = from_torch(lambda x, t: entropy(x.transpose(1, 2), t))
    for space in (exactsp.space("bio", 3), exactsp.space("multi-root", 2)):
        assert exactsp.decide(space, own).verdict == exactsp.decide(space, "separable").verdict
    tail = " O" * 12
    p = {f"B I{tail}": "3/10", f"B B{tail}": "3/10", f"O O{tail}": "4/10"}
    exactsp.check(p, own, space="bio").expect("inconsistent", predicted=[f"B O{tail}"])


def test_a_module_takes_noise_and_a_score(torch):
    module = torch.nn.CrossEntropyLoss()
    flipped = exactsp.loss(module, noise=lambda y, seen: Fraction(1 if y == seen else 3, 4))
    assert flipped.name == "CrossEntropyLoss"
    exactsp.decide(TWO, flipped).expect("inconsistent")
    least = exactsp.loss(flipped, score=lambda w, z: -w.score(z))
    exactsp.decide(TWO, least).expect("consistent")


def test_a_change_of_the_module_is_seen(weighted):
    criterion = weighted(1.0, 1.0)
    own, p = from_torch(criterion), TWO.counts({"1": 3, "2": 2})
    exactsp.check(p, own).expect("consistent")
    criterion.weight[1] = 2
    exactsp.check(p, own).expect("inconsistent")


def test_a_verdict_does_not_rest_on_a_rounded_weight(weighted):
    p = TWO.counts({"1": 14142135, "2": 10**7})
    with pytest.raises(InputError, match="rounding"):
        exactsp.check(p, weighted(1.0, 1.4142135))


def test_every_size_scans_the_criterion_and_not_pytorch(torch, entropy):
    class Base(torch.nn.Module):
        def forward(self, logits, target):
            return entropy(logits if logits.shape[1] < 37 else -logits, target)

    class Late(Base):
        pass

    assert not hints(from_torch(torch.nn.CrossEntropyLoss())).branches
    assert not hints(from_torch(lambda x, t: entropy(x, t))).branches
    assert 37 in hints(from_torch(Late())).numbers
    space = exactsp.space("multiclass", range(2, 9))
    theorem = exactsp.decide(space, torch.nn.CrossEntropyLoss(label_smoothing=0.1))
    assert theorem.expect("consistent").reading.count("mean") == 1


def test_the_formula_and_its_reading_are_shown(torch, tmp_path):
    theorem = exactsp.decide(THREE, torch.nn.CrossEntropyLoss(label_smoothing=0.1))
    assert "1/30 sum[k] w_k - 9/10 w_y" in str(theorem)
    theorem.export(tmp_path / "a.v")
    texts = str(theorem), (tmp_path / "a.v").read_text()
    for shown in (*(" ".join(text.split()) for text in texts), theorem._repr_html_()):
        assert "0.9 for 9/10" in shown
        assert "mean of the formula" in shown


def test_a_module_on_the_command_line_and_its_certificate_without_pytorch(torch, command, tmp_path):
    file = tmp_path / "train.py"
    file.write_text("import torch\nown = torch.nn.CrossEntropyLoss(torch.tensor([1.0, 2.0]))\n")
    flags = "--space", "multiclass", "--size", 2, "--loss", f"{file}:own"
    assert "greatest weight" in command("bound", *flags, "--json").json["reading_unchecked"]
    assert "read as" in command("decide", *flags, "--out", tmp_path).out
    (saved,) = tmp_path.glob("*.cert.json")
    code = (
        "import sys; sys.modules['torch'] = None; import exactsp as e; print(e.verify(sys.argv[1]))"
    )
    run = subprocess.run([sys.executable, "-c", code, saved], capture_output=True, text=True)
    assert run.stdout.startswith("inconsistent"), run.stderr


def test_an_audit_in_workers(torch, command, tmp_path):
    file = tmp_path / "train.py"
    file.write_text(
        "import torch\n"
        "class Tagging(torch.nn.Module):\n"
        "    def forward(self, logits, target):\n"
        "        return torch.nn.functional.cross_entropy(logits.flatten(0, 1), target.flatten())\n"
        "own = Tagging()\n"
    )
    flags = "audit", TAGS, "--space", "bio", "--annotators", "--json"
    ours, built_in = command(*flags, "--loss", f"{file}:own", "--jobs", 2), command(*flags)
    assert ours.json == json.loads(built_in.out.replace('"separable"', '"Tagging"'))


def test_a_criterion_that_has_lost_its_divisor_is_no_summand(torch):
    weighted = from_torch(torch.nn.CrossEntropyLoss(weight=torch.tensor([1.0, 2.0])))
    plain = from_torch(torch.nn.CrossEntropyLoss())
    p = TWO.counts({"1": 3, "2": 2})
    with pytest.raises(InputError, match="divisor depends on the labels"):
        exactsp.check(p, lambda w, y: weighted(w, y) + plain(w, y))
    assert exactsp.check(p, lambda w, y: weighted(w, y)).verdict == "inconsistent"
    assert exactsp.check(p, lambda w, y: plain(w, y) + plain(w, y)).verdict == "consistent"
