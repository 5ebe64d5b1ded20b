"""The wheel runs the demo from an unrelated folder, while its installed files are read-only."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv

from tests.shared import REPOSITORY


def test_the_installed_wheel_runs_the_demo(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH")  # it leads to the checkout
    source, environment, elsewhere = tmp_path / "source", tmp_path / "environment", tmp_path / "elsewhere"
    for folder in ("symbolic", "neural", "harness", "conf"):
        shutil.copytree(REPOSITORY / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(REPOSITORY / file, source)
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, source], check=True)

    # The new environment borrows the dependencies, which take minutes to install, but not the checkout.
    venv.create(environment, symlinks=True)
    python = environment / "bin" / "python"
    subprocess.run([*pip, "--python", python, "install", "--no-deps", *tmp_path.glob("*.whl")], check=True)
    packages = next(environment.glob("lib/*/site-packages"))
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    subprocess.run(["chmod", "-R", "a-w", packages], check=True)
    installed = set(packages.rglob("*"))

    elsewhere.mkdir()
    unprivileged = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []  # root ignores modes
    try:
        command = [*unprivileged, python, "-m", "harness", "neural.runs=1", "neural.epochs=20", "hydra.run.dir=run"]
        done = subprocess.run(command, cwd=elsewhere, capture_output=True, text=True)
    finally:
        subprocess.run(["chmod", "-R", "u+w", packages], check=True)
    assert done.returncode == 0, done.stderr
    assert "Compiling kernels" in done.stdout + done.stderr
    methods = json.loads((elsewhere / "run" / "results.json").read_text())["methods"]
    assert list(methods) == ["voter", "diffusion_voter", "gcn"]
    assert all(method["test_accuracy"] > 0.6 for method in methods.values())
    assert (elsewhere / "run" / "report.html").exists()
    assert (elsewhere / "mlflow.db").exists()
    assert set(packages.rglob("*")) == installed
