"""Progress bars that appear only once work turns out to be long."""

import sys

from tqdm import tqdm


def progress_bar(description: str, total: int | None, unit: str = "it") -> tqdm:
    """Return a bar to use in a `with` block and advance with `update`."""
    # A batch job's log wants a sign of life, not ten lines a second.
    delay, interval = (1.0, 0.1) if sys.stderr.isatty() else (10.0, 10.0)
    return tqdm(
        desc=description, total=total, unit=unit, unit_scale=unit == "B", delay=delay, mininterval=interval, leave=False
    )
