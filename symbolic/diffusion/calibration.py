"""How far to trust the fitted weights. A few held-out nodes flatter the weights that were fitted to them."""

from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax

from symbolic.diffusion import constants
from symbolic.diffusion.weights import Penalty, fit_weights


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
    penalty = Penalty(np.array(constants.CALIBRATION_START), np.array(constants.CALIBRATION_L2_PENALTY))
    inverse_temperature, prior_weight = fit_weights(np.stack([scores, prior]), labels, importance, penalty)
    inverse_temperature = max(inverse_temperature, constants.LEAST_FITTED_INVERSE_TEMPERATURE)

    def log_likelihood(logits: np.ndarray) -> float:
        return importance @ log_softmax(logits, axis=1)[np.arange(len(labels)), labels]

    gain = max(log_likelihood(inverse_temperature * scores + prior_weight * prior) - log_likelihood(prior), 0)
    trust_in_counts = min(counts.mean() / constants.NODES_FOR_PRIOR, 1)
    doubt = constants.HALF_TRUST_GAIN * trust_in_counts
    trust_in_votes = max(gain**2 / (gain**2 + doubt**2), constants.LEAST_INVERSE_TEMPERATURE / inverse_temperature)
    prior_weight = trust_in_votes * prior_weight + 1 - trust_in_votes
    return Calibration(float(trust_in_votes * inverse_temperature), float(trust_in_counts * prior_weight))
