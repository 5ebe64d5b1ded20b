# Each node is linked to its best peers of every label: the paper's idea of diversity.
kind: peers
