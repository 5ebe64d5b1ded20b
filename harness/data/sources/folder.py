"""Which files of a folder hold the nodes and the edges."""

import re
from pathlib import Path

from harness.data.sources.formats.reading import TABLE_NAME
from harness.data.sources.tables import listed
from symbolic.core.errors import InputError

_PART = r"[-_. ]?(part[-_. ]?)?[0-9]+"  # edges_2 and edges.part2, but not "edges (2)", which is a copy
_ABOUT_EDGES = re.compile(r"(?<![a-z])(edge|link(s|list)?(?![a-z]))", re.I)
_SUFFIXES = ".csv, .tsv, .txt, .jsonl, .parquet or .xlsx"


def find_tables(folder: Path, edge_files: list[str] | None) -> tuple[Path, list[Path], list[Path]]:
    """Return the file of nodes, the files of edges, and the folder's other files."""
    if not folder.is_dir():
        raise InputError(f"data.path must be a folder with nodes.* and edges.*, and {folder} is not a folder")
    try:
        # Excel's lock files start with ~$.
        entries = sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~$")))
    except OSError as error:
        raise InputError(f"cannot read {folder}: {error.strerror}") from None
    stems = {path: name[1].lower() for path in entries if (name := TABLE_NAME.fullmatch(path.name))}
    nodes = _named(stems, "nodes")
    if not nodes:
        raise InputError(f"{folder} has no nodes{_SUFFIXES}")
    if parts := _named(stems, f"nodes{_PART}"):
        raise InputError(f"{folder} has {parts[0].name} beside {nodes[0].name}; join the nodes in one file")
    edges = _find_edges(entries, stems) if edge_files is None else [folder / name for name in dict.fromkeys(edge_files)]
    return nodes[0], edges, [path for path in entries if path not in (*nodes, *edges) and path.is_file()]


def _named(stems: dict[Path, str], pattern: str) -> list[Path]:
    found: dict[str, Path] = {}
    for path, stem in stems.items():
        if re.fullmatch(pattern, stem) and found.setdefault(stem, path) != path:
            raise InputError(f"{path.parent} has both {found[stem].name} and {path.name}; keep only the one to read")
    return [found[stem] for stem in sorted(found, key=lambda stem: (len(stem), stem))]


def _find_edges(entries: list[Path], stems: dict[Path, str]) -> list[Path]:
    edges = _named(stems, f"edges({_PART})?")
    doubtful = [path for path in (stems if edges else entries) if path not in edges and _ABOUT_EDGES.search(path.name)]
    if doubtful:
        names = ",".join(
            repr(path.name) if re.search(r"[^\w.-]", path.name) else path.name for path in edges + doubtful
        )
        raise InputError(
            f"{doubtful[0].parent} has {listed(path.name for path in doubtful)}, but edges are read from "
            f'edges{_SUFFIXES}, and from numbered parts. Name the files to read, as in "data.edge_files=[{names}]"'
        )
    return edges
