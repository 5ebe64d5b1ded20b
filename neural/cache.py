"""Finished work on disk, under a key of all that went into it."""

import json
import logging
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from symbolic.storage import fingerprint, load_arrays, save_arrays
from symbolic.terms import TermStore

_FORMAT = 1

Record = dict[str, Any]  # at least one array, and anything that JSON can hold


def content_key(content: list[str] | TermStore | np.ndarray) -> str:
    if isinstance(content, TermStore):
        return fingerprint(content.heads, content.spans, content.starts)
    return fingerprint(content)


@dataclass(frozen=True)
class Cache:
    folder: Path

    def fetch(self, key: str, compute: Callable[[], Record]) -> tuple[Record, bool]:
        """Return the stored record or else a new one, and whether it was stored."""
        path = self.folder / f"{key}.v{_FORMAT}.npz"
        if header := load_arrays(path, "json"):
            names, plain = json.loads(header["json"].tobytes())
            if stored := load_arrays(path, *names):
                return plain | stored, True
        record = compute()
        arrays = {name: value for name, value in record.items() if isinstance(value, np.ndarray)}
        rest = json.dumps([list(arrays), {name: value for name, value in record.items() if name not in arrays}])
        try:
            save_arrays(path, arrays | {"json": np.frombuffer(rest.encode(), np.uint8)})
        except OSError as error:  # a full disk should not cost the result in hand
            logging.getLogger(__name__).warning("Could not save to the cache in %s: %s", self.folder, error)
        return record, False
