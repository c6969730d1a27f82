"""Files as people save them: any common encoding, any line ends, perhaps compressed."""

import codecs
import gzip
import io
import unicodedata
import zlib
from pathlib import Path

from exactsp.kernel.base import InputError, TooLarge


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
        if data.startswith(b"\x1f\x8b") and len(data) <= limit:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot be read: {getattr(error, 'strerror', None) or error}") from None
    if len(data) > limit:
        raise TooLarge(f"is larger than the limit of {limit // 2**20} MiB")
    return data


def _encoding(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    even, odd = data[:400:2].count(0), data[1:400:2].count(0)
    if max(even, odd) > len(data[:400]) // 8:  # UTF-16 without its mark
        return "utf-16-be" if even > odd else "utf-16-le"
    return "utf-8"


def read_text(path: Path, limit: int) -> str:
    """The text in NFC, with Unix line ends and no byte-order mark."""
    return unicodedata.normalize("NFC", decode(read_bytes(path, limit)))


def decode(data: bytes) -> str:
    """`read_text` but for NFC, which a reader of large files may apply to the parts it uses."""
    encoding = _encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        raise InputError(f"line {line}: not valid {encoding.upper()}; save it as UTF-8") from None
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if "\ufeff" in text:
        text = text.lstrip("\ufeff").replace("\n\ufeff", "\n")
    return text.removesuffix("\x1a")
