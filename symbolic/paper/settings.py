"""The settings of the paper's voter and their defaults, apart from its kernels so that reading them is quick."""

from dataclasses import dataclass

from symbolic.similarities.base import Options
from symbolic.similarities.names import DEFAULT_SIMILARITY


@dataclass
class VoterSettings:
    """The arguments of `Voter`, which checks them."""

    sim: str = DEFAULT_SIMILARITY
    neighbors: str = "any"
    max_neighbors: int = 100
    peers_per_label: int = 4
    max_termlet_size: int = Options.max_termlet_size
    edge_depth: int = Options.edge_depth
    forest_depth: int = Options.forest_depth
