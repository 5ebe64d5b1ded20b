"""`data=arxiv`: ogbn-arxiv in OGB's layout. Each file is fetched when first needed, and none is ever replaced."""

import gzip
import io
import logging
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from harness.data.graph import Graph, join_texts
from harness.data.sources.config import ARXIV_GRAPH_URL, ARXIV_TEXT_URL
from harness.data.sources.ogb_tools import read_raw_graph
from symbolic.core.errors import InputError
from symbolic.core.storage import atomic_path
from symbolic.graph.edges import clean_edges
from symbolic.method import TEST, TRAIN, UNASSIGNED, VALID

ARCHIVE, TEXT = "arxiv.zip", "titleabs.tsv.gz"
EDGES = ("raw/edge.csv.gz", "raw/num-node-list.csv.gz", "raw/num-edge-list.csv.gz")
FEATURES = "raw/node-feat.csv.gz"
LABELS = "raw/node-label.csv.gz"
YEARS = "raw/node_year.csv.gz"
LABEL_NAMES = "mapping/labelidx2arxivcategeory.csv.gz"  # OGB's spelling
PAPER_IDS = "mapping/nodeidx2paperid.csv.gz"
SPLITS = {TRAIN: "split/time/train.csv.gz", VALID: "split/time/valid.csv.gz", TEST: "split/time/test.csv.gz"}

_DAMAGE = (OSError, EOFError, ValueError, LookupError, zlib.error, zipfile.BadZipFile, tarfile.TarError)

log = logging.getLogger(__name__)


def read_arxiv(path: Path, graph_url: str = ARXIV_GRAPH_URL, text_url: str = ARXIV_TEXT_URL) -> Graph:
    folder = _Folder(path, {ARCHIVE: graph_url, TEXT: text_url})
    folder.require(*EDGES, LABELS, YEARS, LABEL_NAMES, *SPLITS.values())
    raw = folder.raw_graph(*EDGES)
    nodes = raw["num_nodes"]
    edge_index, dropped = clean_edges(raw["edge_index"][0], raw["edge_index"][1], nodes)
    split = np.full(nodes, UNASSIGNED, np.int8)
    for part, name in SPLITS.items():
        with folder.opened(name) as file:
            split[np.loadtxt(file, np.int64)] = part
    labels = folder.numbers(LABELS, nodes)
    return Graph(
        name="ogbn-arxiv",
        ids=list(map(str, range(nodes))),
        edge_index=edge_index,
        labels=labels,
        label_names=folder.mapping(LABEL_NAMES, labels.max() + 1),
        split=split,
        load_texts=lambda: _texts(folder, nodes),
        load_features=lambda: folder.raw_graph(*EDGES, FEATURES)["node_feat"].astype(np.float32, copy=False),
        columns={"year": folder.numbers(YEARS, nodes)},
        dropped=dropped,
        downloads_texts=True,
    )


@dataclass(frozen=True)
class _Folder:
    path: Path
    urls: dict[str, str]

    def require(self, *names: str) -> None:
        """Unpack whatever the folder lacks, if it lacks one of these."""
        if all((self.path / name).exists() for name in names):
            return
        self.fetch(ARCHIVE, _is_whole_zip)
        with self.opened(ARCHIVE) as file, zipfile.ZipFile(file) as archive:
            # Only names that we know are unpacked, so an archive can't write anywhere else.
            for name in (*EDGES, FEATURES, LABELS, YEARS, LABEL_NAMES, PAPER_IDS, *SPLITS.values()):
                if not (self.path / name).exists() and (name in names or f"arxiv/{name}" in archive.namelist()):
                    self._write(name, archive.read(f"arxiv/{name}"))

    def _write(self, name: str, content: bytes) -> None:
        try:
            with atomic_path(self.path / name) as scratch:
                scratch.write_bytes(content)
        except OSError as error:
            raise InputError(f"cannot write {self.path / name}: {error.strerror}") from None

    def fetch(self, name: str, is_whole: Callable[[Path], bool]) -> None:
        if (self.path / name).exists():
            return
        from harness.data.sources.download import download

        try:
            download(self.urls[name], self.path / name, is_whole)
        except OSError as error:
            wanted = "".join(f"\n  {url}  as  {self.path / file}" for file, url in self.urls.items())
            raise InputError(f"could not download {name}: {error}. Fetch these two files yourself:{wanted}") from None

    @contextmanager
    def opened(self, name: str) -> Iterator[Path]:
        """Yield a file's path, and blame that file for whatever goes wrong in reading it."""
        try:
            yield self.path / name
        except InputError:
            raise
        except _DAMAGE as error:
            raise InputError(
                f"{self.path / name} is truncated or damaged ({error}); move it away, and the next run fetches it again"
            ) from None

    def raw_graph(self, *names: str) -> dict:
        """OGB's reader loads all that it finds, so it is shown only these files."""
        self.require(*names)
        with tempfile.TemporaryDirectory() as scratch:
            for name in names:
                with self.opened(name) as file:
                    _read_through(file)
                shutil.copy(file, scratch)
            with self.opened("raw"):
                return read_raw_graph(Path(scratch))

    def numbers(self, name: str, count: int) -> np.ndarray:
        with self.opened(name) as file:
            return np.loadtxt(file, np.int64).reshape(count)

    def mapping(self, name: str, at_least: int) -> list[str]:
        """Read a table of `index,value` below a header, as the values in the order of their indices."""
        self.require(name)
        with self.opened(name) as file:
            values = dict(line.split(",", 1) for line in gzip.decompress(file.read_bytes()).decode().splitlines()[1:])
            return [values[str(index)] for index in range(max(len(values), at_least))]


def _texts(folder: _Folder, nodes: int) -> list[str]:
    """The text file has more papers than the graph, in another order."""
    papers = folder.mapping(PAPER_IDS, nodes)[:nodes]
    folder.fetch(TEXT, _is_whole_gzip)
    with folder.opened(TEXT) as file:
        rows = {paper: rest for paper, _, rest in (line.partition("\t") for line in _text_lines(file))}
    missing = [paper for paper in papers if paper not in rows]
    if missing:
        problem = f"{file} has no text for {len(missing):,} of the {nodes:,} papers, such as {missing[0]}"
        if 2 * len(missing) > nodes:
            raise InputError(f"{problem}; it should have rows of paper id, title and abstract")
        log.warning("%s; they get an empty text", problem)
    fields = [rows.pop(paper, "").partition("\t") for paper in papers]
    return join_texts((title.strip() for title, _, _ in fields), (abstract.strip() for _, _, abstract in fields))


def _text_lines(path: Path) -> Iterator[str]:
    """Despite its name, the published file is a gzipped tar. A plain gzip is read too."""
    content = gzip.decompress(path.read_bytes())
    if tarfile.is_tarfile(io.BytesIO(content)):
        with tarfile.open(fileobj=io.BytesIO(content)) as archive:
            table = max(archive, key=lambda member: member.size)
        content = content[table.offset_data : table.offset_data + table.size]
    return (line.decode(errors="replace") for line in io.BytesIO(content))


def _read_through(path: Path) -> None:
    """Read a gzip to its end, which checks its length and its checksum."""
    with gzip.open(path) as file:
        while file.read(1 << 20):
            pass


def _is_whole_gzip(path: Path) -> bool:
    try:
        _read_through(path)
    except _DAMAGE:
        return False
    return path.stat().st_size > 0


def _is_whole_zip(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.testzip() is None
    except _DAMAGE:
        return False
