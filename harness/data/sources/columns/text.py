"""Which columns hold the nodes' text."""

import re
from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from harness.data.sources.columns.spellings import NO_NUMBER, without
from harness.data.sources.config import Columns, as_list
from harness.data.sources.tables import TableFile, plain_name
from symbolic.core.errors import InputError

_SAMPLED_ROWS = 1000
_PROSE_WORDS = 2  # a cell of prose has this many words after its first, on average; a name or a date has fewer
_NEXT_WORD = r"\s\pL|[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{4}"  # those scripts have no spaces
_TEXT_IN_LISTS = re.compile(r"(^|[._])(text|abstract|body|content|description|paragraph|section|sentence|token)s?$")
_NEARLY_EMPTY = 0.1  # a column `text` that is filled in fewer rows than this may be the wrong one


def text_names(nodes: TableFile, columns: Columns, taken: Collection[str | None]) -> list[str]:
    """Return the columns to join. Running without text beside a column of prose would quietly give a poor result."""
    if columns.text is not None:
        return [plain_name(str(name)) for name in as_list(columns.text)]
    filled = _filled_share(nodes["text"]) if "text" in nodes else 0
    if filled < _NEARLY_EMPTY:
        others = nodes.unused([*taken, "text"])
        prose = [name for name, cells in others.items() if name.endswith(".text") or is_prose(cells)]
        if prose:
            lack = "has little or nothing in its column 'text'" if "text" in nodes else "has no column 'text'"
            raise InputError(f"{nodes.path} {lack}; set data.columns.text=[{','.join(prose)}], or [] to use no text")
        if lists := [name for name in nodes.nested if _TEXT_IN_LISTS.search(name)]:
            raise InputError(
                f"{nodes.path}: the column {lists[0]!r} holds lists; join each into one text, "
                "or set data.columns.text=[] to use no text"
            )
    return ["text"] if "text" in nodes else []


def is_prose(cells: pa.ChunkedArray) -> bool:
    rows = np.linspace(0, len(cells) - 1, min(len(cells), _SAMPLED_ROWS)).astype(int)
    return bool(pc.mean(pc.count_substring_regex(cells.take(rows), _NEXT_WORD)).as_py() >= _PROSE_WORDS)


def _filled_share(cells: pa.ChunkedArray) -> float:
    return 1 - without(cells, NO_NUMBER).null_count / len(cells)
