# @package _global_
# The paper's tables: six similarities with and without the graph, the GCN and the limits, under both protocols.
methods: [voter, gcn]
summary: paper

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      known_labels: train,train_valid
      symbolic.neighbors: any,none
      symbolic.sim: mock,termlet,shared_path,forest_path,edge_jaccard,node_jaccard
