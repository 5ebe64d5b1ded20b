"""What must be known of a Stanza model's file, found without importing torch or unpickling anything."""

import pickletools
import traceback
import zipfile
from collections.abc import Iterator
from itertools import chain, pairwise
from pathlib import Path
from typing import IO

from symbolic.core.errors import InputError

_OPENING_PICKLES = 4  # in torch's plain format: a mark, a version, the machine, and then the model's own


def transformer_of(path: Path) -> str | None:
    """Return the model's setting `bert_model`."""
    try:
        if not zipfile.is_zipfile(path):
            with path.open("rb") as file:
                return _value_after("bert_model", file, _OPENING_PICKLES)
        with zipfile.ZipFile(path) as archive:
            name = next(name for name in archive.namelist() if name.endswith("/data.pkl"))
            return _value_after("bert_model", archive.open(name), 1)
    except (ValueError, StopIteration):
        raise damaged(path) from None


def unreadable_file(error: Exception) -> Path | None:
    """Return the file that torch was loading when it failed, which neither its errors nor Stanza's name."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if (frame.f_globals["__name__"], frame.f_code.co_name) == ("torch.serialization", "load"):
            return None if isinstance(error, OSError | MemoryError) else Path(frame.f_locals["f"])
    return None


def damaged(path: Path) -> InputError:
    return InputError(f"{path} is damaged, as when a download or a copy is cut short; fetch it again")


def _value_after(key: str, file: IO[bytes], pickles: int) -> str | None:
    """Return the first string that follows the key. It may also name a part of the model, which no string follows."""
    values = chain.from_iterable(_values(file) for _ in range(pickles))
    return next((value for before, value in pairwise(values) if before == key and isinstance(value, str)), None)


def _values(file: IO[bytes]) -> Iterator[object]:
    """Yield the argument of each of a pickle's operations. It writes a string once, and then refers to it."""
    numbered: dict[object, object] = {}
    value: object = None
    for operation, argument, _ in pickletools.genops(file):
        if operation.name.endswith("PUT"):
            numbered[argument] = value
        else:
            value = numbered.get(argument) if operation.name.endswith("GET") else argument
            yield value
