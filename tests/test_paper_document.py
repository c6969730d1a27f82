"""`paper.tex` reads in the paper's order."""

import re
import shutil
import subprocess

import pytest

from exactsp.api import paper as scripts
from exactsp.api.script import stated
from exactsp.render import latex, paper


def claims(folder):
    return [stated(test) for test in scripts.proofs(folder)]


def headings(results):
    source = scripts.files(results)["paper.tex"].decode()
    return source, re.findall(r"section\*\{\\raggedright (.*)\}", source)


def test_each_claim_of_the_paper_has_one_place():
    placed = [name for names in paper.SECTIONS.values() for name in names]
    assert sorted(placed) == sorted(claim.name for claim in claims("paper"))


def test_the_published_results_follow_and_are_labelled_unless_they_were_checked():
    source, found = headings(claims("paper"))
    order = ["Erratum: zero-one", "Theorem 1", "Equation 3", "Theorem 2", "Equation 4", "Theorem 3"]
    order += ["Erratum: Theorem 4", "Published results", "Beyond the paper"]
    assert [heading for heading in found if heading in order] == order
    assert source.count("This run did not check them") == 2
    everything = [*claims("paper"), *claims("beyond"), *claims("published")]
    source, found = headings(everything)
    assert "did not check" not in source and "Other claims" not in found
    assert len(found) == len(everything) + len(paper.SECTIONS) + len(paper.SEQUELS)


@pytest.mark.needs("pdflatex")
@pytest.mark.slow
def test_the_contents_are_filled_and_our_numbers_are_not_the_papers(tmp_path):
    if shutil.which("pdftotext") is None:
        pytest.skip("needs pdftotext")
    source, _ = headings(list(scripts.results(beyond=False)))
    (tmp_path / "paper.pdf").write_bytes(latex.compile_pdf(source))
    text = subprocess.check_output(["pdftotext", "-layout", tmp_path / "paper.pdf", "-"], text=True)
    assert re.search(r"Theorem 3: NLL[ .]+\d", text)
    assert "Certificate 1" in text
