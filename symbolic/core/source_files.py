"""A package's files, and whether they are still the ones that this process imported."""

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path


def source_files(folder: Path) -> list[Path]:
    """List all but compiled code and hidden files, such as an editor's, relative to the package's folder."""
    return sorted(Path(entry.path).relative_to(folder) for entry in _entries(folder))


def stamps(folder: Path) -> dict[str, tuple[int, int]]:
    """Return what changes whenever a file is written. Unlike its content, this shows an edit that was undone."""
    return {entry.path: (entry.stat().st_mtime_ns, entry.stat().st_ctime_ns) for entry in _entries(folder)}


def _entries(folder: Path | str) -> Iterator[os.DirEntry[str]]:
    for entry in list(os.scandir(folder)):
        if entry.is_dir() and entry.name != "__pycache__":
            yield from _entries(entry.path)
        elif entry.is_file() and not entry.name.startswith("."):
            yield entry


@cache
def stamps_at_import(folder: Path) -> dict[str, tuple[int, int]]:
    """Return the stamps as the first call found them, so make that call while importing."""
    return stamps(folder)
