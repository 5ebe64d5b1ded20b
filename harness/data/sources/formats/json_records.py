"""JSON Lines, or one list of objects. A nested object's fields become columns such as `properties.text`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from harness.data.sources.tables import TableFile, plain_name, trimmed
from symbolic.core.errors import InputError

_MAX_FIELDS = 100  # an object with more keys among its rows is a mapping, such as a bag of words
_MAX_DEPTH = 8  # deeper than any export that we know
_MAX_EMPTY_CELLS = 20_000_000  # rows that each have keys of their own would make a table as wide as it is long


def read_json(path: Path, text: str) -> TableFile:
    records = _records(path, text)
    if len(_keys(records)) * len(records) > len(text) + _MAX_EMPTY_CELLS:
        raise InputError(f"{path} must hold a JSON object for each row, with much the same keys in each")
    names, cells, nested = [], [], []
    for name, values in _columns(records, "", _MAX_DEPTH):
        if {list, dict} & set(map(type, values)):
            nested.append(plain_name(name))
        else:
            # JSON can spell half a surrogate pair, which no text may hold.
            encoded = [b"" if cell is None else str(cell).encode(errors="replace") for cell in values]
            names.append(plain_name(name.encode(errors="replace").decode()))
            cells.append(trimmed(pa.chunked_array([encoded], pa.large_string())))
    if nested and not names:
        raise InputError(f"{path} must hold a JSON object for each row, with text or numbers as its values")
    return TableFile(path, names, cells, nested=nested)


def _records(path: Path, text: str) -> list[dict[str, Any]]:
    """Numbers keep their spelling, as 704.0010 is an id."""
    decode = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=_constant).decode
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
    return records


def _constant(name: str) -> str | None:
    return None if name == "NaN" else name


def _keys(records: list[dict[str, Any]]) -> list[str]:
    return list(dict.fromkeys(key for record in records for key in record))


def _columns(records: list[dict[str, Any]], prefix: str, depth: int) -> Iterator[tuple[str, list[Any]]]:
    for key in _keys(records):
        values = [record.get(key) for record in records]
        if depth and set(map(type, values)) - {type(None)} == {dict}:
            objects = [value or {} for value in values]
            if len(_keys(objects)) <= _MAX_FIELDS:
                yield from _columns(objects, f"{prefix}{key}.", depth - 1)
                continue
        yield prefix + key, values
