"""A graph in one file: GraphML and GML, which are read as two tables, and `.npz`."""
