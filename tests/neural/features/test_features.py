import numpy as np
import pytest

from neural.baselines.runner import lsa_features
from neural.features.tfidf import linear_vectors, lsa
from symbolic import parse_term
from symbolic.similarities import Options
from symbolic.similarities.tfidf import Tfidf, name_key
from symbolic.terms import TermStore


def topical_texts(count=300):
    random = np.random.default_rng(0)
    return [" ".join(f"topic{node % 3}word{word}" for word in random.integers(90, size=12)) for node in range(count)]


def store(*terms):
    return TermStore.of(map(parse_term, terms))


def test_lsa_has_128_centred_dimensions_that_keep_topics_together():
    x = lsa(topical_texts())
    assert (x.shape, x.dtype) == ((300, 128), np.float32)
    np.testing.assert_allclose(x.mean(axis=0), 0, atol=1e-4)
    assert x.std() == pytest.approx(1, rel=1e-4)
    closeness = x @ x.T - 1e9 * np.eye(len(x))
    np.testing.assert_array_equal(closeness.argmax(axis=1) % 3, np.arange(300) % 3)


def test_lsa_reads_the_symbols_of_terms():
    x = lsa(store("t(a(b))", "t(b,a)", "t(c(d))", "t(d,c,unique)"))
    np.testing.assert_allclose(x[[0, 2]], x[[1, 3]], atol=1e-5)
    assert x[0] @ x[2] < 0


@pytest.mark.parametrize("content", [["", "", ""], ["the of", "a", "!"], ["one", "word", "each"], store("t", "t", "t")])
def test_content_that_tells_no_nodes_apart_gives_a_constant(content):
    np.testing.assert_array_equal(lsa(content), np.ones((3, 1)))


@pytest.mark.parametrize(
    "content",
    [["dog bites man", "man bites dog"] * 2, store(*["t(dog(man))", "t(man(dog))"] * 2)],
    ids=["words", "terms"],
)
def test_linear_vectors_tell_the_same_words_apart_by_their_pairs(content):
    vectors = linear_vectors(content)
    cosines = (vectors @ vectors.T).toarray()[0]
    assert cosines[2] == pytest.approx(1)
    assert 0.3 < cosines[1] < 0.8


def test_each_argument_is_paired_with_its_own_functor():
    terms = store("f(a,g(b,c),d)", "x", "h(i(j))")
    keys = Tfidf(terms, Options()).occurrences(np.arange(3)).keys
    names = [name_key(terms.symbols, key) for key in keys]
    pairs = sorted(name.replace(" → ", "") for name in names if "→" in name)
    assert pairs == ["fa", "fd", "fg", "gb", "gc", "hi", "ij"]


def test_lsa_is_computed_once_for_each_collection(tmp_path, monkeypatch):
    calls = []
    monkeypatch.setattr("neural.features.tfidf.lsa", lambda texts: calls.append(texts) or lsa(texts))
    texts, edited = topical_texts(30), [*topical_texts(29), "topic0word1"]
    results = [lsa_features(each, tmp_path) for each in (texts, edited, texts)]
    assert calls == [texts, edited]
    np.testing.assert_array_equal(results[0], results[2])
