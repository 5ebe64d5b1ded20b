"""Types and weights in exported facts, the older version, and the limits on unpacking."""

import gzip
import shutil
import subprocess
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from harness.data.export import export_facts
from harness.data.graph import Graph
from harness.data.sources.facts import read_fact_graph
from symbolic import InputError, TermStore
from symbolic.content.columns import Categories
from symbolic.core import limits
from symbolic.prolog import facts, stretches
from tests.shared import require

PLAIN = Graph("g", ["007", "7", "it's"], np.array([[2, 0, 0], [0, 2, 1]]), np.array([0, 1, -1]), ["a", "b"])
EXTRAS = {
    "node_types": Categories.of(["none", "", "É'\n). :- halt."]),
    "edge_types": Categories.of(["cites", "", "x\\"]),
    "edge_weights": np.array([1e-05, -2.0, 1 / 3]),
}
# As version 1 was written by the first release.
VERSION_1 = r"""% termvote {"version": 1, "labels": {"0": "a", "1": "b"}}
:- encoding(utf8).
% at(Id, Split, Label, Term, Cited)
at('007',tr,0,text_term,['it\'s',7]).
at(7,te,1,text_term,[]).
at('it\'s',none,none,text_term,['007']).
"""


def export(path, graph):
    export_facts(path, graph, np.array([0, 2, -1]), TermStore.bare_roots(3))
    return path


def cells(types):
    return types and [[*types.names, ""][code] for code in types.codes]


def edges(graph):
    count = graph.edge_index.shape[1]
    weights = [None] * count if graph.edge_weights is None else graph.edge_weights.tolist()
    return list(zip(*graph.edge_index.tolist(), cells(graph.edge_types) or [None] * count, weights, strict=True))


@pytest.mark.parametrize("names", [["edge_types"], ["edge_weights"], [*EXTRAS]])
def test_types_and_weights_read_back(tmp_path, names):
    graph = replace(PLAIN, **{name: EXTRAS[name] for name in names})
    read = read_fact_graph(export(tmp_path / "g.pro.gz", graph))
    assert (edges(read), cells(read.node_types), read.label_names) == (
        edges(graph),
        cells(graph.node_types),
        ["a", "b"],
    )
    export(tmp_path / "g.pro.gz", PLAIN)  # the checksum still shows that it is unedited


def test_prolog_consults_them_and_its_listing_reads_back(tmp_path):
    require(shutil.which("swipl"), "swipl")
    graph = replace(PLAIN, edge_index=np.array([[0, 2, 0], [1, 0, 1]]), label_names=["3", "4"], **EXTRAS)
    assert export(tmp_path / "g.pl", graph).read_text(encoding="utf-8").startswith('% termvote {"version": 2')
    goal = "at('007',_,_,_,[7]), set_stream(user_output,encoding(utf8)), listing([at/5,node_type/2,edge/4])"
    run = subprocess.run(["swipl", "-q", "-g", goal, "-t", "halt", "g.pl"], cwd=tmp_path, capture_output=True)
    assert (run.stderr, run.returncode) == (b"", 0)
    (tmp_path / "listed.pro").write_bytes(run.stdout)
    read = read_fact_graph(tmp_path / "listed.pro")
    assert (edges(read), cells(read.node_types)) == (edges(graph), cells(graph.node_types))
    assert not any(read.dropped.values())


def test_version_1_opens_and_is_what_a_plain_graph_exports(tmp_path):
    (tmp_path / "old.pro").write_bytes(VERSION_1.encode())
    read = read_fact_graph(tmp_path / "old.pro")
    assert (read.ids, read.label_names, sorted(edges(read))) == (PLAIN.ids, ["a", "b"], sorted(edges(PLAIN)))
    assert export(tmp_path / "new.pro", PLAIN).read_bytes() == f"{VERSION_1}% termvote checksum be33abf0\n".encode()


NODES = "at(1,tr,0,a,[2,3,9]).\nat(2,tr,1,a,[]).\nat(3,te,1,a,[]).\n"


def test_the_account_tells_what_was_filled_in_or_left_out(tmp_path):
    (tmp_path / "g.pro").write_text(f":- dynamic at/5.\n{NODES}edge(1,2,t,3).\nedge(1,9,t,1).\nnode_type(8,a).\n")
    graph = read_fact_graph(tmp_path / "g.pro")
    assert (edges(graph), graph.dropped["unknown"]) == ([(0, 1, "t", 3), (0, 2, "", 1)], 1)
    for words in ("g.pro", "`:- dynamic at/5.`", "no at/5: 1", "without a type: 1", "count as 1: 1"):
        assert words in " ".join(graph.account)


@pytest.mark.parametrize(
    ("fact", "message"),
    [
        ("edge(2,1,t,1).", "node 2's at/5 lacks 1"),
        ("edge(1,2,t,heavy).", "finite number"),
        ("edge(1,2,t,1e999).", "finite number"),
        ("edge(1,2).", "four arguments"),
        ("node_type(1,b).", "already has the type 'a'"),
        ("node_type(2,f(x)).", "expected an atom"),
    ],
)
def test_a_wrong_extra_fact_names_its_line(tmp_path, fact, message):
    (tmp_path / "g.pro").write_text(f"{NODES}node_type(1,a).\n{fact}\n")
    with pytest.raises(InputError, match=f"line 5.*{message}"):
        read_fact_graph(tmp_path / "g.pro")


@pytest.mark.parametrize("filling", [b" ", b"\n", b":- a.\n"])
@pytest.mark.parametrize("use", [read_fact_graph, lambda path: export(path, PLAIN)], ids=["read", "export"])
def test_nothing_is_unpacked_past_the_limit(tmp_path, monkeypatch, filling, use):
    megabyte = 1_000_000
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", 10 * megabyte)
    monkeypatch.setattr(stretches, "MAX_CLAUSE_BYTES", megabyte)
    path = tmp_path / "bomb.pro.gz"
    path.write_bytes(gzip.compress(VERSION_1.encode()) + gzip.compress(filling * (megabyte // len(filling))) * 500)
    tracemalloc.start()
    with pytest.raises(InputError, match="unpacks to more than"):
        use(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50 * megabyte


@pytest.mark.parametrize(("text", "message"), [(" " * 300, "a line"), ("/*" + "\n" * 300, "a clause or a comment")])
def test_one_line_or_clause_has_a_limit(tmp_path, monkeypatch, text, message):
    for module, name in ((stretches, "MAX_CLAUSE_BYTES"), (facts, "MAX_CLAUSE_BYTES"), (facts, "BLOCK_BYTES")):
        monkeypatch.setattr(module, name, 70)
    (tmp_path / "g.pro").write_text(NODES + text)
    with pytest.raises(InputError, match=message):
        read_fact_graph(tmp_path / "g.pro")
