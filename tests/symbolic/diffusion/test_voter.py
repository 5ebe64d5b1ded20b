import os
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symbolic import DiffusionVoter, InputError, Term, Voter, parse_term
from symbolic.diffusion import constants
from tests.benchmarks.accuracy_diffusion import calibration_error
from tests.benchmarks.measure import run_process
from tests.shared import shared_path
from tests.symbolic.diffusion.graphs import accuracy, each, first, planted

NO_EDGES = np.empty((2, 0), int)


def test_it_is_accurate_and_calibrated_on_cora(cora_facts):
    known, rest = np.where(cora_facts.splits == 0, cora_facts.labels, -1), cora_facts.splits != 0
    voter = DiffusionVoter().fit(cora_facts.terms, cora_facts.edge_index, known)
    right = voter.predict(rest) == cora_facts.labels[rest]
    papers = Voter().fit(cora_facts.terms, cora_facts.edge_index, known).predict(rest) == cora_facts.labels[rest]
    assert right.mean() > max(0.88, papers.mean() + 0.1)
    assert calibration_error(voter.confidence(rest), right) < 0.05
    np.testing.assert_array_equal(voter.confidence(rest), voter.predict_proba(rest).max(1))


def test_links_alone_and_content_alone_are_enough():
    terms, edges, labels = planted(words=0.6)
    assert accuracy(terms, NO_EDGES, labels) > 0.85
    assert accuracy([Term.of("text")] * len(labels), edges, labels) > 0.85


def test_random_links_do_no_harm():
    terms, edges, labels = planted(words=0.5, links=0, degree=10)
    assert accuracy(terms, edges, labels) > accuracy(terms, NO_EDGES, labels) - 0.03


@pytest.mark.parametrize("mirrored", [False, True])
def test_links_between_different_labels_help(mirrored):
    terms, edges, labels = planted(classes=5, step=1, links=0.9)
    edges = np.hstack([edges, edges[::-1]]) if mirrored else edges
    assert accuracy(terms, edges, labels) > accuracy(terms, NO_EDGES, labels) + 0.25


def test_it_follows_the_unknown_nodes_mix_of_labels():
    terms, _, labels = planted(2000, classes=2, words=0.4, mix=[0.85, 0.15])
    known = each(100, labels)
    assert DiffusionVoter().fit(terms, NO_EDGES, known).predict_proba(known < 0)[:, 0].mean() > 0.75


def test_it_finds_the_mix_of_labels_that_sets_the_unknown_nodes_links_apart():
    terms, edges, labels = planted(4000, words=0.2, links=0.6, mix=[0.85, 0.05, 0.05, 0.05])
    known = each(50, labels)
    voter = DiffusionVoter().fit(terms, edges, known)
    assert voter.predict_proba(known < 0)[:, 0].mean() == pytest.approx(np.mean(labels[known < 0] == 0), abs=0.07)
    assert calibration_error(voter.confidence(known < 0), voter.predict(known < 0) == labels[known < 0]) < 0.05


@pytest.mark.parametrize("judged", [100, 10_000], ids=["later folds replayed", "all folds at once"])
def test_a_known_node_never_sees_its_own_label(judged, monkeypatch):
    monkeypatch.setattr(constants, "MOST_JUDGED", judged)
    terms, edges, labels = planted(1000, words=0, links=0)
    voter = DiffusionVoter().fit(terms, edges, first(800, labels))
    assert np.mean(voter.predict(range(800)) == labels[:800]) < 0.33
    assert voter.confidence().mean() < 0.4


def test_replayed_folds_are_as_accurate_as_the_unknown_nodes(monkeypatch):
    monkeypatch.setattr(constants, "MOST_JUDGED", 300)
    terms, edges, labels = planted(2000)
    right = DiffusionVoter().fit(terms, edges, first(1000, labels)).predict() == labels
    assert right[:1000].mean() == pytest.approx(right[1000:].mean(), abs=0.03)


def test_threads_change_no_bit_and_torch_stays_out():
    script = f"""
import hashlib, sys, numpy as np
from symbolic import DiffusionVoter, read_facts
from symbolic.core import products
from symbolic.diffusion import largest
products.ROWS_PER_PIECE = largest.ROWS_PER_PIECE = 100
facts = read_facts({str(shared_path("reference", "cora.pro.gz"))!r})
voter = DiffusionVoter().fit(facts.terms, facts.edge_index, np.where(facts.splits == 0, facts.labels, -1))
assert "torch" not in sys.modules
print(hashlib.sha256(voter.predict_proba().tobytes()).hexdigest())
"""
    names = ("NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")
    one, three = (run_process(sys.executable, "-c", script, env=os.environ | dict.fromkeys(names, n))[2] for n in "13")
    assert one == three != ""


def test_one_node_of_each_label_is_enough_and_labels_may_have_gaps():
    terms = map(parse_term, ["t(cat,fur)", "t(car,road)", "t(cat)", "t(road)", "t", "t"])
    voter = DiffusionVoter().fit(terms, [[4, 5], [0, 1]], [2, 7, -1, -1, -1, -1])
    assert voter.predict([2, 3, 4, 5]).tolist() == [2, 7, 2, 7]
    assert np.flatnonzero(voter.predict_proba().sum(0)).tolist() == [2, 7]


def test_without_evidence_the_most_common_label_wins():
    voter = DiffusionVoter().fit([Term.of("t")] * 8, [], [0, 1, 1, 1, 1, 2, -1, -1])
    assert voter.predict([6, 7]).tolist() == [1, 1]


@st.composite
def tiny_graphs(draw):
    labels = draw(st.lists(st.integers(-1, 3), min_size=2, max_size=7).filter(lambda y: len(set(y) - {-1}) > 1))
    texts = st.lists(st.sampled_from("abc"), max_size=3)
    node = st.integers(0, len(labels) - 1)
    edges = np.array(draw(st.lists(st.tuples(node, node), max_size=10)), int).reshape(-1, 2).T
    return [Term.of("t", *draw(texts)) for _ in labels], edges, labels


@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")  # those come from earlier tests' garbage
@settings(max_examples=80)
@given(tiny_graphs())
def test_any_tiny_graph_gets_probabilities_and_explanations(graph):
    voter, labels = DiffusionVoter().fit(*graph), graph[2]
    np.testing.assert_allclose(voter.predict_proba().sum(1), 1, atol=1e-5)
    assert set(voter.predict().tolist()) <= set(labels) - {-1}
    assert voter.explain(0).label == voter.predict([0])[0]
    assert voter.predict([]).shape == voter.confidence([]).shape == (0,)


def test_mistakes_are_named():
    terms, edges, labels = planted(20)
    with pytest.raises(InputError, match="call fit"):
        DiffusionVoter().predict()
    with pytest.raises(InputError, match="one label for each"):
        DiffusionVoter().fit(terms, edges, labels[:5])
    with pytest.raises(InputError, match="node 20"):
        DiffusionVoter().fit(terms, edges, labels).explain(20)


@pytest.mark.parametrize("kind", [Voter, DiffusionVoter])
def test_only_one_whole_node_is_explained(kind):
    voter = kind().fit(*planted(20))
    assert voter.explain(np.array([2])).node == 2
    for node, cause in [(2.7, "integers"), ([1, 2], "one node")]:
        with pytest.raises(InputError, match=cause):
            voter.explain(node)
