"""OGB's own reader and evaluator, without the rest of its package.

Importing `ogb` asks PyPI for a newer version, and its subpackages import torch and PyG, which a voter doesn't need.
"""

import importlib.util
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np


def read_raw_graph(raw: Path) -> dict[str, Any]:
    read = _load("io/read_graph_raw.py").read_csv_graph_raw
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        return read(str(raw))[0]


def ogb_accuracy(predicted: np.ndarray, true: np.ndarray) -> float:
    """Score predictions with OGB's evaluator for ogbn-arxiv."""
    import sklearn.metrics  # noqa: F401  (the evaluator needs it, and SciPy must not be imported with torch hidden)

    evaluator = _load("nodeproppred/evaluate.py").Evaluator("ogbn-arxiv")
    return float(evaluator.eval({"y_true": true.reshape(-1, 1), "y_pred": predicted.reshape(-1, 1)})["acc"])


@cache
def _load(file: str) -> ModuleType:
    with _hidden("outdated"):  # without this module, ogb skips its version check
        import ogb
    spec = importlib.util.spec_from_file_location(f"ogb_{Path(file).stem}", Path(ogb.__file__).parent / file)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    with _hidden("torch"):
        spec.loader.exec_module(module)
    return module


@contextmanager
def _hidden(name: str) -> Iterator[None]:
    """Make importing a module fail, for a while."""
    modules: dict[str, Any] = sys.modules
    before, modules[name] = modules.get(name), None
    try:
        yield
    finally:
        del modules[name]
        if before is not None:
            modules[name] = before
