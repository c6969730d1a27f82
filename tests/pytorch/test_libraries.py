"""What real losses optimise. Gradient descent in PyTorch confirms each bias."""

from fractions import Fraction

import pytest

import exactsp

pytestmark = pytest.mark.slow

CLASSES, PAIR = exactsp.space("multiclass", 3), exactsp.space("multiclass", 2)
LABEL, PIXELS = exactsp.space("multilabel", 1), exactsp.space("multilabel", 2)
MASKS = {"0 1": 3, "1 0": 2}  # Dice is best at 1 1, and accuracy at 0 1
BATCH = [[0.0, 1.0]] * 3 + [[1.0, 0.0]] * 2
WEIGHTS = [1.0, 2.0, 4.0]


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def nn(torch):
    return torch.nn


@pytest.fixture
def kornia():
    return pytest.importorskip("kornia.losses")


@pytest.fixture
def monai():
    return pytest.importorskip("monai.losses")


def one_hot(y, x):
    return x.new_zeros(x.shape).scatter(1, y[:, None], 1.0)


def weighted_error(y, z):
    return WEIGHTS[int(y[1]) - 1] * (y != z)


def trained(torch, criterion, targets, size):
    """The logits that descent reaches, when they are shared by one batch of these targets."""
    logits = torch.zeros(size, requires_grad=True)
    optimiser = torch.optim.Rprop([logits], step_sizes=(1e-6, 0.1))
    for _ in range(80):
        optimiser.zero_grad()
        criterion(logits.repeat(len(targets), 1), torch.tensor(targets)).backward()
        optimiser.step()
    return logits.detach()


def assert_descent_predicts_the_class(torch, criterion, decision):
    targets = [int(y) - 1 for y, n in decision.counts.items() for _ in range(n)]
    predicted = str(int(trained(torch, criterion, targets, 3).argmax()) + 1)
    assert predicted in decision.example.predicted


def assert_threshold(torch, criterion, expected):
    low, high = exactsp.threshold(LABEL, exactsp.from_torch(criterion))
    assert low <= expected <= high <= low + Fraction(1, 1000)
    for step in (-1, 1):
        ones = int(100 * expected) + step
        targets = [[1.0]] * ones + [[0.0]] * (100 - ones)
        assert trained(torch, criterion, targets, 1).sign() == step


def assert_dice(torch, criterion, verdict, predicted):
    theorem = exactsp.check(PIXELS.counts(MASKS), exactsp.from_torch(criterion), target="f1")
    theorem.expect(verdict, bayes=["1 1"], predicted=[predicted])
    logits = trained(torch, criterion, BATCH, 2)
    assert " ".join(str(int(x > 0)) for x in logits) == predicted


@pytest.mark.parametrize("smoothing", [0.0, 0.1])
def test_cross_entropy(nn, smoothing):
    exactsp.decide(CLASSES, nn.CrossEntropyLoss(label_smoothing=smoothing)).expect("consistent")


@pytest.mark.parametrize(("power", "verdict"), [(1, "tie"), (2, "consistent")])
def test_multi_margin(nn, power, verdict):
    exactsp.decide(CLASSES, nn.MultiMarginLoss(p=power)).expect(verdict)


@pytest.mark.parametrize("name", ["MSELoss", "L1Loss"])
def test_a_distance_from_the_softmax(nn, name):
    distance = getattr(nn, name)()
    loss = exactsp.from_torch(lambda x, y: distance(x.softmax(1), one_hot(y, x)))
    exactsp.decide(CLASSES, loss).expect("consistent")


def test_the_focal_loss_of_kornia(kornia):
    exactsp.decide(CLASSES, kornia.FocalLoss(alpha=None, reduction="mean")).expect("consistent")


@pytest.mark.parametrize("use_softmax", [True, False])
def test_the_focal_loss_of_monai(monai, use_softmax):
    focal = monai.FocalLoss(use_softmax=use_softmax)
    loss = exactsp.from_torch(lambda x, y: focal(x, one_hot(y, x)))
    exactsp.decide(CLASSES, loss).expect("consistent")


def test_class_weights(torch, nn):
    criterion = nn.CrossEntropyLoss(weight=torch.tensor(WEIGHTS))
    decision = exactsp.decide(CLASSES, criterion).expect("inconsistent")
    assert_descent_predicts_the_class(torch, criterion, decision)
    exactsp.decide(CLASSES, criterion, target=weighted_error).expect("consistent")


def test_class_weights_with_smoothing(torch, nn):
    criterion = nn.CrossEntropyLoss(weight=torch.tensor(WEIGHTS), label_smoothing=0.1)
    decision = exactsp.decide(CLASSES, criterion, target=weighted_error).expect("inconsistent")
    assert_descent_predicts_the_class(torch, criterion, decision)


def test_binary_cross_entropy(nn):
    exactsp.decide(PIXELS, nn.BCEWithLogitsLoss(), target="hamming").expect("consistent")


def test_a_weight_on_positives(torch, nn):
    assert_threshold(torch, nn.BCEWithLogitsLoss(pos_weight=torch.tensor(3.0)), Fraction(1, 4))


def test_the_sigmoid_focal_loss(torch, kornia, monai):
    assert_threshold(torch, monai.FocalLoss(alpha=0.25), Fraction(3, 4))
    criterion = kornia.BinaryFocalLossWithLogits(alpha=0.25, reduction="mean")
    assert_threshold(torch, criterion, Fraction(3, 4))


@pytest.mark.parametrize(
    ("name", "verdict", "predicted"),
    [("DiceLoss", "consistent", "1 1"), ("DiceCELoss", "inconsistent", "0 1")],
)
def test_the_dice_losses_of_monai(torch, monai, name, verdict, predicted):
    dice = getattr(monai, name)(sigmoid=True)
    assert_dice(torch, lambda x, y: dice(x[:, None], y[:, None]), verdict, predicted)


def test_a_dice_loss_that_is_nearly_flat_on_an_empty_mask(torch, monai):
    dice = monai.DiceLoss(sigmoid=True, squared_pred=True)
    assert_dice(torch, lambda x, y: dice(x[:, None], y[:, None]), "consistent", "1 1")


def test_descent_may_stop_short_of_the_global_optimum(torch, monai):
    jaccard = monai.DiceLoss(sigmoid=True, jaccard=True)

    def criterion(x, y):
        return jaccard(x[:, None], y[:, None])

    theorem = exactsp.check(PIXELS.counts(MASKS), exactsp.from_torch(criterion), target="f1")
    assert theorem.predicted == ["0 1"]
    local, best = trained(torch, criterion, BATCH, 2), torch.tensor([-7.0, 7.0])
    assert local.min() > 0
    risks = [criterion(x.repeat(5, 1), torch.tensor(BATCH)) for x in (best, local)]
    assert risks == pytest.approx([0.4, 0.5], abs=0.01)


def test_the_default_dice_loss_of_kornia_is_pixel_accuracy(torch, kornia):
    def dice(x, y):
        image = torch.stack([torch.zeros_like(x), x], 1)[:, :, None]
        return kornia.dice_loss(image, y[:, None].long())

    def soft_error(w, y):
        return sum(exactsp.sigmoid((1 - 2 * y[i]) * w[i, 1]) for i in y) / 2

    assert_dice(torch, dice, "inconsistent", "0 1")
    assert exactsp.compare(PIXELS, exactsp.from_torch(dice), exactsp.loss(soft_error))


def test_a_softmax_over_one_foreground_class_is_constant(torch, monai):
    focal = monai.FocalLoss(use_softmax=True, include_background=False)

    def criterion(x, y):
        return focal(x, one_hot(y, x))

    assert criterion(torch.tensor([[1.0, -2.0], [0.5, 3.0]]), torch.tensor([1, 0])) == 0
    with pytest.raises(exactsp.InputError, match="depend"):
        exactsp.decide(PAIR, exactsp.from_torch(criterion))


def test_a_ranking_loss_without_a_margin(nn):
    ranking = nn.MarginRankingLoss()
    loss = exactsp.from_torch(lambda x, y: ranking(x[:, 1], x[:, 0], 2 * y - 1))
    exactsp.decide(PAIR, loss).expect("tie")
