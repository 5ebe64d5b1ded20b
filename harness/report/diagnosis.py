"""Where each method wins and why: the figures behind the report's pictures."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array

from harness.comparison import Comparison
from symbolic.method import UNKNOWN

MAX_LABELS = 60


@dataclass(frozen=True)
class Group:
    name: str
    nodes: int
    scores: dict[str, float | None]


@dataclass(frozen=True)
class Confusion:
    truth: str
    predicted: str
    nodes: int


def links_against_content(comparison: Comparison) -> Group | None:
    """Score a method with both kinds of evidence and with each alone, on the same test nodes. The first that can."""
    for name in comparison.predictions:
        if ablation := comparison.methods[name].ablation(comparison.inputs, comparison.labels, comparison.test):
            scorer = comparison.scorer.within(ablation.drawn)
            variants = {"links and content": ablation.both, "links alone": ablation.links}
            variants["content alone"] = ablation.content
            scores = {variant: scorer.metric.measure(answers, scorer.truth) for variant, answers in variants.items()}
            return Group(ablation.subject, len(scorer.nodes), scores | {"majority label": scorer.majority()})
    return None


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
    members = {comparison.graph.label_names[label]: comparison.truth == label for label in largest}
    return _groups(comparison, members, "accuracy")  # within one label, no other metric says anything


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


def _groups(comparison: Comparison, members: dict[str, np.ndarray], metric: str | None = None) -> list[Group]:
    """Leave out a group that has no such figure."""
    groups = []
    for name, found in members.items():
        scorer = comparison.scorer.within(found)
        scores = {method: scorer.mean(seeds, metric) for method, seeds in comparison.predictions.items()}
        if None not in scores.values():
            groups.append(Group(name, len(scorer.nodes), scores))
    return groups


def _known_neighbours(comparison: Comparison) -> tuple[np.ndarray, np.ndarray]:
    """For each test node, count the known nodes linked to it either way, and those with their commonest label."""
    known, edges, nodes = comparison.labels.known, comparison.graph.edge_index, comparison.inputs.nodes
    links = coo_array((np.ones(edges.shape[1], bool), tuple(edges)), shape=(nodes, nodes)).tocsr()
    voters = np.flatnonzero(known != UNKNOWN)
    ballots = coo_array((np.ones(len(voters)), (voters, known[voters])), shape=(nodes, comparison.labels.classes))
    votes = (links + links.T)[comparison.test] @ ballots.tocsr()
    return votes.sum(axis=1), votes.max(axis=1).toarray().ravel()
