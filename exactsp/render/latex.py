"""Certificates as LaTeX: files that compile alone, and can be `\\input` into a paper."""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from heapq import nlargest
from pathlib import Path
from typing import Any

from exactsp import families
from exactsp.kernel.base import InputError
from exactsp.kernel.base.fields import rational
from exactsp.kernel.base.limits import MAX_STRUCTURES
from exactsp.kernel.claim import Claim, Setting
from exactsp.kernel.losses import CarriedLoss, ConvexLoss, TokenLoss
from exactsp.kernel.spaces import Space, Structure
from exactsp.kernel.targets import CostTable
from exactsp.kernel.verify import Theorem
from exactsp.records import Derivation, Result
from exactsp.render import convex, figures, summary, tex, words
from exactsp.render.argument import steps as proof_steps
from exactsp.render.formulas import Formulas, written_out
from exactsp.render.step import PAGE
from exactsp.render.templating import render

SHOWN = 12  # pictures, equations or weights in one display
GOLDS = 8  # so many, and a theorem about every distribution shows the loss for each
MAX_COSTS = 8  # rows in a table of costs
MAX_FORMULA = 2500  # characters; a longer risk would not be read
MAX_SURD = 110  # characters; a longer one would not fit a column

LOSSES = {
    "any-marginal": r"\Omega(w) - \langle w, y\rangle \text{, for any } \Omega",
    "separable": r"-\langle w, y\rangle + \sum_{i} \log \sum_{v} \exp w_{i,v}"
    r"$, for slots $i$ and their values $v",
    "nll": r"-\langle w, y\rangle + \log \sum_{z \in Y} \exp\langle w, z\rangle",
    "one-vs-all": r"-\langle w, y\rangle + \sum_{z \in Y} \log(1 + \exp\langle w, z\rangle)",
    "one-vs-each": r"\sum_{z \neq y} \log(1 + \exp\langle w, z - y\rangle)",
    "hinge": r"\max_{z \in Y} \mathrm{cost}(y, z) + \langle w, z - y\rangle",
    "weston-watkins": r"\sum_{z \neq y} \max(0, 1 + \langle w, z - y\rangle)",
    "sparsemap": r"-\langle w, y\rangle + \tfrac12 \|y\|^2"
    r" + \max_{m \in \mathrm{conv}\,Y} \langle w, m\rangle - \tfrac12 \|m\|^2",
}


def document(
    bodies: Sequence[str], title: str = "", remark: str = "", *, contents: bool = False
) -> str:
    """`contents` lists the sections of the bodies, but only if the file is compiled alone."""
    return render("document.tex", bodies=bodies, title=title, remark=remark, contents=contents)


def section(result: Result, bodies: Sequence[str]) -> str:
    identities = [step for step in result.steps if not isinstance(step, Theorem | Derivation)]
    return render("section.tex", result=result, identities=identities, bodies=bodies)


def simplex(setting: Setting, steps: int, verdicts: Mapping[tuple[int, int, int], str]) -> str:
    space = setting.space
    colours = {
        "consistent": "white",
        "tie": "orange!45",
        "inconsistent": "red!70!black",
        "undecided": "black!30",
        "not given": "blue!10",
    }
    corners = [tex.code(words.shorten(space.spell(y), 26)) for y in space.structures]
    values = {"steps": steps, "verdicts": verdicts, "colours": colours, "corners": corners}
    return document([render("simplex.tex", setting=setting, **values)])


def certificate(
    theorem: Theorem,
    derivation: Derivation | None,
    *,
    short: bool = False,
    label: str | None = None,
    title: str | None = None,
) -> str:
    """A theorem and its proof. `title` is prose, and stands in brackets after its number."""
    claim, shown = theorem.claim, summary.summarise(theorem)
    space, loss = claim.setting.space, claim.setting.loss
    outputs = claim.setting.target.outputs
    evidence = json.loads(theorem.text)["evidence"]
    formula = None if isinstance(loss, CarriedLoss) else LOSSES.get(loss.name)

    def spell(y: Structure) -> str:
        return tex.code(words.shorten(space.spell(y), 60))

    def output(z: Structure) -> str:
        return tex.code(words.shorten(outputs.spell(z), 60))

    formulas = Formulas(claim.setting, tex.LATEX)
    link = solution = None
    if isinstance(loss, ConvexLoss):
        link = convex.problem(formulas, loss)
        if theorem.rule == "convex":
            solution = convex.solution(formulas, loss, claim.distributions[0], evidence)
    examples = [] if formula else _examples(claim, formulas)
    galleries = [
        (
            [
                (figures.picture(space, y), spell(y), tex.number(p[y]))
                for y in nlargest(SHOWN, p.counts, key=p.counts.__getitem__)
            ],
            len(p.counts),
        )
        for p in claim.distributions
    ]
    return render(
        "certificate.tex",
        SHOWN=SHOWN,
        theorem=theorem,
        claim=claim,
        space=space,
        evidence=evidence,
        rule=words.rule_words(theorem),
        spell=spell,
        output=output,
        link=link,
        convex=solution,
        proof=proof_steps(theorem, tex.LATEX, PAGE),
        galleries=galleries,
        formula=formula,
        examples=examples,
        every_gold=bool(examples) and not families.larger_than(space, len(examples)),
        costs=_costs(claim),
        steps=_steps(space, derivation) if derivation else None,
        point={key: [] if solution else _point(space, evidence, key) for key in ("u", "d", "w")},
        witness={y: tex.number(rational(x, "p")) for y, x in evidence.get("witness", {}).items()},
        shown=shown,
        tied_by_symmetry=shown is not None and _tied_by_symmetry(shown),
        more_rows=shown is not None and families.larger_than(outputs, len(shown.rows)),
    )


def _tied_by_symmetry(shown: summary.Summary) -> bool:
    """Nothing else fixes a prediction of several structures whose scores are not known exactly."""
    prediction = shown.outcome.prediction
    if not (shown.scores.exhaustive and prediction.fixed and len(prediction.candidates) > 1):
        return False
    bounds = map(shown.scores.of, prediction.candidates)
    return shown.scores.measure == "trial-product" or any(low != high for low, high in bounds)


def _examples(claim: Claim, formulas: Formulas) -> list[tuple[str, str]]:
    """The loss for the likeliest gold structures, or else for the first."""
    space, loss = claim.setting.space, claim.setting.loss
    listed = (loss.atom or loss.expands) and not families.larger_than(space, MAX_STRUCTURES)
    if not (listed or isinstance(loss, TokenLoss)):
        return []
    if claim.distributions:
        counts = claim.distributions[0].counts
        golds = nlargest(3, counts, key=counts.__getitem__)
    else:
        golds = list(space.structures[: 3 if families.larger_than(space, GOLDS) else GOLDS])
    expansion = written_out(claim.setting, golds)
    return [(formulas.label(space.spell(y)), formulas.gold(expansion, y)) for y in golds]


def _costs(claim: Claim) -> list[tuple[Structure, list[str]]]:
    target = claim.setting.target
    if not isinstance(target, CostTable) or len(target.rows) > MAX_COSTS:
        return []
    if len(target.outputs.structures) > 2 * MAX_COSTS:
        return []
    return [(y, [tex.number(x) for x in row.values()]) for y, row in target.rows.items()]


def _point(space: Space, evidence: dict[str, Any], key: str) -> list[str]:
    """Entries of the evidence's own optimum, such as u_{1,B} = 13/20."""
    entries = []
    for name, x in list(evidence.get(key, {}).items())[: 2 * SHOWN + 1]:
        value = tex.rounded(summary.number(rational(x, key), 16))
        relation = "" if value.startswith(r"\approx") else "= "
        entries.append(f"{key}_{{{tex.subscript(space, space.part(name))}}} {relation}{value}")
    return entries


def _steps(space: Space, derivation: Derivation) -> dict[str, Any] | None:
    def index(name: str) -> str:
        return tex.subscript(space, space.part(name))

    def show(expression: Any) -> str:
        return tex.formula(space, expression)

    risk = show(derivation.risk)
    surds = [show(x) for x in derivation.weights.values() if not x.is_Rational]
    if len(risk) > MAX_FORMULA or any(len(x) > MAX_SURD for x in surds):
        return None
    return {
        "risk": risk,
        "gradient": [(index(name), show(x)) for name, x in derivation.gradient.items() if x != 0],
        "gauge": [show(x) for x in derivation.gauge],
        "equations": [show(x) for x in derivation.equations],
        "weights": [(index(name), show(x)) for name, x in derivation.weights.items()],
        "direction": [(index(name), x) for name, x in derivation.direction.items()],
    }


def compile_pdf(source: str) -> bytes:
    if shutil.which("pdflatex") is None:
        raise InputError("pdflatex is not installed; install TeX Live, or export to latex instead")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "main.tex").write_text(source, encoding="ascii")
        # The contents are written by one run, and move the pages of the next.
        for _ in range(3 if r"\tableofcontents" in source else 1):
            _run_pdflatex(folder)
        return Path(folder, "main.pdf").read_bytes()


def _run_pdflatex(folder: str) -> None:
    done = subprocess.run(
        ["pdflatex", "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", "main"],
        cwd=folder,
        env={"SOURCE_DATE_EPOCH": "0", **os.environ},  # the same input gives the same bytes
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    if done.returncode:
        lines = done.stdout.decode(errors="replace").splitlines()
        cause = next((line for line in lines if line.startswith("!")), "no message")
        raise InputError(f"pdflatex failed: {cause}")
