"""Slow, plain twins of the similarities and the voter, written straight from their definitions."""

import math
from collections import Counter

import numpy as np
from hypothesis import strategies as st

from symbolic.terms import Term

THRESHOLDS = {"mock": 0, "node_jaccard": 0.01, "edge_jaccard": 0.01, "termlet": 1, "shared_path": 1, "forest_path": 1}


def random_terms(symbols=st.sampled_from("abcd"), max_leaves=25):  # noqa: B008
    def compounds(args):
        return st.builds(lambda head, rest: Term.of(head, *rest), symbols, st.lists(args, min_size=1, max_size=4))

    return st.recursive(symbols.map(Term.of), compounds, max_leaves=max_leaves)


def score_all(measure, queries, others):
    """Not a twin: this asks the real similarity for a whole table."""
    return measure.against(np.asarray(others, np.int64))(np.asarray(queries, np.int64))


def jaccard(ours, theirs):
    return len(ours & theirs) / len(ours | theirs) if ours & theirs else 0.0


def subterms(term):
    return [term, *(inner for arg in term.args for inner in subterms(arg))]


def size(term):
    return 1 + sum(len(inner.args) + 1 for inner in subterms(term) if inner.args)


def links(term, depth):
    if not term.args:
        return {(term.head, term.head)}
    below = [pair for arg in term.args for pair in links(arg, depth - 1)] if depth else []
    return {(x, y) for first, second in below for x, y in [(term.head, first), (first, second)] if x != y}


def paths(s, t):
    here = (s.head,) if s.head == t.head else ()
    return {here + path for x in s.args for y in t.args for path in paths(x, y)} or {here}


def forest_paths(s, t, depth):
    if depth == 0 or not s.args or not t.args:
        return list(paths(s, t))
    return [path for x in s.args for y in t.args for path in forest_paths(x, y, depth - 1)]


def score(a, b, sim, max_termlet_size=4, edge_depth=4, forest_depth=1):
    if sim == "mock":
        return 1.0
    if sim == "node_jaccard":
        return jaccard(set(a.symbols), set(b.symbols))
    if sim == "edge_jaccard":
        return jaccard(links(a, edge_depth), links(b, edge_depth))
    if sim == "termlet":
        ours, theirs = Counter(subterms(a)), Counter(subterms(b))
        return math.sqrt(sum(size(t) * ours[t] * theirs[t] for t in ours if size(t) <= max_termlet_size))
    return math.sqrt(sum(map(len, forest_paths(a, b, forest_depth if sim == "forest_path" else 0))))


def vote(node, terms, edges, y, sim, neighbors, max_neighbors, peers_per_label):
    """Return the label, and the step that decided. The node's own label is hidden first."""
    y = [*y[:node], -1, *y[node + 1 :]]

    def firsts(nodes):
        return [n for label in sorted(set(y)) for n in [n for n in nodes if y[n] == label][:peers_per_label]]

    def passing(nodes):
        scored = [(y[other], score(terms[node], terms[other], sim)) for other in nodes]
        return [(label, weight) for label, weight in scored if weight > THRESHOLDS[sim]]

    known = [n for n in range(len(y)) if y[n] >= 0]
    cited = list(dict.fromkeys(target for source, target in edges if source == node != target and y[target] >= 0))
    steps = {
        "neighbors": passing({"any": cited, "diverse": firsts(cited), "none": []}[neighbors])[:max_neighbors],
        "peers": passing(firsts(known)),
        "majority": [(y[n], 1) for n in known],
    }
    step, votes = next((step, votes) for step, votes in steps.items() if votes)
    sums = Counter()
    for label, weight in votes:
        sums[label] += weight
    return max(sums, key=lambda label: (sums[label], label)), step
