# @package _global_
# Questions (Platonov et al. 2023). data.fold picks one of its 10 splits.
data:
  source: questions

metric: roc_auc
