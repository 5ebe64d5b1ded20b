# @package _global_
# Tolokers (Platonov et al. 2023). data.fold picks one of its 10 splits.
data:
  source: tolokers

metric: roc_auc
