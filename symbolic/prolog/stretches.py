"""A file of facts, plain or gzipped, as stretches of whole lines. None is unpacked past the limit."""

import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from symbolic.core.errors import InputError
from symbolic.core.limits import require_within_limit, unpacking_limit

MAX_CLAUSE_BYTES = 32_000_000  # for a line or a comment too; a list of three million ids fits
UNREADABLE = (OSError, EOFError, zlib.error)  # the last two come from a damaged gzip
_CHUNK_BYTES = 1 << 20


def opener(path: Path) -> Any:
    return gzip.open if path.suffix.lower() == ".gz" else open


def stretches(path: Path, size: int) -> Iterator[bytes]:
    """Yield `size` bytes at a time, with the rest of their last line."""
    with opener(path)(path, "rb") as file:
        may_be_too_large, unpacked = isinstance(file, gzip.GzipFile), 0
        while data := file.read(size):
            line_end = file.readline(MAX_CLAUSE_BYTES)
            unpacked += len(data) + len(line_end)
            # Measuring means unpacking twice, so it waits until the file would pass the limit at its rate so far.
            if may_be_too_large and unpacked * path.stat().st_size >= unpacking_limit(path) * file.fileobj.tell():
                _measure(path)
                may_be_too_large = False
            if len(line_end) == MAX_CLAUSE_BYTES:
                raise too_long(str(path), "a line")
            yield data + line_end


def too_long(place: str, what: str) -> InputError:
    return InputError(f"{place}: {what} is longer than {MAX_CLAUSE_BYTES // 1_000_000} MB, which is the limit")


def _measure(path: Path) -> None:
    with gzip.open(path) as file:
        while file.read(_CHUNK_BYTES):
            require_within_limit(path, file.tell())
