"""Delimited edges, which may have comments and no header, as SNAP's and NetworkX's do."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from harness.data.sources.columns.ids import node_numbers
from harness.data.sources.formats.delimited import Rows, rows_below
from harness.data.sources.formats.headers import SEPARATORS, SPACES, Header, find_header, first_line, split_lines
from harness.data.sources.tables import listed, no_header, plain_name
from symbolic.core.errors import InputError

_USUAL_KEYS = ["source", "target"]
_ENDS = {
    "source": re.compile(r"(from|source|src)[ _]?(node)?[ _]?(id)?|u"),
    "target": re.compile(r"(to|target|dst|dest|destination)[ _]?(node)?[ _]?(id)?|v"),
}
_WIDEST_PLAIN_ROW = 4  # a source, a target, a weight and a time
_MAX_COMMENT_BYTES = 100_000  # far more than any preamble
_NETWORKX_WEIGHT = re.compile(rb"\{(?:'weight': ([^,{}\n]+))?\}$", re.M)


def find_edge_rows(path: Path, content: bytes, keys: Sequence[str], ids: pa.ChunkedArray) -> Rows:
    comment = _comment_pattern(ids)
    header = find_header(content, keys)
    if header and (header.names[0] not in keys or b'"' in content):
        return rows_below(path, content, header, comment)  # here # may also start a cell, or a line of its text
    rows = comment.sub(b"", content) if b"#" in content or b"%" in content else content
    if header := find_header(rows, keys):
        return rows_below(path, rows, header)
    if not rows.strip():
        return rows_below(path, b"", Header(list(keys), ",", 0))

    rows = _without_braces(rows)
    if b" {'" in rows:
        raise InputError(f"{path} has NetworkX's dicts of attributes; save the graph with nx.write_graphml instead")
    line = first_line(rows)
    separator = _separator(line, ids)
    if separator is None:
        raise no_header(path, keys, line)
    width = len(_cells(line, separator))
    names = _commented_names(_top_comments(content, comment), keys, width)
    if names is None and keys != _USUAL_KEYS:
        raise no_header(path, keys, line)
    if names is None and width > _WIDEST_PLAIN_ROW and rows.strip().count(b"\n") == 1:
        raise InputError(
            f"{path} has two rows of {width:,} cells, like an edge_index; save it with a row for each edge"
        )
    names = names or [*keys, "weight", *(f"column {place + 1}" for place in range(3, width))][:width]
    note = f"{path.name} has no header row, so its columns are read as {listed(filter(None, names))}."
    return replace(rows_below(path, rows, Header(names, separator, 0)), notes=[note])


def _without_braces(rows: bytes) -> bytes:
    """NetworkX ends each row with `{}` or `{'weight': 0.5}`. Beside weights, an edge without one weighs 1."""
    if b"{'weight': " in rows:
        return _NETWORKX_WEIGHT.sub(lambda found: found[1] or b"1", rows)
    return rows.replace(b" {}", b"")


def _comment_pattern(ids: pa.ChunkedArray) -> re.Pattern[bytes]:
    """Where ids start with the mark, as hashtags do, a comment needs a space after it."""
    marks = [f"{mark}(?!\\S)" if pc.any(pc.starts_with(ids, mark)).as_py() else mark for mark in "#%"]
    return re.compile(rf"^[ \t]*(?:{'|'.join(marks)}).*".encode(), re.M)


def _top_comments(content: bytes, comment: re.Pattern[bytes]) -> list[str]:
    """Return the comments above the first edge, without their marks."""
    top = re.match(rb"(?:\n|%b)*" % comment.pattern, content[:_MAX_COMMENT_BYTES], re.M)
    return [line.lstrip("#% \t") for line in top[0].decode(errors="replace").splitlines()] if top else []


def _cells(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in next(split_lines(iter([line]), separator), [])]


def _separator(line: str, ids: pa.ChunkedArray) -> str | None:
    """Return the separator under which the line starts with node ids. With none, it isn't an edge."""
    spaced_ids = pc.any(pc.match_substring(ids, " ")).as_py()
    fits: dict[str, tuple[int, int]] = {}
    for separator in [*SEPARATORS, SPACES] if spaced_ids else [SPACES, *SEPARATORS]:
        cells = _cells(line, separator)
        if len(cells) > 1 and all(cells[:2]):
            known = int((node_numbers(pa.chunked_array([cells[:2]]), ids) >= 0).sum())
            if known or (cells[0].isdigit() and cells[1].isdigit() and cells[0] != cells[1]):
                fits[separator] = known, -sum(map(bool, cells))
    return max(fits, key=fits.__getitem__, default=None)


def _commented_names(comments: list[str], keys: Sequence[str], width: int) -> list[str] | None:
    """Return the names in the last comment that names both ends, such as `FromNodeId ToNodeId`."""
    for line in reversed(comments):
        for separator in [*SEPARATORS, SPACES]:
            names = [plain_name(name) for name in _cells(line, separator)]
            if not set(keys) <= set(names):
                names = [next((end for end in _ENDS if _ENDS[end].fullmatch(name)), name) for name in names]
            if len(names) == width and set(keys) <= set(names):
                return names
    return None
