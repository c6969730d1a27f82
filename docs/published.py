"""Write docs/published.md, or with --check, fail if it is out of date."""

import re
import sys
from difflib import unified_diff
from itertools import groupby
from pathlib import Path

import exactsp
from exactsp.api.decide import counts_of
from exactsp.scripts.paper import proofs
from exactsp.scripts.script import attempt

INTRODUCTION = """\
# Published results and our own

What `exactsp paper --all` checks besides [the paper](paper.md). `python docs/published.py` writes
this page by running the scripts, and CI fails if it is out of date.

- Each claim links to its script, which states the problem and gives the full reference.
- A script checks what is shown: single distributions, or every distribution on a space of one size.
  It does not check the general statement of its source. The instances and the constants are this
  project's, unless the script says otherwise.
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

| claim | source | result | proved |
|---|---|---|---|"""


def source(result):
    """The first sentence of the docstring's paragraph `Source`."""
    found = re.search(r"Source: (.*?)(?<! al)\. ", result.remark)
    return found[1] + " †" * ("Published: " not in result.remark) if found else "this project"


def scope(theorem):
    """The distributions that a theorem speaks of."""
    claim = theorem.kernel.claim
    space = claim.setting.space
    corpora = [
        ", ".join(f"{n} × `{y}`" for y, n in counts_of(theorem, i).items())
        for i in range(len(claim.distributions))
    ]
    if not corpora:
        where = f"Every distribution on `{space.name}` of size {space.size}"
        if (given := claim.setting.given.source) is None:
            return where
        return f"{where}, given " + (f"`{given}`" if isinstance(given, str) else "its conditions")
    return corpora[0] if len(corpora) == 1 else "The twins ({}) and ({})".format(*corpora)


def bound(stated):
    size = {1: "regret", 2: "regret²"}[stated.power]
    if stated.constant != 1:
        size = f"{stated.constant} · {size}"
    return f"excess risk ≥ {size}" + (" (sharp)" if stated.sharp else "")


def finding(theorem):
    setting = theorem.kernel.claim.setting
    question = f"`{setting.loss.name}`"
    if getattr(setting.loss, "noise", None):
        question += " under label noise"
    if setting.target.name != "zero-one":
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
    if theorem.kernel.claim.bound:
        shown.append(bound(theorem.kernel.claim.bound))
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
    cells = (f"[`{result.name}`]({script})", source(result), result.title, "<br>".join(proved))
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
