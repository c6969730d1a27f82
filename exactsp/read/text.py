"""Files as people save them: any common encoding, any line ends, perhaps compressed."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from exactsp.kernel.base import InputError, TooLarge

# `detect_encoding` needs a mark or an ASCII character first, so it is not shown a first word.
_FIRST_WORD = re.compile(rb"(?s)\A((?!\xff\xfe|\xfe\xff)..)*?(?=[\t\n\r]\0|\0[\t\n\r])")


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Say where bad input stands, in front of its message."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _unpack(data: bytes, most: int) -> bytes:
    from isal import igzip, isal_zlib  # twice as fast as `gzip`

    try:
        return igzip.IGzipFile(fileobj=io.BytesIO(data)).read(most)  # type: ignore
    except isal_zlib.error as error:  # type: ignore[misc]
        raise OSError(error) from None


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
        if data.startswith(b"\x1f\x8b") and len(data) <= limit:
            data = _unpack(data, limit + 1)
    except (OSError, EOFError) as error:
        raise InputError(f"cannot be read: {getattr(error, 'strerror', None) or error}") from None
    if len(data) > limit:
        raise TooLarge(f"is larger than the limit of {limit // 2**20} MiB")
    return data


def decode(data: bytes) -> str:
    """With Unix line ends and no byte-order mark. NFC is left to the reader, as it takes time."""
    encoding = json.detect_encoding(_FIRST_WORD.sub(b"", data[:400], count=1))
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(encoding, "replace").count("\n") + 1
        name = encoding.removesuffix("-sig").upper()
        raise InputError(f"line {line}: not valid {name}; save it as UTF-8") from None
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if "\ufeff" in text:
        text = text.lstrip("\ufeff").replace("\n\ufeff", "\n")
    return text.removesuffix("\x1a")
