"""What the columns of the tables mean: labels, features, types, weights and the split."""

from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest

from harness.data.sources.config import Columns, DataConfig
from harness.data.sources.files import graph_from_tables, read_files
from harness.data.sources.labels import refuse_a_label_for_each_node
from harness.data.sources.tables import TableFile
from harness.data.split import SplitConfig, make_split
from symbolic.core.errors import InputError

NAN = float("nan")


def table(name, columns, separator=None):
    made = TableFile.of(Path(name), list(columns), list(columns.values()))
    return replace(made, separator=separator)


def graph_of(nodes, *edges, separator=None, columns=None, **settings):
    rows = len(next(iter(nodes.values())))
    nodes = {"id": [str(row) for row in range(rows)], "label": ["ab"[row % 2] for row in range(rows)]} | nodes
    data = DataConfig(columns=Columns(**columns or {}), **settings)
    return graph_from_tables("g", table("nodes.csv", nodes, separator), [table("edges.csv", e) for e in edges], data)


def labels(cells, **settings):
    graph = graph_of({"label": cells}, **settings)
    return [graph.label_names[label] if label >= 0 else None for label in graph.labels]


def feature(cells, **settings):
    return graph_of({"x": cells}, columns={"features": ["X"]}, **settings).feature_columns["x"]


def named(categories):
    return [categories.names[code] if code >= 0 else None for code in categories.codes]


@pytest.mark.parametrize(
    ("cells", "settings", "expected"),
    [
        (["1", "1.0", "1.000e+00", "2.0", "007"], {}, ["1", "1", "1", "2.0", "007"]),
        (["cafe\u0301", "café", "the\u0301"], {}, ["café", "café", "thé"]),
        (["a", "NaN", "#N/A", "#DIV/0!", "\\N", "<NA>"], {}, ["a", None, None, None, None, None]),
        (["-1.0", "NULL", "?", "NA"], {"missing_labels": [-1, None, "?"]}, [None, None, None, "NA"]),
        (["-1", "1"], {"missing_labels": []}, ["-1", "1"]),
        (["c0", "C0", "c0"], {"similar_labels": "merge"}, ["c0", "c0", "c0"]),
        (["c0", "C0"], {"similar_labels": "keep"}, ["c0", "C0"]),
        ([".", "''", "C", "C++"], {}, [".", "''", "C", "C++"]),
    ],
)
def test_labels(cells, settings, expected):
    assert labels(cells, **settings) == expected


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        *(([mark, "a"], "data.missing_labels") for mark in ["-1", "-1.0", "Unknown", "NA", "null", "None", "?"]),
        (["c0", "c0", "C0"], "'c0' and 'C0' .see row 3.*data.similar_labels"),
        *(([twin, "a b", "1"], "data.similar_labels") for twin in ['"a b"', "a\u00a0b", "a b\u200b", "ａ b", "01"]),
        ([f"name {row}" for row in range(20)], "20 different labels.*data.columns.label.*data.many_labels"),
    ],
)
def test_doubtful_labels_name_the_setting_that_answers(cells, message):
    with pytest.raises(InputError, match=message):
        labels(cells)


def test_a_label_for_each_node_can_be_allowed():
    refuse_a_label_for_each_node(np.arange(20), list(map(str, range(20))), DataConfig(many_labels=True))


@pytest.mark.parametrize(
    ("cells", "settings", "expected"),
    [
        (["1e3", "0.05", "", "NA", "#VALUE!", "-inf"], {}, [1000, 0.05, NAN, NAN, NAN, NAN]),
        (["1,234.5", "12", "1,234,567"], {}, [1234.5, 12, 1234567]),
        (["1.234,5", "0,5", "1\u00a0000"], {}, [1234.5, 0.5, 1000]),
        (["1,200", "7"], {"separator": ","}, [1200, 7]),
        (["1.200", "7"], {}, [1.2, 7]),
        (["1.200", "0.125"], {"separator": ";"}, [1.2, 0.125]),
        (["1.200", "7"], {"separator": ";", "decimal": "comma"}, [1200, 7]),
        (["$1,200.50", "($3.00)", "−2", "4-", "５"], {}, [1200.5, -3, -2, -4, 5]),
        (["50%", "12.5 %"], {}, [0.5, 0.125]),
    ],
)
def test_numbers(cells, settings, expected):
    np.testing.assert_allclose(feature(cells, **settings).values, expected)


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-01-31T14:30:00+01:00", "2024-01-31 13:30", "31/01/2024 13:30", "1/31/24 1:30 PM"),
        *("31.01.2024 13:30:00", "2024/01/31 13:30", "31-Jan-24 13:30", "January 31, 2024 13:30"),
    ],
)
def test_dates(cell):
    column = feature([cell, "NaT"])
    assert column.is_date
    np.testing.assert_equal(column.values, [datetime(2024, 1, 31, 13, 30, tzinfo=UTC).timestamp(), NAN])


def test_a_setting_gives_the_order_of_day_and_month():
    assert feature(["02/01/1970"], day_first=True).values.tolist() == [86_400]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["TRUE", "no", "1.0", "f", "NA"], ["true", "false", "true", "false", None]),
        (["00501", "10001", ""], ["00501", "10001", None]),
        (["es", "NA", "none", "NaN", "7", "fr"], ["es", "NA", "none", None, "7", "fr"]),
        (["1.2.10", "1.3.11"], ["1.2.10", "1.3.11"]),
    ],
)
def test_categories(cells, expected):
    assert named(feature(cells)) == expected


def test_numbers_can_be_named_as_categories():
    graph = graph_of({"x": ["3", "3.0", "4b"]}, columns={"features": ["x"], "categories": ["x"]})
    assert named(graph.feature_columns["x"]) == ["3", "3", "4b"]


@pytest.mark.parametrize(
    ("cells", "settings", "message"),
    [
        (["1", "2", "many"], {}, r"row 3 .*'many'.*data.columns.categories=\[x\]"),
        ([*map(str, range(20)), *["private"] * 50], {}, "row 21 .*'private'"),
        (["1.5", "2.5", "3,5"], {}, "row 3 .*'3,5'"),
        (["$1", "$2", "€3"], {}, "row 3 .*'€3'"),
        (["2024-01-31", "2024-02-01", "2024-02-31"], {}, "holds dates, but row 3"),
        (["1,234", "7"], {"separator": "\t"}, "data.decimal"),
        (["1.234", "7"], {"separator": ";"}, "data.decimal"),
        (["01/02/2024", "03/04/2024"], {}, "data.day_first"),
    ],
)
def test_unclear_cells_name_their_fix(cells, settings, message):
    with pytest.raises(InputError, match=message):
        feature(cells, **settings)


@pytest.mark.parametrize("name", ["id", "Label", "split", "train_mask"])
def test_no_feature_is_the_id_the_label_or_the_split(name):
    with pytest.raises(InputError, match=r"data.columns.features names .*, which is the"):
        graph_of({"split": ["train", "test"], "train_mask": ["1", "0"]}, columns={"features": [name]})


@pytest.mark.parametrize("features", [[], ["day"]])
def test_split_by_takes_any_column_of_dates(features):
    graph = graph_of({"day": [f"{day}/01/2024" for day in range(31, 21, -1)]}, columns={"features": features})
    assert make_split(graph, SplitConfig(by="Day")).tolist() == [2, 2, 1, 1, 0, 0, 0, 0, 0, 0]


@pytest.mark.parametrize(
    ("masks", "settings", "expected"),
    [
        ({"train_mask": "TFF", "val_mask": "FTF", "test_mask": "FFF"}, {}, [0, 1, -1]),
        ({"is_train": "100", "isTest": "001"}, {}, [0, -1, 2]),
        ({"train": "ynn", "dev": "nyn"}, {}, [0, 1, 2]),
        ({"test_mask": "001"}, {}, [0, 0, 2]),
        ({"train_mask_0": "100", "train_mask_1": "010", "test_mask": "001"}, {"fold": 1}, [-1, 0, 2]),
        ({"is_valid": "100", "test": "001"}, {}, None),
        ({"train_mask": "100"}, {"columns": {"split": "none"}}, None),
    ],
)
def test_masks_are_the_split(masks, settings, expected):
    split = graph_of({name: list(cells) for name, cells in masks.items()}, **settings).split
    assert (None if split is None else split.tolist()) == expected


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ({"train_mask": ["1", "1"], "test_mask": ["0", "1"]}, "node '1' is in test_mask and in another"),
        ({"subset": ["Train", "test"]}, "data.columns.split=subset"),
        ({"train_mask": ["1", "maybe"]}, "must hold true or false"),
        ({"train_mask": ["1", "0"], "split": ["test", "train"]}, "give different splits"),
        ({"text": ["", "NaN"], "abstract": ["some real prose"] * 2}, r"data.columns.text=\[abstract\]"),
        ({"摘要": ["图神经网络沿着边传递消息"] * 2}, r"data.columns.text=\[摘要\]"),
        ({"id": ["1", "Total"], "label": ["a", ""]}, "a row of totals"),
    ],
)
def test_what_would_be_passed_over_is_refused(nodes, message):
    with pytest.raises(InputError, match=message):
        graph_of(nodes)


TYPED = {"type": ["paper", "author", "paper"]}
EDGES = {"source": ["0", "1"], "target": ["1", "2"], "type": ["by", "wrote"], "weight": ["0,5", ""]}


def test_types_and_weights_are_read_unless_turned_off_or_taken():
    graph = graph_of(TYPED, EDGES)
    assert (named(graph.node_types), named(graph.edge_types)) == (TYPED["type"], EDGES["type"])
    assert graph.edge_weights.tolist() == [0.5, 1]
    graph = graph_of(TYPED, EDGES, columns=dict.fromkeys(["node_type", "edge_type", "edge_weight"], "none"))
    assert (graph.node_types, graph.edge_types, graph.edge_weights) == (None, None, None)
    assert graph_of(TYPED, columns={"label": "type"}).node_types is None
    with pytest.raises(InputError, match="node_type names 'type', which is the label"):
        graph_of(TYPED, columns={"label": "type", "node_type": "type"})
    with pytest.raises(InputError, match="edge 2 has the weight 'heavy'"):
        graph_of(TYPED, EDGES | {"weight": ["1", "heavy"]})


@pytest.mark.parametrize(
    ("directions", "expected"),
    [
        (["Undirected", "undirected"], {(0, 1, 0.5), (1, 0, 0.5), (1, 2, 1), (2, 1, 1)}),
        (["Undirected", "Directed"], {(0, 1, 0.5), (1, 0, 0.5), (1, 2, 1)}),
        (["Directed", "Directed"], {(0, 1, 0.5), (1, 2, 1)}),
    ],
)
def test_the_type_of_gephi_is_a_direction(directions, expected):
    graph = graph_of(TYPED, EDGES | {"type": directions})
    assert set(zip(*graph.edge_index.tolist(), graph.edge_weights.tolist(), strict=True)) == expected
    assert graph.edge_types is None


def test_an_id_matches_another_spelling_only_if_none_has_its_own():
    nodes = {"id": ["1", "2.0", "3", "3.0", "é"]}
    edges = {"source": ["1.0", "3.0", "3.00", "1"], "target": ["2", "e\u0301", "1", ""]}
    assert graph_of(nodes, edges).edge_index.T.tolist() == [[0, 1], [3, 4]]


def test_the_account_says_what_was_used_and_what_was_left_out(tmp_path):
    (tmp_path / "nodes.csv").write_text("id,label,text,age,town,bio\n1,a,x,,Rome,far too long\n2,b,y,3,Oslo,a b c\n")
    (tmp_path / "edges.csv").write_text("source,target,weight,year\n1,2,3,2020\n")
    (tmp_path / "extra.csv").touch()
    assert read_files(tmp_path, DataConfig(columns=Columns(features=["age"]))).account == [
        "Nodes: 2 in nodes.csv, with ids from id, labels from label, text from text.",
        "Features: age (1 missing) as numbers.",
        "Number and category columns that are left out, which data.columns.features can name: town.",
        "Text columns that are left out, which data.columns.text can name: bio.",
        "Edges: 1 in edges.csv, from source to target, weights from weight.",
        "Columns of the edges in edges.csv that are left out: year.",
        "Other files, which are not read: extra.csv.",
    ]
