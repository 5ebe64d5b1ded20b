"""The diffusion voter. Start at `voter.py`."""
