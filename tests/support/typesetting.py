"""Compiling LaTeX, alone and inside a paper."""

import re
import subprocess

import pytest

needs_tex = pytest.mark.needs("pdflatex")
HOSTILE = [r"\input{x}", "50%", "a_b", "[bold]", "é", "名", "$^^5c#&~", "}{", "!`", "x" * 300]


def compile_cleanly(path):
    options = ["-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", "-draftmode"]
    done = subprocess.run(
        ["pdflatex", *options, path.name], cwd=path.parent, capture_output=True, timeout=120
    )
    log = path.with_suffix(".log").read_text(errors="replace")
    assert done.returncode == 0, log[-1500:]
    assert not re.findall(r"(?:Overfull|Missing character).*\n.*", log), path.name
    return log


def host(folder, names, options, preamble="", kind="article"):
    """A paper that inputs the files, and goes on after them."""
    path = folder / f"host-{options}.ltx"
    lines = [rf"\documentclass[{options}]{{{kind}}}", r"\usepackage{amsmath, tikz}", preamble]
    lines += [r"\begin{document}", *(rf"\input{{{name}}}" for name in names)]
    path.write_text("\n".join([*lines, r"\typeout{the host goes on}", r"\end{document}"]))
    return path
