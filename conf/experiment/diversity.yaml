# @package _global_
# The paper's claim about diversity: content alone does better with more peers of each label.
methods: [voter]
summary: diversity

symbolic:
  neighbors: none

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      symbolic.sim: node_jaccard,shared_path,tfidf
      symbolic.peers_per_label: 1,4,16,64,256
