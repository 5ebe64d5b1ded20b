from .transform import AddSimilarityEdges as AddSimilarityEdges
