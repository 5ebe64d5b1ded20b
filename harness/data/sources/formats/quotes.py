"""Quotes in a delimited file. Arrow reads the standard's, and would quietly drop any others."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from harness.data.sources.formats.encodings import as_one_cell

_QUOTED = r'"[^"]*(?:""[^"]*)*"'


def standard_quotes(body: memoryview, separator: str) -> memoryview | None:
    """Return the rows quoted as in RFC 4180, or None if their quotes are plain text, as in a raw TSV."""
    if _is_standard(body, separator):
        return body
    # Spark writes \" and \\, and people type a space before a quote.
    unescaped = re.sub(rb'\\(["\\])', lambda escape: b'""' if escape[1] == b'"' else b"\\", body)
    unpadded = re.sub(rf"(?<![^{separator}\n]) *({_QUOTED})".encode(), rb"\1", bytes(body))
    return next((memoryview(rows) for rows in (unescaped, unpadded) if _is_standard(rows, separator)), None)


def unquoted(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """In a file with stray quotes, a column that has none of them may still have whole cells in quotes."""
    bare = pc.replace_substring_regex(cells, r'^"([^"]*)"$', r"\1")
    return cells if pc.any(pc.match_substring(bare, '"')).as_py() else bare


def _is_standard(body: bytes | memoryview, separator: str) -> bool:
    cell = rf'(?:{_QUOTED} *| *(?:[^ "{separator}\n][^{separator}\n]*)?)'
    rows = rf"\A(?:{cell}[{separator}\n])*{cell}\z"
    return bool(pc.match_substring_regex(as_one_cell(body, pa.large_binary()), rows)[0].as_py())
