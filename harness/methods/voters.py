"""The two voters as methods of the comparison. Each also hands back its fitted model, which explains its answers."""

from __future__ import annotations

import time
from dataclasses import asdict
from typing import TYPE_CHECKING

import numpy as np

from harness.config import SymbolicConfig
from harness.methods.inputs import Inputs
from symbolic.method import UNKNOWN, Labels, Prediction, accuracy
from symbolic.terms import ROOT, Term, TermStore

if TYPE_CHECKING:
    from symbolic import DiffusionVoter, Voter


def run_voter(inputs: Inputs, labels: Labels, config: SymbolicConfig) -> tuple[Prediction, Voter]:
    terms, unknown = voter_terms(inputs, config), np.flatnonzero(labels.known == UNKNOWN)
    fit_voter(*_toy_graph(), config).vote()
    start = time.perf_counter()
    voter = fit_voter(terms, inputs.edge_index, labels, config)
    votes = voter.vote(unknown)
    predicted, confidence = _beside_known(labels, votes.labels, votes.confidence)
    valid_accuracy = None if labels.refit else accuracy(predicted, labels.valid)
    return Prediction(predicted, confidence, valid_accuracy, time.perf_counter() - start), voter


def run_diffusion_voter(inputs: Inputs, labels: Labels) -> tuple[Prediction, DiffusionVoter]:
    from symbolic import DiffusionVoter

    terms, unknown = inputs.terms, np.flatnonzero(labels.known == UNKNOWN)
    toy_terms, toy_edges, toy_labels = _toy_graph()
    DiffusionVoter().fit(toy_terms, toy_edges, toy_labels.train)
    start = time.perf_counter()
    voter = DiffusionVoter().fit(terms, inputs.edge_index, labels.train)
    valid = np.flatnonzero(labels.valid != UNKNOWN)
    valid_accuracy = accuracy(voter.predict(valid), labels.valid[valid])
    if labels.refit:
        voter = DiffusionVoter().fit(terms, inputs.edge_index, labels.known)
    predicted, confidence = _beside_known(labels, voter.predict(unknown), voter.confidence(unknown))
    return Prediction(predicted, confidence, valid_accuracy, time.perf_counter() - start), voter


def fit_voter(terms: TermStore, edge_index: np.ndarray, labels: Labels, config: SymbolicConfig) -> Voter:
    from symbolic import Voter

    valid = labels.valid != UNKNOWN if labels.refit else None
    return Voter(**asdict(config)).fit(terms, edge_index, labels.known, valid=valid)


def voter_terms(inputs: Inputs, config: SymbolicConfig) -> TermStore:
    """`mock` never looks at a term, so no text is read or parsed for it."""
    if config.sim == "mock":
        return TermStore.bare_roots(inputs.nodes)
    return inputs.terms


def _beside_known(labels: Labels, answers: np.ndarray, sureness: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Spread the answers for the unknown nodes over all nodes. A known node keeps its label."""
    predicted, confidence = labels.known.copy(), np.ones(len(labels.known))
    unknown = predicted == UNKNOWN
    predicted[unknown], confidence[unknown] = answers, sureness
    return predicted, confidence


def _toy_graph() -> tuple[TermStore, np.ndarray, Labels]:
    """Something for a voter to fit before its clock starts, so that compiling or loading kernels is not timed."""
    terms = TermStore.of([Term.of(ROOT, Term.of("a", leaf)) for leaf in "bcbcbc"])
    train = np.array([0, 1, 0, 1, UNKNOWN, UNKNOWN])
    return terms, np.array([[4, 2], [0, 0]]), Labels(train, np.full(len(train), UNKNOWN), classes=2)
