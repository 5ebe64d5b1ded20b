"""GraphML and GML, each read as a table of nodes and a table of edges."""
