"""The cache follows the code. Each run is a process of its own, on a copy of the packages that it may edit."""

import shutil
import subprocess
import sys

import pytest

from tests.shared import REPOSITORY

SCRIPT = """
from pathlib import Path
import numpy as np
from neural.cache import Cache

def edit():
    Path("symbolic/core/arrays.py").write_text(Path("symbolic/core/arrays.py").read_text())

def fetch(key="key", meanwhile=lambda: None):
    print(Cache(Path("cache")).fetch(key, lambda: meanwhile() or {"x": np.ones(1)})[1])
"""


@pytest.fixture
def project(tmp_path):
    for package in ("neural", "symbolic"):
        shutil.copytree(REPOSITORY / package, tmp_path / "a" / package, ignore=shutil.ignore_patterns("__pycache__"))
    return tmp_path / "a"


def reused(project, calls="fetch()"):
    answers = subprocess.check_output([sys.executable, "-c", SCRIPT + calls], cwd=project, text=True)
    return [answer == "True" for answer in answers.split()]


def test_any_file_or_library_counts_but_not_the_projects_place(project):
    assert reused(project, "fetch(); fetch()") == [False, True]
    project = project.rename(project.with_name("b"))
    assert reused(project) == [True]
    changes = {
        "neural/new_folder/loaded_by_importlib.py": "WIDTH = 2",
        "symbolic/text/opened.json": "2",
        "scipy-99.dist-info/METADATA": "Name: scipy\nVersion: 99\n",
    }
    for name, content in changes.items():
        (project / name).parent.mkdir(exist_ok=True)
        (project / name).write_text(content)
        assert reused(project) == [False], name


def test_a_process_whose_code_was_edited_neither_reads_nor_writes(project):
    assert reused(project, "fetch(); fetch('during', edit); fetch(); fetch('after')") == [False] * 4
    assert reused(project, "fetch(); fetch('during'); fetch('after')") == [True, False, False]
