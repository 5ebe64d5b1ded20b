# SciPy's public functions: docstrings as text, "See Also" entries as edges, subpackages as labels.
source: demo
