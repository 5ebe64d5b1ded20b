"""From a node's content to a vector."""
