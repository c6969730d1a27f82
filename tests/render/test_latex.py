"""What we write as LaTeX compiles, alone and inside a paper, and stays inside the margins."""

import re
from fractions import Fraction
from pathlib import Path

import pytest

import exactsp
from exactsp import cli
from exactsp.kernel.rules import RULES
from exactsp.render import figures, page
from exactsp.render.formats import escapes
from exactsp.render.formats.latex import Setter
from exactsp.render.formula import Formulas
from support.typesetting import HOSTILE, compile_cleanly, host, needs_tex

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    assert cli.run(["paper", "--out", str(folder)]) == 0
    return folder


@needs_tex
def test_each_file_of_the_paper_compiles_alone(paper):
    files = sorted(paper.glob("*.tex"))
    assert paper / "paper.tex" in files
    for path in files:
        compile_cleanly(path)


@needs_tex
@pytest.mark.parametrize("columns", ["onecolumn", "twocolumn"])
def test_each_file_of_the_paper_can_be_input(paper, columns):
    names = sorted(path.name for path in paper.glob("*.tex"))
    assert "the host goes on" in compile_cleanly(host(paper, names, columns))


NAMES = "Lovász, Hüllermeier, Dembczyński, Kotłowski, Erdős, Wałęsa, Żak, García, Şahin"


def test_accented_letters_stay_in_the_font_of_their_word():
    assert escapes.prose("Lova\u0301sz, Kotłowski") == r"Lov\'{a}sz, Kot\l{}owski"
    assert "texttt" not in escapes.prose(NAMES)
    assert "U+" not in escapes.code(NAMES)


@needs_tex
def test_accented_letters_compile(tmp_path):
    (tmp_path / "names.tex").write_text(page.document([], f"{NAMES} `{NAMES}`"))
    compile_cleanly(tmp_path / "names.tex")


def test_a_certificate_shows_each_step(paper):
    source = (paper / "theorem-2.tex").read_text()
    steps = re.findall(r"\\exactspstep\{(\w+)", source)
    assert steps == ["Notation", "Marginals", "Optimum", "Bayes", "Prediction"]
    assert (
        "for BIO tagging on two words, the token-separable loss is not Bayes consistent" in source
    )
    assert "every optimum misses" in source
    assert "tikzpicture" in source
    assert r"\tfrac{39}{200} < \tfrac{13}{50}" in source


def test_figure_3_is_called_a_reconstruction(paper):
    for ending in ("tex", "toml"):
        assert "reconstruct" in (paper / f"theorem-4-reconstruction.{ending}").read_text()


@exactsp.loss(name=r"per_arc \bye 100%")
def per_arc(w, y):
    return sum(exactsp.softplus(w[m, h]) for m in w.slots for h in w.values(m)) - w.score(y)


def hard_cases():
    """Name to theorem, for each way in which a page can go wrong."""
    check, space = exactsp.check, exactsp.space

    def ramp(Y, count=None):
        return Y.counts({y: i + 1 for i, y in enumerate(Y.structures[:count])})

    trees = space("single-root", 3)
    tied = trees.counts({"2 3 0": 2, "0 1 1": 1, "0 1 2": 1, "0 3 1": 1, "3 0 2": 1})
    classes = space("multiclass", labels=HOSTILE[:7])
    cost = {y: {z: f"{i}/7" for i, z in enumerate(classes.labels)} for y in classes.labels}
    tiny = Fraction(1, 10**200)
    close = {"0 1": Fraction(1, 3) + tiny, "0 0": Fraction(1, 3), "2 0": Fraction(1, 3) - tiny}
    return {
        "classes": check(ramp(space("multiclass", labels=HOSTILE))),
        "tags": check(ramp(space("bio", 2, labels=HOSTILE[:4]), 5)),
        "arc-labels": check(ramp(space("multi-root", 2, labels=HOSTILE[-3:]), 4)),
        "enclosure": check(ramp(trees), "nll"),
        "symmetry": check(tied, "nll"),
        "duels": check(ramp(space("bio", 2)), "one-vs-each"),
        "own-loss": check(ramp(trees), per_arc),
        "cost": check(ramp(classes), cost=cost),
        "greedy": check(space("permutation", 3).counts({"1 2 3": 1, "2 3 1": 1}), decoder="greedy"),
        "bigrams": check(ramp(space("bio-bigram", 3), 4)),
        "brackets": check(ramp(space("bracketing", 5), 3)),
        "large": check(ramp(space("multi-root", 5)), "separable"),
        "cyrillic": check(ramp(space("multiclass", labels=["существительное", "союз"])), "nll"),
        "long-counts": check({"B": "0." + "7" * 60, "O": "0." + "2" * 59 + "3"}, space="bio"),
        "long-numbers": check(close, space="multi-root"),
    }


@pytest.fixture(scope="module")
def hard(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hard")
    for name, theorem in hard_cases().items():
        theorem.export(folder / f"{name}.tex")
    return folder


def token_wise(w, y):
    return sum(
        (3 if y[i] != "O" else 1) * (exactsp.logsumexp(w[i, v] for v in w.values(i)) - w[i, y[i]])
        for i in y
    )


def squares(w, y):
    return sum(exactsp.square(w.score(z) - (z == y)) for z in w.structures)


def other_kinds():
    """What neither the samples nor the hard cases have."""
    check, space = exactsp.check, exactsp.space
    long = space("bio", 40, labels=["PER", "ORGANISATION"])
    rest = " O" * 38
    p = long.counts({"B-PER I-PER" + rest: 4, "B-PER O" + rest: 3, "O B-ORGANISATION" + rest: 3})
    listed = space("explicit", slots={"x" * 30: HOSTILE[:2], "b&c": ["y" * 40, "名" * 9]})
    some = listed.counts(dict(zip(listed.structures, (4, 3, 3, 1), strict=True)))
    classes = space("multiclass", 30)
    many = classes.counts({y: int(y) for y in classes.structures})
    three = space("multiclass", labels=["существительное", "x" * 90, "}{"])
    abstain = exactsp.target(
        lambda y, z: Fraction(2, 5) if z == "?" else y[1] != z, [*three.labels, "?"]
    )

    @exactsp.loss(score=lambda w, z: w.free(z))
    def linked(w, y):
        return sum(exactsp.square(w.free(z) - (z == y[1])) for z in [*three.labels, "?"])

    def floors(p):
        return [p[y] >= Fraction(1, 10 + k) for y in three.labels for k in range(5)]

    return {
        "long": check(p, target="f1"),
        "long-nll": check(p, "nll", target="hamming"),
        "token-wise": check(p, token_wise),
        "explicit": check(some, "nll"),
        "explicit-own": check(some, squares, target="hamming"),
        "explicit-hinge": check(some, "hinge"),
        "many-sparsemap": check(many, "sparsemap"),
        "many-squares": check(many, squares),
        "many-costs": check(many, target=exactsp.target(lambda y, z: abs(int(y[1]) - int(z[1])))),
        "outputs": check(three.counts(dict.fromkeys(three.labels, 1)), linked, target=abstain),
        "given": exactsp.decide(three, "nll", given=floors),
        "given-example": exactsp.decide(space("bio", 2), given="full-support"),
    }


@pytest.fixture(scope="module")
def every_kind(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kinds")
    samples = Path(__file__).parents[1].glob("samples/format-?/*.cert.json")
    theorems = {path.name.split(".")[0]: exactsp.verify(path) for path in samples}
    assert {theorem.kernel.rule for theorem in theorems.values()} == set(RULES)
    for prefix, some in (("", theorems), ("hard-", hard_cases()), ("other-", other_kinds())):
        for name, theorem in some.items():
            theorem.export(folder / f"{prefix}{name}.tex")
            theorem.export(folder / f"{prefix}{name}-short.tex", short=True)
    three = exactsp.space("multiclass", labels=["x" * 40, "существительное", "a"])
    setting = exactsp.decide(three, "nll").kernel.claim.setting
    verdicts = {(2, 0, 0): "consistent", (1, 1, 0): "inconsistent", (0, 1, 1): "not given"}
    (folder / "simplex.tex").write_text(
        page.document([Setter().passages([figures.simplex(setting, 2, verdicts)])])
    )
    return folder


# Columns of 7.7 cm, as in the ACL's style.
NARROW = r"\usepackage[a4paper, margin=25mm, columnsep=6mm]{geometry}"


@needs_tex
@pytest.mark.parametrize(
    ("options", "preamble"),
    [("onecolumn", ""), ("twocolumn,11pt", NARROW + r"\usepackage{amsthm}")],
    ids=["one column", "two columns"],
)
def test_every_kind_of_theorem_fits_the_page(every_kind, options, preamble):
    paths = sorted(every_kind.glob("*.tex"))
    for path in paths:
        shrunk = r"\\(resizebox|scalebox|scriptsize|tiny|fontsize)\b|scale *="
        assert not re.search(shrunk, path.read_text()), path.name
    log = compile_cleanly(host(every_kind, [path.name for path in paths], options, preamble))
    assert "the host goes on" in log


def theorem_3():
    return exactsp.check({"0 1": 0.4, "0 0": 0.3, "2 0": 0.3}, space="multi-root")


@needs_tex
def test_the_short_form_of_theorem_3_takes_a_third_of_a_column(tmp_path):
    theorem_3().export(tmp_path / "a.tex", short=True)
    measure = r"\setbox2=\vbox{\input{a.tex}}\typeout{height \the\ht2}"
    (tmp_path / "measure.tex").write_text(measure)
    log = compile_cleanly(host(tmp_path, ["measure.tex"], "twocolumn,11pt", NARROW))
    centimetres = float(re.search(r"height ([\d.]+)pt", log)[1]) / 28.45
    assert 4 < centimetres <= 24.7 / 3
    assert r"\tfrac{7}{25} < \tfrac{21}{50}" in (tmp_path / "a.tex").read_text()


OWN_STYLE = (
    r"\newtheorem{theorem}{Satz}\setcounter{theorem}{6}"
    r"\newenvironment{proof}{\typeout{the host proves}Beweis.}{}"
)


@needs_tex
@pytest.mark.parametrize(
    ("kind", "preamble", "numbers"),
    [
        ("article", "", ["1", "2"]),
        ("article", r"\usepackage{amsthm}", ["1", "2"]),
        ("article", OWN_STYLE, ["7", "8"]),
        ("amsart", r"\newtheorem{theorem}{Theorem}[section]", ["0.1", "0.2"]),
    ],
)
def test_the_host_numbers_the_theorems_and_labels_do_not_clash(tmp_path, kind, preamble, numbers):
    theorem_3().export(tmp_path / "a.tex").export(tmp_path / "b.tex", short=True)
    path = host(tmp_path, ["a.tex", "b.tex", "a.tex"], "onecolumn", preamble, kind)
    assert ("the host proves" in compile_cleanly(path)) == (preamble == OWN_STYLE)
    labels = re.findall(r"\\newlabel\{(.*?)\}\{\{(.*?)\}", path.with_suffix(".aux").read_text())
    labels = [pair for pair in labels if pair[0].startswith("exactsp:")]
    assert [number for _, number in labels] == numbers
    assert labels[1][0] == labels[0][0] + ":short"


def test_only_latex_and_pdf_have_a_short_form(tmp_path, command):
    theorem = theorem_3().export(tmp_path / "a.json")
    with pytest.raises(exactsp.InputError, match="only latex and pdf have a short form"):
        theorem.export(tmp_path / "b.json", short=True)
    options = [tmp_path / "a.json", "--short", "--out", tmp_path / "out"]
    assert command("export", "--to", "coq", *options).status == 2
    assert not (tmp_path / "out").exists()
    assert command("export", "--to", "latex", *options).status == 0
    assert ":short}" in (tmp_path / "out").read_text()


def test_labels_stay_text(hard):
    for name in ("classes", "tags", "cost", "own-loss"):
        source = (hard / f"{name}.tex").read_text(encoding="ascii")
        for active in (r"\input{x}", "50%", "a_b", "^^", r"\bye"):
            assert active not in source


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("enclosure", "Pinsker"),
        ("symmetry", "one orbit"),
        ("own-loss", r"\sum_{i, v} \log\bigl(1 + e^{w_{i,v}}\bigr) - \langle w, y\rangle"),
        ("cost", "for the truth $y$"),
        ("large", "likeliest of 1296 structures"),
    ],
)
def test_a_certificate_shows_what_is_special_to_it(hard, name, shown):
    assert shown in (hard / f"{name}.tex").read_text()


def test_cut_names_stay_distinct():
    space = exactsp.space("multiclass", labels=["x" * 40 + end for end in "ab"])
    formulas = Formulas(exactsp.decide(space, "nll").kernel.claim.setting)
    assert len({Setter().math(formulas.label(label)) for label in space.labels}) == 2


def test_a_large_space_shows_few_rows(hard):
    assert (hard / "large.tex").read_text().count(r"\texttt") < 200


@needs_tex
def test_export_to_pdf(paper, tmp_path, command):
    pdf = tmp_path / "appendix.pdf"
    assert command("export", paper / "theorem-3.cert.json", "--to", "pdf", "--out", pdf).status == 0
    assert pdf.read_bytes().startswith(b"%PDF")


def test_export_to_pdf_without_tex_says_so(paper, tmp_path, command, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    run = command("export", paper / "theorem-3.cert.json", "--to", "pdf", "--out", tmp_path / "a")
    assert run.status == 2
    assert "pdflatex is not installed" in run.err
