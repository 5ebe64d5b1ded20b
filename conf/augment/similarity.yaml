# Each GNN also runs with edges between similar terms.
kind: similarity
