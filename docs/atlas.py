"""Write docs/atlas.md, or with --check, fail if it is out of date."""

import sys
from concurrent.futures import ProcessPoolExecutor
from difflib import unified_diff
from pathlib import Path

import exactsp
from exactsp.kernel import spaces
from exactsp.kernel.base.limits import MAX_DESCENT

LARGEST = 5
SPACES = [name for name in spaces.SPACES if name != "explicit"]
SETTINGS = [  # loss, target, decoder, and the budget of the search
    ("separable", "zero-one", "map", 100_000),
    ("separable", "zero-one", "marginal", 100_000),
    ("separable", "zero-one", "greedy", 1_500),
    ("separable", "hamming", "map", 100_000),
    ("separable", "hamming", "marginal", 100_000),
    ("separable", "hamming", "greedy", 1_500),
    ("nll", "zero-one", "map", 1_500),
    ("nll", "hamming", "map", 500),
    ("one-vs-all", "zero-one", "map", 500),
    ("one-vs-each", "zero-one", "map", 500),
    ("hinge", "zero-one", "map", 300),
    ("hinge", "hamming", "map", 400),
    ("weston-watkins", "zero-one", "map", 200),
    ("sparsemap", "zero-one", "map", 400),
    ("sparsemap", "hamming", "map", 400),
    ("any-marginal", "zero-one", "map", 1),
]
SLOW, SMALL = ("hinge", "weston-watkins", "sparsemap"), 10  # past that, one search must do

INTRODUCTION = f"""\
# Atlas

Where each loss stops being consistent, on the unlabelled spaces of sizes 1 to {LARGEST}.
`python docs/atlas.py` writes this page from `exactsp.decide`, and CI fails if it is out of date.

- **Consistent up to** a size means that the kernel proved it for every distribution, at that size
  and below. "{LARGEST}+" means at every size tried.
- An example is a corpus: `2 × B I` is the structure `B I` seen twice. The kernel checked each.
- **Smallest** means that every corpus of a smaller total count was decided. That rests on the
  search, not on the kernel.
- **Ties, never worse** shows a distribution on which only the tie-break saves the loss, and the
  kernel proved that none is worse. **Ties; worse not excluded** lacks that proof. **Undecided**
  means that a bounded search found neither a proof nor an example.
- `any-marginal` stands for every loss of the form Ω(w) − ⟨w, y⟩. Its examples are
  [twins](rules/twins.md); where there are none, `nll` is a consistent loss of that form.
- With the decoders `marginal` and `greedy`, `nll`, `one-vs-all` and `sparsemap` behave as
  `separable` does.

A cell that is left open gives the number of structures, and what stopped the
[proof by descent](decide.md#proofs):

| | |
|---|---|
| effort | Cases multiply with the structures. The atlas allows a few seconds a cell. |
| open case | The facts that descent knows of a softmax are linear, and too weak here. |
| decoder | Descent reasons about scores, and this decoder reads marginals. |
| size | Descent takes at most {MAX_DESCENT} structures. |
"""


def corpus(counts):
    return ", ".join(f"{n} × `{y}`" for y, n in counts.items())


def obstacle(space, decoder, error):
    if decoder != "map":
        return "decoder"
    if len(space.structures) > MAX_DESCENT:
        return "size"
    return "open case" if "stays open" in str(error) else "effort"


def finding(space, loss, target, decoder, budget):
    """(verdict in words, example), or None if the loss is consistent."""
    if loss in SLOW and len(space.structures) > 100:
        budget //= 20
    options = {"target": target, "decoder": decoder, "budget": budget}
    try:
        try:
            decision = exactsp.decide(space, loss, smallest=True, **options)
        except exactsp.Inconclusive:  # larger corpora may still fail
            if loss in SLOW and len(space.structures) > SMALL:
                raise
            decision = exactsp.decide(space, loss, **options)
    except exactsp.Inconclusive as error:
        why = f"({len(space.structures):,} structures; {obstacle(space, decoder, error)})"
        if error.counts is None:
            return f"undecided {why}", ""
        return f"ties; worse not excluded {why}", corpus(error.counts)
    if decision.verdict == "consistent":
        return None
    if decision.verdict == "not-consistent":
        return "twins", " and ".join(map(corpus, decision.twins))
    if decision.verdict == "tie":
        return "ties, never worse", corpus(decision.counts)
    return "inconsistent" + ", smallest" * decision.search.minimal, corpus(decision.counts)


def rows(job):
    name, (loss, target, decoder, budget) = job
    consistent, found = f"{LARGEST}+", []
    for size in range(1, LARGEST + 1):
        space = exactsp.space(name, size)
        result = finding(space, loss, target, decoder, budget)
        if result:
            consistent = consistent if found else size - 1
            found.append((size, *result))
            # One more size may settle what the first leaves open.
            last = result[0] != "ties, never worse" and (loss in SLOW or found[1:])
            if last or result[0].startswith(("inconsistent", "twins")):
                break
    head = f"| `{loss}` | `{target}` | `{decoder}` | {consistent} "
    lines = [
        (head if i == 0 else "| | | | ") + f"| {size}: {verdict} | {example} |"
        for i, (size, verdict, example) in enumerate(found)
    ]
    return lines or [head + "| | |"]


def page():
    jobs = [(name, setting) for name in SPACES for setting in SETTINGS]
    with ProcessPoolExecutor() as pool:
        results = dict(zip(jobs, pool.map(rows, jobs), strict=True))
    lines = [INTRODUCTION]
    for name in SPACES:
        lines += [f"## {name}", ""]
        lines += ["| loss | target | decoder | consistent up to | then, at size | example |"]
        lines += ["|---" * 6 + "|"]
        lines += [line for setting in SETTINGS for line in results[name, setting]] + [""]
    return "\n".join(lines)


if __name__ == "__main__":
    path, text = Path(__file__).with_suffix(".md"), page()
    if "--check" not in sys.argv:
        path.write_text(text, encoding="utf-8")
    elif (saved := path.read_text(encoding="utf-8")) != text:
        print(*unified_diff(saved.splitlines(), text.splitlines(), lineterm=""), sep="\n")
        sys.exit("docs/atlas.md is out of date: run python docs/atlas.py")
