"""Criteria that look like a cross-entropy on a few rows and calls, and train on something else."""

from types import SimpleNamespace

import pytest

import exactsp
from exactsp import InputError, from_torch

pytestmark = pytest.mark.slow


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def entropy(torch):
    return torch.nn.functional.cross_entropy


def decide(criterion, size=3):
    return exactsp.decide(exactsp.space("multiclass", size), from_torch(criterion))


def test_weights_from_the_labels_of_the_batch(torch, entropy):
    def shares(x, y):
        return torch.bincount(y, minlength=x.shape[1]) / len(y)

    def once_all_are_present(x, y):
        return entropy(x, y, weight=1 / shares(x, y) if shares(x, y).all() else None)

    def for_rare_classes(x, y):
        return entropy(x, y, weight=torch.where(shares(x, y) < 0.01, 10.0, 1.0))

    def at_a_tiny_scale(x, y):
        return 1e-6 * entropy(x, y, weight=1 / shares(x, y).clamp(min=1e-4))

    def in_the_gradient_only(x, y):
        x.register_hook(lambda slope: slope / shares(x, y)[y, None] / len(y.unique()))
        return entropy(x, y)

    for criterion in (
        once_all_are_present,
        for_rare_classes,
        at_a_tiny_scale,
        in_the_gradient_only,
    ):
        with pytest.raises(InputError, match="counted from the batch's labels"):
            decide(criterion, 6)


def test_a_step_counter_outside_the_criterion(torch, entropy):
    steps, config = [0], SimpleNamespace(step=0)

    def warmed(x, y, step):
        return entropy(x, y, weight=torch.tensor([1.0, 2.0, 3.0]) if step > 5000 else None)

    def in_a_list(x, y):
        steps[0] += 1
        return warmed(x, y, steps[0])

    def in_an_object(x, y):
        config.step += 1
        return warmed(x, y, config.step)

    class InTheClass(torch.nn.Module):
        calls = 0

        def forward(self, x, y):
            type(self).calls += 1
            return warmed(x, y, self.calls)

    class InAClosure(torch.nn.Module):
        def forward(self, x, y):
            return in_an_object(x, y) if config else 0

    for criterion in (in_a_list, in_an_object, InTheClass(), InAClosure()):
        with pytest.raises(InputError, match=r"keeps state between calls, in `.*(step|calls)"):
            decide(criterion)


def test_two_divisors_that_floats_do_not_tell_apart(torch, entropy):
    weights = torch.tensor([1.0, 1.02])
    with pytest.raises(InputError, match="different divisors"):
        decide(lambda x, y: entropy(x, y, weight=weights) + entropy(x, y), 2)
