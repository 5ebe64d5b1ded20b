"""OGB's GCN, GraphSAGE and MLP for the CPU, with the backward pass written out.

It computes what `stock.StockModel` does, to rounding, and saves time in these ways:

- The input never changes, so it is propagated once, and the first layer is a plain linear one.
- That layer's output serves both an evaluation and the next training step.
- Later layers multiply before they propagate, so the last one propagates only a column for each class.
- An evaluation computes only the rows that the validation nodes depend on.
- Activations exist a block at a time and are rebuilt in the backward pass. The few full-size arrays are made once.
"""

from functools import partial
from itertools import pairwise

import numpy as np
from scipy import sparse

from neural.models import kernels
from neural.models.activation import Activation
from neural.models.blocks import Sums, sum_over_blocks
from neural.settings import Architecture
from symbolic.core.products import add_block_product
from symbolic.graph.normalisation import gcn_normalised, mean_normalised

Layers = list[dict[str, np.ndarray]]


def initial_layers(architecture: Architecture, features: int, classes: int, random: np.random.Generator) -> Layers:
    """Draw weights as GCNConv, SAGEConv and Linear do.

    GraphSAGE has a matrix for the neighbours and one for the node itself. The first layer stacks them, since it
    reads both inputs side by side, and later layers hold them side by side.
    """
    layers = []
    for depth, (inputs, outputs) in enumerate(pairwise(architecture.widths(features, classes))):
        is_gcn, copies = architecture.kind == "gcn", 2 if architecture.kind == "sage" else 1
        bound = (6 / (inputs + outputs)) ** 0.5 if is_gcn else inputs**-0.5
        shape = (inputs, copies * outputs) if depth else (copies * inputs, outputs)
        layer = {"weight": random.uniform(-bound, bound, shape)}
        layer["bias"] = np.zeros(outputs) if is_gcn else random.uniform(-bound, bound, outputs)
        if depth < architecture.layers - 1:
            ones, zeros = np.ones(outputs), np.zeros(outputs)
            layer |= {"gamma": ones, "beta": zeros, "running_mean": zeros, "running_var": ones}
        layers.append({name: array.astype(np.float32) for name, array in layer.items()})
    return layers


class Network:
    """Call `prepare` after any change to the first layer's weights, then `forward`, and in training `backward`."""

    def __init__(self, architecture: Architecture, layers: Layers, x: np.ndarray, links: sparse.csr_array) -> None:
        self.layers = layers
        self._dropout = architecture.dropout
        self._has_neighbours, self._has_root = architecture.kind != "mlp", architecture.kind != "gcn"
        self._input = x
        if self._has_neighbours:
            self._adjacency = mean_normalised(links) if self._has_root else gcn_normalised(links)
            self._transposed = self._adjacency.T.tocsr() if self._has_root else self._adjacency
            self._input = np.hstack([self._adjacency @ x, x]) if self._has_root else self._adjacency @ x
        widths = [len(layer["bias"]) for layer in layers]
        self._outputs = [np.empty((len(x), width), np.float32) for width in widths]  # without the bias
        self._scratch = {width: np.empty((len(x), width), np.float32) for width in widths}

    def prepare(self, rows: range, batch: range) -> None:
        """Run the first layer on `rows`. Training will use `batch`, which ends where they do."""

        def first_layer(block: slice) -> Sums:
            output = np.matmul(self._input[block], self.layers[0]["weight"], out=self._outputs[0][block])
            return (kernels.moments(output[max(batch.start - block.start, 0) :]),)

        (self._first_moments,) = sum_over_blocks(first_layer, rows)
        self._batch = batch

    def forward(self, needed: list[range] | None = None, random: np.random.Generator | None = None) -> np.ndarray:
        """Return the logits: of the batch, in training mode, given `random`; or else of the last of `needed`.

        `needed` holds the rows that each layer must compute.
        """
        needed = needed or [self._batch] * len(self.layers)
        moments = self._first_moments
        self._activations = []
        for depth in range(1, len(self.layers)):
            activation = Activation(self._outputs[depth - 1], self.layers[depth - 1])
            if random is not None:
                activation.train(moments, len(self._batch), self._dropout, random)
            self._activations.append(activation)
            sum_over_blocks(partial(self._multiply, depth, needed[depth].stop), needed[depth - 1])
            (moments,) = sum_over_blocks(partial(self._propagate, depth), needed[depth])
        return self._outputs[-1][needed[-1].start : needed[-1].stop] + self.layers[-1]["bias"]

    def _multiply(self, depth: int, last_needed: int, block: slice) -> Sums:
        hidden, weight, output = self._activations[depth - 1](block), self.layers[depth]["weight"], self._outputs[depth]
        width = output.shape[1]
        if self._has_neighbours:
            np.matmul(hidden, weight[:, :width], out=self._scratch[width][block])
        if self._has_root and block.start < last_needed:
            np.matmul(hidden, weight[:, -width:], out=output[block])
        return ()

    def _propagate(self, depth: int, block: slice) -> Sums:
        output = self._outputs[depth][block]
        if not self._has_root:
            output[:] = 0
        if self._has_neighbours:
            add_block_product(self._adjacency, block, self._scratch[output.shape[1]], output)
        return (kernels.moments(output),)

    def backward(self, of_logits: np.ndarray) -> Layers:
        """Return the weights' gradients, given those of the batch's logits. This uses up the forward pass.

        Batch norm cancels the bias of a hidden layer, so that has no gradient.
        """
        gradients: Layers = [{} for _ in self.layers]
        gradients[-1]["bias"] = of_logits.sum(axis=0)
        above, spare = self._outputs[-1], self._scratch[self._outputs[0].shape[1]]
        above[self._batch.start : self._batch.stop] = of_logits
        for depth in range(len(self.layers) - 1, 0, -1):
            step = partial(self._through_layer, depth, above, spare)
            gradients[depth]["weight"], sums = sum_over_blocks(step, self._batch)
            gradients[depth - 1] |= self._activations[depth - 1].gradients(sums, len(self._batch))
            above, spare = spare, self._outputs[depth - 1]
            if depth > 1:
                sum_over_blocks(partial(self._through_norm, depth - 1, above), self._batch)
        (gradients[0]["weight"],) = sum_over_blocks(partial(self._through_norm, 0, above), self._batch)
        return gradients

    def _through_layer(self, depth: int, above: np.ndarray, below: np.ndarray, block: slice) -> Sums:
        of_products = above[block]
        if self._has_neighbours:
            of_messages = np.zeros_like(of_products)
            add_block_product(self._transposed, block, above, of_messages)
            of_products = np.hstack([of_messages, of_products]) if self._has_root else of_messages
        hidden = self._activations[depth - 1](block)
        of_hidden = np.matmul(of_products, self.layers[depth]["weight"].T, out=below[block])
        return hidden.T @ of_products, kernels.gate(of_hidden, hidden, self._outputs[depth - 1][block])

    def _through_norm(self, depth: int, gradient: np.ndarray, block: slice) -> Sums:
        self._activations[depth].back(gradient, block)
        return () if depth else (self._input[block].T @ gradient[block],)
