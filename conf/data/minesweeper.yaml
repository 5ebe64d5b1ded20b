# @package _global_
# Minesweeper (Platonov et al. 2023). data.fold picks one of its 10 splits.
data:
  source: minesweeper

metric: roc_auc
