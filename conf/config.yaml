# The keys, their types and their defaults are in harness/config.py.
defaults:
  - schema
  - _self_
  - parser: phrases
  - data: demo
  - augment: none

hydra:
  job:
    name: harness
  # Microseconds keep apart the folders of runs that start together.
  run:
    dir: outputs/${now:%Y-%m-%d}/${now:%H-%M-%S.%f}
  sweep:
    dir: multirun/${now:%Y-%m-%d}/${now:%H-%M-%S.%f}
  callbacks:
    sweep:
      _target_: harness.cli.main.SweepWatcher
  job_logging:
    formatters:
      simple:
        (): harness.outputs.secrets.RedactingFormatter
      plain:
        (): harness.cli.terminal.ConsoleFormatter
    handlers:
      console:
        formatter: plain
        stream: ext://sys.stderr
      file:
        encoding: utf-8
        errors: backslashreplace
    root:
      level: WARNING
    loggers:
      harness: {level: INFO}
      neural: {level: INFO}
      symbolic: {level: INFO}
  help:
    app_name: termvote
    header: |
      termvote compares voters over logic terms with GNNs on one split of a text graph.

        python -m harness                                  the demo
        python -m harness data=files data.path=FOLDER      your nodes.csv and edges.csv
        python -m harness 'explain=[ID]'                   why a node got its label
        python -m harness augment=similarity               each GNN with and without similarity edges
        python -m harness -m symbolic.sim=mock,termlet     a sweep, with one closing table
        python -m harness +experiment=paper                the paper's tables
    footer: |
      methods:
      ${termvote_methods:}
      metric:        accuracy, macro_f1, roc_auc, average_precision
      symbolic.sim:  node_jaccard, mock, termlet, shared_path, forest_path, edge_jaccard, tfidf
      docs/configuration.md describes every key. --hydra-help lists Hydra's own flags.
