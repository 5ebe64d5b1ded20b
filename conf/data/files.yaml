# A folder with nodes.* and edges.*, or one file that holds the whole graph.
source: files
path: null
