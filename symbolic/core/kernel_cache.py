"""Compiled kernels on disk: Numba's cache, made safe against stale code, damaged files and a failing disk."""

import inspect
import io
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from numba.core.caching import FunctionCache, IndexDataCacheFile, NullCache
from numba.core.dispatcher import Dispatcher
from numba.core.extending import _Intrinsic

from symbolic.core.storage import fingerprint, warn_unwritable

_CHECKSUM_BYTES = xxhash.xxh3_128().digest_size


def outside_key(function: Callable[..., Any], options: Mapping[str, Any]) -> str:
    """Hash what is compiled into a kernel from beyond its own file, which is all that Numba watches."""
    parts: list[Any] = [options]
    for name, value in function.__globals__.items():
        if isinstance(value, Dispatcher | _Intrinsic) and value.__module__ != function.__module__:
            callee = inspect.unwrap(value)  # a kernel's name holds its own key, so its callees count too
            parts.append((callee.__qualname__, Path(inspect.getfile(callee)).read_text("utf-8")))
        elif isinstance(value, int | float | str | tuple | np.generic | np.ndarray) and not name.startswith("__"):
            parts.append(repr(value.tolist() if isinstance(value, np.ndarray) else value))
        elif isinstance(value, type) and issubclass(value, tuple):
            parts.append(getattr(value, "_fields", None))  # compiled code finds a field by its position
    return fingerprint(parts)


def cache_for(function: Callable[..., Any]) -> FunctionCache | NullCache:
    try:
        return _KernelCache(function)
    except RuntimeError:  # Numba tried each of its folders
        reason = "Numba found no folder to write to; NUMBA_CACHE_DIR gives it one"
        warn_unwritable(Path(__file__).with_name("__pycache__"), reason)
        return NullCache()


class _KernelCache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        source_stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, source_stamp)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except OSError as error:
            warn_unwritable(Path(self.cache_path), error)


class _CheckedFiles(IndexDataCacheFile):
    """A file that fails a check counts as absent, so Numba compiles the kernel and writes over it."""

    def save(self, key: Any, data: Any) -> None:
        super().save(key, (self._label(key), data))

    def load(self, key: Any) -> Any:
        label, data = super().load(key) or (None, None)
        return data if label == self._label(key) else None

    def _label(self, key: Any) -> Any:
        # Numba writes the index first and reuses file names, so after a failed write it points at other code.
        return self._version, self._source_stamp, key

    @contextmanager
    def _open_for_write(self, path: str) -> Iterator[io.BytesIO]:
        content = io.BytesIO()
        yield content
        with super()._open_for_write(path) as file:  # unpickling stops short of the checksum
            file.write(content.getvalue() + xxhash.xxh3_128_digest(content.getvalue()))

    def _load_data(self, name: str) -> Any:
        return super()._load_data(name) if _is_intact(self._data_path(name)) else None

    def _load_index(self) -> dict[Any, str]:
        try:
            return super()._load_index() if _is_intact(self._index_path) else {}
        except (OSError, ImportError, AttributeError):  # an index may name a class that has moved since
            return {}


def _is_intact(path: str) -> bool:
    """Damaged machine code may unpickle well, and then crash the process or compute something else."""
    stored = Path(path).read_bytes()
    return xxhash.xxh3_128_digest(stored[:-_CHECKSUM_BYTES]) == stored[-_CHECKSUM_BYTES:]
