"""OGB's own reader and evaluator. They bring torch with them, so each is imported only when it is called."""

import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np


def read_raw_graph(raw: Path) -> dict[str, Any]:
    _import_ogb_offline()
    from ogb.io.read_graph_raw import read_csv_graph_raw

    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):  # it prints its progress
        return read_csv_graph_raw(str(raw))[0]


def ogb_accuracy(predicted: np.ndarray, true: np.ndarray) -> float:
    """Score predictions with OGB's evaluator for ogbn-arxiv."""
    _import_ogb_offline()
    from ogb.nodeproppred import Evaluator

    scores = Evaluator("ogbn-arxiv").eval({"y_true": true.reshape(-1, 1), "y_pred": predicted.reshape(-1, 1)})
    return float(scores["acc"])


def _import_ogb_offline() -> None:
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
