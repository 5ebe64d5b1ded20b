"""Parsed terms on disk, found by their text.

Each finished shard is one file of text keys and terms, which never changes. So any runs can share a folder, and one
that is killed has lost only what it had not yet written.
"""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import numpy as np
import xxhash

from symbolic.core.arrays import starts_of
from symbolic.core.storage import cached_files, fingerprint, load_arrays, save_to_cache
from symbolic.terms import TermStore

FORMAT = "terms-v1"
_SMALL_FILE_BYTES = 8_000_000
_MAX_SMALL_FILES = 8
_QUIET_WAIT_SECONDS = 5

log = logging.getLogger(__name__)


def text_key(text: str) -> bytes:
    return xxhash.xxh3_128_digest(text.encode(errors="surrogatepass"))


class TermCache:
    """The terms of one parser. What is read or added stays in memory, so a failing disk costs only the next run."""

    def __init__(self, cache_dir: Path, name: str, identity: str) -> None:
        self.folder = cache_dir / FORMAT / f"{name}-{identity}"
        self._stores: list[TermStore] = []
        self._count = 0
        self._rows: dict[bytes, int] = {}  # counted through all the stores
        self._writable = True

    def read(self, keys: Sequence[bytes]) -> set[bytes]:
        """Load the files that hold any of these keys, and return the keys that none holds."""
        wanted = set(keys).difference(self._rows)
        seen: set[Path] = set()
        # List again until nothing is new: another run may have replaced some files by their pack meanwhile.
        while wanted and (paths := [path for path in cached_files(self.folder) if path not in seen]):
            seen.update(paths)
            for path in paths:
                index = load_arrays(path, "keys")
                if index and not wanted.isdisjoint(_split(index["keys"])) and (found := _load(path)):
                    self._hold(*found)
                    wanted.difference_update(found[0])
        return wanted

    @contextmanager
    def turn(self, keys: Sequence[bytes]) -> Iterator[None]:
        """Let runs over the very same texts, such as a sweep's jobs, wait for one parse instead of repeating it."""
        from filelock import FileLock, Timeout

        with ExitStack() as held:
            with suppress(OSError, NotImplementedError):  # without the lock, work is only repeated
                lock = FileLock(self.folder / f"{fingerprint(_join(keys))}.lock")
                try:
                    held.enter_context(lock.acquire(timeout=_QUIET_WAIT_SECONDS))
                except Timeout:
                    log.info("Waiting for another run that is parsing the same texts.")
                    held.enter_context(lock)
            yield

    def add(self, keys: Sequence[bytes], terms: TermStore) -> None:
        """Keep a finished shard, which must be `compact`."""
        self._hold(keys, terms)
        self._save(keys, terms)

    def terms(self, keys: Sequence[bytes]) -> TermStore:
        rows = np.fromiter(map(self._rows.__getitem__, keys), np.int64, len(keys))
        return _gather(self._stores, rows)

    def pack(self) -> None:
        """Replace many small files by one, as each file costs a pass over its own symbols."""
        small = [path for path in cached_files(self.folder) if _size(path) < _SMALL_FILE_BYTES]
        if len(small) <= _MAX_SMALL_FILES or not self._writable:
            return
        loaded = {path: found for path in small if (found := _load(path))}
        if len(loaded) < 2:
            return
        rows = {key: row for row, key in enumerate(key for keys, _ in loaded.values() for key in keys)}
        # In this run's order, so that the next one copies long stretches.
        keys = sorted(rows, key=lambda key: self._rows.get(key, -1))
        terms = _gather([terms for _, terms in loaded.values()], np.array([rows[key] for key in keys], np.int64))
        if packed := self._save(keys, terms):
            with suppress(OSError), packed.open("rb+") as file:  # another run may be packing too
                os.fsync(file.fileno())  # or a power cut could take both the pack and its parts
                for path in set(loaded) - {packed}:
                    path.unlink(missing_ok=True)

    def _hold(self, keys: Sequence[bytes], terms: TermStore) -> None:
        self._rows.update(zip(keys, range(self._count, self._count + len(terms)), strict=True))
        self._stores.append(terms)
        self._count += len(terms)

    def _save(self, keys: Sequence[bytes], terms: TermStore) -> Path | None:
        joined = _join(keys)
        path = self.folder / f"{fingerprint(joined)}.npz"
        self._writable = save_to_cache(path, {"keys": joined, **terms.to_arrays()})
        return path if self._writable else None


def _join(keys: Sequence[bytes]) -> np.ndarray:
    return np.frombuffer(b"".join(keys), np.uint8)


def _split(joined: np.ndarray) -> list[bytes]:
    return joined.view("V16").tolist()


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:
        return 0


def _load(path: Path) -> tuple[list[bytes], TermStore] | None:
    arrays = load_arrays(path, "keys", "symbols", "heads", "spans", "starts")
    return (_split(arrays["keys"]), TermStore.from_arrays(arrays)) if arrays else None


def _gather(stores: Sequence[TermStore], rows: np.ndarray) -> TermStore:
    if not len(rows):
        return TermStore.of([])
    whole = stores[0] if len(stores) == 1 else TermStore.concatenate(stores)
    if len(stores) == 1 and np.array_equal(rows, np.arange(len(whole))):
        return whole  # every file is compact already
    # Copying stretches of consecutive rows is several times as fast as `take`.
    jumps = np.flatnonzero(np.diff(rows) != 1)
    firsts, lasts = rows[np.append(0, jumps + 1)], rows[np.append(jumps, -1)]
    parts = list(map(slice, whole.starts[firsts].tolist(), whole.starts[lasts + 1].tolist()))
    heads, spans = (np.concatenate([values[part] for part in parts]) for values in (whole.heads, whole.spans))
    return compact(TermStore(whole.symbols, heads, spans, starts_of(whole.sizes[rows])))


def compact(terms: TermStore) -> TermStore:
    """Keep only the symbols in use, sorted, so that their numbers don't depend on what else was parsed or cached."""
    used = np.zeros(len(terms.symbols), bool)
    used[terms.heads] = True
    order = sorted(np.flatnonzero(used).tolist(), key=terms.symbols.__getitem__)
    if order == list(range(len(used))):
        return terms
    renumbered = np.zeros(len(used), np.int32)
    renumbered[order] = np.arange(len(order))
    return TermStore([terms.symbols[number] for number in order], renumbered[terms.heads], terms.spans, terms.starts)
