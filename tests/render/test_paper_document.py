"""`paper.tex` reads in the paper's order, and shows what the run checked and nothing else."""

import json
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
import sympy

import exactsp
from exactsp.render import console, derivation, page, paper
from exactsp.render.formats import terminal
from exactsp.render.formats.latex import Setter
from exactsp.scripts import paper as scripts
from exactsp.scripts.script import stated

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def results():
    return {result.name: result for result in scripts.results(beyond=False)}


def claims(folder):
    return [stated(test) for test in scripts.proofs(folder)]


def headings(results):
    source = scripts.files(results)["paper.tex"].decode()
    return source, re.findall(r"section\*\{\\raggedright (.*)\}", source)


def test_each_claim_of_the_paper_has_one_place():
    placed = [name for names in paper.SECTIONS.values() for name in names]
    assert sorted(placed) == sorted(claim.name for claim in claims("paper"))


def test_the_sections_follow_the_paper_and_hold_only_the_claims_of_the_run():
    source, found = headings(claims("paper"))
    order = ["Erratum: zero-one", "Theorem 1", "Equation 3", "Theorem 2", "Equation 4", "Theorem 3"]
    order += ["Erratum: Theorem 4"]
    assert [heading for heading in found if heading in order] == order
    assert found[-1] == order[-1] and "Bartlett" not in source
    everything = [*claims("paper"), *claims("beyond"), *claims("published")]
    source, found = headings(everything)
    assert "Other claims" not in found
    assert len(found) == len(everything) + len(paper.SECTIONS) + len(paper.SEQUELS)
    assert "U+" not in source and "$r{}^{2}/2$" in source


@pytest.mark.parametrize("name", ["theorem-1", "section-3-one-vs-all", "section-3-one-vs-each"])
def test_the_kernel_derives_section_3_at_every_size(name, results):
    general = next(iter(results[name].theorems.values()))
    assert (general.verdict, general.claim.setting.sizes) == ("consistent", (2, None))
    assert json.loads(general.text)["evidence"]["rule"] == "family"  # a short rule only declares it
    assert results[name].checked_by == ["sympy", "kernel"]


def test_equation_4_is_derived_as_by_hand(results):
    source, found = headings([results["equation-4"]])
    assert found == ["Section 5: Syntactic dependency parsing", "Equation 4"]
    text = re.sub(r"\\(bigl|bigr|mbox|texttt)|[{} ]", "", source).replace(r"\to", ">")
    for formula in [
        r"\mu_0>1=p(00)+p(01)",
        r"\mu_1>2=p(01)",
        r"R(w)=\log(\exp(w_0>1)+\exp(w_2>1))+\log(\exp(w_0>2)+\exp(w_1>2))"
        r"-\mu_0>1w_0>1-\mu_2>1w_2>1-\mu_0>2w_0>2-\mu_1>2w_1>2$",
        r"w_2>1=\frac\exp(\hatw_2>1)\exp(\hatw_0>1)+\exp(\hatw_2>1)-\mu_2>1=0",
        r"\exp(\hatw_0>2)+\exp(\hatw_1>2)=1",
        r"\hatw_0>1=\log\mu_0>1",
    ]:
        assert formula in text


@pytest.mark.parametrize("name", ["equation-2", "equation-3", "equation-4"])
def test_each_equation_has_its_derivation(name, results):
    source, _ = headings([results[name]])
    steps = re.findall(r"\\exactspstep\{(\w+)", source)
    assert steps[:6] == ["Derivation", "Risk", "Stationarity", "Solution", "Checked", "Checked"]


def solution(optimum):
    return Setter().math(derivation.worked(optimum)[-1].formulas[0])


def test_the_formulas_are_those_of_the_derivation():
    optimum = exactsp.derive(exactsp.space("bio", 2).symbolic(), "separable")
    other = replace(optimum, weights=optimum.weights | {"1=B": sympy.Integer(7)})
    assert solution(optimum).endswith(r"= \log \mu _{1,\texttt{B}}")
    assert solution(other).endswith(r"= \log 7")


@pytest.mark.parametrize("weights", ["a b 1", "a a b", "a b a+c", "a b", "4 3 3"])
def test_a_narrower_derivation_is_not_shown_as_one_for_every_distribution(weights):
    trees = exactsp.space("multi-root", 2)
    symbols = {name: sympy.Symbol(name, positive=True) for name in "abc"}
    values = [sympy.sympify(x, locals=symbols) for x in weights.split()]
    p = trees.symbolic(dict(zip(trees.structures, values, strict=False)))
    assert derivation.worked(exactsp.derive(p, "separable")) == []


@pytest.mark.parametrize("name", ["equation-3", "theorem-3"])
def test_a_failed_claim_is_asserted_in_no_file(name, results):
    failed = replace(results[name], failure=exactsp.FalseClaim("the sides differ"))
    files = {file: text.decode() for file, text in scripts.files([failed]).items()}
    assert "the sides differ" in files["paper.tex"]
    assert "Checked" not in files["paper.tex"] and "Risk" not in files["paper.tex"]
    assert not any(failed.title[:30] in text for text in files.values())
    assert "Checked on" not in terminal.to_string(console.paper([failed]))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("at least r²/2, or r.", "at least $r{}^{2}/2$, or $r$."),
        ("so exp w = 1/2 − 3δ here", r"so $\exp  w = 1/2 - 3\delta $ here"),
        ("Figure 2's log of a 0-1 loss (2023)", "Figure 2's log of a 0-1 loss (2023)"),
        ("`a b c` costs -1", r"\texttt{a b c} costs $-1$"),
        ("x $y$", r"$x$ \texttt{\symbol{36}{}}y\texttt{\symbol{36}{}}"),
    ],
)
def test_the_mathematics_of_a_note_is_typeset(text, expected):
    assert Setter().text(page.remark(text)) == expected


def test_the_first_command_of_the_readme_prints_what_it_shows(results):
    readme = (Path(__file__).parents[2] / "README.md").read_text(encoding="utf-8")
    command, shown = re.findall(r"```\w+\n(.*?)```", readme, re.DOTALL)[:2]
    assert "pip install" in command and command.endswith("&& exactsp paper\n")
    printed = terminal.to_string(console.paper(list(results.values())))
    for lines in shown.split("...\n"):
        assert lines in f"{printed}\n"


@pytest.mark.needs("pdflatex")
def test_the_contents_are_filled_and_our_numbers_are_not_the_papers(tmp_path, results):
    if shutil.which("pdftotext") is None:
        pytest.skip("needs pdftotext")
    source, _ = headings(list(results.values()))
    (tmp_path / "paper.tex").write_text(source)
    for _ in range(2):  # as the docs say
        subprocess.run(["pdflatex", "-halt-on-error", "paper"], cwd=tmp_path, check=True, input=b"")
    text = subprocess.check_output(["pdftotext", "-layout", tmp_path / "paper.pdf", "-"], text=True)
    assert re.search(r"Theorem 3: NLL[ .]+\d", text)
    assert "Certificate 1" in text
