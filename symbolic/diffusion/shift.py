"""The label shift: the unknown nodes' mix of labels may not be the known nodes'.

These are the first steps of Saerens et al. (2002), from the scores of both, damped where chance explains the gap.
"""

import numpy as np
from scipy.special import softmax

from symbolic.diffusion.constants import LEAST_GAP, LEAST_MIX, SHIFT_DAMPING, SHIFT_STEPS, UNSHIFTED


def label_shift(held_out: np.ndarray, labels: np.ndarray, importance: np.ndarray, unknown: np.ndarray) -> np.ndarray:
    """Return what to add to each label's score, given the scores of the held-out nodes and of unknown ones."""
    shift = np.zeros(unknown.shape[1], np.float32)
    # A label that no held-out node has would seem to have surged, so it and its likely nodes stay out.
    judged, labels = np.unique(labels, return_inverse=True)
    unknown = unknown[np.isin(unknown.argmax(1), judged)]
    if len(unknown):
        shift[judged] = _shift(held_out.take(judged, 1), labels, importance, unknown.take(judged, 1))
    return shift


def _shift(held_out: np.ndarray, labels: np.ndarray, importance: np.ndarray, unknown: np.ndarray) -> np.ndarray:
    classes = unknown.shape[1]
    probabilities, importance = softmax(held_out, axis=1), importance / importance.sum()
    usual = importance @ probabilities + LEAST_MIX

    errors = probabilities - (labels[:, None] == np.arange(classes))
    variance = np.square(importance) @ np.square(errors) + probabilities.var(0) / len(unknown)
    gap_by_chance = np.sum(variance / usual)
    gap = np.sum(np.square(_mix(unknown) - usual) / usual) + LEAST_GAP  # the chi-squared distance
    trust = max(0, 1 - SHIFT_DAMPING * gap_by_chance / gap)

    shift = np.zeros(classes, np.float32)
    for _ in range(SHIFT_STEPS):
        shift[:] = trust * np.log(UNSHIFTED + (1 - UNSHIFTED) * _mix(unknown + shift) / usual)
    return shift


def _mix(scores: np.ndarray) -> np.ndarray:
    """Return each label's expected share of these nodes."""
    return softmax(scores, axis=1).mean(0) + LEAST_MIX
