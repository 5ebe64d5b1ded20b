import numpy as np
import pytest

from harness.api import configure
from harness.data.graph import Graph
from harness.data.parsing import ParserConfig, graph_terms
from harness.methods.inputs import Inputs
from symbolic import InputError, TermStore, parse_term


def graph(**content):
    return Graph("pair", ["a", "b"], np.zeros((2, 0), np.int64), np.array([0, 1]), ["x", "y"], **content)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ({"terms": TermStore.of([parse_term("f(a)"), parse_term("b")]), "load_texts": pytest.fail}, ["f(a)", "b"]),
        ({"load_texts": lambda: ["Neural nets", ""]}, ["text_term(net(neural))", "text_term"]),
        ({}, ["text_term", "text_term"]),
    ],
)
def test_own_terms_come_before_text_and_text_before_bare_roots(content, expected, tmp_path):
    inputs = Inputs(graph(**content), tmp_path, lambda graph: graph_terms(graph, ParserConfig(), tmp_path), None)
    assert list(map(str, inputs.terms)) == expected


def test_an_overlong_text_is_named_by_its_node(tmp_path):
    with pytest.raises(InputError, match="the text of node 'b' has 2,000,000 characters"):
        graph_terms(graph(load_texts=lambda: ["", "x " * 1_000_000]), ParserConfig(), tmp_path)


@pytest.mark.parametrize(
    ("overrides", "name"),
    [
        ([], "phrases"),
        (["parser=spacy"], "spacy"),
        (["data=arxiv"], "stanza"),
        (["data=arxiv", "parser=phrases"], "phrases"),
    ],
)
def test_arxiv_defaults_to_stanza(overrides, name):
    assert configure(overrides).parser.name == name
