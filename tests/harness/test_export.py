import shutil
import subprocess

import numpy as np
import pytest

from harness.export import export_facts
from harness.graph import Graph
from harness.sources.facts import read_fact_graph
from harness.sources.labels import number_labels
from harness.split import SplitConfig, make_split
from symbolic.errors import InputError
from symbolic.terms import Term, TermStore
from tests.shared import require, shared_path

IDS = ["007", "7", "it's", "Åland\n% x", "-1", "1e5"]
SPLIT = np.array([0, 0, 1, 2, -1, -1], np.int8)
TERMS = TermStore.of(Term.of("text_term", Term.of(name, "図", "[]"), "dynamic") for name in IDS)
EDGES = np.array([[0, 0, 2, 5], [3, 1, 0, 4]])
NAMED = ["Théorie\n:- halt.", "10", "9", "only in test", "left out", ""]
NUMBERED = ["10", "3", "3", "10", "40", ""]


def exported(path, labels):
    graph = Graph("g", IDS, EDGES, *number_labels(labels))
    export_facts(path, graph, SPLIT, TERMS)
    return graph


def assert_same(read, graph, split, terms):
    assert (read.ids, read.label_names, read.terms) == (graph.ids, graph.label_names, terms)
    assert np.array_equal(read.labels, graph.labels)
    assert np.array_equal(read.edge_index, graph.edge_index)
    assert np.array_equal(make_split(read, SplitConfig(seed=3)), split)


@pytest.mark.parametrize("labels", [NAMED, NUMBERED])
@pytest.mark.parametrize("name", ["graph.pro", "graph.pro.gz"])
def test_an_export_reads_back_unchanged(tmp_path, name, labels):
    graph = exported(tmp_path / name, labels)
    assert_same(read_fact_graph(tmp_path / name), graph, SPLIT, TERMS)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_the_reference_facts_survive_an_export(tmp_path):
    graph = read_fact_graph(shared_path("reference", "cora.pro.gz"))
    assert (graph.name, len(graph.ids), graph.label_names) == ("cora", 2995, list("0123456"))
    export_facts(tmp_path / "cora.pro", graph, graph.split, graph.terms)
    assert_same(read_fact_graph(tmp_path / "cora.pro"), graph, graph.split, graph.terms)


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (NAMED, "[tr-2,tr-1,va-0,te-4,none-3,none-none]"),
        (NUMBERED, "[tr-10,tr-3,va-3,te-10,none-40,none-none]"),
    ],
)
def test_prolog_consults_it_without_a_warning(tmp_path, labels, expected):
    require(shutil.which("swipl"), "swipl")
    exported(tmp_path / "graph.pro", labels)
    goal = "consult('graph.pro'), findall(S-L, at(_,S,L,_,_), All), at('007',_,_,_,[C,7]), at(C,te,_,_,_), write(All)"
    run = subprocess.run(["swipl", "-q", "-g", goal, "-t", "halt"], cwd=tmp_path, capture_output=True, text=True)
    assert (run.stdout, run.stderr, run.returncode) == (expected, "", 0)


@pytest.mark.parametrize("change", [(b'"version": 1', b'"version": 2'), (b'"labels"', b'"lab')])
def test_a_note_that_cannot_be_read_is_refused(tmp_path, change):
    path = tmp_path / "graph.pro"
    exported(path, NAMED)
    path.write_bytes(path.read_bytes().replace(*change))
    with pytest.raises(InputError, match="line 1: this note of label names"):
        read_fact_graph(path)


def test_an_export_does_not_replace_a_table(tmp_path):
    (tmp_path / "nodes.csv").write_text("id,label\n")
    with pytest.raises(InputError, match=r"ends in \.pro"):
        exported(tmp_path / "nodes.csv", NAMED)
    assert (tmp_path / "nodes.csv").read_text() == "id,label\n"
