"""One hash of all the code that a cached result can depend on. Too wide costs a recomputation, too narrow a result."""

import platform
import sys
from functools import cache, lru_cache
from importlib import metadata
from pathlib import Path

import neural
import symbolic
from symbolic.core.source_files import source_files, stamps, stamps_at_import
from symbolic.core.storage import fingerprint

# All that do arithmetic for a baseline. PyG hands its work to the last three if they are installed.
_LIBRARIES = (
    *("numpy", "scipy", "scikit-learn", "numba", "llvmlite", "torch", "torch-geometric"),
    *("pyg-lib", "torch-scatter", "torch-sparse"),
)
_FOLDERS = [Path(package.__file__ or "").parent for package in (neural, symbolic)]


def code_version() -> str | None:
    """Return None once the code on disk has changed, as this process may then run any mix of the old and the new."""
    try:
        source = _source_hash()  # read before the check, which then vouches for it
        is_unchanged = list(map(stamps, _FOLDERS)) == _IMPORTED_STAMPS and _versions() == _IMPORTED_VERSIONS
    except OSError:  # a file went away while it was read
        return None
    return fingerprint(source, _IMPORTED_VERSIONS) if is_unchanged else None


@cache
def _source_hash() -> str:
    files = {f"{folder.name}/{name.as_posix()}": folder / name for folder in _FOLDERS for name in source_files(folder)}
    return fingerprint({name: path.read_bytes().hex() for name, path in files.items()})


def _versions() -> dict[str, str | None]:
    """Reading them is slow, and an install changes the folder that it goes into."""
    return _versions_under(tuple((entry, Path(entry).stat().st_mtime_ns) for entry in sys.path if Path(entry).exists()))


@lru_cache(maxsize=1)
def _versions_under(_folders: tuple[tuple[str, int], ...]) -> dict[str, str | None]:
    return {"python": platform.python_version()} | {name: _version(name) for name in _LIBRARIES}


def _version(library: str) -> str | None:
    try:
        return metadata.version(library)
    except metadata.PackageNotFoundError:
        return None


_IMPORTED_STAMPS = list(map(stamps_at_import, _FOLDERS))
_IMPORTED_VERSIONS = _versions()
