"""Reading a PyTorch loss, once PyTorch is imported. Each run has a process of its own."""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from statistics import median

from common import Timing, header, report

CLASSES, REPEATS = 3, 3
LOSSES = ("cross-entropy, smoothed", "cross-entropy, weighted", "focal loss")


def criterion_of(name):
    import torch

    def focal(logits, target):
        entropy = torch.nn.functional.cross_entropy(logits, target, reduction="none")
        return ((1 - torch.exp(-entropy)) ** 2 * entropy).mean()

    smoothed = torch.nn.CrossEntropyLoss(label_smoothing=0.1)
    weighted = torch.nn.CrossEntropyLoss(weight=torch.arange(1.0, CLASSES + 1))
    return dict(zip(LOSSES, (smoothed, weighted, focal), strict=True))[name]


def ours(criterion):
    """The formula for each class, with its batches and its tests against the real call."""
    from exactsp import from_torch, space
    from exactsp.api.setting import fixed_setting
    from exactsp.model.rounding import trial

    with trial():
        fixed_setting(space("multiclass", CLASSES).kernel, from_torch(criterion), None, "map")


def peer(criterion):
    """A graph of operations for each class, untested."""
    import torch
    from torch.fx.experimental.proxy_tensor import make_fx

    for gold in range(CLASSES):
        make_fx(lambda x, y: criterion(x, y))(torch.zeros(1, CLASSES), torch.tensor([gold]))


def timed(read, name):
    """CPU seconds for the first reading, and for a second."""
    criterion, seconds = criterion_of(name), []
    for _ in range(2):
        start = time.process_time()
        read(criterion)
        seconds.append(time.process_time() - start)
    return seconds


def main():
    header()
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
        for name in LOSSES:
            runs = [
                [pool.submit(timed, f, name).result() for f in (ours, peer)] for _ in range(REPEATS)
            ]
            for i, which in enumerate(("first in a process", "again")):
                own, other = (Timing(median(run[j][i] for run in runs)) for j in range(2))
                report(f"{name}, {which}", own, "1 s", "`make_fx`", other)


if __name__ == "__main__":
    main()
