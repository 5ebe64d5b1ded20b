"""A folder that is used again: its earlier outputs are neither taken for the new run's nor lost if that run fails."""

import csv
import json
import logging
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from harness.cli.interrupts import uninterrupted

RESULTS, RECORD = "results.json", "unfinished.json"
JOB_FILES = (RESULTS, "predictions.csv", "report.html", RECORD)
SWEEP_FILES = ("summary.json", "summary.html")
_OUR_TITLE = "<title>termvote: "
_CONFIDENCE = "_confidence"

log = logging.getLogger(__name__)


class EarlierOutputs:
    """Sets files aside as `results.earlier-1.json` and so on. `replaced` names those that the new run writes."""

    def __init__(self, folder: Path, replaced: Sequence[str]) -> None:
        present = [folder / name for name in (*JOB_FILES, *SWEEP_FILES) if (folder / name).is_file()]
        ours = [path for path in present if _is_ours(path)]
        number = next(number for number in count(1) if not any(folder.glob(f"*.earlier-{number}.*")))
        self._aside: list[Path] = []
        self._superseded: list[Path] = []
        with uninterrupted():
            for path in present:
                if path in ours or path.name in replaced:
                    self._aside.append(path.rename(path.with_stem(f"{path.stem}.earlier-{number}")))
                if path in ours and path.name in replaced:
                    self._superseded.append(self._aside[-1])

    def close(self, replaced: bool) -> None:
        """Delete our own earlier files if the run has replaced them, and say where the others are."""
        for path in self._superseded if replaced else []:
            path.unlink(missing_ok=True)
        if kept := [path for path in self._aside if path.exists()]:
            log.warning("Earlier files in %s are kept as %s", kept[0].parent, ", ".join(path.name for path in kept))


def _is_ours(path: Path) -> bool:
    try:
        with path.open(encoding="utf-8", newline="") as file:
            if path.suffix == ".html":
                return _OUR_TITLE in file.read().partition("</title>")[0]
            if path.suffix == ".csv":
                return _is_our_header(next(csv.reader(file), []))
            content = json.load(file)
        command = content["command"] if path.name in SWEEP_FILES else content["run"]["command"]
        return "format" in content and str(command).startswith("python -m harness")
    except (OSError, ValueError, KeyError, TypeError, csv.Error):
        return False


def _is_our_header(header: list[str]) -> bool:
    methods = [name for name in header[3:] if not name.endswith(_CONFIDENCE)]
    return bool(methods) and header == ["id", "split", "label", *methods, *(name + _CONFIDENCE for name in methods)]
