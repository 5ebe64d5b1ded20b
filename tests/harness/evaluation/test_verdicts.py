"""What a run says about its scores must not mislead."""

import csv

import numpy as np
import pytest

from harness.evaluation.repeats import content_keys, find_repeats, text_keys
from symbolic import parse_term
from symbolic.content.columns import Categories, Numbers
from symbolic.terms import TermStore
from tests.shared import shared_path

VOTERS = "methods=[voter,diffusion_voter]"


def case(name):
    return "data=files", f"data.path={shared_path('cases', 'files', name)}"


def labelled(folder, **parts):
    """Write a graph with no content, whose parts have these labels, a letter for each node."""
    rows = [(label, part) for part, labels in parts.items() for label in labels]
    with (folder / "nodes.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("id", "label", "split"), *((node, *row) for node, row in enumerate(rows))])
    (folder / "edges.csv").write_text("source,target\n0,1\n")
    return "data=files", f"data.path={folder}", "methods=[voter]"


@pytest.mark.parametrize("methods", [VOTERS, "methods=[diffusion_voter]"])
def test_the_headline_says_when_no_method_beats_the_majority(cli, methods):
    run = cli(*case("noise_80_20"), methods)
    assert "no method beats the majority label" in run.out and "significant" not in run.out


def test_a_real_lead_is_still_announced(cli):
    run = cli(*case("clean"), "methods=[diffusion_voter]")
    assert "diffusion_voter gets 100.0%" in run.out and "no method" not in run.out
    assert run.results["repeated_test_nodes"] == 0 and "repeat" not in run.out


@pytest.mark.parametrize(
    ("train", "valid", "expected"),
    [("aabbcc", "aab", 6 / 10), ("aabbcc", "abb", 3 / 10), ("aabbc", "abccc", 4.5 / 10), ("aabbccc", "aaa", 1 / 10)],
)
def test_validation_labels_break_a_tie_for_the_majority_and_the_rest_share_it(cli, tmp_path, train, valid, expected):
    run = cli(*labelled(tmp_path, train=train, valid=valid, test="aaaaaabbbc"))
    assert run.results["majority_accuracy"] == pytest.approx(expected)


def test_one_test_node_leaves_a_wide_interval(cli):
    run = cli(*case("one_test_node"), VOTERS)
    assert all(np.ptp(scores["test_interval"]) > 0.9 for scores in run.results["methods"].values())
    assert run.results["differences"][0]["high"] - run.results["differences"][0]["low"] > 0.9


def test_repeated_texts_are_counted_and_scored_apart(cli):
    run = cli(*case("duplicate_texts"), VOTERS)
    with shared_path("cases", "files", "duplicate_texts", "nodes.csv").open() as file:
        texts = {row["id"]: row["text"] for row in csv.DictReader(file)}
    learnt = {texts[row["id"]] for row in run.predictions if row["split"] == "train"}
    tested = [row for row in run.predictions if row["split"] == "test"]
    fresh = [row["diffusion_voter"] == row["label"] for row in tested if texts[row["id"]] not in learnt]
    assert run.results["repeated_test_nodes"] == len(tested) - len(fresh) > 0
    assert run.results["methods"]["diffusion_voter"]["test_accuracy_without_repeats"] == np.mean(fresh)
    assert f"But {len(tested) - len(fresh)} of the {len(tested)} test nodes repeat" in run.out


def test_a_repeat_may_differ_in_case_spacing_and_punctuation_but_is_never_empty():
    keys = text_keys(["Café logic", "", "कि", "CAFE\u0301  logic.", " ", "का", "cafe logic"])
    assert find_repeats(keys, np.arange(3), np.arange(3, 7)).tolist() == [True, False, False, False]


def test_without_text_the_term_and_the_features_must_both_repeat():
    terms = TermStore.of(map(parse_term, ["t(a,b)", "t", "t(a,b)", "t(a(b))", "t(a,b)", "t"]))
    features = np.array([[1], [0], [1], [1], [2], [0]], np.float32)
    for given, expected in [(features, [True, False, False, False]), (None, [True, False, True, False])]:
        assert find_repeats(content_keys(6, terms, given), np.arange(2), np.arange(2, 6)).tolist() == expected


def test_columns_repeat_together_and_a_common_code_is_no_copy():
    ages, towns = Numbers(np.r_[30.0, 41, 30, 30, [7] * 25]), Categories.of(["a", "b", "a", "b", *"c" * 25])
    keys = content_keys(29, None, None, [ages, towns])
    assert find_repeats(keys, np.array([0, 1, 4]), np.array([2, 3, 5])).tolist() == [True, False, False]
