# Amazon Photo. It has no split, so split.seed draws one.
source: photo
