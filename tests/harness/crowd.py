"""`python -m tests.harness.crowd COUNT ARGUMENTS…` runs the command in so many processes at once.

They are forked after the slow imports, so these are paid for once, and all reach the store and the cache together.
"""

import gc
import multiprocessing
import runpy
import sys
from importlib import import_module

SLOW_IMPORTS = ["hydra", "mlflow.store.tracking.sqlalchemy_store", "symbolic.paper.voter"]

if __name__ == "__main__":
    count = int(sys.argv.pop(1))
    for name in SLOW_IMPORTS:
        import_module(name)
    gc.freeze()  # or each process copies every page as it looks for garbage
    fork = multiprocessing.get_context("fork")
    runs = [fork.Process(target=runpy.run_module, args=("harness", None, "__main__")) for _ in range(count)]
    for run in runs:
        run.start()
    for run in runs:
        run.join()
    print("Exit statuses:", [run.exitcode for run in runs])
