"""Where the votes say little, the voter must not fall under the majority label."""

import numpy as np
import pytest

from symbolic import DiffusionVoter, Term
from tests.benchmarks.accuracy_twitch import CONTENTS, margin_over_majority, read_twitch
from tests.symbolic.diffusion.graphs import first, planted


@pytest.mark.parametrize(("content", "known_share"), [("none", 0.6), ("deciles", 0.3), ("raw values", 0.1)])
def test_it_keeps_up_with_the_majority_on_twitch(content, known_share):
    nodes, edges = read_twitch()
    terms = CONTENTS[content](nodes)
    assert min(margin_over_majority(terms, edges, nodes.label, known_share, seed) for seed in range(5)) > -0.02


@pytest.mark.parametrize("seed", range(5))
def test_symbols_that_every_node_holds_shift_no_label(seed):
    _, edges, labels = planted(1500, classes=2, links=0, degree=10, mix=[0.65, 0.35], seed=seed)
    terms = [Term.of("node", "days", "views")] * len(labels)
    voter = DiffusionVoter().fit(terms, edges, first(900, labels))
    assert np.mean(voter.predict(range(900, 1500)) == 0) > 0.97
    assert voter.predict_proba(range(900, 1500))[:, 0].mean() == pytest.approx(np.mean(labels[:900] == 0), abs=0.04)
