"""A reader for each value of `data`. Start at `load.py`."""
