# Chameleon without its duplicate nodes (Platonov et al. 2023). data.fold picks one of its 10 splits.
source: chameleon
