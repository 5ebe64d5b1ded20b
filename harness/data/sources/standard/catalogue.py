"""The field's standard graphs, by the names that `data=` takes. Importing this costs nothing."""

from typing import NamedTuple

_PLANETOID_PARTS = ("x", "tx", "allx", "y", "ty", "ally", "graph", "test.index")


class StandardGraph(NamedTuple):
    loader: str  # the class in torch_geometric.datasets, which knows where the files are published
    name: str  # as the loader spells it, in its argument and its folders
    files: tuple[str, ...]
    nodes: int  # as published
    is_in_pyg: bool = True  # or else it only lies beside the loader's files


def _planetoid(name: str, nodes: int) -> StandardGraph:
    return StandardGraph("Planetoid", name, tuple(f"ind.{name.lower()}.{part}" for part in _PLANETOID_PARTS), nodes)


def _heterophilous(name: str, nodes: int, is_in_pyg: bool = True) -> StandardGraph:
    return StandardGraph("HeterophilousGraphDataset", name, (f"{name}.npz",), nodes, is_in_pyg)


STANDARD_GRAPHS = {
    "cora": _planetoid("Cora", 2_708),
    "citeseer": _planetoid("CiteSeer", 3_327),
    "pubmed": _planetoid("PubMed", 19_717),
    "computers": StandardGraph("Amazon", "Computers", ("amazon_electronics_computers.npz",), 13_752),
    "photo": StandardGraph("Amazon", "Photo", ("amazon_electronics_photo.npz",), 7_650),
    "cs": StandardGraph("Coauthor", "CS", ("ms_academic_cs.npz",), 18_333),
    "physics": StandardGraph("Coauthor", "Physics", ("ms_academic_phy.npz",), 34_493),
    "wikics": StandardGraph("WikiCS", "WikiCS", ("data.json",), 11_701),
    # PyG has only the originals of these two, whose duplicate nodes leak test labels (Platonov et al. 2023).
    "chameleon": _heterophilous("chameleon_filtered", 890, is_in_pyg=False),
    "squirrel": _heterophilous("squirrel_filtered", 2_223, is_in_pyg=False),
    "roman_empire": _heterophilous("roman_empire", 22_662),
    "amazon_ratings": _heterophilous("amazon_ratings", 24_492),
    "minesweeper": _heterophilous("minesweeper", 10_000),
    "tolokers": _heterophilous("tolokers", 11_758),
    "questions": _heterophilous("questions", 48_921),
}
