# @package _global_
# ogbn-arxiv, under OGB's protocol.
defaults:
  - override /parser: stanza

data:
  source: arxiv
  path: null  # a folder in cache_dir by default

neural:
  epochs: 500
  patience: 0  # never stop early
  runs: 10
