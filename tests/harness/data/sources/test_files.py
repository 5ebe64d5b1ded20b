import bz2
import csv
import gzip
import io
import json
import lzma
import re
import zipfile

import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from backports import zstd
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.data.account import cautions
from harness.data.sources.config import Columns, DataConfig
from harness.data.sources.files import read_files
from harness.data.sources.load import load_graph
from harness.data.split import SplitConfig, make_split
from symbolic.content.features import Features
from symbolic.core.errors import InputError
from tests.shared import shared_path

NODES = [
    ["id", "label", "text", "split"],
    ["007", "N", 'She said "déjà vu", twice;\nthen left the café', "train"],
    ["1e5", "1e5", "'tis the # season", "valid"],
    ["NA", "007", "the dogs'", "test"],
    ["null", "", "", ""],
    ["0704.0010", "N", "Müller’s façade costs €5 – naïve, a\\b", "train"],
]
EDGES = [["source", "target"], ["007", "0704.0010"], ["007", "1e5"], ["null", "NA"]]
CLEAN = {
    "ids": ["007", "1e5", "NA", "null", "0704.0010"],
    "labels": ["N", "1e5", "007", None, "N"],
    "texts": [row[2] for row in NODES[1:]],
    "split": [0, 1, 2, -1, 0],
    "edges": [[0, 0, 3], [4, 1, 2]],
}


def contents(graph):
    return {
        "ids": graph.ids,
        "labels": [graph.label_names[label] if label >= 0 else None for label in graph.labels],
        "texts": graph.load_texts and graph.load_texts(),
        "split": None if graph.split is None else graph.split.tolist(),
        "edges": graph.edge_index.tolist(),
    }


def delimited(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


def records(rows):
    return [{name: cell or None for name, cell in zip(rows[0], row, strict=True)} for row in rows[1:]]


def json_lines(rows):
    return "".join(json.dumps(record) + "\n" for record in records(rows))


def parquet(table):
    file = io.BytesIO()
    pyarrow.parquet.write_table(table, file)
    return file.getvalue()


def zipped(text):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("table.csv", text)
    return file.getvalue()


def write(folder, **files):
    for name, content in files.items():
        (folder / name.replace("_", ".")).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


SAVED = {
    "clean": ("csv", delimited),
    "tabs": ("tsv", lambda rows: delimited(rows, delimiter="\t")),
    "semicolons in cp1252": ("csv", lambda rows: delimited(rows, delimiter=";").encode("cp1252")),
    "tabs in UTF-16": ("txt", lambda rows: delimited(rows, delimiter="\t").replace("\n", "\r\n").encode("utf-16")),
    "byte-order mark": ("csv", lambda rows: delimited(rows, lineterminator="\r\n").encode("utf-8-sig")),
    "all quoted": ("CSV", lambda rows: delimited(rows, quoting=csv.QUOTE_ALL)),
    "backslashes": ("csv", lambda rows: delimited(rows, doublequote=False, escapechar="\\", quoting=csv.QUOTE_ALL)),
    "empty rows": ("csv", lambda rows: delimited([[], *rows[:2], [], ["  "], [""] * len(rows[0]), *rows[2:], []])),
    "title": ("csv", lambda rows: "Our graph\n\n" + delimited(rows)),
    "padded title": ("csv", lambda rows: delimited([["Our graph"] + [""] * (len(rows[0]) - 1), *rows])),
    "loose header": ("csv", lambda rows: delimited([[f" {name.title()} " for name in rows[0]], *rows[1:]])),
    "pandas index": ("csv", lambda rows: delimited([[place or "", *row] for place, row in enumerate(rows)])),
    "gzip": ("csv.gz", lambda rows: gzip.compress(delimited(rows).encode())),
    "bzip2": ("csv.bz2", lambda rows: bz2.compress(delimited(rows).encode())),
    "xz": ("jsonl.xz", lambda rows: lzma.compress(json_lines(rows).encode())),
    "zstd": ("jsonl.zst", lambda rows: zstd.compress(json_lines(rows).encode())),
    "zip": ("csv.zip", lambda rows: zipped(delimited(rows))),
    "JSON Lines": ("jsonl", lambda rows: "\ufeff" + json_lines(rows).replace("\n", "\r\n\r\n")),
    "JSON list": ("json", lambda rows: json.dumps(records(rows), indent=2)),
    "Parquet": ("parquet", lambda rows: parquet(pa.Table.from_pylist(records(rows)))),
    "gzipped Parquet": ("parquet.gz", lambda rows: gzip.compress(parquet(pa.Table.from_pylist(records(rows))))),
}


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_clean_result(tmp_path, way):
    suffix, save = SAVED[way]
    graph = read_files(write(tmp_path, **{f"nodes.{suffix}": save(NODES), f"edges.{suffix}": save(EDGES)}))
    assert contents(graph) == CLEAN
    assert graph.columns == {}


@settings(max_examples=30)
@given(st.lists(st.text("ab ,;|\t\"'\\#\né図", max_size=12), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_any_text_survives(tmp_path_factory, texts, delimiter):
    rows = [["id", "label", "text"], *([f"n{node}", "x", text] for node, text in enumerate(texts))]
    folder = write(tmp_path_factory.mktemp("text"), nodes_csv=delimited(rows, delimiter=delimiter))
    assert read_files(folder).load_texts() == [re.sub(r"\n[ \t]+(?=\n)", "\n", text).strip() for text in texts]


def test_quotes_are_plain_text_in_a_raw_tsv(tmp_path):
    write(tmp_path, nodes_tsv='id\tlabel\ttext\na\tx\t"Attention" is all\nb\ty\ta 5" disk\n')
    assert read_files(tmp_path).load_texts() == ['"Attention" is all', 'a 5" disk']


def test_a_first_quote_far_down_the_file_is_still_a_quote(tmp_path):
    rows = [["id", "label", "text"], *([node, "x", "plain"] for node in range(30_000)), ["last", "y", 'a, "b"']]
    assert read_files(write(tmp_path, nodes_csv=delimited(rows))).load_texts()[-1] == 'a, "b"'


def test_json_numbers_keep_their_spelling(tmp_path):
    write(
        tmp_path,
        nodes_jsonl='{"id": 704.0010, "label": 10, "tags": [1]}\n{"id": 1e5, "label": 9}\n{"id": 3, "label": NaN}\n',
        edges_csv="source,target\n1e5,704.0010\n",
    )
    graph = read_files(tmp_path)
    assert (graph.ids, graph.label_names) == (["704.0010", "1e5", "3"], ["9", "10"])
    assert (graph.labels.tolist(), graph.edge_index.tolist()) == ([1, 0, -1], [[1], [0]])


def test_parquet_floats_that_stand_for_integers_match_them(tmp_path):
    nodes = pa.table({"id": [1, 20_000_000_000, 3], "label": [4.0, float("nan"), None], "vector": [[0.5]] * 3})
    edges = pa.table({"source": [1.0], "target": [20_000_000_000.0]})
    graph = contents(read_files(write(tmp_path, nodes_parquet=parquet(nodes), edges_parquet=parquet(edges))))
    assert (graph["labels"], graph["edges"]) == (["4", None, None], [[0], [1]])


def test_parquet_from_pandas_with_an_index_categories_dates_and_images(tmp_path):
    frame = pd.DataFrame(
        {"label": pd.Categorical(list("xyxyxy")), "image": [b"\xff"] * 6}, pd.Index(list("abcdef"), name="id")
    )
    frame["day"] = pd.date_range("2020-01-01", periods=6, tz="Europe/Paris", unit="ns")[::-1]
    frame.to_parquet(tmp_path / "nodes.parquet")
    graph = read_files(tmp_path)
    assert (graph.ids, graph.labels.tolist()) == (list("abcdef"), [0, 1] * 3)
    assert make_split(graph, SplitConfig(by="day")).tolist() == [2, 1, 0, 0, 0, 0]


def test_split_names_as_people_spell_them(tmp_path):
    names = [" Train", "VAL", "dev", "Validation ", "TEST", ""]
    write(tmp_path, nodes_csv=delimited([["id", "label", "split"], *([n, "x", name] for n, name in enumerate(names))]))
    assert read_files(tmp_path).split.tolist() == [0, 1, 1, 1, 2, -1]


def test_columns_map_other_names_and_join_text_as_sentences(tmp_path):
    folder = tmp_path / "it's [a] *folder"
    folder.mkdir()
    write(
        folder,
        nodes_csv='paper,"x""; DROP TABLE t",Title,abstract,year\na,x,One,Its abstract,2020\nb,y,Two,,2021\n',
        edges_csv="from,to\nb,a\n",
    )
    columns = Columns(id="paper", label='x"; DROP TABLE t', text=["title", "abstract"], source="from", target="to")
    graph = read_files(folder, DataConfig(columns=columns))
    assert graph.load_texts() == ["One\n\nIts abstract", "Two"]
    assert (graph.edge_index.tolist(), graph.label_names, list(graph.columns)) == ([[1], [0]], ["x", "y"], ["year"])


@pytest.mark.parametrize("edge_encoding", ["cp1251", "utf-8", "utf-16"])
def test_edges_share_the_code_page_of_the_nodes(tmp_path, edge_encoding):
    nodes = "id,label,text\nа,наука,Графовые нейронные сети учатся на рёбрах\nb,спорт,Команда выиграла матч\n"
    write(tmp_path, nodes_csv=nodes.encode("cp1251"), edges_csv="source,target\nb,а\n".encode(edge_encoding))
    graph = read_files(tmp_path)
    assert (graph.label_names, graph.edge_index.tolist()) == (["наука", "спорт"], [[1], [0]])


def test_a_named_encoding_settles_an_ambiguous_file(tmp_path):
    write(tmp_path, nodes_csv="id,label\nЯ,é\n".encode("koi8-r", "ignore"))
    assert read_files(tmp_path, DataConfig(encoding="koi8-r")).ids == ["Я"]


@pytest.mark.parametrize("edges", [{}, {"edges_csv": ""}, {"edges_csv": "source,target\n"}, {"edges_jsonl": "\n"}])
def test_no_edges_and_no_text(tmp_path, edges):
    graph = read_files(write(tmp_path, nodes_csv="id,label,split\na,x,\nb,y,\n", **edges))
    assert (graph.edge_index.shape, graph.load_texts, graph.split) == ((2, 0), None, None)


def test_dropped_edges_are_counted_and_undirected_mirrors_the_rest(tmp_path):
    write(tmp_path, nodes_csv="id,label\na,x\nb,y\nc,y\n", edges_csv="source,target\nb,a\nb,a\nc,c\na,gone\na,c\nc,a\n")
    graph = load_graph(DataConfig("files", str(tmp_path), undirected=True), tmp_path)
    assert graph.edge_index.T.tolist() == [[1, 0], [0, 1], [0, 2], [2, 0]]
    [caution] = cautions(graph, Features(), graph.labels)
    assert "1 repeated, 1 self-loops, 1 with an unknown id" in caution


def test_files_that_cannot_belong_together_are_refused_with_examples(tmp_path):
    write(tmp_path, nodes_csv="id,label\n007,x\n008,y\n", edges_csv="source,target\n7,8\n008,9\n007,008\n")
    with pytest.raises(InputError, match=r"2 of the 3 edges .* '7', '9', while nodes.csv has ids like '007', '008'"):
        read_files(tmp_path)
    assert read_files(tmp_path, DataConfig(max_unknown_edges=1)).dropped["unknown"] == 2


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "has no nodes.csv"),
        ({"nodes_csv": "id,label\n"}, "has no nodes"),
        ({"nodes_csv": "", "nodes_tsv": ""}, "both nodes.csv and nodes.tsv"),
        ({"nodes_csv": "id,label\na,x\n", "edge_csv": ""}, "has edge.csv, but edges are read from"),
        ({"nodes_csv": "id,label\na,x\nb,y\na,y\n"}, "node id 'a' is repeated"),
        ({"nodes_csv": "id,label\na,x\n,y\n"}, "row 2 below the header has no id"),
        ({"nodes_csv": "id,class\na,x\n"}, "no header with the columns id and label.*'id,class'.*data.columns"),
        ({"nodes_csv": "id,label\na,x\n", "edges_csv": "from,to\na,a\n"}, "no header with the columns source and"),
        ({"nodes_csv": "id,label,Label\na,x,y\n"}, "2 columns named 'label'"),
        ({"nodes_csv": "id,label,abstract\na,x,some real prose\n"}, r"data.columns.text=\[abstract\]"),
        ({"nodes_csv": "id,label,split\na,x,holdout\n"}, "node 'a' has the split 'holdout'"),
        ({"nodes_csv": "id,label,text\na,x,b\nc,y,d, e\nf,y,g\n"}, "row 3: .*Quote any text"),
        ({"nodes_csv": 'id,label,text\na,x,"b, c"\nd,y,"cut sh'}, "close every quote"),
        ({"nodes_csv_gz": gzip.compress(b"id,label\na,x\n")[:-9]}, "cannot read .*nodes.csv.gz"),
        ({"nodes_csv_zip": "id,label\n"}, "cannot read .*nodes.csv.zip"),
        ({"nodes_csv_zst": "id,label\n"}, "cannot read .*nodes.csv.zst"),
        ({"nodes_parquet": "id,label\n"}, "cannot read .*nodes.parquet"),
        ({"nodes_jsonl": '{"id": 1, "label": 1}\n{"id": \n'}, "line 2: not JSON Lines"),
        ({"nodes_jsonl": '{"id": 1, "label": [1, 2]}\n'}, "no column 'label' of text or numbers"),
        ({"nodes_jsonl": "3\n"}, "a JSON object for each row"),
    ],
)
def test_mistakes_name_their_cause(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        read_files(write(tmp_path, **files))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (DataConfig("files"), "data=files needs data.path"),
        (DataConfig("files", "nowhere"), "nowhere is not a folder"),
        (DataConfig("demo", "my-graph"), "add data=files"),
        (DataConfig("file"), "choose one of: demo, files"),
    ],
)
def test_wrong_settings_name_their_cause(tmp_path, data, message):
    with pytest.raises(InputError, match=message):
        load_graph(data, tmp_path)


@pytest.mark.parametrize(
    ("name", "sizes"), [("wikispeedia", (4598, 119_769, 14, 507)), ("arxiv-titles", (9474, 106_889, 38, 0))]
)
def test_public_graphs_have_their_published_sizes(name, sizes):
    graph = read_files(shared_path("data", name))
    assert (len(graph.ids), graph.edge_index.shape[1], len(graph.label_names), (graph.labels < 0).sum()) == sizes


def test_stray_quotes_in_a_raw_tsv_swallow_no_rows(tmp_path):
    (tmp_path / "nodes.tsv").write_text(
        'id\tlabel\ttext\n1\ta\t"Attention is\n2\tb\tlogic\n3\ta\ta disk of 5"\n4\tb\tx\n'
    )
    with pytest.raises(InputError, match="ambiguous: the quote that opens 'Attention"):
        read_files(tmp_path)


def test_a_text_column_of_lists_is_refused(tmp_path):
    (tmp_path / "nodes.jsonl").write_text('{"id": 1, "label": "a", "text": ["graph", "network"]}')
    with pytest.raises(InputError, match="no column 'text' of text or numbers"):
        read_files(tmp_path)


@pytest.mark.parametrize(
    ("edges", "cause"),
    [("0 1 2 0 1\n1 2 0 2 0\n", "a row for each edge"), ("0 1 {'weight': 2, 'type': 'a'}\n", "graphml")],
)
def test_other_layouts_of_an_edge_list_are_refused(tmp_path, edges, cause):
    with pytest.raises(InputError, match=cause):
        read_files(write(tmp_path, nodes_csv="id,label\n0,x\n1,y\n2,y\n", edges_txt=edges))


def test_a_two_digit_year_is_read_as_a_spreadsheet_reads_it(tmp_path):
    folder = write(tmp_path, nodes_csv="id,label,born\na,x,1/31/65\nb,y,1/31/29\n")
    born = read_files(folder, DataConfig(columns=Columns(features=["born"]))).feature_columns["born"]
    assert born.values.astype("datetime64[s]").astype("datetime64[Y]").astype(str).tolist() == ["1965", "2029"]
