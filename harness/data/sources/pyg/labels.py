"""The labels of a PyG graph, and the type of node that has them."""

import numpy as np
from torch_geometric.data import Data

from harness.data.sources.pyg.parts import NodeSet, Parts, one_column
from harness.data.sources.pyg.split import POSITION_ENDINGS, set_keys
from neural.graph_data import read_labels
from symbolic.core.errors import InputError, require_choice
from symbolic.core.validation import as_nodes, with_unknowns
from symbolic.method import UNKNOWN


def labelled_set(parts: Parts, wanted: str | None, name: str) -> NodeSet:
    if wanted is not None:
        if not parts.is_heterogeneous:
            raise InputError(f"data.labelled_type picks a type of node in a HeteroData, and {name} gives a Data")
        sets = {nodes.name: nodes for nodes in parts.nodes}
        require_choice("data.labelled_type", wanted, sets)
        return sets[wanted]
    labelled = parts.nodes if len(parts.nodes) == 1 else list(filter(_has_labels, parts.nodes))
    if not labelled:
        types = ", ".join(nodes.name for nodes in parts.nodes)
        raise InputError(f"no type of node in {name} has labels; supply y for one of: {types}")
    if len(labelled) > 1:
        raise InputError(
            f"{name} has labels on several types of node: {', '.join(nodes.name for nodes in labelled)}. "
            f"Choose the one to predict, as in data.labelled_type={labelled[0].name}"
        )
    return labelled[0]


def _has_labels(nodes: NodeSet) -> bool:
    """`to_heterogeneous` leaves a `y` of -1 or NaN on the types that had none."""
    if nodes.data.y is None:
        return False
    y = with_unknowns(nodes.data.y, nodes.spelled("y"))
    return y.dtype.kind not in "if" or bool((y >= 0).any())


def read_classes(parts: Parts, nodes: NodeSet, has_real_label: np.ndarray) -> np.ndarray:
    """Return the class of each node in the set, or UNKNOWN."""
    data = nodes.data if nodes.take("y") is not None else Data(y=_from_each_set(parts, nodes))
    with nodes.blamed():
        return read_labels(data, nodes.count, has_real_label)


def _from_each_set(parts: Parts, nodes: NodeSet) -> np.ndarray | None:
    """PyG's `Entities` has no `y`, but a `train_y` beside `train_idx`, and so on."""
    holder = parts.whole if set_keys(parts.whole.data.__contains__, ["_y"]) else nodes
    label_keys = set_keys(holder.data.__contains__, ["_y"])
    position_keys = set_keys(holder.data.__contains__, POSITION_ENDINGS)
    if not label_keys or not label_keys.keys() <= position_keys.keys():
        return None
    y = np.full(nodes.count, UNKNOWN, object)
    for part, key in label_keys.items():
        positions = as_nodes(holder.take(position_keys[part]), nodes.count, position_keys[part])
        y[positions] = one_column(holder.take(key), len(positions), key, f"nodes of {position_keys[part]}")
    return y
