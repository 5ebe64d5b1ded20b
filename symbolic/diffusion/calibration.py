"""How far to trust the fitted weights. A few held-out nodes flatter the weights that were fitted to them."""

from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax

from symbolic.diffusion.weights import fit_weights

_START, _L2_PENALTY = np.array([1.0, 0.0]), np.array([1.0, 0.3])  # for the scores, and for the prior beside them
_LEAST_FIT = 0.2  # on pure noise the best factor is negative, which would turn the vote upside down
_LEAST_FACTOR = 0.1  # so that the votes still decide between equally common labels
_HALF_TRUST_GAIN = 10.0  # in log-likelihood; noise can gain half of this, as similar nodes vouch for each other
_NODES_FOR_PRIOR = 50  # of each label; with fewer, their counts are too rough a guide to fall back on


class Calibration(NamedTuple):
    """Calibrated scores are `inverse_temperature * scores + prior_weight * log_prior(counts)`."""

    inverse_temperature: float
    prior_weight: float


def log_prior(counts: np.ndarray) -> np.ndarray:
    logs = np.log(counts, dtype=np.float32)
    return logs - logs.mean()


def calibrate(scores: np.ndarray, labels: np.ndarray, importance: np.ndarray, counts: np.ndarray) -> Calibration:
    """Fit a temperature to leave-one-out `scores` (Guo et al. 2017), and fall back on the labels' `counts`.

    The votes overrule the counts only as far as they have been shown to label the held-out nodes better.
    """
    if not len(labels):
        return Calibration(1.0, 0.0)
    prior = np.broadcast_to(log_prior(counts), scores.shape)
    factor, prior_weight = fit_weights(np.stack([scores, prior]), labels, importance, _START, _L2_PENALTY)
    factor = max(factor, _LEAST_FIT)

    def log_likelihood(logits: np.ndarray) -> float:
        return importance @ log_softmax(logits, axis=1)[np.arange(len(labels)), labels]

    gain = max(log_likelihood(factor * scores + prior_weight * prior) - log_likelihood(prior), 0)
    trust_in_counts = min(counts.mean() / _NODES_FOR_PRIOR, 1)
    doubt = _HALF_TRUST_GAIN * trust_in_counts
    trust_in_votes = max(gain**2 / (gain**2 + doubt**2), _LEAST_FACTOR / factor)
    prior_weight = trust_in_votes * prior_weight + 1 - trust_in_votes
    return Calibration(float(trust_in_votes * factor), float(trust_in_counts * prior_weight))
