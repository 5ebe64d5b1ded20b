import shutil

import pytest

from tests.harness.support import run_command, write_graph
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


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    require(chromium, "chromium")
    with sync_playwright() as playwright:
        # Chromium's own background services get no name resolved.
        rules = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=chromium, args=[rules])
