"""The theorems of the proof scripts, as a reviewer gets them."""

import re
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files

import pytest

from exactsp.coq import NotCovered
from exactsp.coq.compiler import objection
from exactsp.coq.export import source
from exactsp.scripts import paper
from support.coq import code

slow, needs_coqc = pytest.mark.slow, pytest.mark.needs("coqc")
REFUSED = {  # how many, for each reason
    "the verdict is tie": 10,
    "the proof is by boxes": 5,
    "the kind of claim is twins": 4,
    "covers only by exchange": 8,
    "the decoder is least-loss": 2,
    "consistency without a bound": 1,
    "inner unknowns": 1,
}


@pytest.fixture(scope="module")
def theorems():
    return {name: x for result in paper.results(True) for name, x in result.theorems.items()}


@pytest.fixture(scope="module")
def exported(theorems):
    """The files, and the reasons for the others."""
    texts, reasons = {}, {}
    for name, theorem in theorems.items():
        try:
            texts[name] = source(theorem)
        except NotCovered as refusal:
            reasons[name] = str(refusal)
    return texts, reasons


@pytest.fixture(scope="module")
def headlines(theorems):
    bounds = [name for name, x in theorems.items() if x.claim.kind in ("bound", "refutation")]
    assert "smoothed-classes" in bounds
    return ["focal", *bounds]


@slow
@needs_coqc
def test_each_bound_and_the_focal_loss_compile_alone_on_the_four_axioms(exported, headlines):
    texts, _ = exported
    with ThreadPoolExecutor(2) as pool:
        objections = pool.map(objection, [texts[name] for name in headlines])
        assert dict(zip(headlines, objections, strict=True)) == dict.fromkeys(headlines)


@slow
@needs_coqc
def test_each_other_file_compiles_without_a_warning(exported, headlines, compiler):
    texts = {name: text for name, text in exported[0].items() if name not in headlines}
    for name, done in zip(texts, compiler.apart(texts.values()), strict=True):
        assert (done.returncode, done.stderr) == (0, ""), name


@slow
def test_the_rest_are_refused_by_name(exported):
    reasons = exported[1].values()
    assert {cause: sum(cause in x for x in reasons) for cause in REFUSED} == REFUSED
    assert len(reasons) == sum(REFUSED.values())


def library_and_templates():
    return [(x.name, code(x.read_text())) for x in files("exactsp.coq").rglob("*.v")]


def test_nothing_is_assumed_and_no_check_is_turned_off():
    forbidden = r"\b(Admitted|admit|Axioms?|Parameters?|Conjecture|Unset|bypass_check)\b"
    texts = library_and_templates()
    assert len(texts) > 50
    assert [name for name, text in texts if re.search(forbidden, text)] == []


def test_no_lemma_is_used_that_later_versions_have_renamed():
    renamed = r"\b((seq|map|app|rev|combine|repeat|filter|firstn|skipn)_length|Rlt_Rminus)\b"
    assert [name for name, text in library_and_templates() if re.search(renamed, text)] == []


def test_no_abbreviation_is_declared_in_the_way_that_rocq_deprecates():
    declared = r"\bNotation \w"
    assert [name for name, text in library_and_templates() if re.search(declared, text)] == []


def not_imported(text):
    """In Coq 8, `QArith` and `Reals` bring these along. In Rocq 9 they do not."""
    uses = {"NArith": r"\bN\.\w|%N\b", "ZArith": r"\b(Nat2Z|Z2Nat|N2Z|Z2N)\."}
    imported = " ".join(re.findall(r"\bImport ([\w ]+)\.", text)).split()
    return [name for name, use in uses.items() if re.search(use, text) and name not in imported]


def test_each_theory_imports_the_numbers_that_it_uses():
    theories = files("exactsp.coq").joinpath("theories").iterdir()
    assert {x.name: missing for x in theories if (missing := not_imported(x.read_text()))} == {}


@slow
def test_each_proof_imports_the_numbers_that_it_uses(exported):
    for name, text in exported[0].items():
        _, proof = text.split("(** * The evidence, and the proof *)")
        assert not_imported(proof) == [], name
