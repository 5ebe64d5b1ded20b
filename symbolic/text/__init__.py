"""From text to terms. Start at `parse.py`."""
