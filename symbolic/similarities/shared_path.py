"""`shared_path`: the root of the summed length of the distinct symbol sequences that two terms share from the top."""

from symbolic.similarities.forest_path import ForestPath


class SharedPath(ForestPath):
    """A forest that is split at depth 0 is the whole pair of terms."""

    @property
    def split_depth(self) -> int:
        return 0
