"""Small random graphs whose text and links are as telling as a test asks."""

import numpy as np

from symbolic import DiffusionVoter, Term


def planted(nodes=600, classes=4, words=0.3, links=0.8, step=0, degree=3, mix=None, seed=0):
    """Return terms, edges and labels.

    A share `words` of the words belong to the node's label, and a share `links` of its links go `step` labels on.
    """
    random = np.random.default_rng(seed)
    labels = random.choice(classes, nodes, p=mix)
    topics = np.where(random.random((nodes, 8)) < words, labels[:, None], random.integers(classes, size=(nodes, 8)))
    terms = [Term.of("text", *(f"w{topic}_{random.integers(20)}" for topic in row)) for row in topics]
    members = [np.flatnonzero(labels == label) for label in range(classes)]
    sources = np.repeat(np.arange(nodes), degree)
    targets = [
        random.choice(members[(label + step) % classes]) if random.random() < links else random.integers(nodes)
        for label in labels[sources]
    ]
    return terms, np.array([sources, targets], int), labels


def first(count, labels):
    """Hide all labels but the first ones."""
    return np.where(np.arange(len(labels)) < count, labels, -1)


def each(count, labels):
    """Hide all but the first ones of each label."""
    known = np.full(len(labels), -1)
    for label in np.unique(labels):
        known[np.flatnonzero(labels == label)[:count]] = label
    return known


def accuracy(terms, edges, labels, known=300):
    unknown = np.arange(known, len(labels))
    return np.mean(DiffusionVoter().fit(terms, edges, first(known, labels)).predict(unknown) == labels[unknown])
