# Planetoid's PubMed, with its public split.
source: pubmed
