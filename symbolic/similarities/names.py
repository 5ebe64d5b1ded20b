"""The similarities' names, apart from their kernels so that checking a setting costs nothing."""

# Each is the name of a module here, which holds one class of that name in CamelCase.
NAMES = ("node_jaccard", "mock", "termlet", "shared_path", "forest_path", "edge_jaccard", "tfidf")
CONTENT_NAMES = tuple(name for name in NAMES if name != "mock")  # `mock` never looks at a term

DEFAULT_SIMILARITY = "node_jaccard"  # of the paper's voter, the pair call and the search
DEFAULT_FOR_EDGES = "tfidf"  # of the transform, and of `augment`
