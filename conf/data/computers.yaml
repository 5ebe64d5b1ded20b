# Amazon Computers. It has no split, so split.seed draws one.
source: computers
