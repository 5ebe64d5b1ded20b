import numpy as np
import pytest
from scipy import sparse

from symbolic.content.bag_of_words import is_bag_of_words, terms_from_bag_of_words
from symbolic.core.errors import InputError


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix, sparse.coo_array])
def test_each_filled_column_is_an_atom(form):
    x = form(np.array([[0, 0, 0], [0.2, 0, 3], [0, 0, 0], [0, 1, 0], [0, 0, 0]]))
    expected = ["text_term", "text_term(w0,w2)", "text_term", "text_term(w1)", "text_term"]
    assert list(map(str, terms_from_bag_of_words(x))) == expected


@pytest.mark.parametrize("x", [np.eye(3, dtype=bool), np.eye(3) / 3, np.array([[2, 1], [0, 1]])])
def test_counts_and_weights_are_words(x):
    assert is_bag_of_words(x)


@pytest.mark.parametrize(
    "x", [-np.eye(3), np.full((3, 3), 0.3), np.ones((3, 1)), np.zeros((3, 3)), np.diag([1, np.nan, 1]), np.arange(3)]
)
def test_other_features_are_refused(x):
    assert not is_bag_of_words(x)
    with pytest.raises(InputError, match="not a bag of words"):
        terms_from_bag_of_words(x)
