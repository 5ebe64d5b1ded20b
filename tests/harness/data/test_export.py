import gzip
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from harness.data import export
from harness.data.export import export_facts
from harness.data.graph import Graph
from harness.data.sources.facts import read_fact_graph
from harness.data.sources.labels import number_labels
from harness.data.split import SplitConfig, make_split
from symbolic.core.errors import InputError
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


@pytest.mark.parametrize("change", [(b'"version": 1', b'"version": 3'), (b'"labels"', b'"lab')])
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


EDITS = {
    "a program": lambda _: b"parent(tom, bob).\n",
    "a Perl script": lambda _: b"#!/usr/bin/perl\nprint 1;\n",
    "an empty file": lambda _: b"",
    "a user's facts": lambda _: b"at(1,tr,0,a,[]).\n",
    "a rule": lambda content: content + b"trained(Id) :- at(Id,tr,_,_,_).\n",
    "a last comment": lambda content: content + b"% checked\n",
    "a first comment": lambda content: b"% checked\n" + content,
    "a comment below the names": lambda content: content.replace(b":- encoding", b"% checked\n:- encoding"),
    "a remark among the names": lambda content: content.replace(b'{"version"', b'{"by": "me", "version"'),
    "a directive": lambda content: content.replace(b"% at(", b":- dynamic at/5.\n% at("),
    "a corrected label": lambda content: content.replace(b",tr,2,", b",tr,1,", 1),
    "a fact removed": lambda content: re.sub(rb"at\('1e5'.*\n", b"", content),
    "a link to no node": lambda content: content.replace(b",[]).", b",[99]).", 1),
}


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("name", ["graph.pl", "graph.pro.gz"])
def test_only_an_unedited_export_is_replaced(tmp_path, name, edit):
    path = tmp_path / name
    exported(path, NUMBERED)
    graph = exported(path, NAMED)
    assert read_fact_graph(path).label_names == graph.label_names

    pack, unpack = (gzip.compress, gzip.decompress) if name.endswith(".gz") else (bytes, bytes)
    path.write_bytes(edited := pack(EDITS[edit](unpack(path.read_bytes()))))
    for labels in (NAMED, NUMBERED):
        with pytest.raises(InputError, match="not an export of termvote's, or it has been edited"):
            exported(path, labels)
    assert path.read_bytes() == edited
    assert list(tmp_path.iterdir()) == [path]


def test_an_export_without_a_checksum_opens_and_is_kept(tmp_path):
    path = tmp_path / "graph.pro"
    graph = exported(path, NAMED)
    path.write_bytes(unsealed := path.read_bytes().rpartition(b"% termvote checksum")[0])
    assert_same(read_fact_graph(path), graph, SPLIT, TERMS)
    exported(path, NAMED)
    with pytest.raises(InputError, match="Move it away"):
        exported(path, NUMBERED)
    assert path.read_bytes() == unsealed


def test_an_export_goes_through_a_symbolic_link(tmp_path):
    exported(tmp_path / "graph.pro", NUMBERED)
    (tmp_path / "latest.pro").symlink_to("graph.pro")
    graph = exported(tmp_path / "latest.pro", NAMED)
    assert (tmp_path / "latest.pro").is_symlink()
    assert read_fact_graph(tmp_path / "graph.pro").label_names == graph.label_names


@pytest.mark.parametrize("link", [None, Path.symlink_to, Path.hardlink_to])
def test_the_runs_own_input_is_kept(cli, small_graph, tmp_path, link):
    assert cli(*small_graph, "methods=[]", "export=graph.pro").status == 0
    path, before = tmp_path / "graph.pro", (tmp_path / "graph.pro").read_bytes()
    if link:
        link(tmp_path / "alias.pl", path)
    again = ["data=facts", f"data.path={path}", "methods=[]", f"export={'alias.pl' if link else 'graph.pro'}"]
    assert cli(*again).status == 0
    refused = cli(*again, "split.per_label=5")
    assert refused.status == 1 and "this run's input" in refused.err
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("name", "message"),
    [("mine.pl", "Move it away"), ("graph.txt", "ends in .pro"), ("mine.pl/graph.pro", "not a folder")],
)
def test_a_refusal_comes_before_the_text_is_parsed(cli, small_graph, tmp_path, name, message):
    (tmp_path / "mine.pl").write_text("parent(tom, bob).\n")
    refused = cli(*small_graph, "methods=[voter]", f"export={name}", "cache_dir=cache")
    assert refused.status == 1 and message in refused.err
    assert not list(tmp_path.glob("cache/terms*"))


def test_a_sweep_keeps_each_jobs_export(cli, small_graph, tmp_path):
    sweep = ["-m", *small_graph, "methods=[]", "split.per_label=5"]
    assert cli(*sweep, "split.seed=0,1", "export=graph-${hydra:job.num}.pro").status == 0
    assert cli(*sweep, "symbolic.sim=mock,termlet", "export=same.pro").status == 0
    refused = cli(*sweep, "split.seed=0,1", "export=shared.pro")
    assert refused.status == 1 and "Give each job its own file" in refused.err
    first, second, shared = ((tmp_path / f"{name}.pro").read_bytes() for name in ("graph-0", "graph-1", "shared"))
    assert first == shared != second


def test_a_file_that_appears_during_the_export_is_kept(tmp_path, monkeypatch):
    write_facts = export.write_facts

    def write_second(path, *arguments, **options):
        path.write_text("first.\n")
        write_facts(path, *arguments, **options)

    monkeypatch.setattr(export, "write_facts", write_second)
    with pytest.raises(InputError, match="will not replace"):
        exported(tmp_path / "graph.pro", NAMED)
    assert (tmp_path / "graph.pro").read_text() == "first.\n"
