"""Downloads that resume, and that take their name only once they are whole."""

import io
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import requests
import smart_open.http
from filelock import FileLock
from urllib3.exceptions import HTTPError

from harness.data.sources.unpack import DAMAGE
from symbolic.core.progress import progress_bar

ATTEMPTS = 5
TIMEOUT_SECONDS = 20
_CHUNK_BYTES = 1 << 16


def download(url: str, path: Path, is_whole: Callable[[Path], bool]) -> None:
    """Fetch `url` unless `path` exists, or raise OSError. What arrived before a failure is kept for the next call."""
    if path.exists():
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.partial")
    with FileLock(path.with_name(f".{path.name}.lock")):
        if path.exists():  # another run got here first
            return
        # Bytes from an earlier run may belong to another version of the file, which earns a fresh start.
        for _ in range(1 + partial.exists()):
            _transfer(url, partial)
            if is_whole(partial):
                partial.replace(path)
                return
            partial.unlink()
        raise OSError("the file that arrived is truncated or damaged")


def is_whole_zip(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.testzip() is None
    except (*DAMAGE, ValueError):
        return False


def _transfer(url: str, partial: Path) -> None:
    for attempts_left in reversed(range(ATTEMPTS)):
        try:
            _append_rest(url, partial)
            return
        except requests.ConnectionError as error:
            raise OSError(error if isinstance(error, requests.exceptions.SSLError) else "no connection") from None
        except HTTPError as error:  # a connection that broke midway
            if not attempts_left:
                raise OSError("the connection keeps breaking; the next run resumes from here") from error


def _append_rest(url: str, partial: Path) -> None:
    with smart_open.http.SeekableBufferedInputBase(url, timeout=TIMEOUT_SECONDS, buffer_size=_CHUNK_BYTES) as remote:
        size = remote.content_length if remote.content_length >= 0 else None
        with partial.open("ab") as file, progress_bar(f"Downloading {partial.stem}", size, "B") as bar:
            with suppress(io.UnsupportedOperation):
                remote.seek(file.tell())
            if remote.tell() != file.tell():  # the server can't resume
                file.truncate(0)
                if remote.seekable():
                    remote.seek(0)
            bar.update(remote.tell())
            while chunk := remote.read(_CHUNK_BYTES):
                bar.update(file.write(chunk))
