"""What every cache needs: content keys, atomic writes that may fail, and reads that notice damage. No pickle."""

import io
import json
import logging
import uuid
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
import xxhash

log = logging.getLogger(__name__)
_unwritable_folders: set[Path] = set()


def default_cache_dir() -> Path:
    return platformdirs.user_cache_path("termvote")


def fingerprint(*parts: Any) -> str:
    """Hash numeric arrays, CSR matrices and anything that JSON can hold into 32 hex digits."""
    digest = xxhash.xxh3_128()
    for part in parts:
        if isinstance(part, np.ndarray):
            digest.update(f"{part.dtype.str}{part.shape}".encode())
            digest.update(np.ascontiguousarray(part).reshape(-1).view(np.uint8).data)
        elif hasattr(part, "indptr"):
            digest.update(fingerprint(part.shape, part.indptr, part.indices, part.data).encode())
        else:
            digest.update(json.dumps([part], sort_keys=True).encode())
    return digest.hexdigest()


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` if the block succeeds, so that no reader sees half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def save_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


def save_to_cache(path: Path, arrays: Mapping[str, Any]) -> bool:
    """Save what can be computed again, and say whether that worked. A full or read-only disk costs only a warning."""
    try:
        save_arrays(path, arrays)
    except OSError as error:
        warn_unwritable(path.parent, error)
        return False
    return True


def warn_unwritable(folder: Path, reason: OSError | str) -> None:
    """Warn once for each folder of a cache."""
    if folder not in _unwritable_folders:
        _unwritable_folders.add(folder)
        log.warning("Could not save to the cache in %s (%s). What can't be kept is computed again.", folder, reason)


def cached_files(folder: Path) -> list[Path]:
    """List the archives in a folder of a cache. One that can't be read holds none."""
    try:
        return sorted(folder.glob("*.npz"))
    except OSError:
        return []


def load_arrays(path: Path, first: str, *others: str) -> dict[str, np.ndarray] | None:
    """Return the named arrays. A missing or damaged file gives None, and the caller recomputes."""
    try:
        with zipfile.ZipFile(path) as archive:
            # Reading a member whole checks its CRC before NumPy trusts its header; np.load would not.
            return {name: np.load(io.BytesIO(archive.read(f"{name}.npy"))) for name in (first, *others)}
    except Exception:  # a damaged header can name any decompressor, and each has errors of its own
        return None
