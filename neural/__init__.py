"""The neural baselines, their training, and the augmentation transform."""

from pathlib import Path

import lazy_loader

from symbolic.core.source_files import stamps_at_import

stamps_at_import(Path(__file__).parent)  # so that the result cache notices an edit made after this import

# The public names are listed in __init__.pyi, and imported on first use so that start-up stays quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
