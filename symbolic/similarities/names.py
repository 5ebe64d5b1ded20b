"""The similarities' names, apart from their kernels so that checking a setting costs nothing."""

# Each is the name of a module here, which holds one class of that name in CamelCase.
NAMES = ("node_jaccard", "mock", "termlet", "shared_path", "forest_path", "edge_jaccard", "tfidf")
