"""A file's bytes, unpacked as its suffix says, and never past the limit."""

import bz2
import copy
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import IO, Any

from backports import zstd

from symbolic.core.errors import InputError
from symbolic.core.limits import ALWAYS_UNPACKED_BYTES, require_within_limit

# zipfile raises RuntimeError for a password, and for a method that it lacks.
DAMAGE = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, zstd.ZstdError)
_CHUNK_BYTES = 1 << 18  # small beside the limit, and large enough that the loop costs nothing


def read_bytes(path: Path) -> bytes:
    """Return the content of a plain file, or of a .gz, .bz2, .xz, .zst or .zip."""
    opener = _OPENERS.get(path.suffix.lower())
    try:
        if opener is None:
            return path.read_bytes()
        with opener(path) as file:
            chunks, size = [], 0
            while chunk := file.read(_CHUNK_BYTES):
                size += len(chunk)
                require_within_limit(path, size)
                if size <= ALWAYS_UNPACKED_BYTES:  # the rest is only counted, so that a refusal takes little memory
                    chunks.append(chunk)
        if size <= ALWAYS_UNPACKED_BYTES:
            return b"".join(chunks)
        chunks.clear()
        with opener(path) as file:
            return file.read(size)
    except DAMAGE as error:
        raise InputError(f"cannot read {path}: {error}") from None


def checked_archive(path: Path, content: IO[bytes] | None = None) -> zipfile.ZipFile:
    """Open a zip archive, such as an .xlsx or an .npz, whose members together are within the limit.

    Only deflate lets zipfile unpack a chunk at a time, so other methods are refused.
    """
    archive = zipfile.ZipFile(content or path)
    require_within_limit(path, sum(member.file_size for member in archive.infolist()))
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in archive.infolist()):
        raise InputError(f"{path} is not packed with zip's usual method, deflate; unpack it first")
    for member in archive.infolist():
        _check_declared_size(archive, member)
    return archive


def _check_declared_size(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> None:
    """`read()` unpacks all of a member before it cuts it to its declared size, so ask first for a byte more."""
    longer = copy.copy(member)
    longer.file_size += 1
    if member.header_offset < 0:
        raise zipfile.BadZipFile(f"{member.filename} starts before the archive does")
    with archive.open(longer) as file:
        size = sum(map(len, iter(lambda: file.read(_CHUNK_BYTES), b"")))
    if size > member.file_size:
        raise zipfile.BadZipFile(f"{member.filename} is longer than the archive says")


def _only_member(path: Path) -> IO[bytes]:
    with checked_archive(path) as archive:
        # macOS adds a hidden twin of each file.
        names = [name for name in archive.namelist() if name[-1:] != "/" and PurePosixPath(name).name[:1] != "."]
        if len(names) != 1:
            raise InputError(f"{path} must hold one file, and holds {len(names)}; unpack it first")
        return archive.open(names[0])


_OPENERS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": zstd.open,
    ".zip": _only_member,
}
