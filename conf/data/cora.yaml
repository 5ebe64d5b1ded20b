# Planetoid's Cora, with its public split.
source: cora
