import pickle
import subprocess
import sys
from collections import Counter
from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from symbolic import InputError, Term, Voter, parse_term, read_facts
from symbolic.core import kernels
from symbolic.paper.ballots import STEPS
from symbolic.similarities import NAMES
from tests.shared import shared_path
from tests.symbolic import twins

TERMS = [parse_term(term) for term in ["f(a,b)", "f(a,c)", "g(d)", "f(a,b,c)", "h"]]
EDGES, LABELS = [[3, 3, 3], [0, 1, 2]], [5, 2, 2, -1, -1]


def fit_as_the_paper(facts, **settings):
    """Return a voter that knows the training and validation labels, and the test nodes."""
    known = np.where(facts.splits == 2, -1, facts.labels)
    voter = Voter(**settings).fit(facts.terms, facts.edge_index, known, valid=facts.splits == 1)
    return voter, np.flatnonzero(facts.splits == 2)


@pytest.mark.parametrize("sim", twins.THRESHOLDS)
def test_cora_predictions_match_the_original(sim, reference, cora_facts):
    rows, settings = reference("cora_predictions.tsv"), ("neighbors", "max_neighbors", "peers_per_label")
    assert len(rows) == 4 * 599
    for (neighbors, cap, peers), group in groupby(rows, lambda row: [row[name] for name in settings]):
        expected = {row["id"]: int(row[sim]) for row in group}
        voter, test = fit_as_the_paper(
            cora_facts, sim=sim, neighbors=neighbors, max_neighbors=int(cap), peers_per_label=int(peers)
        )
        assert {cora_facts.ids[node]: label for node, label in zip(test, voter.predict(test), strict=True)} == expected


@pytest.mark.parametrize(
    ("sim", "content"),
    [("node_jaccard", 599), ("shared_path", 583), ("forest_path", 554), ("termlet", 547), ("edge_jaccard", 536)],
)
def test_cora_limits_match_the_original(sim, content, cora_facts):
    voter, test = fit_as_the_paper(cora_facts, sim=sim)
    assert voter.limits(test, cora_facts.labels[test]) == {"network": 442 / 599, "content": content / 599}


def test_the_papers_figures_on_the_real_graph(tmp_path):
    path = tmp_path / "arxiv.pro"
    subprocess.run([sys.executable, shared_path("tools", "arxiv_facts.py"), path, "--no-text"], check=True)
    facts = read_facts(path)
    voter, test = fit_as_the_paper(facts, sim="mock")
    assert ((voter.predict(test) == facts.labels[test]).sum(), len(test)) == (32_669, 48_603)
    assert voter.limits(test, facts.labels[test])["network"] == 41_028 / 48_603


@given(
    terms=st.lists(twins.random_terms(st.sampled_from("abcdefg"), 4), min_size=8, max_size=8),
    edges=st.lists(st.tuples(st.integers(0, 2), st.integers(0, 7)), max_size=16),
    y=st.lists(st.sampled_from([-1, 0, 1, 7]), min_size=6, max_size=6).map(lambda y: [*y, 1, 0]),
    sim=st.sampled_from(list(twins.THRESHOLDS)),
    rules=st.tuples(st.sampled_from(["any", "diverse", "none"]), st.integers(0, 4), st.integers(0, 3)),
)
def test_votes_and_explanations_match_the_plain_twin(terms, edges, y, sim, rules):
    voter = Voter(sim, *rules).fit(terms, np.array(edges, int).T, y)
    expected = [twins.vote(node, terms, edges, y, sim, *rules) for node in range(8)]
    votes = voter.vote()
    assert [(label, STEPS[step]) for label, step in zip(votes.labels, votes.steps, strict=True)] == expected
    assert [(why.label, why.step) for why in map(voter.explain, range(8))] == expected


def test_known_nodes_score_no_better_than_chance_on_noise():
    random = np.random.default_rng(0)
    terms, y = [Term.of(*map(str, words)) for words in random.integers(2000, size=(200, 6))], np.arange(200) % 2
    assert np.mean(Voter(peers_per_label=100).fit(terms, [], y).predict() == y) < 0.6


@pytest.mark.parametrize("sim", ["mock", "node_jaccard", "tfidf", "shared_path"])
def test_a_known_node_is_answered_as_if_its_label_were_hidden(sim):
    terms = [parse_term(term) for term in ["f(a,b)", "g(c)", "f(a,d)", "h(e)", "f(b,c)", "g(a)", "i", "j(k,l)"]]
    truth = np.array([0, 0, 0, 0, 1, 1, 1, 2])

    def answers(y, node):
        voter = Voter(sim, peers_per_label=2).fit(terms, [[0], [0]], y, valid=[0])
        why = voter.explain(node)
        votes = [column[node] for column in voter.vote()]
        return votes, why.ballots, why.margin, why.runner_up, voter.limits([node], truth[[node]])

    for node in range(8):
        assert answers(truth, node) == answers(np.where(np.arange(8) == node, -1, truth), node)


@pytest.mark.parametrize("sim", NAMES)
def test_ballots_add_up_to_the_margin(sim, cora_facts):
    voter, test = fit_as_the_paper(cora_facts, sim=sim)
    for node, label in zip(test[:20], voter.predict(test[:20]), strict=True):
        why, sums = voter.explain(node), Counter()
        for ballot in why.ballots:
            sums[ballot.label] += ballot.weight
            assert bool(ballot.shared) == (sim != "mock")
            if sim in twins.THRESHOLDS and node in test[:3]:  # the twin is slow
                pair = cora_facts.terms[node], cora_facts.terms[ballot.node]
                assert ballot.weight == pytest.approx(twins.score(*pair, sim))
        assert why.label == label
        best, second, *_ = sorted([*sums.values(), 0], reverse=True)
        assert why.margin == sums[why.label] - sums[why.runner_up] == best - second


def test_an_explanation_in_words():
    voter = Voter().fit(TERMS, EDGES, LABELS)
    assert voter.explain(3).describe(list("pqrst"), list("UVWXYZ")).splitlines() == [
        "s is Z, decided by its neighbors; the runner-up is W; the margin is 0.",
        "  p votes Z with 0.75, sharing f, a, b",
        "  q votes W with 0.75, sharing f, a, c",
    ]
    assert (
        str(voter.explain(4)) == "4 is 2, decided by the majority of known nodes; the runner-up is 5; the margin is 1."
    )
    assert voter.vote([3, 4]).confidence.tolist() == [1 / 2, 2 / 3]


@pytest.mark.parametrize("sim", NAMES)
def test_the_thread_count_changes_nothing(sim, cora_facts, monkeypatch):
    answers = []
    for threads in (1, 3):
        monkeypatch.setattr(kernels, "thread_count", lambda threads=threads: threads)
        answers.append(fit_as_the_paper(cora_facts, sim=sim)[0].vote())
    np.testing.assert_array_equal(*answers)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Voter(neighbors="all"), "any, diverse, none"),
        (lambda: Voter(max_neighbors=-1), "max_neighbors"),
        (lambda: Voter(max_neighbors=None), "whole number"),
        (lambda: Voter(depth=2), "unknown option 'depth'"),
        (lambda: Voter().predict([0]), "call fit"),
        (lambda: Voter().fit(TERMS, EDGES, LABELS[:-1]), "one label for each of the 5 terms"),
        (lambda: Voter().fit(TERMS, EDGES, [-1] * 5), "at least one"),
        (lambda: Voter().fit(TERMS, EDGES, [0.5] * 5), "integers"),
        (lambda: Voter().fit(TERMS, np.transpose(EDGES), LABELS), r"\[2, edges\]"),
        (lambda: Voter().fit(TERMS, [[0], [5]], LABELS), "edge_index names node 5"),
        (lambda: Voter().fit(TERMS, EDGES, LABELS).predict([-1]), "names node -1"),
        (lambda: Voter().fit(TERMS, EDGES, LABELS).predict([True]), "1 entries for 5 nodes"),
    ],
)
def test_bad_input_names_the_cause(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_mask_of_integers_is_a_mask_and_a_used_voter_pickles():
    voter = Voter().fit(TERMS, EDGES, LABELS)
    assert voter.predict([0, 0, 0, 1, 1]).tolist() == [5, 2]
    assert pickle.loads(pickle.dumps(voter)).predict([3, 4]).tolist() == [5, 2]
