"""Python runs this as each of the tests' subprocesses starts, as `conftest.py` puts this folder on their path.

They mostly import large libraries, and would spend a quarter of their time searching those for garbage.
"""

import atexit
import gc

gc.set_threshold(50_000)
atexit.register(gc.freeze)
