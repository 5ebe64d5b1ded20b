"""The voters' opponents. Start at `runner.py`."""
