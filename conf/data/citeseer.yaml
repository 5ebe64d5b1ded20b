# Planetoid's CiteSeer, with its public split.
source: citeseer
