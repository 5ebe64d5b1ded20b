"""OGB's own reader. It brings torch with it, so it is imported only when it is called."""

import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module
from pathlib import Path
from typing import Any


def read_raw_graph(raw: Path) -> dict[str, Any]:
    import_ogb_offline()
    from ogb.io.read_graph_raw import read_csv_graph_raw

    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):  # it prints its progress
        return read_csv_graph_raw(str(raw))[0]


def import_ogb_offline() -> None:
    """On import, OGB asks PyPI for a newer version. No setting stops it, but it skips that if `outdated` is missing."""
    modules: dict[str, Any] = sys.modules
    outdated = modules.get("outdated")
    modules["outdated"] = None  # makes importing it fail
    try:
        import_module("ogb")
    finally:
        del modules["outdated"]
        if outdated is not None:
            modules["outdated"] = outdated
