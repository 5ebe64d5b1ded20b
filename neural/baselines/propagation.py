"""PyG's label propagation, and its Correct & Smooth."""

import math
from collections.abc import Iterator
from itertools import product

import numpy as np
import torch
from torch_geometric.nn import CorrectAndSmooth, LabelPropagation

from neural.baselines.fit import Chosen, Fit, best_on_validation
from neural.models.adjacency import undirected
from neural.models.tensors import csr_tensor
from symbolic.graph.normalisation import symmetric_normalised
from symbolic.method import UNKNOWN, Labels

_LABEL_PROP_ALPHAS = (0.9, 0.5, 0.99)
_LABEL_PROP_LAYERS = (10, 1, 2, 3, 5, 50)

# A scale of 0 skips the correction, and an alpha of 0 the smoothing, for graphs whose links mislead.
_CORRECTIONS: tuple[Chosen, ...] = (
    {"correction_alpha": 0.8, "autoscale": 1, "scale": 1},
    {"correction_alpha": 0.9, "autoscale": 0, "scale": 1},
    {"correction_alpha": 0.9, "autoscale": 0, "scale": 10},
    {"correction_alpha": 0, "autoscale": 0, "scale": 0},
)
_SMOOTHING_ALPHAS = (0.7, 0, 0.2, 0.4, 0.55, 0.8, 0.9)


def fit_label_prop(edge_index: np.ndarray, labels: Labels, chosen: Chosen | None = None) -> Fit:
    graph, (known, answers) = _graph(edge_index, labels), _training_labels(labels)
    seeds = torch.zeros(len(labels.train), labels.classes).index_copy_(0, known, answers)
    grid = [(chosen["alpha"], chosen["layers"])] if chosen else product(_LABEL_PROP_ALPHAS, _LABEL_PROP_LAYERS)

    def candidates() -> Iterator[Fit]:
        for alpha, layers in grid:
            scores = LabelPropagation(int(layers), alpha)(seeds, **graph)
            yield Fit(labels.as_scores(scores.numpy()), {"alpha": alpha, "layers": layers})

    return best_on_validation(candidates(), labels)


def fit_correct_smooth(base: Fit, edge_index: np.ndarray, labels: Labels, chosen: Chosen | None = None) -> Fit:
    graph, (known, answers) = _graph(edge_index, labels), _training_labels(labels)

    def steps(settings: Chosen) -> CorrectAndSmooth:
        first, second = settings["correction_alpha"], settings.get("smoothing_alpha", 0)
        autoscale, scale = bool(settings["autoscale"]), settings["scale"]
        return CorrectAndSmooth(_layers_for(first), first, _layers_for(second), second, autoscale, scale)

    def candidates() -> Iterator[Fit]:
        for correction in [chosen] if chosen else _CORRECTIONS:
            corrected = steps(correction).correct(torch.tensor(base.probabilities), answers, known, **graph)
            for alpha in [chosen["smoothing_alpha"]] if chosen else _SMOOTHING_ALPHAS:
                settings = base.chosen | correction | {"smoothing_alpha": alpha}
                # Autoscale divides 0 by 0 if the base makes no error at all.
                scores = steps(settings).smooth(corrected.nan_to_num(), answers, known, **graph)
                yield Fit(labels.as_scores(scores.numpy()), settings)

    return best_on_validation(candidates(), labels)


def _layers_for(alpha: float) -> int:
    """Propagate until a further step would weigh under 1%."""
    return math.ceil(math.log(0.01, alpha)) if alpha else 1


def _graph(edge_index: np.ndarray, labels: Labels) -> dict[str, torch.Tensor]:
    """Normalise once. Given weights, PyG takes the adjacency as it is."""
    adjacency = csr_tensor(symmetric_normalised(undirected(edge_index, len(labels.train))))
    return {"edge_index": adjacency, "edge_weight": adjacency.values()}


def _training_labels(labels: Labels) -> tuple[torch.Tensor, torch.Tensor]:
    known = np.flatnonzero(labels.train != UNKNOWN)
    answers = torch.nn.functional.one_hot(torch.tensor(labels.train[known], dtype=torch.int64), labels.classes)
    return torch.tensor(known), answers.float()
