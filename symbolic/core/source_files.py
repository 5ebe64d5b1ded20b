"""A package's files, and whether they are still the ones that this process imported."""

from functools import cache
from pathlib import Path


def source_files(folder: Path) -> list[Path]:
    """List all but compiled code and hidden files, such as an editor's, relative to the package's folder."""
    names = (path.relative_to(folder) for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return sorted(name for name in names if not name.name.startswith(".") and (folder / name).is_file())


def stamps(folder: Path) -> dict[Path, tuple[int, int]]:
    """Return what changes whenever a file is written. Unlike its content, this shows an edit that was undone."""
    found = {name: (folder / name).stat() for name in source_files(folder)}
    return {name: (status.st_mtime_ns, status.st_ctime_ns) for name, status in found.items()}


@cache
def stamps_at_import(folder: Path) -> dict[Path, tuple[int, int]]:
    """Return the stamps as the first call found them, so make that call while importing."""
    return stamps(folder)
