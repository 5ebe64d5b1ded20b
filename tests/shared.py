"""Access to the reference answers and public graphs, which live beside the checkout."""

import os
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parent.parent
SHARED = REPOSITORY.parent / "shared"
GRAPHS = ["cora", "ieee-vis", "wikispeedia", "arxiv-titles", "debian"]


def require(present, what):
    """Skip a test that lacks something on a developer's machine, but fail it in CI."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def shared_path(*parts):
    path = SHARED.joinpath(*parts)
    require(path.exists(), path)
    return path
