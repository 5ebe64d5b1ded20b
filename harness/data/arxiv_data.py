"""ogbn-arxiv for a script of your own."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from harness.data.sources.arxiv import read_arxiv
from harness.data.sources.config import ARXIV_GRAPH_URL, ARXIV_TEXT_URL
from symbolic.core.storage import default_cache_dir
from symbolic.method import TEST, TRAIN, VALID

if TYPE_CHECKING:
    from torch_geometric.data import Data


def load_arxiv(
    path: str | Path | None = None,
    parser: str | None = "stanza",
    *,
    cache_dir: str | Path | None = None,
    graph_url: str = ARXIV_GRAPH_URL,
    text_url: str = ARXIV_TEXT_URL,
    **parser_settings: Any,
) -> Data:
    """Return the graph of `data=arxiv`, downloading what `path` lacks.

    It has OGB's 128 features as `x`, directed citations as `edge_index`, `y` and `node_year` shaped `[nodes]`,
    `train_mask`, `val_mask`, `test_mask` and `terms`. The first parse with Stanza takes hours; `parser="phrases"` takes
    seconds, and `parser=None` leaves the terms out. Other settings go to `terms_from_text`.
    """
    import torch
    from torch_geometric.data import Data

    from symbolic.text.parse import terms_from_text

    cache = Path(cache_dir).expanduser() if cache_dir else default_cache_dir()
    graph = read_arxiv(Path(path).expanduser() if path else cache / "arxiv", graph_url, text_url)
    assert graph.load_features and graph.load_texts and graph.split is not None
    arrays = {
        "x": graph.load_features(),
        "edge_index": graph.edge_index,
        "y": graph.labels,
        "node_year": graph.columns["year"],
        "train_mask": graph.split == TRAIN,
        "val_mask": graph.split == VALID,
        "test_mask": graph.split == TEST,
    }
    data = Data(**{name: torch.tensor(values).contiguous() for name, values in arrays.items()})
    if parser is not None:
        # Only a list is kept in step with the nodes by PyG's `subgraph` and its transforms.
        data.terms = list(terms_from_text(graph.load_texts(), parser, cache_dir=cache, **parser_settings))
    return data
