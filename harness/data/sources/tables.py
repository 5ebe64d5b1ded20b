"""A table as columns of text, whatever format it came in."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from symbolic.core.errors import InputError

TITLE_ROWS = 50  # a header is looked for this far down
_LISTED_NAMES = 12  # about a line of them
_TURNED_OFF = ("none", "false", "")


@dataclass(frozen=True)
class TableFile:
    """Names match whatever their letter case. Cells have no space around them, and a missing one is empty."""

    path: Path
    names: list[str]
    cells: list[pa.ChunkedArray]
    encoding: str | None = None
    nested: Sequence[str] = ()  # columns of lists or bytes, which are left out
    separator: str | None = None  # of a delimited file
    notes: Sequence[str] = ()  # sentences for the account, on how the file was read

    @staticmethod
    def of(path: Path, names: Sequence[str], columns: Sequence[Sequence[str | None]]) -> "TableFile":
        """Make a table from columns of strings, all of one length. None is an empty cell."""
        cells = [trimmed(pa.chunked_array([column], pa.string())) for column in columns]
        return TableFile(path, [plain_name(name) for name in names], cells)

    def __contains__(self, name: str) -> bool:
        return plain_name(name) in [*self.names, *self.nested]

    def __getitem__(self, name: str) -> pa.ChunkedArray:
        count = self.names.count(plain_name(name))
        if count > 1:
            raise InputError(f"{self.path} has {count} columns named {name!r}; rename all but one")
        if not count:
            raise InputError(
                f"{self.path} has no column {name!r} of text or numbers; its columns are "
                f"{listed(self.names)[:300]!r}. data.columns maps other names"
            )
        return self.cells[self.names.index(plain_name(name))]

    def drop(self, name: str) -> None:
        place = self.names.index(plain_name(name))
        del self.names[place], self.cells[place]

    def optional(self, setting: str | None, usual: str, taken: Iterable[str | None] = ()) -> str | None:
        """Return the column that a setting names, or else the usual one, if it is there and has no other use."""
        if setting is not None:
            return None if is_turned_off(setting) else plain_name(setting)
        return usual if usual in self.names and usual not in taken and is_filled(self[usual]) else None

    def unused(self, taken: Iterable[str | None]) -> dict[str, pa.ChunkedArray]:
        """Return the other columns that hold something. One without a name is pandas' row number."""
        passed_over = {*taken, "", "unnamed: 0"}
        columns = zip(self.names, self.cells, strict=True)
        return {name: cells for name, cells in columns if name not in passed_over and is_filled(cells)}


def plain_name(name: str) -> str:
    return name.strip().lower()


def is_turned_off(setting: str | None) -> bool:
    return setting is not None and plain_name(setting) in _TURNED_OFF


def trimmed(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    cells = cells.fill_null("") if cells.null_count else cells
    # Ten times quicker than trimming. As a signed byte, anything but visible ASCII is at most a space.
    letters = (np.frombuffer(chunk.buffers()[2] or b"", np.int8) for chunk in cells.chunks)
    return pc.utf8_trim_whitespace(cells) if any((some <= ord(" ")).any() for some in letters) else cells


def is_filled(cells: pa.ChunkedArray) -> bool:
    return bool(pc.any(pc.not_equal(cells, "")).as_py())


def listed(names: Iterable[str]) -> str:
    names = list(names)
    more = f" and {len(names) - _LISTED_NAMES:,} more" if len(names) > _LISTED_NAMES else ""
    return ", ".join(names[:_LISTED_NAMES]) + more


def no_header(path: Path, keys: Sequence[str], first_row: str) -> InputError:
    return InputError(
        f"{path} has no header with the columns {' and '.join(keys)}; it starts with {first_row[:200]!r}. "
        "data.columns maps other names"
    )
