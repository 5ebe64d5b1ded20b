import numpy as np
import pytest

from symbolic import DiffusionVoter, parse_term
from symbolic.diffusion import explanation
from symbolic.diffusion.sources import Kind
from tests.symbolic.diffusion.graphs import first, planted


@pytest.fixture(scope="module")
def voter():
    terms, edges, labels = planted(300)
    return DiffusionVoter().fit(terms, edges, first(80, labels))


@pytest.mark.parametrize("node", [0, 1, 100, 200, 299])
def test_the_parts_add_up_to_the_predicted_log_odds(voter, node):
    why, [chances] = voter.explain(node), voter.predict_proba([node])
    assert [why.label, why.runner_up] == np.argsort(-chances)[:2].tolist()
    assert why.confidence == pytest.approx(chances.max())
    log_odds = pytest.approx(np.log(chances[why.label] / chances[why.runner_up]), abs=1e-4)
    assert why.margin == log_odds
    assert sum(part.margin for part in why.parts) == log_odds


def test_without_evidence_the_margin_is_the_log_odds_of_the_known_labels():
    why = DiffusionVoter().fit([parse_term("t")] * 404, [], [0] * 300 + [1] * 100 + [-1] * 4).explain(403)
    assert [part.source for part in why.parts] == ["how common the labels are"]
    assert (why.label, why.margin, why.confidence) == pytest.approx((0, np.log(3), 3 / 4), abs=0.02)


@pytest.mark.parametrize("node", [0, 100])
def test_the_nodes_and_the_symbols_each_add_up_to_a_sources_vote(voter, node, monkeypatch):
    monkeypatch.setattr(explanation, "_LISTED", 1000)
    why, rounds = voter.explain(node), voter._fit.rounds
    sources = {source.name: source for source, _ in rounds.sources(rounds.folds[node])}
    traced = [(part, sources[part.source]) for part in why.parts if part.source != explanation.PRIOR]
    assert {source.kind for _, source in traced} == set(Kind)
    for part, source in traced:
        vote = pytest.approx(source.votes[node, why.label] - source.votes[node, why.runner_up], abs=1e-5)
        assert sum(weight for _, weight in part.nodes) == vote
        if source.kind is not Kind.WALK:
            assert sum(weight for _, weight in part.symbols + part.links + part.labels) == vote


def test_it_names_the_symbol_and_the_node_that_decided():
    terms = map(parse_term, ["t(cat,fur)", "t(car,road)", "t(cat)", "t(road)"])
    why = DiffusionVoter().fit(terms, [[2], [0]], [0, 1, -1, -1]).explain(2)
    parts = {part.source: part for part in why.parts}
    assert parts["similar content"].symbols[0][0] == "cat"
    assert parts["similar content"].nodes[0][0] == parts["neighbours"].nodes[0][0] == 0
    text = why.describe(["tom", "ford", "felix", "lane"], ["animal", "vehicle"])
    assert text.startswith("felix is animal")
    assert all(word in text for word in ("runner-up is vehicle", "margin", "tom +", "cat +"))


def test_it_names_the_labels_around_a_node_where_they_decide():
    terms, edges, labels = planted(classes=5, words=0, step=1, links=1)
    why = DiffusionVoter().fit(terms, edges, np.where(first(500, labels) < 0, -1, 10 * labels)).explain(550)
    [part] = (part for part in why.parts if part.source == "similar content and links")
    assert why.label == 10 * labels[550]
    assert part.labels[0][0] in {10 * ((labels[550] + step) % 5) for step in (-1, 0, 1)}
    assert f"labels around it: topic {part.labels[0][0]} +" in why.describe(None, [f"topic {n}" for n in range(50)])


def test_a_source_that_counts_in_reverse_says_so():
    terms, edges, labels = planted(classes=2, words=0, step=1, links=1)
    why = DiffusionVoter().fit(terms, edges, first(500, labels)).explain(550)
    inverted = [part for part in why.parts if part.inverted]
    assert inverted
    assert all(part.margin * sum(weight for _, weight in part.nodes) < 0 for part in inverted)
    assert all(f"{part.source}, counted in reverse" in str(why) for part in inverted)
