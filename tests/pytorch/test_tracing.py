"""The tracer: each rule against the real operation, and each way to escape it."""

import math
import random
from fractions import Fraction

import numpy as np
import pytest

from exactsp import InputError
from exactsp.model import rewrite, rounding
from exactsp.model.expression import Expression
from exactsp.model.graph import LOG_OF, Sum

pytestmark = pytest.mark.slow

WEIGHTS = (1, 0.3, 2)


@pytest.fixture(scope="module")
def torch():
    return pytest.importorskip("torch")


def logits(rows, classes=3):
    symbols = [Sum((((row, i), 1),)) for row in range(rows) for i in range(classes)]
    return np.fromiter(map(Expression, symbols), object).reshape(rows, classes)


def read(criterion, golds=(1, 2), classes=3):
    import torch

    from exactsp.model.torch.tracing import trace
    from exactsp.model.torch.verifying import verify_against

    given = criterion, logits(len(golds), classes), torch.tensor(golds)
    with rounding.trial():
        traced = trace(*given)
        verify_against(*given, traced)
    return traced


def written(torch, text):
    """A criterion: the sum of the entries of an expression, each with a weight of its own."""
    functional = torch.nn.functional
    names = {"torch": torch, "F": functional, "w": torch.tensor(WEIGHTS), "math": math}
    code = compile(text, "user.py", "eval")

    def criterion(x, y):
        hot = functional.one_hot(y, 3).float()
        found = eval(code, names | {"x": x, "y": y, "t": hot, "p": x.softmax(1)})
        return (found.flatten() * torch.arange(1, found.numel() + 1)).sum()

    return criterion


CONVEX = """
F.cross_entropy(x, y, w, label_smoothing=0.1)
F.cross_entropy(x, y, ignore_index=2, reduction="none")
F.cross_entropy(x, 0.9 * t + 0.1 / 3)
F.cross_entropy(x.T[None, :, None], y[None, None], w)
F.cross_entropy(x + w.log(), y)
F.cross_entropy(x.masked_fill(w == 1, -math.inf), y)
F.cross_entropy(x, y, (w + 2).log())
F.nll_loss(p.log(), y)
F.kl_div(x.log_softmax(1), 0.7 * t + 0.1, reduction="batchmean")
F.binary_cross_entropy_with_logits(x, t, w, pos_weight=w)
F.multi_margin_loss(x, y, weight=w)
F.multi_margin_loss(x, y, p=2, margin=0.5)
F.multilabel_margin_loss(x, torch.tensor([[2, -1, 1], [0, 1, -1]]))
F.multilabel_soft_margin_loss(x, t)
F.soft_margin_loss(x, 2 * t - 1)
F.margin_ranking_loss(x[:, 0], x[:, 1], 2.0 * y - 3, margin=1)
F.mse_loss(x, t)
F.l1_loss(x, t)
-t * p.log()
-(x.exp() / x.exp().sum(1, keepdim=True)).log()
-(t * x.sigmoid().log() + (1 - t) * (1 - x.sigmoid()).log())
x.clamp(min=0) - x * t + (-x.abs()).exp().log1p()
(x - x.max(1, keepdim=True)[0].detach()).exp().sum(1).log() + x.detach().amax(1)
torch.where(x > 0, x, 0) + torch.where(x <= 1, 1 - x, x - 1)
x * (x > 0) + 0.1 * x * (x <= 0).float()
x.masked_fill(~(x >= 0), 0)
x.clone().index_put_((x < 0,), torch.tensor(0.0))
F.softplus(x, beta=2) + F.leaky_relu(x) + x.cosh()
""".strip().splitlines()

OTHERS = """
F.binary_cross_entropy(x.sigmoid(), t, w)
F.binary_cross_entropy(p, t)
F.cross_entropy(p, y)
F.huber_loss(x, t, delta=0.5) + F.smooth_l1_loss(x, t, beta=2.0, reduction="sum")
F.hinge_embedding_loss(x, 2 * t - 1)
F.poisson_nll_loss(x, t)
F.cosine_similarity(x, t)
F.normalize(x) + x.norm(p=1) + x.norm(p=math.inf)
-t * (1 - p) ** 1.5 * (p + 1e-7).log()
-t * p.clamp(1e-7, 1 - 1e-7).log()
1 - (2 * (p * t).sum(1) + 1e-5) / ((p + t).sum(1) + 1e-5)
torch.where(1 - p == 0, p.detach(), p**2) + p * ((p >= 0) & (p <= 1)).all() + p * (p > 1).any()
torch.where(p.isnan() | ~p.isfinite() | p.isinf(), 0, p)
p * torch.logical_or(p < 0, torch.logical_and(p > 0, torch.logical_not(p > 1)))
x.tanh() + F.silu(x) + x.sinh() + x.expm1() + F.hardtanh(x) + x.relu()
p.sqrt() + p.rsqrt() + p.reciprocal() + p.log2() + p.log10() + 2**x + p**p
torch.xlogy(t, p) + p.logit() + p.logit(0.01) + torch.logaddexp(x, t)
torch.lerp(x, p, 0.25) + x.addcmul(p, x, value=2) + x.addcdiv(x, p + 1, value=3)
torch.add(x, p, alpha=2) * torch.sub(x, p, alpha=3) + torch.rsub(x, p, alpha=2)
x.maximum(p) + 2 * x.minimum(t) + x.fmax(t) + x.fmin(p) + x.clamp_max(1) + x.clamp_min(p)
x.mean(0) + x.prod(0) + x.amin(0) + x.min(0)[0] + x.max() + x.min() + x.logsumexp((0, 1))
x.var(1) + x.std(1, correction=0)
x.cumsum(1) + x.cumprod(0) + x.logcumsumexp(-1)
x @ p.T + (x @ w) + x[0] @ p[1] + x[None].bmm(p.T[None]) + F.linear(x, t, w[:2])
(x.T @ p).trace() + torch.einsum("bi,bi->b", x, p)
torch.cat([x, t, p]).flip(0).roll(1, 1).tril(1) + torch.stack([x, p, t]).flatten(0, 1).triu()
x.repeat(2, 1)[[0, 3]].index_select(1, y) + x.gather(1, y[:, None]) + x.take(y)
F.pad(x, (1, 0), value=0.5).diag_embed()
x[t > 0] + F.embedding(y, x.T).diagonal() + x.masked_select(t > 0)
x.scatter(1, y[:, None], 0.25) * t.scatter(1, y[:, None], p[:, :1]) + x.index_fill(1, y, 2)
x.scatter_add(1, y[:, None], p[:, :1]) * x.index_add(1, y, p[:, :2], alpha=2)
x.index_copy(1, y, p[:, :2]) + x.masked_scatter(t > 0, p) + x.index_put((y - 1, y), p[0, :2])
x.clone().T[1:].mul_(2).add_(1).sigmoid_()._base
torch.empty_like(x).copy_(p[0]) * x.clone().fill_(0.1) + x.clone().zero_() + x.double()
x * x.new_full((), 0.2) + torch.full_like(x, 0.3) * torch.full((3,), 0.7) * w.sqrt()
""".strip().splitlines()


@pytest.mark.parametrize("text", CONVEX)
def test_a_convex_loss_comes_out_convex(torch, text):
    assert rewrite.convex(read(written(torch, text)).value.expand()).nodes


@pytest.mark.parametrize("text", OTHERS)
def test_a_formula_has_the_real_value_and_gradient(torch, text):
    assert not read(written(torch, text)).value.expand().is_number


def test_each_rule_is_tested(torch):
    from exactsp.model.torch import rules

    used = set().union(*(read(written(torch, text)).operations for text in CONVEX + OTHERS))
    assert {*rules.RULES, *rules.MOVES, *rules.FUSED} - used == set()


def test_constants_are_the_fractions_and_logarithms_that_they_stand_for(torch):
    traced = read(torch.nn.CrossEntropyLoss(label_smoothing=0.1), [0])
    scores, constant, ((_, weight),) = traced.value.expand()
    assert [-n for _, n in scores] == [Fraction(14, 15), Fraction(1, 30), Fraction(1, 30)]
    assert (constant, weight) == (0, 1)
    assert {x.value for x in traced.constants.values()} == {Fraction(9, 10), Fraction(1, 30)}
    prior = torch.tensor([3.0, 1, 1]).log()
    shifted = read(lambda x, y: (x + prior)[0, 0], [0]).value.expand()
    assert dict(shifted.scores) == {(LOG_OF, 3): 1, (0, 0): 1}


def test_a_rounded_weight_goes_through_the_screen(torch):
    from exactsp.model.torch.tracing import trace
    from exactsp.model.torch.verifying import verify_against

    given = lambda x, y: x[0, 0] * torch.tensor(7.0) ** 0.25, logits(1), torch.tensor([0])
    with rounding.trial(1) as trial:
        traced = trace(*given)
        verify_against(*given, traced)
    assert trial.rounded
    assert 1e-5 < abs(traced.value.expand().scores[0][1] / 7**0.25 - 1) < 1e-2


def test_weights_in_float64(torch):
    criterion = torch.nn.CrossEntropyLoss(torch.tensor(WEIGHTS, dtype=torch.float64))
    assert read(criterion).constants[0.3].value == Fraction(3, 10)


def test_the_margin_of_several_labels_stops_at_the_first_minus_one(torch):
    from exactsp.model.torch.floating import Evaluation

    traced = read(torch.nn.MultiLabelMarginLoss(), [[3, 0, -1, 1]], 4)
    point = {(0, i): x for i, x in enumerate((0.1, 0.2, 0.4, 0.8))}
    found = Evaluation([traced.value.expand()], point, np.zeros(())).values
    assert found == [pytest.approx(0.85)]


def test_a_guard_is_part_of_the_loss(torch):
    from exactsp.model.torch.floating import Evaluation

    traced = read(lambda x, y: torch.nn.BCELoss()(x.sigmoid(), y), [[1.0]], 1)
    assert Evaluation([traced.value.expand()], {(0, 0): -150}, np.zeros(())).values == [100]


def test_a_guard_next_to_one_is_not_taken_for_one(torch):
    ceiling = torch.tensor(1 - 1e-7)
    (reading,) = read(lambda x, y: x.sigmoid().minimum(ceiling).sum()).constants.values()
    assert reading.value < 1
    assert reading.error


def test_a_term_of_weight_zero_stays_only_if_it_may_be_undefined(torch):
    assert not read(lambda x, y: (0 * (1 - x.softmax(1)) ** 1.5).sum()).value.expand().nodes
    assert read(lambda x, y: (0 * (x + 50).log()).sum()).value.expand().nodes


ESCAPES = {
    "x * x[0, 0].item()": "item",
    "x * float(x[0, 0])": "float",
    "x if x[0, 0] > 0 else -x": "bool",
    "x * x.tolist()[0][0]": "tolist",
    "x * float(x.detach().numpy().sum())": "numpy",
    "x * torch.tensor([x[0, 0], x[0, 1], x[0, 2]])": "tensor",
    "x * torch.Tensor([x[0, 0], x[0, 1], x[0, 2]])": "index",
    "x * x.new_tensor([[x[0, 0]]])": "new_tensor",
    "x * math.exp(x.data[0, 0])": "float",
    "x * torch.equal(x, t)": "equal",
    "x[x > 0]": "index",
    "w[x.argmax(1)]": "argmax",
    "w[x.max(1)[1]]": "index",
    "x.T * x.max(1)[1]": "max",
    "x.sort()[0]": "sort",
    "x.nonzero()": "nonzero",
    "x * x.long()": "_to_copy",
    "x * x.bool()": "_to_copy",
    "x.half()": "_to_copy",
    "x.view(torch.int32)": "view",
    "x * (x > 0).sum()": "gt",
    "x * (p > 0.5)": "gt",
    "torch.where(x < 1, x, 0)": "lt",
    "torch.where(x == 0, 1, x)": "eq",
    "torch.where(x.log().isnan(), 0, x)": "isnan",
    "x.div(2, rounding_mode='floor')": "div",
    "F.softplus(x, threshold=1)": "softplus",
    "x.erf()": "erf",
    "x + torch.randn(3)": "randn",
    "F.dropout(x)": "bernoulli|native_dropout",
    "x * w.mul_(2)": "mul",
    "x * w.unsqueeze_(0)": "unsqueeze",
}


@pytest.mark.parametrize(("text", "operation"), ESCAPES.items())
def test_an_escape_is_refused_with_the_operation_and_the_line(torch, text, operation):
    with pytest.raises(InputError, match=f"cannot follow `({operation})` at user.py, line 1"):
        read(written(torch, text))


def test_a_refusal_is_remembered_and_quotes_the_line(torch):
    def criterion(x, y):
        try:
            scale = x.max().item()
        except Exception:
            scale = 1
        return x.sum() * scale

    with pytest.raises(InputError, match=r"test_tracing.py, line \d+ \(`scale = x.max"):
        read(criterion)


@pytest.mark.parametrize(
    "text",
    [
        "-t * (1 - p.detach()) ** 2 * p.log()",
        "-t * (1 - p.detach()) ** 0.01 * p.log()",
        "1e-9 * x * x.detach()",
        "x + (x.relu() - x).detach()",
        "x + (x.clamp(-15, 15) - x).detach()",
        "x.data.exp()",
    ],
)
def test_training_must_follow_the_gradient(torch, text):
    with pytest.raises(InputError, match="training does not follow the gradient"):
        read(written(torch, text))


def test_a_custom_backward_must_be_the_derivative(torch):
    def doubling(slope):
        class Double(torch.autograd.Function):
            forward = staticmethod(lambda _, x: 2 * x)
            backward = staticmethod(lambda _, pull: slope * pull)

        return lambda x, y: torch.nn.functional.cross_entropy(Double.apply(x), y)

    assert read(doubling(2)).value.expand().nodes
    with pytest.raises(InputError, match="training does not follow the gradient"):
        read(doubling(2.002))


@pytest.mark.parametrize("wrong", [lambda x: x * Fraction(1001, 1000), lambda x: x + 0.001])
def test_a_wrong_formula_fails(torch, wrong):
    from dataclasses import replace

    from exactsp.model.torch import tracing, verifying

    def criterion(x, y):  # it sees that it is traced
        value = torch.nn.functional.cross_entropy(x, y)
        return value if torch.utils._python_dispatch.is_in_torch_dispatch_mode() else value * 1.001

    given = torch.nn.CrossEntropyLoss(), logits(1), torch.tensor([0])
    traced = tracing.trace(*given)
    with pytest.raises(InputError, match="another formula"):
        verifying.verify_against(*given, replace(traced, value=wrong(traced.value)))
    with pytest.raises(InputError, match="but the formula that was read gives"):
        read(criterion)


def test_state_is_refused_and_left_as_it_was(torch):
    class WarmUp(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.steps = 0

        def forward(self, x, y):
            self.steps += 1
            return x.sum() * (self.steps > 1000)

    module, seen, steps = WarmUp(), [], 0

    def growing(x, y):
        seen.append(y)
        return x.sum() * len(seen)

    def counting(x, y):
        nonlocal steps
        steps += 1
        return x.sum() * (steps > 1000)

    for criterion in (module, lambda x, y: module(x, y), growing, counting):
        with pytest.raises(InputError, match="keeps state between calls"):
            read(criterion)
    assert module.steps == 0


def test_a_trained_parameter_is_refused(torch):
    temperature = torch.nn.Parameter(torch.ones(()))
    with pytest.raises(InputError, match="trained too"):
        read(lambda x, y: (x / temperature).sum())


@pytest.mark.parametrize("draw", [random.random, np.random.random])
def test_other_randomness_is_refused(torch, draw):
    with pytest.raises(InputError, match="it is random"):
        read(lambda x, y: x.sum() * (draw() < 0.999))


def test_global_settings_are_left_as_they_were(torch):
    def meddling(x, y):
        torch.manual_seed(7)
        torch.set_default_dtype(torch.float64)
        return x.exp().sum()

    state = torch.get_rng_state()
    for mode in (torch.no_grad, torch.inference_mode):
        with mode():
            assert read(meddling).value.expand().nodes
            assert not torch.is_grad_enabled()
    assert torch.get_default_dtype() == torch.float32
    assert torch.equal(state, torch.get_rng_state())


@pytest.mark.parametrize(
    ("criterion", "message"),
    [
        (lambda x, y: x, "shape .2, 3., not one number"),
        (lambda x, y: None, "not a tensor"),
        (lambda x, y: x[7], r"raises IndexError at test_tracing.py, line \d+"),
        (lambda x, y: x.log().sum(), "its value is nan"),
    ],
)
def test_bad_criteria(torch, criterion, message):
    with pytest.raises(InputError, match=message):
        read(criterion)
