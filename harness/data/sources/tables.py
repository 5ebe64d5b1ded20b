"""Tables as people save them, read as columns of text. The libraries detect compression, encoding and dialect."""

import codecs
import json
import logging
import lzma
import re
import tempfile
import zipfile
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any

import chardet
import duckdb
import pyarrow as pa
import pyarrow.compute as pc
from backports.zstd import ZstdError
from fsspec.implementations.local import LocalFileSystem

from symbolic.core.errors import InputError

TABLE_NAME = re.compile(r"(.+?)\.(csv|tsv|tab|txt|jsonl|ndjson|json|parquet|pq)(\.(gz|bz2|xz|zst|zip))?", re.I)
MAX_ROW_BYTES = 16_000_000
_TITLE_ROWS = 50
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, ZstdError, pa.ArrowException)
_UNICODE = ("utf-8", "utf-8-sig", "utf-16")
# Quote and escape: the standard's, Spark's, and none, as in a raw TSV. Left to guess, DuckDB takes 'tis for a quote.
_QUOTINGS = (('"', '"'), ('"', "\\"), ("", ""))

log = logging.getLogger(__name__)


def plain_name(name: str) -> str:
    return name.strip().lower()


@dataclass(frozen=True)
class TableFile:
    """Names match whatever their letter case. Cells have no space around them, and a missing one is empty."""

    path: Path
    names: list[str]
    cells: list[pa.ChunkedArray]
    encoding: str | None
    nested: list[str]  # columns of lists or objects, which are left out

    def __contains__(self, name: str) -> bool:
        return plain_name(name) in self.names + self.nested

    def __getitem__(self, name: str) -> pa.ChunkedArray:
        count = self.names.count(plain_name(name))
        if count > 1:
            raise InputError(f"{self.path} has {count} columns named {name!r}; rename all but one")
        if not count:
            raise InputError(
                f"{self.path} has no column {name!r} of text or numbers; its header is {_excerpt(self.names)}. "
                "data.columns maps other names"
            )
        return self.cells[self.names.index(plain_name(name))]


def read_table(
    path: Path, keys: Sequence[str], encoding: str | None = None, like: TableFile | None = None
) -> TableFile:
    """Read a file whose name matches TABLE_NAME. `keys` are the columns that mark its header; `like` is a sibling."""
    parts = TABLE_NAME.fullmatch(path.name)
    kind = parts[2].lower() if parts else "csv"
    try:
        with LocalFileSystem().open(str(path.absolute()), compression="infer") as file:
            content = file.read()
        if kind in ("parquet", "pq"):
            names, cells = _parquet(content)
        else:
            encoding = encoding or _detect_encoding(content, path, like)
            content = _as_utf8(content, encoding, path)
            names, cells = _json_records(content.decode(), path) if "json" in kind else _delimited(content, keys, path)
    except _DAMAGE as error:
        raise InputError(f"cannot read {path}: {error}") from None
    nested = [plain_name(name) for name, column in zip(names, cells, strict=True) if column is None]
    names = [name for name, column in zip(names, cells, strict=True) if column is not None]
    cells = [column for column in cells if column is not None]
    if not cells:
        names, cells = list(keys), [pa.chunked_array([], pa.string())] * len(keys)
    cells = [pc.utf8_trim_whitespace(column.fill_null("")) for column in cells]
    filled = reduce(pc.or_, [pc.not_equal(column, "") for column in cells])
    if not pc.all(filled).as_py():
        cells = [column.filter(filled) for column in cells]
    return TableFile(path, [plain_name(name) for name in names], cells, encoding, nested)


def _detect_encoding(content: bytes, path: Path, like: TableFile | None) -> str:
    # A table of ids says little of its code page, so it gets the one that the table of texts showed.
    choices = [like.encoding, *_UNICODE] if like and like.encoding and _is_code_page(like.encoding) else None
    guess = chardet.detect(
        content,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(content) + 1,
        prefer_superset=True,
        include_encodings=choices,
        no_match_encoding="utf-8",
    )
    encoding = "utf-8" if content.isascii() and b"\0" not in content else guess["encoding"] or "utf-8"
    if _is_code_page(encoding):
        log.warning("Reading %s as %s; data.encoding names another", path.name, encoding)
    return encoding


def _is_code_page(encoding: str) -> bool:
    return not encoding.lower().startswith("utf")


def _as_utf8(content: bytes, encoding: str, path: Path) -> bytes:
    """Return the text with Unix line ends, no byte-order mark, and nothing on its blank lines."""
    try:
        text = content.decode(encoding)
        content = content if encoding == "utf-8" else text.encode()
    except (UnicodeError, LookupError) as error:
        raise InputError(f"cannot read {path} as text ({error}); data.encoding names its encoding") from None
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return re.sub(rb"\n[ \t]+(?=\n|\Z)", b"\n", content.removeprefix(codecs.BOM_UTF8))


def _parquet(content: bytes) -> tuple[list[str], list[pa.ChunkedArray]]:
    import pyarrow.parquet

    table = pyarrow.parquet.ParquetFile(pa.BufferReader(content)).read()
    table.validate(full=True)
    cells = [None] * table.num_columns
    for place, column in enumerate(table.columns):
        with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):  # vectors and images aren't text
            cells[place] = _whole_if_possible(column).cast(pa.large_string())
    return table.column_names, cells


def _whole_if_possible(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Undo what pandas does to integers with a gap among them: it stores floats, and NaN."""
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
        with suppress(pa.ArrowInvalid):
            return column.cast(pa.int64())
    return column


def _json_records(text: str, path: Path) -> tuple[list[str], list[pa.ChunkedArray]]:
    """Read an object on each line, or one list of objects. Numbers keep their spelling, as 704.0010 is an id."""
    decode = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None).decode
    records: list[Any] = []
    for number, line in enumerate([text] if text.lstrip().startswith("[") else text.split("\n")):
        try:
            value = decode(line) if line.strip() else []
        except json.JSONDecodeError as error:
            raise InputError(f"{path}, line {number + error.lineno}: not JSON Lines ({error.msg})") from None
        except RecursionError:
            raise InputError(f"{path}, line {number + 1}: nested too deeply") from None
        records += value if isinstance(value, list) else [value]
    if not all(isinstance(record, dict) for record in records):
        raise InputError(f"{path} must hold a JSON object for each row")
    names = dict.fromkeys(name for record in records for name in record)
    columns = {name: [record.get(name) for record in records] for name in names}
    flat = {name: values for name, values in columns.items() if not {list, dict} & set(map(type, values))}
    if names and not flat:
        raise InputError(f"{path} must hold a JSON object for each row, with text or numbers as its values")
    # JSON can spell half a surrogate pair, which no text may hold.
    encoded = {
        name: [b"" if cell is None else str(cell).encode(errors="replace") for cell in flat[name]] for name in flat
    }
    return list(names), [
        pa.chunked_array([encoded[name]], pa.large_string()) if name in flat else None for name in names
    ]


def _delimited(content: bytes, keys: Sequence[str], path: Path) -> tuple[list[str], list[pa.ChunkedArray]]:
    if not content or content.isspace():
        return [], []
    keys = [plain_name(key) for key in keys]
    with tempfile.TemporaryDirectory() as scratch:
        # DuckDB sees only this name, never the user's, which it could take for a pattern or an address.
        plain = Path(scratch) / "table"
        plain.write_bytes(content)
        settings: dict[str, Any] = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
        with duckdb.connect(config=settings | {"temp_directory": scratch}) as database:
            for quote, escape in _QUOTINGS:
                rows = _rows(database, plain, quotechar=quote, escapechar=escape)
                for place, row in enumerate(rows.slice(0, _TITLE_ROWS).to_pylist()):
                    names = [plain_name(name or "") for name in row.values()]
                    if set(keys) <= set(names):
                        if quote and b"\t" in content[:10_000] and rows.num_rows < content.count(b"\n"):
                            _refuse_stray_quotes(rows, _rows(database, plain, quotechar="", escapechar=""), path)
                        return names, rows.slice(place + 1).columns
            raise InputError(f"{path}{_diagnose(database, plain, keys)}")


def _refuse_stray_quotes(quoted: pa.Table, raw: pa.Table, path: Path) -> None:
    """In a TSV without quoting, a text that opens with " and a later one that ends with it look like one cell."""
    if raw.num_columns == quoted.num_columns and raw.num_rows > quoted.num_rows:
        for cells in quoted.columns:
            if (row := pc.index(pc.match_substring(cells, "\n"), True).as_py()) >= 0:
                raise InputError(
                    f"{path} is ambiguous: the quote that opens {cells[row].as_py()[:40]!r} may be part of that text, "
                    "or may enclose the next lines. Save it as CSV, JSON Lines or Parquet"
                )


def _rows(database: duckdb.DuckDBPyConnection, plain: Path, **dialect: Any) -> pa.Table:
    """Return every row, the header too, or none if the file isn't in this dialect."""
    options: dict[str, Any] = {"all_varchar": True, "header": False, "comment": "", "max_line_size": MAX_ROW_BYTES}
    try:
        return database.read_csv(str(plain), **options, **dialect).to_arrow_table()
    except (duckdb.InvalidInputException, duckdb.ConversionException):
        return pa.table({})


def _diagnose(database: duckdb.DuckDBPyConnection, plain: Path, keys: list[str]) -> str:
    """Say which line is broken, or else what the header lacks."""
    with plain.open(encoding="utf-8") as file:
        top = [file.readline(10_000) for _ in range(_TITLE_ROWS)]
    header = next((place for place, line in enumerate(top) if all(_has_cell(line, key) for key in keys)), None)
    if header is None:
        return (
            f" has no header with the columns {' and '.join(keys)}; it starts with {_excerpt([top[0].strip()])}. "
            "Separate them with commas, semicolons or tabs; data.columns maps other names"
        )
    rows = _rows(database, plain, quotechar='"', escapechar='"', skiprows=header, store_rejects=True)
    if rows.num_columns > 1:
        for row, problem in database.sql("SELECT line, error_message FROM reject_errors ORDER BY 1 LIMIT 1").fetchall():
            return f", row {row}: {problem.strip(' .')}. Quote any text that holds the separator or a line break"
    return (
        f" can't be cut into the columns of its header {_excerpt([top[header].strip()])}. Separate them with commas, "
        f"semicolons or tabs, close every quote, and keep each row under {MAX_ROW_BYTES:,} bytes"
    )


def _has_cell(line: str, name: str) -> bool:
    return bool(re.search(rf"""(^|[,;|\t]) *"?{re.escape(name)}"? *([,;|\t]|$)""", line, re.I))


def _excerpt(names: Sequence[str]) -> str:
    return repr(", ".join(names)[:200])
