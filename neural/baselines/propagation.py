"""PyG's label propagation, and its Correct & Smooth."""

import math
from collections.abc import Iterator, Sequence
from itertools import count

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
    alphas, depths = (
        ([chosen["alpha"]], [int(chosen["layers"])]) if chosen else (_LABEL_PROP_ALPHAS, _LABEL_PROP_LAYERS)
    )

    def candidates() -> Iterator[Fit]:
        for alpha in alphas:
            by_depth = _propagated(seeds, graph, alpha, depths)
            for layers in depths:
                yield Fit(labels.as_scores(by_depth[layers]), {"alpha": alpha, "layers": layers})

    return best_on_validation(candidates(), labels)


def _propagated(
    seeds: torch.Tensor, graph: dict[str, torch.Tensor], alpha: float, depths: Sequence[int]
) -> dict[int, np.ndarray]:
    """Return the scores at each of these depths. The deepest run passes through the others."""
    kept, layers = {}, count(1)

    def clamp_and_keep(scores: torch.Tensor) -> torch.Tensor:
        scores.clamp_(0, 1)  # PyG's own last step
        if (layer := next(layers)) in depths:
            kept[layer] = scores.numpy()
        return scores

    LabelPropagation(max(depths), alpha)(seeds, **graph, post_step=clamp_and_keep)
    return kept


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
