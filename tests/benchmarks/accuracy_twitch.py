"""The diffusion voter against the majority where votes say little: `python -m tests.benchmarks.accuracy_twitch`."""

import numpy as np
import pandas as pd

from symbolic import DiffusionVoter, Term
from tests.shared import shared_path

SEEDS, KNOWN_SHARES = range(30), (0.1, 0.3, 0.6)


def read_twitch():
    nodes = pd.read_csv(shared_path("data", "twitch", "nodes.csv.gz")).sort_values("id")
    edges = pd.read_csv(shared_path("data", "twitch", "edges.csv.gz")).to_numpy().T
    return nodes.astype({"label": int}), np.hstack([edges, edges[::-1]])


def terms_of(columns):
    return [
        Term.of("node", *(Term.of(name, str(value)) for name, value in row.items()))
        for row in columns.to_dict("records")
    ]


def deciles(nodes):
    return nodes.assign(**{name: pd.qcut(nodes[name], 10, labels=False) for name in ("days", "views")})


CONTENTS = {
    "none": lambda nodes: [Term.of("node")] * len(nodes),
    "partner": lambda nodes: terms_of(nodes[["partner"]]),
    "deciles of days": lambda nodes: terms_of(deciles(nodes)[["days"]]),
    "deciles of views": lambda nodes: terms_of(deciles(nodes)[["views"]]),
    "deciles": lambda nodes: terms_of(deciles(nodes)[["days", "views", "partner"]]),
    "raw values": lambda nodes: terms_of(nodes[["days", "views", "partner"]]),
}


def margin_over_majority(terms, edges, labels, known_share, seed):
    labels = np.asarray(labels)
    known = np.random.default_rng(seed).permutation(len(labels)) < known_share * len(labels)
    predicted = DiffusionVoter().fit(terms, edges, np.where(known, labels, -1)).predict(~known)
    return np.mean(predicted == labels[~known]) - np.mean(labels[~known] == np.bincount(labels[known]).argmax())


if __name__ == "__main__":
    nodes, edges = read_twitch()
    print("Points over the majority label: the mean, and the worst seed.")
    for name, content in CONTENTS.items():
        terms = content(nodes)
        for share in KNOWN_SHARES:
            margins = [100 * margin_over_majority(terms, edges, nodes.label, share, seed) for seed in SEEDS]
            print(f"{name}, {share:.0%} known: {np.mean(margins):+.1f}, {min(margins):+.1f}", flush=True)
