"""What a matrix or a table holds, and the terms that its columns become."""

import re
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from symbolic import InputError, parse_term
from symbolic.content.atoms import with_columns
from symbolic.content.columns import Numbers
from symbolic.content.features import features_from
from symbolic.terms import TermStore


def test_a_table_becomes_terms_that_a_person_can_read():
    table = pd.DataFrame(
        {
            "country": ["es", None, "fr", "es"],
            "views": [10, 2_500_000, np.nan, 20],
            "partner": [True, False, True, True],
            "joined": pd.to_datetime(["2020-01-31", "2021-06-01", "2019-01-01", None]),
        },
        index=[9, 8, 7, 6],
    )
    texts = TermStore.of(map(parse_term, ["t(a(b))", "t", "t(country)", "t"]))
    assert list(map(str, with_columns(texts, features_from(table, 4).columns))) == [
        "t(a(b),country(es),views('10'),partner(true),joined('2020-01-31..2021-06-01'))",
        "t(country(missing),'country=missing',views('20..2500000'),partner(false),joined('2020-01-31..2021-06-01'))",
        "t(country,country(fr),views(missing),'views=missing',partner(true),joined('2019-01-01'))",
        "t(country(es),views('20..2500000'),partner(true),joined(missing),'joined=missing')",
    ]


@pytest.mark.parametrize(
    "values",
    [np.random.default_rng(0).pareto(0.5, 400).round(), np.r_[np.ones(390), np.zeros(10)], 1e9 + np.arange(400) / 1e3],
    ids=["heavy tail", "rare low value", "close together"],
)
def test_each_range_holds_its_node_and_the_finest_tell_the_extremes_apart(values):
    terms = with_columns(TermStore.bare_roots(400), {"v": Numbers(values)})
    atoms = [[atom.head for atom in term.args[0].args] for term in terms]
    for value, ranges in zip(values, atoms, strict=True):
        assert len(set(ranges)) == len(ranges) > 0
        for ends in (name.split("..") for name in ranges):
            assert float(ends[0]) - 1e-3 <= value <= float(ends[-1]) + 1e-3
    assert atoms[values.argmin()][-1] != atoms[values.argmax()][-1]


WIDE = np.eye(100, dtype=np.float32) + np.eye(100, k=1)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize(
    ("x", "parts"),
    [
        (np.eye(5), {"bag"}),
        (WIDE / WIDE.sum(axis=1, keepdims=True), {"bag"}),
        (np.diag([1, 20, 300, 4]), {"columns"}),
        (WIDE * np.arange(100), {"bag", "vector"}),
        (-WIDE, {"vector"}),
    ],
)
def test_no_value_of_a_matrix_is_lost(form, x, parts):
    features = features_from(form(x), len(x))
    found = {"bag": features.bag is not None, "columns": bool(features.columns), "vector": features.vector is not None}
    assert {name for name in found if found[name]} == parts
    if features.vector is not None:
        assert sparse.issparse(features.vector) == (form is sparse.csr_array)


@pytest.mark.parametrize("x", [np.ones((3, 2)), np.ones(4), [["a"]] * 4, {"age": [1, 2]}])
def test_features_that_do_not_fit_are_refused(x):
    with pytest.raises(InputError, match="4"):
        features_from(x, 4)


DAYS = pd.Series(pd.to_datetime(["1970-01-02", None, "1970-01-04"]))


@pytest.mark.parametrize(
    "values",
    [
        DAYS,
        DAYS.dt.date,
        list(DAYS),
        DAYS.dt.tz_localize("UTC"),
        DAYS.astype("date32[pyarrow]"),
        DAYS - pd.Timestamp(0),
        [Decimal(86_400), None, Decimal(259_200)],
        pd.array([86_400, None, 259_200]),
    ],
)
def test_ordered_values_of_any_type_are_numbers(values):
    np.testing.assert_array_equal(features_from({"v": values}, 3).columns["v"].values, [86_400, np.nan, 259_200])


@pytest.mark.parametrize(
    ("x", "cause"),
    [
        ({"v": DAYS[:2]}, "supply 3 entries"),
        ({"v": [1, "?", 2]}, "holds '?'"),
        (pd.DataFrame(np.eye(3), columns=list("aab")), "same name"),
    ],
)
def test_a_table_that_would_be_misread_is_refused(x, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        features_from(x, 3)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_a_count_or_a_gap_in_a_wide_matrix_becomes_a_column(form):
    x = np.hstack([np.eye(100), np.arange(100)[:, None]])
    x[3, 7] = np.nan
    features = features_from(form(x), 100)
    assert list(features.columns) == ["x7", "x100"] and features.columns["x100"].values.tolist() == list(range(100))
    assert features.vector is None and str(features.words(100)[8]) == "text_term(w8)"
