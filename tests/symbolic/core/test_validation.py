"""Containers that could be misread, at every public call that takes a sequence."""

import numpy as np
import pandas as pd
import pytest

from symbolic import DiffusionVoter, InputError, TermStore, Voter, most_similar, parse_term, terms_from_text

TERMS = TermStore.of(map(parse_term, ["t(cat,fur)", "t(car,road)", "t(cat)", "t(road)"]))
EDGES, Y = [[2, 3], [0, 1]], [0, 1, -1, -1]
both_voters = pytest.mark.parametrize("kind", [Voter, DiffusionVoter])


@pytest.fixture(scope="module", params=[Voter, DiffusionVoter])
def voter(request):
    return request.param().fit(TERMS, EDGES, Y)


def backwards(values, **settings):
    return pd.Series(values, index=range(len(values))[::-1], **settings)


@pytest.mark.parametrize("call", [terms_from_text, most_similar, lambda some: most_similar(["a"], queries=some)])
@pytest.mark.parametrize(
    ("values", "message"),
    [(pd.DataFrame({"text": ["a", "b"]}), "a table"), ({"id": "a"}, "a mapping"), ({"a", "b"}, "a set")],
)
def test_a_container_without_positions_is_refused(call, values, message):
    with pytest.raises(InputError, match=message):
        call(values)


def test_terms_in_a_set_are_refused():
    with pytest.raises(InputError, match="terms is a set"):
        Voter().fit(set(TERMS), EDGES, Y)


@both_voters
@pytest.mark.parametrize(
    "y",
    [
        np.ma.array([0, 1, 7, 7], mask=[0, 0, 1, 1]),
        np.ma.array([0, 1, 7, 7], np.uint8, mask=[0, 0, 1, 1]),
        backwards([0, 1, None, None], dtype="Int64"),
        backwards([0, 1, None, None], dtype="category"),
        [0, 1, None, pd.NA],
        [0, 1, np.nan, -1],
    ],
)
def test_a_missing_label_is_not_known(kind, y):
    assert kind().fit(backwards(list(TERMS)), EDGES, y).predict([2, 3]).tolist() == [0, 1]


@both_voters
@pytest.mark.parametrize(
    ("edges", "y", "message"),
    [
        (EDGES, [1, -1, 1, -1], "only one label is known in y, 1;"),
        (EDGES, ["0", "1", None, None], "number the labels"),
        (EDGES, dict(enumerate(Y)), "y is a mapping"),
        (np.ma.array(EDGES, mask=[[0, 1], [0, 1]]), Y, "edge_index has masked entries"),
        (pd.DataFrame({"source": [2, 3], "target": [0, 1]}), Y, "a row for each edge"),
        ([[2, 3], [0]], Y, "equal rows"),
    ],
)
def test_a_graph_that_would_be_misread_is_refused(kind, edges, y, message):
    with pytest.raises(InputError, match=message):
        kind().fit(TERMS, edges, y)


@pytest.mark.parametrize("mask", [[0, 1, 1], np.array([1, 0, 0, 1, 0], np.uint8), backwards([0, 0, 1], dtype="Int64")])
def test_a_mask_of_another_length_is_refused(voter, mask):
    for call in (voter.predict, TERMS.__getitem__, lambda valid: Voter().fit(TERMS, EDGES, Y, valid)):
        with pytest.raises(InputError, match=f"{len(mask)} entries for 4 nodes"):
            call(mask)


def test_a_mask_of_integers_picks_terms_as_it_picks_nodes(voter):
    assert TERMS[np.array([0, 0, 1, 1], np.uint8)] == TERMS[2:]
    assert TERMS[[1, 0]] == TERMS[1::-1]
    assert voter.predict(backwards([0, 0, 1, 1])).tolist() == [0, 1]
    with pytest.raises(InputError, match="nodes has masked entries"):
        voter.predict(np.ma.array([2, 3], mask=[0, 1]))


@pytest.mark.parametrize("truth", [["0", "1"], [0, -1], np.ma.array([0, 1], mask=[0, 1]), [[0, 1]]])
def test_limits_needs_a_numbered_label_for_each_node(truth):
    with pytest.raises(InputError, match="label"):
        Voter().fit(TERMS, EDGES, Y).limits([2, 3], truth)


def test_names_are_read_by_position_or_from_a_dict(voter):
    why = voter.explain(3)
    expected = why.describe(list("abcd"), ["pet", "car"])
    assert expected.startswith("d is car")
    assert why.describe(backwards(list("abcd")), backwards(["pet", "car", "not yet seen"])) == expected
    assert why.describe(dict(enumerate("abcd")), {1: "car", 0: "pet"}) == expected


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ({"ids": list("abcde")}, "5 entries for 4 nodes"),
        ({"ids": list("ab")}, "2 entries for 4 nodes"),
        ({"ids": pd.DataFrame({"id": list("abcd")})}, "ids is a table"),
        ({"label_names": ["pet"]}, "each label from 0 to 1"),
        ({"label_names": ["pet", "pet", "car", "car"]}, "an entry for each node"),
        ({"label_names": {"pet": 0, "car": 1}}, "no key"),
        ({"label_names": {"pet", "car"}}, "label_names is a set"),
    ],
)
def test_names_that_do_not_fit_are_refused(voter, names, message):
    with pytest.raises(InputError, match=message):
        voter.explain(3).describe(**names)
