"""From a file's bytes to UTF-8 text."""

import codecs
import re
from pathlib import Path

import chardet
import numpy as np
import pyarrow as pa

from harness.data.sources.unpack import read_bytes
from symbolic.core.errors import InputError

_UNICODE = ("utf-8", "utf-8-sig", "utf-16")
# A line of spaces, or the byte-order mark of a file that was joined on.
_LINE_START = re.compile(rb"\n(?:[ \t]+(?=\n|\Z)|\xef\xbb\xbf)")


def read_utf8(path: Path, encoding: str | None, sibling_encoding: str | None) -> tuple[bytes, str]:
    """Return the text with Unix line ends, no byte-order mark and nothing on its blank lines, and its encoding."""
    content = read_bytes(path)
    if encoding or not _is_utf8(content):
        encoding = encoding or _detect(content, sibling_encoding)
        try:
            content = content.decode(encoding).encode()
        except (UnicodeError, LookupError) as error:
            raise InputError(f"cannot read {path} as text ({error}); data.encoding names its encoding") from None
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n")
        content = content.replace(b"\r", b"\n")
    content = content.removeprefix(codecs.BOM_UTF8)
    return _LINE_START.sub(b"\n", content), encoding or "utf-8"


def is_code_page(encoding: str) -> bool:
    return not encoding.lower().startswith("utf")


def as_one_cell(content: bytes | memoryview, kind: pa.DataType) -> pa.Array:
    """Show a whole file to Arrow's functions as a `large_string` or a `large_binary`, without a copy."""
    bounds = pa.py_buffer(np.array([0, len(content)], np.int64))
    return pa.Array.from_buffers(kind, 1, [None, bounds, pa.py_buffer(content)])


def _is_utf8(content: bytes) -> bool:
    try:
        as_one_cell(content, pa.large_string()).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return b"\0" not in content[:4]  # UTF-16 without its mark is valid UTF-8 too


def _detect(content: bytes, sibling_encoding: str | None) -> str:
    # A table of ids says little of its code page, so it gets the one that the table of texts showed.
    choices = [sibling_encoding, *_UNICODE] if sibling_encoding and is_code_page(sibling_encoding) else None
    guess = chardet.detect(
        content,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(content) + 1,
        prefer_superset=True,
        include_encodings=choices,
        no_match_encoding="utf-8",
    )
    return guess["encoding"] or "utf-8"
