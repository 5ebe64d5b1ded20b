import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.data.graph import Graph
from harness.data.sources.labels import number_labels
from harness.data.split import SplitConfig, make_split, reveal_labels
from symbolic.core.errors import InputError
from symbolic.method import TEST, TRAIN, UNASSIGNED, VALID


def graph_of(labels, split=None, **columns):
    numbers, names = number_labels(list(labels))
    ids = [f"n{node}" for node in range(len(numbers))]
    columns = {name: np.array(values, object) for name, values in columns.items()}
    split = None if split is None else np.array(split, np.int8)
    return Graph("test", ids, np.empty((2, 0), np.int64), numbers, names, split, columns=columns)


def sizes(graph, split, label):
    own = split[graph.labels == graph.label_names.index(label)]
    return tuple(int((own == part).sum()) for part in (TRAIN, VALID, TEST))


def test_the_default_is_a_stratified_sixty_twenty_twenty():
    graph = graph_of([*"a" * 100, *"b" * 10, *"c" * 3, *"d" * 2, "e", "", ""])
    split = make_split(graph, SplitConfig())
    assert [sizes(graph, split, label) for label in "abcde"] == [
        (60, 20, 20),
        (6, 2, 2),
        (1, 1, 1),
        (1, 0, 1),
        (1, 0, 0),
    ]
    assert split[-2:].tolist() == [UNASSIGNED, UNASSIGNED]


def test_a_seed_names_one_split_for_good():
    graph = graph_of("ab" * 10)
    assert "".join(map(str, make_split(graph, SplitConfig(seed=0)))) == "12000000010010220120"
    assert (make_split(graph, SplitConfig(seed=0)) != make_split(graph, SplitConfig(seed=1))).any()


def test_per_label_takes_thirds_of_a_small_label():
    graph = graph_of([*"a" * 100, *"b" * 51, *"c" * 30, "d"])
    split = make_split(graph, SplitConfig(per_label=20))
    assert [sizes(graph, split, label) for label in "abcd"] == [(20, 30, 50), (20, 30, 1), (10, 10, 10), (1, 0, 0)]
    assert sizes(graph, make_split(graph, SplitConfig(per_label=2)), "c") == (2, 10, 18)


@pytest.mark.parametrize(
    "values",
    [
        ["8", "9", "9.5", "10", "1e2"],
        ["2019-12-31", "2020-01", "2020-01-02 10:00", "2020-01-02T11:00:00Z", "2021"],
    ],
)
def test_by_follows_the_order_of_numbers_and_dates(values):
    graph = graph_of("ab" * 5, year=np.repeat(values[::-1], 2).tolist())
    assert make_split(graph, SplitConfig(by="Year")).tolist() == [TEST] * 2 + [VALID] * 2 + [TRAIN] * 6


@given(st.lists(st.integers(0, 6), min_size=3, max_size=30).filter(lambda years: len(set(years)) > 2))
def test_by_keeps_equal_values_together_and_fills_every_set(years):
    years = np.repeat(years, 2)
    split = make_split(graph_of("ab" * (len(years) // 2), year=list(map(str, years))), SplitConfig(by="year"))
    assert years[split == TRAIN].max() < years[split == VALID].min()
    assert years[split == VALID].max() < years[split == TEST].min()


def test_by_leaves_out_nodes_without_a_value(caplog):
    graph = graph_of("abababa", year=["1", "1", "2", "2", "3", "3", ""])
    assert make_split(graph, SplitConfig(by="year")).tolist() == [0, 0, 1, 1, 2, 2, UNASSIGNED]
    assert "1 labelled nodes have no year" in caplog.text


def test_a_given_split_is_kept_unless_another_is_asked_for():
    given_split = [TEST, TEST, VALID, VALID, TRAIN, TRAIN, UNASSIGNED, UNASSIGNED, TRAIN]
    graph = graph_of([*"abababab", ""], given_split, year=list("112233449"))
    assert make_split(graph, SplitConfig(seed=5)).tolist() == [*given_split[:-1], UNASSIGNED]
    assert make_split(graph, SplitConfig(by="year")).tolist() == [0, 0, 0, 0, 1, 1, 2, 2, UNASSIGNED]
    assert sizes(graph, make_split(graph, SplitConfig(per_label=1)), "a") == (1, 1, 2)


def test_a_given_split_without_validation_gives_up_a_fifth_of_training():
    graph = graph_of([*"a" * 20, *"b" * 10, "c", *"abc"], [TRAIN] * 31 + [TEST] * 3)
    split = make_split(graph, SplitConfig())
    assert [sizes(graph, split, label) for label in "abc"] == [(16, 4, 1), (8, 2, 1), (1, 0, 1)]


@pytest.mark.parametrize("refit", [False, True])
@given(st.lists(st.sampled_from(["", "0", "2", "9", "10", "9.5", "a", "zebra"]), min_size=4, max_size=4))
def test_no_test_label_reaches_a_method(refit, test_labels):
    def seen(test_labels):
        graph = graph_of(["10", "9", "2"] * 5 + test_labels, [TRAIN] * 15 + [TEST] * 4)
        renumbered, labels = reveal_labels(graph, make_split(graph, SplitConfig()), refit)
        spelled = [renumbered.label_names[label] if label >= 0 else "" for label in renumbered.labels]
        assert spelled[15:] == test_labels
        return labels.train.tolist(), labels.valid.tolist(), renumbered.label_names[: labels.classes], labels.refit

    assert seen(test_labels) == seen(["9"] * 4)
    assert seen(test_labels)[2:] == (["2", "9", "10"], refit)


@pytest.mark.parametrize(
    ("graph", "config", "message"),
    [
        (graph_of("abab", [TEST] * 4), SplitConfig(), "training set is empty: no labelled node is in"),
        (graph_of(["", ""]), SplitConfig(), "training set is empty: no node has a label"),
        (graph_of("aaaaa"), SplitConfig(), "single label, 'a'"),
        (graph_of("abab"), SplitConfig(per_label=0), "split.per_label must be at least 1"),
        (graph_of("abab"), SplitConfig(seed=-1), "split.seed"),
        (graph_of("abab"), SplitConfig(per_label=1, by="year"), "only one"),
        (graph_of("abab", year=list("1234")), SplitConfig(by="date"), "no column 'date'.*year"),
        (graph_of("abab", year=list("1111")), SplitConfig(by="year"), "two distinct values"),
        (graph_of("ab", day=["01/02/2024", "02/01/2023"]), SplitConfig(by="day"), "01/02/2024"),
    ],
)
def test_mistakes_name_their_cause(graph, config, message):
    with pytest.raises(InputError, match=message):
        make_split(graph, config)
