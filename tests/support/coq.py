"""Exported files, compiled against one copy of the library, since that takes most of the time."""

import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

from exactsp.coq import library
from exactsp.write.export import export as write

REAL_AXIOMS = {"sig_forall_dec", "sig_not_dec", "functional_extensionality_dep", "classic"}
THEORY = re.compile(r"(?ms)^Module (?!Claim)(\w+)\.$.*?^End \1\.\n\n(?=Module |\(\*\* \* The evid)")


def export(theorem, remark=""):
    return write(theorem.kernel, "coq", remark).decode("ascii")


def code(text):
    return re.sub(r"(?s)\(\*.*?\*\)", "", text)


def statement(text):
    return text[text.index("Module Claim.") : text.index("End Claim.")]


def changed(text, *pairs):
    for old, new in pairs:
        assert old in text
        text = text.replace(old, new)
    return text


def axioms(printed):
    return set(re.findall(r"^(?:\w+\.)*(\S+)\s+:", printed, re.MULTILINE))


def coqc(folder, name, text):
    (folder / f"{name}.v").write_text(text, encoding="ascii")
    command = ["coqc", "-q", "-w", "-deprecated-from-Coq", f"{name}.v"]  # Coq 8 has no `Stdlib`
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def is_refusal(done):
    """A proof failed, in a file that Coq could read."""
    unread = re.search(r"Syntax error|was not found|Cannot find a physical path", done.stderr)
    return done.returncode == 1 and not unread


class Compiler:
    """A theory is compiled when a file first needs it, and again only if its text has changed."""

    def __init__(self, folder):
        self.folder, self.count = folder, 0

    def build(self, names):
        for name in library.needed(f"Require Import {' '.join(names)}."):
            built, text = self.folder / f"{name}.vo", library.theory(name)
            below = [self.folder / f"{x}.vo" for x in library.needed(text)]
            fresh = built.exists() and built.with_suffix(".v").read_text() == text
            if not fresh or any(x.stat().st_mtime > built.stat().st_mtime for x in below):
                built.unlink(missing_ok=True)
                done = coqc(self.folder, name, text)
                assert done.returncode == 0, done.stderr

    def _bare(self, text):
        """Without its copy of the library."""
        names = THEORY.findall(text)
        self.build(names)
        text = THEORY.sub("", text)
        text = re.sub(r"(?m)^Print Assumptions .*\n", "", text)
        (standard,) = re.findall(r"(?m)^From Coq Require .*\n", text)
        return f"{standard}Require {' '.join(names)}.\n", text.replace(standard, "")

    def _source(self, texts, after=""):
        pairs = [self._bare(text) for text in texts]
        modules = [f"Module M{i}.\n{text}End M{i}.\n" for i, (_, text) in enumerate(pairs)]
        self.count += 1
        required = dict.fromkeys(lines for lines, _ in pairs)
        return f"file_{self.count}", "".join([*required, *modules, after])

    def together(self, texts, after=""):
        """The files are the modules M0, M1, ... of one, which ends in `after`."""
        return coqc(self.folder, *self._source(texts, after))

    def apart(self, texts):
        sources = [self._source([text]) for text in texts]
        with ThreadPoolExecutor(2) as pool:
            return list(pool.map(lambda source: coqc(self.folder, *source), sources))
