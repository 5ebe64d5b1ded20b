# A control: as many edges, through the same class filter, to the nearest nodes by the GNN's features.
kind: knn
