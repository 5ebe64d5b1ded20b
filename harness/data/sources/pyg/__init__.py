"""`data=pyg`. Start at `reading.py`."""
