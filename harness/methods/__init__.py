"""The methods that a comparison can run. Start at `contract.py`."""
