"""Finished work on disk, under a key of all that went into it."""

import json
import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from neural.code_version import code_version
from symbolic.core.storage import fingerprint, load_arrays, save_to_cache
from symbolic.terms import TermStore

Record = dict[str, Any]  # at least one array, and anything that JSON can hold


def content_key(content: object) -> str:
    if isinstance(content, TermStore):
        return fingerprint(content.heads, content.spans, content.starts)
    return fingerprint(content)


@dataclass(frozen=True)
class Cache:
    folder: Path | None  # None keeps nothing

    def fetch(self, key: str, compute: Callable[[], Record]) -> tuple[Record, bool]:
        """Return the stored record or else a new one, and whether it was stored. The key need not cover the code."""
        path = self._path(key)
        if path and (stored := _load(path)):
            return stored, True
        record = compute()
        if path and path == self._path(key):  # the work imports more code, which may have changed meanwhile
            _save(path, record)
        return record, False

    def _path(self, key: str) -> Path | None:
        if self.folder is None:
            return None
        if (version := code_version()) is None:
            _warn_of_changed_code()
            return None
        return self.folder / f"{fingerprint(version, key)}.npz"


def _load(path: Path) -> Record | None:
    if header := load_arrays(path, "json"):
        names, plain = json.loads(header["json"].tobytes())
        if arrays := load_arrays(path, *names):
            return plain | arrays
    return None


def _save(path: Path, record: Record) -> None:
    arrays = {name: value for name, value in record.items() if isinstance(value, np.ndarray)}
    rest = json.dumps([list(arrays), {name: value for name, value in record.items() if name not in arrays}])
    save_to_cache(path, arrays | {"json": np.frombuffer(rest.encode(), np.uint8)})


@cache  # so that it is said once
def _warn_of_changed_code() -> None:
    logging.getLogger(__name__).warning(
        "The code on disk changed after this process imported it. Results are not cached until you start it again."
    )
