# The transform without labels, and so without its class filter.
kind: label_free
