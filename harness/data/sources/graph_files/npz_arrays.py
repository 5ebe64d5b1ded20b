"""The arrays in an `.npz` that a stranger may have made: nothing is unpickled, and no header is taken on trust."""

import math
import zipfile
from collections.abc import Mapping
from pathlib import Path
from tokenize import TokenError

import numpy as np
from numpy.lib import format as npy

from harness.data.sources.unpack import DAMAGE, checked_archive
from symbolic.core.errors import InputError, first_line
from symbolic.core.limits import require_within_limit

_BAD_HEADER = (ValueError, TypeError, SyntaxError, TokenError)  # NumPy reads a header as a Python literal


def read_arrays(path: Path, bytes_per_entry: Mapping[str, int]) -> tuple[dict[str, np.ndarray], list[str]]:
    """Return those of the named arrays that the file has, and the names of its others.

    `bytes_per_entry` is what an entry will take in the graph. That is held to the limit too, as one byte can be a node.
    """
    try:
        with checked_archive(path) as archive:
            members = {member.filename.removesuffix(".npy"): member for member in archive.infolist()}
            wanted = {key: member for key, member in members.items() if key in bytes_per_entry}
            size = sum(_count_entries(archive, member, path) * bytes_per_entry[key] for key, member in wanted.items())
            require_within_limit(path, size)
            arrays = {key: _read(archive, member) for key, member in wanted.items()}
    except InputError:
        raise
    except (*DAMAGE, *_BAD_HEADER) as error:
        raise InputError(f"cannot read {path} as an .npz archive: {first_line(error)}") from None
    return arrays, [key for key in members if key not in wanted]


def _count_entries(archive: zipfile.ZipFile, member: zipfile.ZipInfo, path: Path) -> int:
    """NumPy would reserve whatever a header asks for, before it finds that the data is not there."""
    with archive.open(member) as file:
        read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
        shape, _, dtype = read_header(file)
    if dtype.hasobject:
        raise InputError(
            f"{member.filename} in {path} holds pickled Python objects, which could run code; save plain arrays instead"
        )
    if min(shape, default=0) < 0 or math.prod(shape) * dtype.itemsize > member.file_size:
        raise InputError(f"{path} is truncated or damaged: {member.filename} is too short for its shape, {list(shape)}")
    return math.prod(shape)


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> np.ndarray:
    with archive.open(member) as file:
        return npy.read_array(file, allow_pickle=False)
