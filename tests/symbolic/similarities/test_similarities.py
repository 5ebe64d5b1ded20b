import math
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from symbolic import InputError, Term, parse_term, similarity
from symbolic.similarities import NAMES, base, forest_path, make_similarity
from tests.symbolic import twins
from tests.symbolic.twins import score_all

PAPER = list(twins.THRESHOLDS)
OPTIONS = st.fixed_dictionaries(
    {"max_termlet_size": st.integers(1, 12), "edge_depth": st.integers(0, 6), "forest_depth": st.integers(0, 3)}
)


@pytest.mark.parametrize("sim", PAPER)
def test_small_pairs_match_the_original(sim, reference):
    rows = reference("small_pairs.tsv")
    assert len(rows) > 300
    for row in rows:
        options = {name: int(row[name]) for name in ("max_termlet_size", "edge_depth", "forest_depth")}
        ours = similarity(parse_term(row["a"]), parse_term(row["b"]), sim, **options)
        assert ours == pytest.approx(float(row[sim]), abs=1e-9), row


@pytest.mark.parametrize("sim", PAPER)
def test_cora_pairs_match_the_original(sim, reference, cora_facts):
    rows = reference("cora_pairs.tsv")
    a, b = (np.array([cora_facts.ids.index(row[side]) for row in rows]) for side in "ab")
    ours = make_similarity(sim, cora_facts.terms).score_lists(a, np.arange(len(rows) + 1), b)
    np.testing.assert_allclose(ours, [float(row[sim]) for row in rows], rtol=0, atol=1e-9)


@pytest.mark.parametrize("sim", PAPER)
@given(terms=st.lists(twins.random_terms(), min_size=2, max_size=3), options=OPTIONS)
def test_both_scoring_paths_match_the_plain_twin(sim, terms, options):
    expected = [[twins.score(a, b, sim, **options) for b in terms] for a in terms]
    assert [[similarity(a, b, sim, **options) for b in terms] for a in terms] == expected
    everyone = range(len(terms))
    assert score_all(make_similarity(sim, terms, **options), everyone, everyone).tolist() == expected


def bushy(draw, depth, symbols):
    args = [bushy(draw, depth - 1, symbols) for _ in range(draw.randint(1, 3))] if depth else []
    return Term.of(str(draw.randrange(symbols)), *args)


@pytest.mark.parametrize("sim", PAPER)
@pytest.mark.parametrize("symbols", [6, 40])
def test_large_terms_match_the_plain_twin(sim, symbols):
    draw = random.Random(symbols)
    a, b = (Term.of("root", *(bushy(draw, 6, symbols) for _ in range(2))) for _ in "ab")
    assert similarity(a, b, sim) == twins.score(a, b, sim)


def test_more_sequences_than_the_first_table_holds():
    wide = Term.of("f", *map(str, range(3000)))
    assert similarity(wide, wide, "shared_path") == math.sqrt(1 + 2 * 3000)


@pytest.mark.parametrize("sim", ["shared_path", "forest_path"])
@given(a=twins.random_terms(), b=twins.random_terms(), depth=st.integers(0, 3))
def test_shared_paths_are_those_of_the_definition(sim, a, b, depth):
    expected = {" → ".join(path) for path in twins.forest_paths(a, b, depth * (sim == "forest_path")) if path}
    assert set(make_similarity(sim, [a, b], forest_depth=depth).shared(0, 1)) == expected


@pytest.mark.parametrize(
    ("sim", "expected"),
    [("node_jaccard", ["f", "g", "b"]), ("termlet", ["g(b)", "b"]), ("edge_jaccard", ["g → b", "f → g"]), ("mock", [])],
)
def test_shared_names_what_the_score_rests_on(sim, expected):
    assert make_similarity(sim, [parse_term("f(a,g(b))"), parse_term("f(g(b),c)")]).shared(0, 1) == expected


@pytest.mark.parametrize(
    ("sim", "expected"),
    [("node_jaccard", 1), ("edge_jaccard", 0), ("termlet", 2), ("shared_path", 10_001**0.5), ("forest_path", 100)],
)
def test_a_term_nested_10000_deep(sim, expected):
    deep = parse_term("f(" * 10_000 + "a" + ")" * 10_000)
    assert similarity(deep, deep, sim) == pytest.approx(expected)


def test_a_misspelt_similarity_lists_the_valid_ones():
    with pytest.raises(InputError, match=", ".join(NAMES)):
        similarity(Term.of("a"), Term.of("a"), "termlte")


@pytest.mark.parametrize(
    "option", [{"max_termlet_size": 0}, {"edge_depth": -1}, {"edge_depth": 101}, {"forest_depth": -1}]
)
def test_an_option_out_of_range_is_named(option):
    with pytest.raises(InputError, match=next(iter(option))):
        similarity(Term.of("a"), Term.of("a"), **option)


def test_text_in_place_of_a_term_says_what_to_call():
    with pytest.raises(InputError, match="parse_term"):
        similarity("f(a)", "f(b)")


@pytest.mark.parametrize("sim", PAPER)
@given(terms=st.lists(twins.random_terms(), min_size=2, max_size=5), options=OPTIONS, large=st.integers(0, 6))
def test_swapping_and_pruning_large_terms_changes_no_score(sim, terms, options, large):
    everyone = np.arange(len(terms))
    starts, others = np.arange(len(terms) + 1) * len(terms), np.tile(everyone, len(terms))
    with pytest.MonkeyPatch.context() as patch:
        for module in (base, forest_path):
            patch.setattr(module, "LARGE_TERM", large)
        scores = make_similarity(sim, terms, **options).score_lists(everyone, starts, others)
    assert scores.tolist() == [twins.score(a, b, sim, **options) for a in terms for b in terms]
