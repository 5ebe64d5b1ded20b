"""Writing a graph as facts, and telling whether a file is still as it was written."""

import os
import re
import zlib
from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path

import numpy as np

from symbolic.content.columns import MISSING, Categories
from symbolic.core.progress import progress_bar
from symbolic.core.storage import atomic_path
from symbolic.graph.edges import clean_edges, outgoing
from symbolic.method import UNKNOWN
from symbolic.prolog.blocks import INTEGER, SPLITS
from symbolic.prolog.clauses import NONE
from symbolic.prolog.facts import BLOCK_BYTES, Facts
from symbolic.prolog.stretches import UNREADABLE, opener, stretches
from symbolic.terms import quote, spell

_HEADER = ":- encoding(utf8).\n% at(Id, Split, Label, Term, Cited)\n"
_SEAL_OR_NOTHING = re.compile(rb"(% termvote checksum [0-9a-f]{8}\n)?")


def write_facts(path: str | Path, facts: Facts, comment: str = "", overwrite: bool = True) -> None:
    """Write a file that Prolog consults, and that `read_facts` reads back unchanged.

    Without `overwrite`, raise FileExistsError if the name is taken, even by a writer that finishes just before.
    """
    path = Path(path)
    target = Path(os.path.realpath(path))  # a symbolic link stays one
    with atomic_path(target) as scratch:
        with opener(path)(scratch, "wt", encoding="utf-8", newline="\n") as file:
            checksum = 0
            for line in _lines(facts, comment, f"Writing {path.name}"):
                file.write(line)
                checksum = zlib.crc32(line.encode(), checksum)
            file.write(_seal(checksum))
        if not overwrite:
            _claim(target, scratch)


def holds_exactly(path: Path, facts: Facts, comment: str = "") -> bool:
    """Tell whether the file, once uncompressed, is what `write_facts` would write, with or without its checksum."""
    try:
        with opener(path)(path, "rb") as file, closing(_lines(facts, comment, f"Checking {path.name}")) as lines:
            if not all(file.read(len(line)) == line for line in map(str.encode, lines)):
                return False
            return _SEAL_OR_NOTHING.fullmatch(file.read(BLOCK_BYTES)) is not None
    except UNREADABLE:
        return False


def looks_exported(path: Path) -> bool:
    """Tell whether the file opens with the header that `write_facts` gives it, edited or not."""
    try:
        with opener(path)(path, "rb") as file:
            return _HEADER.encode() in file.read(BLOCK_BYTES)
    except UNREADABLE:
        return False


def is_unedited(path: Path) -> bool:
    """Tell whether the file ends with the checksum of all its other lines, as `write_facts` left it."""
    checksum, last = 0, b""
    try:
        for data in stretches(path, BLOCK_BYTES):
            cut = data.rfind(b"\n", 0, -1) + 1
            checksum, last = zlib.crc32(last + data[:cut], checksum), data[cut:]
    except UNREADABLE:
        return False
    return last == _seal(checksum).encode()


def _seal(checksum: int) -> str:
    return f"% termvote checksum {checksum:08x}\n"


def _lines(facts: Facts, comment: str, activity: str) -> Generator[str, None, None]:
    terms = facts.terms
    ids = np.array([name if INTEGER.fullmatch(name) else quote(name) for name in facts.ids], object)
    atoms = np.array([quote(symbol) for symbol in terms.symbols], object)
    tags = {code: tag for tag, code in SPLITS.items()}
    pairs = facts.edge_index
    if facts.edge_types is not None:  # a pair may have an edge of each type, and is listed once
        pairs, _ = clean_edges(pairs[0], pairs[1], len(ids))
    starts, targets = outgoing(pairs, len(ids))
    yield from (f"% {line}\n" for line in comment.splitlines())
    yield _HEADER
    with progress_bar(activity, len(ids), "fact") as bar:
        for node, (split, label) in enumerate(zip(facts.splits.tolist(), facts.labels.tolist(), strict=True)):
            part = slice(terms.starts[node], terms.starts[node + 1])
            term = spell(atoms[terms.heads[part]].tolist(), terms.spans[part].tolist())
            cited = ",".join(ids[targets[starts[node] : starts[node + 1]]])
            yield f"at({ids[node]},{tags[split]},{NONE if label == UNKNOWN else label},{term},[{cited}]).\n"
            bar.update()
    yield from _node_type_lines(facts, ids)
    yield from _edge_lines(facts, ids)


def _node_type_lines(facts: Facts, ids: np.ndarray) -> Iterator[str]:
    if facts.node_types is None:
        return
    typed = facts.node_types.codes != MISSING
    yield "% node_type(Id, Type)\n"
    for node, kind in zip(ids[typed], _atoms(facts.node_types)[typed], strict=True):
        yield f"node_type({node},{kind}).\n"


def _edge_lines(facts: Facts, ids: np.ndarray) -> Iterator[str]:
    if facts.edge_types is None and facts.edge_weights is None:
        return
    sources, targets = ids[facts.edge_index]
    kinds = [quote("")] * len(sources) if facts.edge_types is None else _atoms(facts.edge_types)
    weights = [NONE] * len(sources) if facts.edge_weights is None else map(_float, facts.edge_weights.tolist())
    yield "% edge(Source, Target, Type, Weight)\n"
    for source, target, kind, weight in zip(sources, targets, kinds, weights, strict=True):
        yield f"edge({source},{target},{kind},{weight}).\n"


def _atoms(types: Categories) -> np.ndarray:
    return np.array([*map(quote, types.names), quote("")], object)[types.codes]  # MISSING picks the last


def _float(value: float) -> str:
    """Write the shortest digits that read back exactly, with the point that standard Prolog wants in 1.0e-05."""
    digits = repr(float(value))
    return digits if "." in digits else digits.replace("e", ".0e")


def _claim(path: Path, content: Path) -> None:
    """Take a name only if it is free. A hard link does that and shows the whole content in the same step."""
    try:
        path.hardlink_to(content)
    except OSError:  # some file systems have no hard links; a name that is taken fails here too
        path.touch(exist_ok=False)
