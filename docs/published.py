"""Write docs/published.md, or with --check, fail if it is out of date."""

import re
import sys
from difflib import unified_diff
from fractions import Fraction
from itertools import groupby
from pathlib import Path

import exactsp
from exactsp.api.decide import counts_of
from exactsp.render.formats.plain import plain
from exactsp.render.formula import is_noisy
from exactsp.render.quantifiers import quantified
from exactsp.scripts.paper import proofs
from exactsp.scripts.script import attempt

# Their theorems state all of the paragraph `Published`. Nothing in a theorem can tell that.
AS_PRINTED = {"star-metric", "sum-of-losses"}
INTRODUCTION = """\
# Published results and our own

What `exactsp paper --all` checks besides [the paper](paper.md). `python docs/published.py` writes
this page by running the scripts, and CI fails if it is out of date.

- Each claim links to its script, which states the problem and gives the full reference.
- A script checks only what the last column shows. The instances and the constants are this
  project's, unless the script says otherwise. For many sizes, the theorem is about one formula,
  which a [test](trust.md#every-size-every-cost-every-value) matches with the script's function.
- † marks a source whose statement we have not read. It is named for its loss or its question, and
  the result is only what the script checks.
- A claim named `erratum-…` gives an instance on which a printed statement does not hold. It
  concerns the version that the script cites. We have not looked for a published correction.
- A distribution is shown as a corpus: `2 × B I` is the structure `B I` seen twice. Then come the
  loss, its target unless that is `zero-one`, and its decoder unless that is `map`.
- The kernel proved each [verdict](trust.md#what-a-verdict-means) and value. `risk` is the least
  risk, where it is proved rational. That a corpus is the smallest rests on the search.
- For a loss that is not convex, a verdict concerns the global optimum. Under label noise, the loss
  reads the label that is seen, and the target reads the true one.
- A bound on the excess risk holds for every distribution, all scores, and each output that they
  predict. `sharp` means that no larger constant holds; without it, a larger one may.

The column `reach` says how far each result goes. The first label is our reading of the source, and
the others follow from the quantifiers of the theorems.

- **As printed:** the script proves the statement that it quotes from its source.
- **For its featured loss:** on every distribution and at every size, for the losses shown. The
  source may treat a whole class of losses, or say more about their minimisers.
- **At every size:** the same, for a result of this project.
- **At one size:** on every distribution, but each theorem is about a space of one size.
- **At one size, on instances:** on single distributions only. A counterexample refutes the
  consistency of its loss, and says nothing of other losses.

| claim | source | result | reach | proved |
|---|---|---|---|---|"""


def source(result):
    """The first sentence of the docstring's paragraph `Source`."""
    found = re.search(r"Source: (.*?)(?<! al)\. ", result.remark)
    return found[1] + " †" * ("Published: " not in result.remark) if found else "this project"


def reach(result, folder):
    claims = [theorem.claim for theorem in result.theorems.values()]
    general = [claim.setting for claim in claims if not claim.distributions]
    every_size = any(setting.sizes and setting.sizes.most is None for setting in general)
    if result.name in AS_PRINTED:
        if "Published: " not in result.remark or (general and not every_size):
            sys.exit(f"{result.name} is not proved as printed")
        return "as printed"
    if every_size:
        return "for its featured loss" if folder == "published" else "at every size"
    return "at one size" if general else "at one size, on instances"


def scope(theorem):
    """The distributions that a theorem speaks of."""
    claim = theorem.kernel.claim
    space = claim.setting.space
    corpora = [
        ", ".join(f"{n} × `{y}`" for y, n in counts_of(theorem, i).items())
        for i in range(len(claim.distributions))
    ]
    if not corpora:
        where = f"Every distribution on `{space.name}`"
        if not claim.setting.sizes:
            where += f" of size {space.size}"
        if (given := claim.setting.given.source) is not None:
            where += ", given " + (f"`{given}`" if isinstance(given, str) else "its conditions")
        if ranges := plain(quantified(claim)):
            where += f", for {ranges.replace('>=', '≥')}"
        return where
    return corpora[0] if len(corpora) == 1 else "The twins ({}) and ({})".format(*corpora)


def bound(stated):
    size = {1: "regret", 2: "regret²"}[stated.power]
    if not isinstance(stated.constant, Fraction | int):
        size = f"`{stated.constant}` · {size}"
    elif stated.constant != 1:
        size = f"{stated.constant} · {size}"
    return f"excess risk ≥ {size}" + (" (sharp)" if stated.sharp else "")


def finding(theorem):
    setting = theorem.kernel.claim.setting
    question = f"`{setting.loss.name}`"
    if is_noisy(setting):
        question += " under label noise"
    if setting.target.name != "zero-one" and not setting.target.stands_for_all:
        question += f" for `{getattr(setting.target, 'label', None) or setting.target.name}`"
    if setting.decoder.name != "map":
        question += f" with `{setting.decoder.name}`"
    if theorem.verdict == "refuted":
        return f"for {question}, {bound(theorem.kernel.claim.bound)} is **refuted**"
    values = {"risk": theorem.risk}
    if theorem.verdict != "tie" and len(theorem.predicted or ()) == 1:
        values["predicts"] = f"`{theorem.predicted[0]}`"
    if theorem.verdict == "inconsistent":
        values["regret"] = theorem.regret
    shown = [f"{name} {x}" for name, x in values.items() if x is not None]
    if theorem.verdict == "consistent" and theorem.constant is not None:
        shown.append(bound(theorem))
    verb = "is"
    if theorem.verdict == "tie":
        verb = "gives at worst a" if theorem.kernel.claim.kind == "all" else "gives a"
    return ", ".join([f"{question} {verb} **{theorem.verdict}**", *shown])


def row(folder, test):
    result = attempt(test)
    if result.failure:
        sys.exit(f"{result.name} fails: {result.failure}")
    script = f"../proofs/{folder}/{test.__module__.rpartition('.')[2]}.py"
    theorems = map(exactsp.Theorem, result.theorems.values())
    proved = [
        f"{where}: {'; '.join(map(finding, group))}." for where, group in groupby(theorems, scope)
    ]
    link = f"[`{result.name}`]({script})"
    cells = (link, source(result), result.title, reach(result, folder), "<br>".join(proved))
    return f"| {' | '.join(cells)} |"


def page():
    rows = [row(folder, test) for folder in ("published", "beyond") for test in proofs(folder)]
    return "\n".join([INTRODUCTION, *rows, ""])


if __name__ == "__main__":
    path, text = Path(__file__).with_suffix(".md"), page()
    if "--check" not in sys.argv:
        path.write_text(text, encoding="utf-8")
    elif (saved := path.read_text(encoding="utf-8")) != text:
        print(*unified_diff(saved.splitlines(), text.splitlines(), lineterm=""), sep="\n")
        sys.exit("docs/published.md is out of date: run python docs/published.py")
