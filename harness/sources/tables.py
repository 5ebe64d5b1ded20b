"""Tables as people save them, read as columns of text. The libraries detect compression, encoding and dialect."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import charset_normalizer
import duckdb
import pyarrow as pa
from fsspec.implementations.local import LocalFileSystem

from symbolic.errors import InputError


def read_table(path: Path) -> dict[str, pa.ChunkedArray]:
    with LocalFileSystem().open(str(path), compression="infer") as file:
        content = file.read()
    with tempfile.TemporaryDirectory() as scratch, duckdb.connect(config={"autoinstall_known_extensions": False}) as db:
        plain = Path(scratch) / "table"
        plain.write_bytes(str(charset_normalizer.from_bytes(content).best()).encode())
        table = db.read_csv(str(plain), all_varchar=True, header=True).to_arrow_table()
    return {name.strip().lower(): table[name].fill_null("") for name in table.column_names}
