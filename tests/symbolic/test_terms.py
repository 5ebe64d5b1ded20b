import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from symbolic import InputError, Term, TermStore
from symbolic.core.storage import load_arrays, save_arrays
from symbolic.terms import MAX_TERM_SYMBOLS
from tests.symbolic.twins import random_terms

LISTS = st.lists(random_terms(st.text(max_size=2), 5), max_size=4)


@given(LISTS, LISTS)
def test_a_store_behaves_as_a_list(first, second):
    store, both = TermStore.concatenate([TermStore.of(first), TermStore.of(second)]), first + second
    assert list(store) == both
    assert list(store[::-2]) == both[::-2]
    assert len(set(store.symbols)) == len(store.symbols)
    with pytest.raises(IndexError):
        store[len(both)]


def test_an_oversized_term_is_refused():
    with pytest.raises(InputError, match="the limit is 50,001"):
        TermStore.of([Term.of("f", *["a"] * MAX_TERM_SYMBOLS)])


def test_a_damaged_file_gives_the_same_store_or_none(tmp_path):
    store, path = TermStore.of([Term.of("f", "é\0", Term.of("g", "b"))]), tmp_path / "terms.npz"
    names = store.to_arrays()
    save_arrays(path, names)
    assert TermStore.from_arrays(load_arrays(path, *names)) == store
    whole = path.read_bytes()
    for at in range(0, len(whole), 3):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 0x11]) + whole[at + 1 :]):
            path.write_bytes(damaged)
            arrays = load_arrays(path, *names)
            assert arrays is None or TermStore.from_arrays(arrays) == store


def test_a_store_is_indexed_like_an_array():
    store = TermStore.of(map(Term.of, "abc"))
    for index in (np.array([True, False, True]), [0, -1], np.array([-3, 2])):
        assert [term.head for term in store[index]] == ["a", "c"]
    assert (len(store[[]]), store[np.int64(1)]) == (0, Term.of("b"))


def test_a_number_is_the_symbol_that_spells_it():
    assert Term.of("age", "ann", 12) == Term.of("age", "ann", "12")
    with pytest.raises(InputError, match="not a list"):
        Term.of("f", ["a"])
