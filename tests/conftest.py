import gc
import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

from tests.shared import REPOSITORY

os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
os.environ.pop("MLFLOW_TRACKING_URI", None)
os.environ["PYTHONPATH"] = os.pathsep.join(map(str, [REPOSITORY, REPOSITORY / "tests" / "startup"]))
# The workers fill the cores already, and a pool's spare threads spin. Torch reads these too.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
# Each full collection walks all of torch and MLflow, and by default that happens every few seconds.
gc.set_threshold(50_000)

# A worker takes a whole file, so that its fixtures are built once. The slow files go first, lest one worker end
# alone. Those in one row go to the same worker, as they share the named thing.
SLOW_FILES = {
    "models": ["test_models.py", "test_stanza_models.py", "test_embeddings.py", "test_parse.py"],
    "parsed demo": ["test_docs.py", "test_wheel.py"],
    "browser and store": ["test_tracking.py", "test_report.py", "test_faults.py"],
    "methods": ["test_methods.py"],
    "sweeps": ["test_sweep.py"],
    "command": ["test_cli.py"],
}

# No deadline: the first example may compile a kernel.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    groups = {file: group for group, files in SLOW_FILES.items() for file in files}
    places = {file: place for place, file in enumerate(groups)}
    items.sort(key=lambda item: places.get(item.path.name, len(places)))
    for item in items:
        item.add_marker(pytest.mark.xdist_group(groups.get(item.path.name, item.nodeid.partition("::")[0])))


def pytest_collection_finish():
    gc.freeze()  # what is imported by now stays to the end


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory):
    """Keep the tests out of the developer's own cache folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def scratch_registry(monkeypatch):
    """Forget the methods that a test registers, which the worker's later tests would meet."""
    from harness.methods import registry

    monkeypatch.setattr(registry, "_REGISTERED", registry.registered())


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    from tests.harness.support import open_store

    folder = tmp_path_factory.mktemp("store")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        open_store(folder)
    return folder / "mlflow.db"


@pytest.fixture
def store(tmp_path, empty_store):
    """The scratch folder with a store in it, as making one takes seconds."""
    shutil.copy(empty_store, tmp_path)
    return tmp_path
