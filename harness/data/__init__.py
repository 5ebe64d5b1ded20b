"""From a source to a graph with its terms and its split, and back to facts."""
