"""Data sources, the comparison, tracking and the report. Run it with `python -m harness`."""

import lazy_loader

# The public names are listed in __init__.pyi, and imported on first use so that start-up stays quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
