import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from symbolic import InputError, most_similar, parse_term
from symbolic.core import kernels
from symbolic.search import nearest as search
from symbolic.similarities import NAMES, make_similarity
from tests.symbolic.twins import random_terms, score_all

REAL = [name for name in NAMES if name != "mock"]
PATHS = ["shared_path", "forest_path"]


def rows(matrix):
    parts = [slice(*matrix.indptr[row : row + 2]) for row in range(matrix.shape[0])]
    return [list(zip(matrix.indices[part].tolist(), matrix.data[part].tolist(), strict=True)) for part in parts]


def every_pair(terms, k, sim):
    measure, everyone = make_similarity(sim, terms), range(len(terms))
    scores = score_all(measure, everyone, everyone)
    np.fill_diagonal(scores, 0)
    best = np.argsort(-scores, axis=1, kind="stable")[:, :k].tolist()
    return [[(j, scores[i, j]) for j in best[i] if scores[i, j] > measure.threshold] for i in everyone]


@pytest.mark.parametrize("sim", REAL)
@given(terms=st.lists(random_terms(max_leaves=4), max_size=12), k=st.integers(1, 4))
def test_small_collections_full_of_ties(sim, terms, k):
    assert rows(most_similar(terms, k, sim)) == every_pair(terms, k, sim)


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("sim", REAL)
def test_cora_matches_scoring_every_pair(sim, threads, cora_facts, monkeypatch):
    monkeypatch.setattr(kernels, "thread_count", lambda: threads)
    monkeypatch.setattr(search, "_TILE", 96)
    terms = cora_facts.terms[: 300 if sim in PATHS else 1000]
    assert rows(most_similar(terms, 10, sim, exact=True)) == every_pair(terms, 10, sim)


@pytest.mark.parametrize("sim", PATHS)
def test_the_shortlist_finds_nearly_all_with_their_true_scores(sim, cora_facts):
    terms = cora_facts.terms[:800]
    found, exact = rows(most_similar(terms, 10, sim)), every_pair(terms, 10, sim)
    assert sum(len(set(ours) & set(true)) for ours, true in zip(found, exact, strict=True)) > 0.9 * 8000


def test_queries_in_prolog_syntax():
    facts = ["likes(ann,tea)", "owns(bob,car)", parse_term("likes(bob,tea)")]
    assert rows(most_similar(facts, 2, queries="likes(bob,tea)")) == [[(2, 1.0), (0, 0.5)]]
    assert most_similar(facts, queries=["car", "sun"]).toarray().tolist() == [[0, 1 / 3, 0], [0, 0, 0]]


@pytest.mark.parametrize(("settings", "message"), [({"k": 0}, "k must be"), ({"sim": "mock"}, "all pairs alike")])
def test_bad_settings_name_the_cause(settings, message):
    with pytest.raises(InputError, match=message):
        most_similar(["a", "b"], **settings)


def test_queries_do_not_affect_each_other():
    facts = ["likes(ann,tea)", "owns(bob,car)", "likes(bob,coffee)"]
    alone, among = (most_similar(facts, sim="tfidf", queries=["likes(bob,tea)", *["tea(x)"] * n]) for n in (0, 30))
    assert len(rows(alone)[0]) == 3
    assert rows(alone)[0] == rows(among)[0]
