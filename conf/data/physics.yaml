# Coauthor Physics. It has no split, so split.seed draws one.
source: physics
