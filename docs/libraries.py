"""Write docs/libraries.md, or with --check, fail if it is out of date."""

import sys
from contextlib import suppress
from difflib import unified_diff
from importlib import import_module
from importlib.metadata import version
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from typing import NamedTuple

import torch

import exactsp
from exactsp.notation import decimal
from exactsp.render.definitions import definitions
from exactsp.render.document import Display
from exactsp.render.formats.plain import plain, sections
from exactsp.render.formula import Formulas

BUDGET = 300
MODULES = {  # by distribution
    "torch": "torch.nn",
    "kornia": "kornia.losses",
    "monai": "monai.losses",
    "timm": "timm.loss",
}
INTRODUCTION = """\
# The losses of real libraries

What each of {count} calls optimises, as [`from_torch`](torch.md) reads it from the library's code.
`python docs/libraries.py` writes this page, and CI fails if it is out of date. `.ci/run` has the
command that installs these versions.

**Inconsistent does not mean faulty.** It says that the loss's optimum is not always the best
prediction for the metric beside it, and we chose that metric. Many losses are weighted on purpose,
or aim at another metric. Nothing here says how well a loss trains a network.

- The kernel proved each [verdict](trust.md#what-a-verdict-means), cost and end of a threshold, for
  the formula shown and in the limit of large batches. That the formula is the code's is tested, not
  proved. The remarks in italics are our reading.
- A verdict is about every distribution, unless it starts with "On" and names one. 3 × `0 1` is the
  structure `0 1` seen three times. One distribution can refute consistency, but not establish it.
- For a loss that is not convex, a verdict concerns the global optimum. Training may stop at a
  local one, as `jaccard=True` does at `1 1` from logits of 0.
- A **threshold** lies between two probabilities of the second class, or of the label. The loss
  predicts it at the greater, and not at the lesser. The best for 0-1 and Hamming is 1/2.
- An **implied cost** is a table for which the loss is consistent, with a row for each truth and a
  column for each prediction.
- Dice is the target `f1`, on the foreground of each image.

| in a call | is |
|---|---|
| `x`, `y` | a batch of logits, and its targets; the arguments are `(x, y)` unless shown |
| `one_hot(y)` | the classes as rows of floats |
| `two_channels(x)` | an image one pixel high; the background's logit is 0, the foreground's `x` |

In a formula, `w_z` or `w[z]` is the logit of the class z, and `q_z` or `q[z]` its softmax. Classes
count from 1. `w[i=1]` or `w[i,1]` is the logit of the label or pixel i, and σ is the sigmoid. On
two labels or pixels, only the loss for the truth `0 1` is shown. Where a batch is divided by its
weights, the formula is divided by the greatest.
"""
REFUSALS = {  # by words of the message; any other refusal stops the script
    "pools the batch": "it pools the batch, so one example has no risk of its own",
    "`sort`": "it sorts the scores, which `from_torch` does not follow",
    "gradient": "training does not follow the gradient of its value",
    "does not depend on": "it does not depend on a score that the prediction reads",
}
LEFT_OUT = ("ℓ(w, 0 0)", "ℓ(w, 1 0)", "ℓ(w, 1 1)", "s(")  # the other masks, and the scores


class Question(NamedTuple):
    title: str
    space: exactsp.Space
    target: str
    counts: dict[str, int] | None = None  # None asks about every distribution


CLASSES = Question("0-1, 3 classes", exactsp.space("multiclass", 3), "zero-one")
PAIR = Question("0-1, 2 classes", exactsp.space("multiclass", 2), "zero-one")
LABEL = Question("Hamming, 1 label", exactsp.space("multilabel", 1), "hamming")
LABELS = Question("Hamming, 2 labels", exactsp.space("multilabel", 2), "hamming")
MASK = Question("Dice, 2 pixels", exactsp.space("multilabel", 2), "f1", {"0 1": 3, "1 0": 2})


class Row(NamedTuple):
    """The criterion and its arguments are source text, so the page shows just what ran."""

    criterion: str
    question: Question
    arguments: str = "x, y"
    remark: str = ""


SOFTMAX = "x.softmax(1), one_hot(y)"
ONE_HOT = "x, one_hot(y)"
SIGNS = "x, 2 * y - 1"
CHANNEL = "x[:, None], y[:, None]"
IMAGE = "two_channels(x), y[:, None].long()"
WEIGHTED = "The weights ask for this bias."
ALPHA = "`alpha` asks for this bias."
POSITIVE = "`pos_weight` asks for this bias."
MIXED = "The second term aims at each pixel's accuracy, by design."
ROWS = {
    "torch": [
        Row("CrossEntropyLoss()", CLASSES),
        Row("CrossEntropyLoss(label_smoothing=0.1)", CLASSES),
        Row("CrossEntropyLoss(weight=tensor([1., 2., 4.]))", CLASSES, remark=WEIGHTED),
        Row(
            "CrossEntropyLoss(weight=tensor([1., 2.]), label_smoothing=0.1)",
            PAIR,
            remark="The weights ask for a bias, and smoothing adds to it.",
        ),
        Row("CrossEntropyLoss()", CLASSES, "x.softmax(1), y", "A caller's slip: two softmaxes."),
        Row("NLLLoss()", CLASSES, "x.log_softmax(1), y"),
        Row("MultiMarginLoss()", CLASSES),
        Row("MultiMarginLoss(p=2)", CLASSES),
        Row("MSELoss()", CLASSES, SOFTMAX),
        Row("L1Loss()", CLASSES, SOFTMAX),
        Row("MarginRankingLoss()", PAIR, "x[:, 1], x[:, 0], 2 * y - 1", "The default margin is 0."),
        Row("MarginRankingLoss(margin=1)", PAIR, "x[:, 1], x[:, 0], 2 * y - 1"),
        Row("BCEWithLogitsLoss()", LABEL),
        Row("BCEWithLogitsLoss(pos_weight=tensor(3.))", LABEL, remark=POSITIVE),
        Row("BCELoss()", LABEL, "x.sigmoid(), y"),
        Row("SoftMarginLoss()", LABEL, SIGNS),
        Row("HuberLoss()", LABEL, SIGNS),
        Row("MultiLabelSoftMarginLoss()", LABEL),
    ],
    "kornia": [
        Row("FocalLoss(alpha=None, reduction='mean')", CLASSES),
        Row("FocalLoss(alpha=0.25, reduction='mean')", PAIR, remark=ALPHA),
        Row("BinaryFocalLossWithLogits(alpha=None, reduction='mean')", LABEL),
        Row("BinaryFocalLossWithLogits(alpha=0.25, reduction='mean')", LABEL, remark=ALPHA),
        Row(
            "DiceLoss()",
            MASK,
            IMAGE,
            "The default average, `micro`, counts the background, and so measures pixel accuracy.",
        ),
        Row("DiceLoss(average='macro')", MASK, IMAGE, "It scores the background's Dice too."),
        Row("TverskyLoss(alpha=0.5, beta=0.5)", MASK, IMAGE, "It scores the background too."),
        Row("LovaszHingeLoss()", MASK, "x[:, None, None], y[:, None]"),
    ],
    "monai": [
        Row("FocalLoss(use_softmax=True)", CLASSES, ONE_HOT),
        Row("FocalLoss()", LABEL),
        Row("FocalLoss(alpha=0.25)", LABEL, remark=ALPHA),
        Row(
            "FocalLoss(use_softmax=True, include_background=False)",
            PAIR,
            ONE_HOT,
            "The background is dropped before the softmax, so on two classes it is always 0.",
        ),
        Row("DiceLoss(sigmoid=True)", MASK, CHANNEL),
        Row("DiceLoss(sigmoid=True, squared_pred=True)", MASK, CHANNEL),
        Row("DiceLoss(sigmoid=True, jaccard=True)", MASK, CHANNEL, "It aims at the Jaccard index."),
        Row("DiceLoss(sigmoid=True, batch=True)", MASK, CHANNEL, "The option asks for that."),
        Row("TverskyLoss(sigmoid=True, alpha=0.3, beta=0.7)", MASK, CHANNEL),
        Row("DiceCELoss(sigmoid=True)", MASK, CHANNEL, MIXED),
        Row("DiceFocalLoss(sigmoid=True)", MASK, CHANNEL),
    ],
    "timm": [
        Row("LabelSmoothingCrossEntropy()", CLASSES),
        Row("SoftTargetCrossEntropy()", CLASSES, ONE_HOT),
        Row("BinaryCrossEntropy()", CLASSES),
        Row("PolyCrossEntropy()", CLASSES),
        Row("PolyBinaryCrossEntropy()", LABEL),
        Row(
            "AsymmetricLossSingleLabel()",
            CLASSES._replace(counts={"1": 5, "2": 3, "3": 2}),
            remark="For every distribution, `decide` leaves it open.",
        ),
        Row("AsymmetricLossMultiLabel()", LABEL, remark="It favours positives by design."),
        Row(
            "AsymmetricLossMultiLabel(disable_torch_grad_focal_loss=True)",
            LABEL,
            remark="The option asks for that.",
        ),
        Row(
            "ZlprLoss()",
            LABELS._replace(counts={"0 0": 7, "1 0": 4, "1 1": 4}),
            remark="It couples the labels by design.",
        ),
        Row("TwoWayLoss()", LABELS, remark="It compares examples by design."),
    ],
}


def losses_of(library):
    if library == "timm":  # its own __init__ needs torchvision, and its losses do not
        sys.modules.setdefault("timm", module_from_spec(find_spec("timm")))
    return import_module(MODULES[library])


def loss_of(library, row):
    classes = row.question.space.size
    names = {
        **vars(losses_of(library)),
        "tensor": torch.tensor,
        "one_hot": lambda y: torch.nn.functional.one_hot(y, classes).float(),
        "two_channels": lambda x: torch.stack([torch.zeros_like(x), x], 1)[:, :, None],
    }
    names["criterion"] = eval(row.criterion, names)
    call = eval(f"lambda x, y: criterion({row.arguments})", names)
    return exactsp.from_torch(call, name=row.criterion.partition("(")[0])


def corpus(counts):
    return ", ".join(f"{n} × `{y}`" for y, n in counts.items())


def code(text):
    return "`" + text.replace("|", "\\|") + "`"


def formula(theorem):
    """The theorem's own definition of its loss."""
    claim = theorem.kernel.claim
    passages = definitions(claim, Formulas(claim.setting))
    (section,) = [x for x in sections(passages) if x[0].heading == "loss"]
    lines = [plain(x) for part in section if isinstance(part, Display) for x in part.formulas]
    return "<br>".join(code(x) for x in lines if not x.startswith(LEFT_OUT))


def bias(space, loss):
    """What an inconsistent loss optimises instead, as far as that is proved."""
    if len(space.structures) == 2:
        with suppress(exactsp.Undecided):
            low, high = exactsp.threshold(space, loss)
            yield f"Threshold between {decimal(low)} and {decimal(high)}."
    with suppress(exactsp.Undecided):
        cost = exactsp.implied_cost(space, loss).cost
        rows = [" ".join(map(str, row.values())) for row in cost.values()]
        yield f"Implied cost `[{'; '.join(rows)}]`."


def finding(question, loss):
    """A theorem, and the sentences that report it."""
    _, space, target, counts = question
    if counts:
        theorem = exactsp.check(space.counts(counts), loss, target=target)
        found = f"On {corpus(counts)}: **{theorem.verdict}**."
        if theorem.verdict == "inconsistent":
            predicted, bayes = (", ".join(map(code, x)) for x in (theorem.predicted, theorem.bayes))
            found += f" It predicts {predicted}; the best is {bayes}."
        return theorem, [found]
    theorem = exactsp.decide(space, loss, target=target, budget=BUDGET)
    if theorem.verdict == "consistent":
        return theorem, ["**Consistent**."]
    found = f"**{theorem.verdict.capitalize()}**, as on {corpus(theorem.counts)}."
    return theorem, [found, *(bias(space, loss) if theorem.verdict == "inconsistent" else ())]


def line(library, row):
    try:
        theorem, sentences = finding(row.question, loss_of(library, row))
        read = formula(theorem)
    except exactsp.Undecided:
        read, sentences = "", ["Undecided: the search found neither a proof nor a counterexample."]
    except exactsp.InputError as error:
        reason = next((x for words, x in REFUSALS.items() if words in str(error)), None)
        if reason is None:
            raise
        read, sentences = "", [f"No verdict: {reason}."]
    call = code(row.criterion)
    if row.arguments != "x, y":
        call += f"<br>on {code(f'({row.arguments})')}"
    if row.remark:
        sentences.append(f"*{row.remark}*")
    return f"| {call} | {row.question.title} | {' '.join(sentences)} | {read} |"


def page():
    lines = [INTRODUCTION.format(count=sum(map(len, ROWS.values())))]
    for library, rows in ROWS.items():
        release = version(library).partition("+")[0]  # without the build, such as +cpu
        lines += [f"## `{MODULES[library]}` {release}", ""]
        lines += ["| call | metric | result | formula |", "|---" * 4 + "|"]
        lines += [*(line(library, row) for row in rows), ""]
    return "\n".join(lines)


if __name__ == "__main__":
    torch.set_num_threads(1)
    path, text = Path(__file__).with_suffix(".md"), page()
    if "--check" not in sys.argv:
        path.write_text(text, encoding="utf-8")
    elif (saved := path.read_text(encoding="utf-8")) != text:
        print(*unified_diff(saved.splitlines(), text.splitlines(), lineterm=""), sep="\n")
        sys.exit("docs/libraries.md is out of date: run python docs/libraries.py")
