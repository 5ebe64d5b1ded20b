# Coauthor CS. It has no split, so split.seed draws one.
source: cs
