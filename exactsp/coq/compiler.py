"""Running Coq on an exported file."""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from exactsp.kernel.base import InputError

# What the standard library's real numbers rest on.
AXIOMS = {
    "ClassicalDedekindReals.sig_forall_dec",
    "ClassicalDedekindReals.sig_not_dec",
    "FunctionalExtensionality.functional_extensionality_dep",
    "Classical_Prop.classic",
}


def require_coqc() -> list[str]:
    """The command that compiles a file. Rocq 9 has `coqc` only in a package for compatibility."""
    for command in (["coqc"], ["rocq", "compile"]):
        if shutil.which(command[0]):
            return command
    raise InputError("coqc is not installed, nor is rocq; install Coq or Rocq, or leave out --coq")


def objection(text: str) -> str | None:
    """Run coqc. None if it accepts the file on the axioms of the real numbers alone."""
    command = require_coqc()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "theorem.v").write_text(text, encoding="ascii")
        done = subprocess.run(
            [*command, "-q", "theorem.v"],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
    if done.returncode or "Axioms:" not in done.stdout:
        return f"{command[0]} refuses it: " + " ".join(done.stderr.split())[-200:]
    # Each entry starts a line, also one that says that a check was turned off.
    assumed = re.findall(r"^\S+", done.stdout.partition("Axioms:")[2], re.MULTILINE)
    foreign = sorted(set(assumed) - AXIOMS)
    return f"it assumes {', '.join(foreign)}" if foreign else None
