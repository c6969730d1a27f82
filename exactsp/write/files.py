"""Writing files: whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from exactsp.kernel.base import InputError


def refuse_targets(paths: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Raise `InputError` for a path that must not be replaced."""
    sources = [source for source in inputs if source.exists()]
    for path in paths:
        try:
            if path.is_dir():
                raise InputError(f"{path} is a folder; name a file")
            if path.exists() and any(path.samefile(source) for source in sources):
                raise InputError(f"{path} is an input; choose another place for the output")
        except OSError as error:
            raise InputError(f"{path} cannot be written: {error.strerror}") from None


def write_files(files: Mapping[Path, bytes]) -> None:
    refuse_targets(files, ())
    staged: dict[Path, Path] = {}
    path = Path()
    try:
        for path, data in files.items():
            if path.exists() and not path.is_file():  # a pipe or a terminal cannot be replaced
                path.write_bytes(data)
                continue
            target = path.resolve()
            target.parent.mkdir(parents=True, exist_ok=True)
            staged[target] = target.with_name(f".{secrets.token_hex(8)}.tmp")
            staged[target].write_bytes(data)
            if target.exists():
                shutil.copymode(target, staged[target])
        for path, temporary in staged.items():
            os.replace(temporary, path)
    except OSError as error:
        cause = "a file stands in the way" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"{path} cannot be written: {cause}") from None
    finally:
        for temporary in staged.values():
            with suppress(OSError):  # it was moved into place, or never made
                temporary.unlink()
