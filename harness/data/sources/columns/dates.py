"""Dates as ISO 8601 and spreadsheets write them. One without a time zone is in UTC."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from harness.data.sources.columns.spellings import distinct, quick_cast
from harness.data.sources.tables import TableFile
from symbolic.core.errors import InputError

# Not 1.2.10, which is a version.
_STARTS_LIKE_A_DATE = (
    r"^(\d{4}[-/.]\d\d?[-/.]\d|\d{4}-\d\d$|\d\d?[-/]\d\d?[-/]\d\d|\d\d?\.\d\d?\.\d{4}|\d\d\.\d\d\.\d\d\b"
    r"|\d\d?[- ][A-Za-z]{3,9}[- ,]+\d\d|([A-Za-z]+, )?[A-Za-z]{3,9} (\d\d?,? )?\d{4})"
)
_DAY_AND_TIME = re.compile(r"(.*?)(?:,?[ T](\d\d?:\d\d.*?)(?: UTC)?)?")
_CLEAR_DAYS = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y-%m", "%d.%m.%Y", "%d.%m.%y", "%d-%b-%Y", "%d-%b-%y", "%d %b %Y"),
    *("%d %b %y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y", "%A, %B %d, %Y", "%b %Y", "%B %Y"),
)
_DAYS = {  # by whether the day comes first
    True: ("%d/%m/%Y", "%d/%m/%y", "%d-%m-%Y", "%d-%m-%y", *_CLEAR_DAYS),
    False: ("%m/%d/%Y", "%m/%d/%y", "%m-%d-%Y", "%m-%d-%y", *_CLEAR_DAYS),
}
_TIMES = ("%H:%M:%S", "%H:%M", "%H:%M:%S.%f", "%I:%M:%S %p", "%I:%M %p")
_LAST_SHORT_YEAR = 2029  # spreadsheets read 30 to 99 as the last century's years
_CACHED_PARTS = 200_000  # the seconds of a day, and the days of a century in both orders


def read_dates(cells: pa.ChunkedArray, name: str, table: TableFile, day_first: bool | None) -> np.ndarray:
    """Return seconds since 1970, with NaN for a null and for what is no date.

    The order of day and month is `day_first`, or else the one under which more cells are dates.
    """
    for kind in (pa.timestamp("us"), pa.timestamp("us", "UTC")):  # Arrow reads ISO's usual forms many times quicker
        with suppress(pa.ArrowInvalid):
            return quick_cast(cells, kind).cast(pa.int64()).to_numpy() / 1e6
    spelled, places = distinct(cells)
    likely = np.flatnonzero(pc.match_substring_regex(pa.array(spelled, pa.string()), _STARTS_LIKE_A_DATE))
    dates = [spelled[place] for place in likely]
    has_order = any(re.match(r"\d\d?[-/]\d", date) for date in dates)
    orders = [True, False] if day_first is None and has_order else [bool(day_first)]
    readings = [np.array([_seconds(date, order) for date in dates]) for order in orders]
    best, *others = sorted(readings, key=lambda values: np.isnan(values).sum())
    if others and np.isnan(best).sum() == np.isnan(others[0]).sum():
        differing = np.flatnonzero(np.abs(best - others[0]) > 0)
        if len(differing):
            raise InputError(
                f"{table.path}: in the column {name!r}, {dates[differing[0]]!r} may start with the day or the month. "
                "Set data.day_first=true or data.day_first=false"
            )
    values = np.full(len(spelled), np.nan)
    values[likely] = best
    return values[places]


def _seconds(cell: str, day_first: bool) -> float:
    with suppress(ValueError):
        moment = datetime.fromisoformat(cell)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    parts = _DAY_AND_TIME.fullmatch(" ".join(cell.split()))
    day, time = (_parsed(parts[1], _DAYS[day_first]), _parsed(parts[2] or "0:00", _TIMES)) if parts else (None, None)
    return datetime.combine(day, time.time(), UTC).timestamp() if day and time else np.nan


@lru_cache(_CACHED_PARTS)
def _parsed(text: str, formats: Iterable[str]) -> datetime | None:
    for form in formats:
        with suppress(ValueError):
            moment = datetime.strptime(text, form)
            is_last_century = "%y" in form and moment.year > _LAST_SHORT_YEAR
            return moment.replace(year=moment.year - 100) if is_last_century else moment
    return None
