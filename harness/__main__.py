import gc
import sys

from harness.cli.main import main

if __name__ == "__main__":
    # Torch and MLflow import a million objects. Searching them for garbage, then and at exit, takes seconds.
    gc.set_threshold(10_000)
    status = main(sys.argv[1:])
    gc.freeze()
    sys.exit(status)
