"""Edge lists, workbooks, several files, and the limits on what a file may unpack to."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from datetime import datetime

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from backports import zstd

from harness.data.sources import unpack
from harness.data.sources.config import Columns, DataConfig
from harness.data.sources.files import read_files
from symbolic.core import limits
from symbolic.core.errors import InputError
from tests.shared import shared_path

NODES = "id,label\n1,a\n2,b\n3,a\n"
SMALL_LIMIT = 100_000


def read(folder, files, **settings):
    for name, content in files.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_files(folder, DataConfig(**settings))


def pairs(graph):
    return [(graph.ids[source], graph.ids[target]) for source, target in graph.edge_index.T]


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def edited(book, old, new):
    with zipfile.ZipFile(io.BytesIO(book)) as archive:
        return zipped({name: archive.read(name).replace(old, new) for name in archive.namelist()})


def parquet(columns, **options):
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file, **options)
    return file.getvalue()


@pytest.mark.parametrize(
    ("edges", "weights"),
    [
        ("1,2\n2,3", None),
        ("  1   2 \n2\t3\n", None),
        ("source target\n1 2\n2 3\n", None),
        ("# Nodes: 3 Edges: 2\n# FromNodeId\tToNodeId\n1\t2\n# more\n2\t3\n", None),
        ("# each source and target\n# target source time\n2 1 9\n3 2 9\n", None),
        ("# by hand\nsource,target\n1,2\n#1,3\n2,3\n", None),
        ("colour,source,target\n#f00,1,2\n# a remark\n#0f0,2,3\n", None),
        ("1.000000000000000000e+00 2.000000000000000000e+00\n2.0 3.0\n", None),
        ("1 2 {}\n2 3 {}\n", None),
        ("1 2 {'weight': 0.5}\n2 3 {}\n", [0.5, 1]),
        ("% asym posweighted\n1 2 0.5 1999\n2 3 2 2001\n", [0.5, 2]),
        ("# source,target,weight\n1, 2, 0.5\n2, 3, 2\n", [0.5, 2]),
        ("1;2;0,5\n2;3;2\n", [0.5, 2]),
    ],
)
def test_edge_lists(tmp_path, edges, weights):
    graph = read(tmp_path, {"nodes.csv": NODES, "edges.txt": edges})
    assert pairs(graph) == [("1", "2"), ("2", "3")]
    assert (None if graph.edge_weights is None else graph.edge_weights.tolist()) == weights


def test_ids_may_look_like_comments_or_hold_spaces(tmp_path):
    files = {"nodes.csv": "id,label\n#a,x\nNew York,y\n", "edges.txt": "# tags\n#a\tNew York\n"}
    assert pairs(read(tmp_path, files)) == [("#a", "New York")]


def test_numbered_edge_files_are_joined_and_others_can_be_named(tmp_path):
    files = {"nodes.csv": NODES, "edges_10.txt": "3 1\n", "edges_2.csv": "source,target,type\n1,2,cites\n"}
    assert pairs(read(tmp_path, files)) == [("1", "2"), ("3", "1")]
    assert pairs(read(tmp_path, {"links.csv": "2,3\n"}, edge_files=["links.csv"])) == [("2", "3")]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"edges.csv": "1,2\n", "edges_old.csv": ""}, r"data.edge_files=\[edges.csv,edges_old.csv\]"),
        ({"nodes_2.csv": NODES}, "nodes_2.csv beside nodes.csv"),
        ({"edges.txt": "# a remark\n1 2\n2 3 1\n"}, "row 3: the table has 2 columns"),
        ({"edges.csv": ",0,1\n0,1,2\n"}, "no header with the columns source and target"),
        ({"edges.csv": "source,target\n1,2\ntarget,source\n2,3\n"}, "another header, in another order"),
        ({"edges.xlsx": "source,target\n"}, "cannot read .*edges.xlsx"),
        ({"edges.xlsx": workbook(a=[["source", "target"]], b=[["source", "target"]])}, "both 'a' and 'b'"),
        ({"edges.xlsx": workbook(a=[["source", "target"], [1, "=A2+1"]])}, "formula in B2 has no saved value"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unclear_files_name_their_fix(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, {"nodes.csv": NODES} | files)


@pytest.mark.parametrize(
    ("nodes", "texts"),
    [
        ("id,label,text\n1,a,x\n\ufeffID,Label,Text\n2,a,y\n", ["x", "y"]),
        ('id,label,text\n1,"a",x\n2,a,"Deep" nets\n', ["x", '"Deep" nets']),
        ('id, label, text\n1, "a", "x, ""y"", z"\n2, a, y\n', ['x, "y", z', "y"]),
        ("id\tlabel\ttext\n1\ta\tx, y, z\n2\ta\tu, v, w\n", ["x, y, z", "u, v, w"]),
        ('id,label,text,"two\nlines"\n1,a,x,\n2,a,y,\n', ["x", "y"]),
    ],
)
def test_untidy_rows(tmp_path, nodes, texts):
    graph = read(tmp_path, {"nodes.csv": nodes})
    assert (graph.ids, graph.label_names, graph.load_texts()) == (["1", "2"], ["a"], texts)


def test_a_workbook(tmp_path):
    rows = [["Our graph"], [], ["ID", "Label", "day"], [1, 2.0, datetime(1970, 1, 2)], [], ["b", "#N/A"]]
    files = {
        "nodes.xlsx": workbook(notes=[["read me"]], table=rows),
        "edges.xlsx": workbook(links=[["source", "target"], ["b", 1]]),
    }
    graph = read(tmp_path, files, columns=Columns(features=["day"]))
    assert (pairs(graph), graph.label_names, graph.labels.tolist()) == ([("b", "1")], ["2"], [0, -1])
    assert graph.feature_columns["day"].values[0] == 86_400
    assert "Other sheets of nodes.xlsx are left out: notes." in graph.account


@pytest.mark.parametrize(
    "files",
    [
        {"nodes.jsonl": '{"id": 1, "label": "a", "more": {"text": "x", "tags": [1]}}\n{"id": 2, "label": "a"}'},
        {"nodes.parquet": parquet({"id": [1, 2], "label": ["a"] * 2, "more": [{"tags": [1], "text": "x"}, None]})},
    ],
    ids=["JSON", "Parquet"],
)
def test_nested_text_is_named_and_can_be_read(tmp_path, files):
    with pytest.raises(InputError, match=r"data.columns.text=\[more.text\]"):
        read(tmp_path, files)
    graph = read(tmp_path, files, columns=Columns(text="more.text"))
    assert graph.load_texts() == ["x", ""]
    assert "Columns of lists or bytes, which can't be read: more.tags." in graph.account


def test_text_in_lists_is_named(tmp_path):
    with pytest.raises(InputError, match="'paragraphs' holds lists"):
        read(tmp_path, {"nodes.jsonl": '{"id": 1, "label": "a", "paragraphs": ["One.", "Two."]}'})


def test_the_index_of_pandas_holds_the_ids(tmp_path):
    def ids(index, **columns):
        content = pd.DataFrame({"label": ["a", "b"]}, index).to_parquet()
        return read(tmp_path, {"nodes.parquet": content}, columns=Columns(**columns)).ids

    assert ids(pd.RangeIndex(1, 3, name="id")) == ids(pd.RangeIndex(1, 3), id="index") == ["1", "2"]
    assert ids(pd.Index(["x", "y"])) == ["x", "y"]
    with pytest.raises(InputError, match=r"data.columns.id=index"):
        ids(None)


@pytest.fixture
def small_limit(monkeypatch):
    monkeypatch.setattr(unpack, "ALWAYS_UNPACKED_BYTES", SMALL_LIMIT // 10)
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", SMALL_LIMIT)


LONG = "x" * (SMALL_LIMIT // 10)
BOMB = (NODES + "\n" * SMALL_LIMIT).encode()
BOMBS = {
    "csv.gz": lambda: gzip.compress(BOMB),
    "csv.bz2": lambda: bz2.compress(BOMB),
    "csv.xz": lambda: lzma.compress(BOMB),
    "csv.zst": lambda: zstd.compress(BOMB),
    "csv.zip": lambda: zipped({"nodes.csv": BOMB}),
    "xlsx": lambda: zipped({"xl/sharedStrings.xml": BOMB}),
    "xlsx of far cells": lambda: workbook(a=[["id", "label"], *[{"XFD": 1}] * 2]),
    "parquet of runs": lambda: parquet({"id": [1] * SMALL_LIMIT}),
    "parquet of one text": lambda: parquet({"id": [LONG] * 20}),
    "parquet of prefixes": lambda: parquet(
        {"id": [LONG] * 20}, use_dictionary=False, column_encoding="DELTA_BYTE_ARRAY"
    ),
}


@pytest.mark.parametrize("kind", BOMBS)
def test_nothing_unpacks_past_the_limit(tmp_path, small_limit, kind):
    with pytest.raises(InputError, match="unpacks to more than"):
        read(tmp_path, {f"nodes.{kind.split()[0]}": BOMBS[kind]()})


def test_a_large_file_within_the_limit_is_read_whole(tmp_path, small_limit):
    (tmp_path / "file.gz").write_bytes(gzip.compress(BOMB[:SMALL_LIMIT]))
    assert unpack.read_bytes(tmp_path / "file.gz") == BOMB[:SMALL_LIMIT]


def test_an_archive_may_not_understate_a_size(tmp_path):
    with zipfile.ZipFile(tmp_path / "nodes.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", BOMB)
        archive.filelist[0].file_size, archive.filelist[0].CRC = 2, zlib.crc32(BOMB[:2])
    with pytest.raises(InputError, match="Bad CRC"):
        read_files(tmp_path)


@pytest.mark.parametrize("root", [b"<worksheet ", b"<workbook "])
def test_xml_entities_are_refused(tmp_path, root):
    book = edited(workbook(a=[["id", "label"], [1, "a"]]), root, b'<!DOCTYPE x [<!ENTITY e "ha">]>' + root)
    with pytest.raises(InputError, match="declares XML entities"):
        read(tmp_path, {"nodes.xlsx": book})


@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("cora", (2995, 8416, 7)),
        ("ieee-vis", (2752, 9993, 3)),
        ("debian", (63_436, 298_248, 58)),
        ("blogcatalog", (5196, 343_486, 6)),
        ("twitch", (1912, 31_299, 2)),
        ("treebank", (25_147, 73_864, 36)),
        ("acm", (11_246, 17_426, 3)),
        ("freebase", (43_854, 75_517, 3)),
    ],
)
def test_the_other_public_graphs_have_their_published_sizes(name, sizes):
    graph = read_files(shared_path("data", name))
    assert (len(graph.ids), graph.edge_index.shape[1], len(graph.label_names)) == sizes
    assert (graph.node_types is not None) == (graph.edge_types is not None) == (name in ("acm", "freebase"))
