"""Where each method wins and why: the figures behind the report's pictures."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import coo_array

from harness.comparison import Comparison
from harness.config import SymbolicConfig
from harness.methods.voters import fit_voter, voter_terms
from symbolic.method import UNKNOWN
from symbolic.paper.ballots import MAJORITY, STEPS
from symbolic.paper.voter import Votes

MAX_LABELS = 60
# Content alone scores every peer of every node. Past about half a second's pairs, the test nodes are sampled.
_MAX_PAIRS, _MAX_PATH_PAIRS, _MIN_SAMPLE = 3_000_000, 200_000, 1_000


@dataclass(frozen=True)
class Group:
    name: str
    nodes: int
    accuracy: dict[str, float]


@dataclass(frozen=True)
class Confusion:
    truth: str
    predicted: str
    nodes: int


def links_against_content(comparison: Comparison) -> Group:
    """Score the paper's voter with both kinds of evidence and with each alone, on the same test nodes."""
    settings, inputs = comparison.config.symbolic, comparison.inputs
    pairs = _MAX_PATH_PAIRS if settings.sim.endswith("_path") else _MAX_PAIRS
    sample = max(_MIN_SAMPLE, pairs // max(1, settings.peers_per_label * comparison.labels.classes))
    drawn = np.sort(np.random.default_rng(0).permutation(len(comparison.test))[:sample])
    nodes, truth = comparison.test[drawn], comparison.truth[drawn]

    def votes(variant: SymbolicConfig) -> Votes:
        return fit_voter(voter_terms(inputs, variant), inputs.edge_index, comparison.labels, variant).vote(nodes)

    def right_without_fallback(variant: SymbolicConfig) -> np.ndarray:
        cast = votes(variant)
        return (cast.labels == truth) & (cast.steps != STEPS.index(MAJORITY))

    if settings.neighbors == "none":
        both = votes(replace(settings, neighbors="any")).labels
    else:
        both = comparison.predictions["voter"][0].labels[nodes]
    right = {
        "links and content": both == truth,
        "links alone": right_without_fallback(replace(settings, sim="mock", neighbors="any", peers_per_label=0)),
        "content alone": right_without_fallback(replace(settings, neighbors="none")),
        "majority label": comparison.majority_correct[drawn],
    }
    return Group(settings.sim, len(nodes), {name: float(outcomes.mean()) for name, outcomes in right.items()})


def by_neighbours(comparison: Comparison) -> tuple[list[Group], list[Group]]:
    """Group the test nodes by their number of known neighbours, and by how many of those have the commonest label."""
    count, commonest = _known_neighbours(comparison)
    sizes = {"0": (0, 0), "1": (1, 1), "2–3": (2, 3), "4–7": (4, 7), "8–15": (8, 15), "16+": (16, np.inf)}
    agreement = np.where(count > 1, commonest / np.maximum(count, 1), np.nan)
    by_agreement = {
        "up to 50%": agreement <= 0.5,
        "51–75%": (agreement > 0.5) & (agreement <= 0.75),
        "76–99%": (agreement > 0.75) & (agreement < 1),
        "100%": agreement == 1,
    }
    by_count = {name: (count >= low) & (count <= high) for name, (low, high) in sizes.items()}
    return _groups(comparison, by_count), _groups(comparison, by_agreement)


def by_label(comparison: Comparison) -> list[Group]:
    largest = np.argsort(-np.bincount(comparison.truth), kind="stable")[:MAX_LABELS]
    return _groups(comparison, {comparison.graph.label_names[label]: comparison.truth == label for label in largest})


def who_is_right(comparison: Comparison) -> dict[str, int]:
    """Count the test nodes by which methods' first seeds get them right."""
    right = {name: comparison.correct(name)[0] for name in comparison.predictions}
    methods_right = np.sum(list(right.values()), axis=0)
    counts = {"every method": methods_right == len(right)}
    if len(right) > 2:
        counts["several, not all"] = (methods_right > 1) & (methods_right < len(right))
    counts |= {f"only {name}": correct & (methods_right == 1) for name, correct in right.items()}
    counts["no method"] = methods_right == 0
    return {name: int(found.sum()) for name, found in counts.items()}


def confusions(comparison: Comparison, method: str, count: int = 5) -> list[Confusion]:
    names, truth = comparison.graph.label_names, comparison.truth
    predicted = comparison.predictions[method][0].labels[comparison.test]
    pairs, nodes = np.unique((truth * len(names) + predicted)[truth != predicted], return_counts=True)
    commonest = np.argsort(-nodes, kind="stable")[:count]
    return [Confusion(names[pairs[i] // len(names)], names[pairs[i] % len(names)], int(nodes[i])) for i in commonest]


def _groups(comparison: Comparison, members: dict[str, np.ndarray]) -> list[Group]:
    right = {name: comparison.correct(name).mean(axis=0) for name in comparison.predictions}
    return [
        Group(name, int(found.sum()), {method: float(shares[found].mean()) for method, shares in right.items()})
        for name, found in members.items()
        if found.any()
    ]


def _known_neighbours(comparison: Comparison) -> tuple[np.ndarray, np.ndarray]:
    """For each test node, count the known nodes linked to it either way, and those with their commonest label."""
    known, edges, nodes = comparison.labels.known, comparison.graph.edge_index, comparison.inputs.nodes
    links = coo_array((np.ones(edges.shape[1], bool), tuple(edges)), shape=(nodes, nodes)).tocsr()
    voters = np.flatnonzero(known != UNKNOWN)
    ballots = coo_array((np.ones(len(voters)), (voters, known[voters])), shape=(nodes, comparison.labels.classes))
    votes = (links + links.T)[comparison.test] @ ballots.tocsr()
    return votes.sum(axis=1), votes.max(axis=1).toarray().ravel()
