"""A page takes its author's words and symbols, and says which certificate it prints."""

import gzip
import re
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from runpy import run_path

import pytest

import exactsp
from exactsp.kernel.atoms import ATOMS
from exactsp.kernel.losses import LOSSES
from exactsp.kernel.losses.schema import BuiltIn, Option, Schema, Shape
from exactsp.render import losses
from exactsp.render.formats.plain import plain
from exactsp.render.formula import Formulas
from exactsp.render.names import names_in
from support.typesetting import HOSTILE, compile_cleanly, host, needs_tex

pytestmark = pytest.mark.slow

NAMES = {"problem": "learning to defer", "loss": "our surrogate", "target": "the system's error"}
SYMBOLS = {"w": "g", "defer": r"\bot", r"\ell": r"L_{\mathrm{CE}}"}


@pytest.fixture(scope="module")
def deferral():
    script = run_path(str(Path(__file__).parents[2] / "proofs/published/mozannar_2020.py"))
    return exactsp.bound(script["CASES"], script["deferral"], target=script["system_error"])


@pytest.fixture
def printed(tmp_path):
    def export(theorem, **keys):
        theorem.export(tmp_path / "a.tex", **keys)
        return (tmp_path / "a.tex").read_text().split(r"\begin{\exactspenvironment}")[1]

    return export


def trees():
    return exactsp.check({"0 1": 0.4, "0 0": 0.3, "2 0": 0.3}, space="multi-root")


def cited(source):
    """The name and the hash."""
    text = re.sub(r"\\symbol\{(\d+)\}", lambda found: chr(int(found[1])), source)
    text = re.sub(r"\\(texttt|allowbreak ?)|[{}]", "", text)
    return re.search(r"Certificate (\S+), SHA-256 (\w{64})\.", text).groups()


def test_the_defaults_speak_of_nothing_that_the_loss_lacks(deferral, printed):
    source = printed(deferral)
    assert r"over (\texttt{class}, \texttt{expert}), the loss $\ell $ is Bayes consistent" in source
    assert r"w_{\texttt{defer}}" in source and r"\begin{figure}" not in printed(
        deferral, short=True
    )
    for stranger in ("user-defined", "listed structures", r"\symbol{91}", "w_{i,v}"):
        assert stranger not in source


def test_the_author_names_things_and_the_claim_stays(deferral, printed):
    source = printed(deferral, names=NAMES, symbols=SYMBOLS)
    assert "to defer, our surrogate is Bayes consistent for the system's error" in source
    assert r"{g}_{{\bot}}" in source and r"{L_{\mathrm{CE}}}({g}, y)" in source
    formulas = " ".join(re.findall(r"\$(.*?)\$", re.sub("We write.*", "", source)))
    assert not re.search(r"\bw(?![a-z])|\\ell|defer", formulas)
    assert cited(source) == cited(printed(deferral))
    assert 'user-defined loss "deferral"' in deferral.statement


def test_a_named_problem_keeps_its_size(printed):
    assert "for parsing on two words" in printed(trees(), names={"problem": "parsing"})


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"names": {"los": "x"}}, "loss"),
        ({"names": {"loss": " "}}, "not empty"),
        ({"names": "loss"}, "must map strings"),
        ({"symbols": {"w": 1}}, "must map strings"),
        ({"symbols": {"defer": "x"}}, "no name in this theorem"),
        ({"symbols": {"w": "p"}}, "p would stand for both"),
        ({"symbols": {"w": "{ p}"}}, "would stand for both"),
        ({"symbols": {"0 1": "a", "0 0": "a"}}, "a would stand for both"),
    ],
)
def test_bad_names_and_symbols_are_refused(keys, message, tmp_path):
    with pytest.raises(exactsp.InputError, match=message):
        trees().export(tmp_path / "a.tex", **keys)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "symbol",
    [
        *("}", "{w", "{}", "w%", "w$ is consistent. $w", "#1", "w^", "a_b_c", "^^5cinput", "猫"),
        *(r"\input{x}", r"\iffalse", r"\phantom{w}", r"\hat", r"w\\", r"\thetax", r"w \leq 0"),
    ],
)
def test_a_symbol_can_be_nothing_else(symbol, tmp_path):
    with pytest.raises(exactsp.InputError, match="is not a symbol; write letters"):
        trees().export(tmp_path / "a.tex", symbols={"w": symbol})


@needs_tex
def test_the_symbols_of_papers_compile(printed, tmp_path):
    ours = ["w", "R", r"\ell", r"\mu", "p", "s", "z", "0 1", "0 0"]
    theirs = ["θ", r"\mathcal L", r"L_{\text{CE}}^2", r"\hat{\boldsymbol\mu}'", "p^*", "f\n\n_0"]
    printed(trees(), symbols=dict(zip(ours, [*theirs, "ŵ", "+1", r"\bot"], strict=True)))
    compile_cleanly(tmp_path / "a.tex")


@pytest.mark.parametrize("short", [False, True])
def test_the_note_says_what_each_name_and_symbol_stands_for(short, printed):
    names = {"loss": "the hinge loss", "target": "the Hamming cost", "problem": "tagging"}
    source = printed(trees(), names=names, symbols={"R": "-R", "0 1": "0"}, short=short)
    assert source[source.index("We write") :].startswith(
        r"We write \textit{the hinge loss} for the token-separable loss; "
        r"\textit{the Hamming cost} for the 0\mbox{--}1 cost; "
        r"\textit{tagging} for dependency parsing on two words; "
        r"$0$ for \mbox{\texttt{0 1}}; $-R$ for $R$."
    )
    assert "We write" not in printed(trees(), short=short)


def test_a_tie_is_stated_and_worked_as_a_paper_would(printed):
    p = exactsp.space("bio", 2).counts({"B I": 5, "B O": 2, "O O": 3})
    source = printed(exactsp.check(p, "hinge"))
    assert "hinge loss is Bayes consistent only up to ties" in source
    assert not re.search(r"\$(\S+) = \1\$", source)
    assert source.count(r"\exactspline{$\sigma (\texttt{B I}) - \sigma (") == 4


def test_a_trial_point_is_not_said_to_be_stationary(printed):
    """Its gradient is not 0: the slopes that cancel are 27/10, and the true ones are e."""
    path = Path(__file__).parents[1] / "samples/format-3/convex-symmetry.cert.json"
    source = printed(exactsp.verify(path))
    assert "near the rationals" in source and "$r_k$ cancel" in source
    assert "gradient" not in source


def test_a_long_structure_has_one_name_throughout(printed):
    p = exactsp.space("bio", 25).counts(
        {f"{y}{' O' * 23}": n for y, n in {"B I": 4, "B O": 2, "O O": 3}.items()}
    )
    for target in ("zero-one", "hamming"):
        assert ".." not in printed(exactsp.check(p, target=target))


def test_two_letters_can_be_swapped(printed):
    assert "R({p})" in printed(trees(), symbols={"w": "p", "p": "w"})


def test_the_flags_of_export(command, tmp_path):
    trees().export(certificate := tmp_path / "a.json")

    def run(to, *flags):
        return command("export", certificate, "--to", to, "--out", tmp_path / "out", *flags)

    for flags in (["--name", "loss"], ["--symbol", "w=a", "--symbol", "w=b"]):
        assert run("latex", *flags).status == 2
    assert "only latex and pdf" in run("coq", "--symbol", "w=g").err
    assert run("latex", "--name", "loss=head selection", "--symbol", r"w=\theta").status == 0
    source = (tmp_path / "out").read_text()
    assert "head selection is not Bayes consistent" in source and r"R({\theta})" in source


def test_a_page_written_alone_says_how_to_get_its_certificate(printed, tmp_path):
    source = printed(theorem := trees())
    name, digest = cited(source)
    assert "writes this file" in source and version("exactsp") in source
    theorem.export(tmp_path / name)
    assert sha256((tmp_path / name).read_bytes()).hexdigest() == digest


@pytest.mark.parametrize("packed", [False, True])
def test_export_cites_the_very_file_that_it_read(packed, command, tmp_path):
    trees().export(path := tmp_path / "a.json")
    content = path.read_bytes() + b"\n\n"
    path = tmp_path / ("b.json.gz" if packed else "b.json")
    path.write_bytes(gzip.compress(content) if packed else content)
    assert command("export", path, "--to", "latex", "--out", tmp_path / "a.tex").status == 0
    assert cited((tmp_path / "a.tex").read_text()) == ("b.json", sha256(content).hexdigest())


@pytest.mark.parametrize("question", ["check", "decide", "bound"])
def test_a_folder_holds_the_certificates_that_its_pages_cite(question, command, tmp_path):
    trees().export(problem := tmp_path / "a.toml")
    flags = [problem] if question == "check" else ["--space", "bio", "--size", 2]
    command(question, *flags, "--out", out := tmp_path / "out")
    (page,) = out.glob("*.tex")
    name, digest = cited(page.read_text())
    assert sha256((out / name).read_bytes()).hexdigest() == digest
    assert "writes this file" not in page.read_text()


def formula_of(loss):
    p = exactsp.space("bio", 1).counts({"B": 2, "O": 1})
    return plain(losses.built_in(Formulas(exactsp.check(p, loss).kernel.claim.setting)))


@pytest.mark.parametrize(
    ("loss", "formula"),
    [
        ("separable", "sum[i] log sum[v] exp(w[i,v]) - ⟨w, y⟩"),
        ("nll", "log sum[z] exp(⟨w, z⟩) - ⟨w, y⟩"),
        ("one-vs-all", "sum[z] log(1 + exp(⟨w, z⟩)) - ⟨w, y⟩"),
        ("one-vs-each", "sum[z != y] (log(exp(⟨w, y⟩) + exp(⟨w, z⟩)) - ⟨w, y⟩)"),
        ("hinge", "max[z] (c(y, z) + ⟨w, z⟩) - ⟨w, y⟩"),
        ("weston-watkins", "sum[z != y] max(0, 1 + ⟨w, z⟩ - ⟨w, y⟩)"),
    ],
)
def test_a_built_in_loss_is_printed_from_its_formula(loss, formula):
    assert formula_of(loss) == formula


def test_a_new_loss_needs_no_table(monkeypatch):
    formula = Schema(Shape.SUMMED, ATOMS["square"], [Option(rival=1, constant=3)], gold=-2)
    new = type("New", (BuiltIn,), {"name": "new", "formula": formula})
    monkeypatch.setitem(LOSSES, "new", new())
    assert formula_of("new") == "sum[z] (3 + ⟨w, z⟩)^2 - 2 ⟨w, y⟩"


@needs_tex
def test_names_stay_text(printed, tmp_path):
    source = printed(trees(), names={"loss": " ".join(HOSTILE[:-1]), "target": "`a` $x$ {b}\n"})
    assert r"\input{x}" not in source and "$x$" not in source
    compile_cleanly(tmp_path / "a.tex")


@needs_tex
def test_the_bound_for_learning_to_defer_fits_one_column(deferral, tmp_path):
    """In the ACL's narrow columns. The figure floats, so it may go anywhere."""
    deferral.export(tmp_path / "a.tex")
    measure = r"\renewenvironment{figure}[1][]{\setbox4=\vbox\bgroup\def\caption##1{}}{\egroup}"
    measure += r"\setbox2=\vbox{\input{a.tex}}\typeout{heights \the\ht2, \the\textheight}"
    (tmp_path / "measure.tex").write_text(measure)
    preamble = r"\usepackage[a4paper, margin=25mm, columnsep=6mm]{geometry}\usepackage{amsthm}"
    log = compile_cleanly(host(tmp_path, ["measure.tex"], "twocolumn,11pt", preamble))
    height, column = map(float, re.search(r"heights ([\d.]+)pt, ([\d.]+)pt", log).groups())
    assert column / 2 < height <= column


def test_a_letter_is_replaced_in_every_kind_of_proof(printed):
    ours = [*"wpRcyzqiv", r"\ell", r"\mu", r"\Delta", r"\lambda", r"\sigma"]
    for path in Path(__file__).parents[1].glob("samples/format-?/*.cert.json"):
        theorem = exactsp.verify(path)
        # A name of the claim, such as the class c, goes before a letter.
        free = [x for x in ours if x not in names_in(theorem.kernel.claim.setting)]
        source = printed(theorem, symbols={x: str(100 + i) for i, x in enumerate(free)})
        for formula in re.findall(r"\$(.*?)\$", re.sub("We write.*", "", source)):
            formula = re.sub(r"\\(texttt|text|operatorname)\{([^{}]|\{[^{}]*\})*\}", "", formula)
            assert not {*re.findall(r"\\[A-Za-z]+|\w", formula)} & {*free}, (path.name, formula)
