"""Bytes become the text that was saved, or are refused."""

import gzip

import pytest

from exactsp import InputError
from exactsp.read.text import decode, read_bytes

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-32", "utf-16-le", "utf-16-be"]


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("word", ["", "a", "Zoë", "Москва", "一", "北京", "😀", "a" * 300])
def test_any_first_word(word, encoding):
    for text in (f"{word}\tB-LOC\nx\tO\n", f"{word} O\n"):
        for end in ("\n", "\r\n", "\r"):
            assert decode(text.replace("\n", end).encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_joined_files_with_marks(encoding):
    assert decode(2 * "\ufeffЯ O\n".encode(encoding)) == "Я O\nЯ O\n"


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
@pytest.mark.parametrize(("word", "encoding"), [("é", "cp1252"), ("Я", "cp1251"), ("京", "gbk")])
def test_no_code_page_is_guessed(mark, word, encoding):
    with pytest.raises(InputError, match="line 2: not valid UTF-8;"):
        decode(mark + f"a O\n{word} O\n".encode(encoding))


def test_gzip_joined_damaged_and_too_large(tmp_path):
    path, text = tmp_path / "file", b"a O\nb B\n" * 50
    packed = gzip.compress(text)
    path.write_bytes(2 * packed + bytes(8))
    assert read_bytes(path, 2 * len(text)) == 2 * text
    with pytest.raises(InputError, match="larger than the limit"):
        read_bytes(path, 2 * len(text) - 1)
    for i in range(10, len(packed)):  # past the header, which no checksum covers
        flipped = packed[:i] + bytes([packed[i] ^ 255]) + packed[i + 1 :]
        for damaged in (packed[:i], flipped, packed + b"more"):
            path.write_bytes(damaged)
            with pytest.raises(InputError, match="cannot be read"):
                read_bytes(path, 10**6)
