"""An audit's output folder: tried before the work, and cleared of what the last audit left."""

import re
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from exactsp.api.output import refuse_targets, write_files
from exactsp.kernel.base import InputError

REPORT, SENTENCES, ILL_FORMED = "report.html", "sentences.csv", "ill-formed.csv"
_CERTIFICATE = rb"(sentence-[0-9a-f]{12}\.cert\.json)"
# Where an audit lists its certificates: the report's links, and a column of the table.
_LISTS = {REPORT: rb'<a href="%b">' % _CERTIFICATE, SENTENCES: rb",%b," % _CERTIFICATE}
_ILL_FORMED_START = "file,line,reason\r\n".encode("utf-8-sig")


def try_writing(folder: Path, inputs: Sequence[Path]) -> None:
    """Raise `InputError` if an audit could not be saved here. Leaves nothing behind."""
    missing: list[Path] = []
    try:
        refuse_targets([folder / name for name in (REPORT, SENTENCES, ILL_FORMED)], inputs)
        missing = [path for path in (folder, *folder.parents) if not path.exists()]
        folder.resolve().mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except (FileExistsError, NotADirectoryError):
        raise InputError(f"{folder} cannot be written: a file stands in the way") from None
    except OSError as error:
        raise InputError(f"{folder} cannot be written: {error.strerror}") from None
    finally:
        for path in missing:
            with suppress(OSError):  # it was never made
                path.rmdir()


def _contents(path: Path) -> bytes:
    try:
        return path.read_bytes() if path.is_file() else b""
    except OSError:
        return b""


def _written_before(folder: Path) -> set[str]:
    """A name alone does not show that a file is ours; the last audit must have listed it."""
    names = set()
    for name, pattern in _LISTS.items():
        names |= {found.decode() for found in re.findall(pattern, _contents(folder / name))}
    if _contents(folder / ILL_FORMED).startswith(_ILL_FORMED_START):
        names.add(ILL_FORMED)
    return names


def save(folder: Path, files: Mapping[str, bytes], inputs: Sequence[Path] = ()) -> None:
    """Write an audit's files; only then remove those of the last audit that none replaced."""
    stale = [folder / name for name in sorted(_written_before(folder) - set(files))]
    write_files({folder / name: data for name, data in files.items()}, inputs)
    _remove(stale, {path.resolve() for path in inputs})


def _remove(paths: Iterable[Path], inputs: set[Path]) -> None:
    for path in paths:
        try:
            if path.is_file() and path.resolve() not in inputs:
                path.unlink()
        except OSError as error:
            raise InputError(
                f"the audit was written, but {path}, of an earlier one, cannot be removed: "
                f"{error.strerror}"
            ) from None
