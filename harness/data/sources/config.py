"""The schema of the `data` settings. Importing it costs nothing."""

from dataclasses import dataclass, field
from typing import Any

ARXIV_GRAPH_URL = "https://snap.stanford.edu/ogb/data/nodeproppred/arxiv.zip"
ARXIV_TEXT_URL = "https://snap.stanford.edu/ogb/data/misc/ogbn_arxiv/titleabs.tsv.gz"
MAX_UNKNOWN_EDGES = 0.5


@dataclass
class Columns:
    """What the tables of `data=files` call each column. A column that is named here must exist.

    `none` turns off the split, the types or the weights.
    """

    id: str = "id"
    label: str = "label"
    text: Any = None  # a name, or a list of names to join; `text` if there is such a column
    split: str | None = None  # `split` if there is such a column, or else the mask columns
    features: list[str] = field(default_factory=list)  # the nodes' number and category columns
    categories: list[str] = field(default_factory=list)  # the features that are categories, whatever they look like
    node_type: str | None = None  # `type` if there is such a column
    source: str = "source"
    target: str = "target"
    edge_type: str | None = None  # `type` if there is such a column
    edge_weight: str | None = None  # `weight` if there is such a column


@dataclass
class DataConfig:
    source: str = "demo"
    path: str | None = None
    undirected: bool = False
    columns: Columns = field(default_factory=Columns)
    encoding: str | None = None  # of the tables; detected by default
    decimal: str | None = None  # `point` or `comma`, for tables whose numbers fit both
    day_first: bool | None = None  # for tables whose dates fit both orders
    edge_files: list[str] | None = None  # in the folder; `edges.*` and its numbered parts by default
    missing_labels: Any = None  # the labels that mean "none"; until it is set, one such as -1 or `unknown` is refused
    similar_labels: str = "ask"  # or `merge` or `keep` labels such as c0 and C0
    many_labels: bool = False  # allow about one label for each node
    max_unknown_edges: float = MAX_UNKNOWN_EDGES  # past this share, the two tables can't belong together
    dataset: dict[str, Any] = field(default_factory=dict)  # for `pyg`: a `_target_` and its arguments
    fold: int = 0  # which of the data's own splits to use
    test_on_rest: bool = False  # where the data names no test nodes, trust the other nodes' labels and score them
    labelled_type: str | None = None  # for `pyg`: the type of node to predict, where several have labels
    graph_url: str = ARXIV_GRAPH_URL
    text_url: str = ARXIV_TEXT_URL


def as_list(setting: Any) -> list[Any]:
    """Read a setting that takes one value or several."""
    return list(setting) if isinstance(setting, list | tuple) else [setting]
