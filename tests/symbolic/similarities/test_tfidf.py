import math
from collections import Counter, defaultdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symbolic import Term, parse_term, similarity
from symbolic.similarities import make_similarity, tfidf
from tests.symbolic.twins import score_all

symbols = st.sampled_from("abcde")
terms = st.recursive(
    symbols.map(Term.of),
    lambda inner: st.builds(lambda head, args: Term.of(head, *args), symbols, st.lists(inner, min_size=1, max_size=4)),
    max_leaves=10,
)


def occurrences(term, place, step):
    yield term.head, place
    for position, argument in enumerate(term.args):
        yield f"{term.head} → {argument.head}", place + step * position
        yield from occurrences(argument, place + step * position, step)


def plain_vectors(collection):
    bags = [defaultdict(list) for _ in collection]
    for bag, term in zip(bags, collection, strict=True):
        for feature, place in occurrences(term, 0, step=any(argument.args for argument in term.args)):
            bag[feature].append((1 + place / 3) ** -0.4)
    holders = Counter(feature for bag in bags for feature in bag)
    for bag in bags:
        vector = {
            feature: np.mean(found)
            * (1 + math.log(len(found)))
            * (1 + math.log((1 + len(bags)) / (1 + holders[feature])))
            * (0.75 if "→" in feature else 1)
            for feature, found in bag.items()
        }
        yield {feature: weight / math.hypot(*vector.values()) for feature, weight in vector.items()}


@settings(max_examples=50)
@given(st.lists(terms, min_size=1, max_size=6))
def test_vectors_and_scores_match_the_plain_twin(collection):
    measure, expected = make_similarity("tfidf", collection), list(plain_vectors(collection))
    for row, vector in zip(measure.vectors().toarray(), expected, strict=True):
        assert {measure.feature_name(column): row[column] for column in np.flatnonzero(row)} == pytest.approx(
            vector, abs=1e-5
        )
    cosines = [[sum(weight * b.get(feature, 0) for feature, weight in a.items()) for b in expected] for a in expected]
    everyone = np.arange(len(collection))
    np.testing.assert_allclose(score_all(measure, everyone, everyone), cosines, atol=1e-5)


def test_shards_change_nothing(cora_facts, monkeypatch):
    whole = make_similarity("tfidf", cora_facts.terms).vectors()
    monkeypatch.setattr(tfidf, "_SHARD_SYMBOLS", 5000)
    assert (make_similarity("tfidf", cora_facts.terms).vectors() != whole).nnz == 0


def test_a_flat_term_is_a_bag_of_words():
    assert similarity(parse_term("t(a,b,c,d)"), parse_term("t(d,c,b,a)"), "tfidf") == pytest.approx(1)


def test_an_early_symbol_weighs_more_in_a_nested_term():
    measure = make_similarity("tfidf", map(parse_term, ["t(a,f(x),b)", "u(a)", "u(b)"]))
    [[early, late]] = score_all(measure, np.array([0]), np.array([1, 2]))
    assert early > 1.1 * late
