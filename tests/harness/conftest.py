import shutil

import pytest

from tests.harness.support import open_store, run_command, write_graph
from tests.shared import require


@pytest.fixture(scope="session")
def small_graph(tmp_path_factory):
    return write_graph(tmp_path_factory.mktemp("graphs") / "small")


@pytest.fixture
def cli(tmp_path):
    """Run the command in a scratch folder. MLflow and the report are off unless a test turns them on."""

    def run(*arguments):
        flags = [argument for argument in arguments if argument.startswith("-")]
        overrides = [argument for argument in arguments if argument not in flags]
        return run_command(tmp_path, *flags, "tracking.enabled=false", "report=false", *overrides)

    return run


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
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


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    require(chromium, "chromium")
    with sync_playwright() as playwright:
        # Chromium's own background services get no name resolved.
        rules = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=chromium, args=[rules])
