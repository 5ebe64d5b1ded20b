"""The import direction, and the agreement between imports and pyproject.toml."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.shared import REPOSITORY

FORBIDDEN = {
    "symbolic": {"neural", "harness", "torch", "torch_geometric", "hydra", "omegaconf", "mlflow"},
    "neural": {"harness", "hydra", "omegaconf", "mlflow"},
    "harness": set(),
}
PROJECT = tomllib.loads((REPOSITORY / "pyproject.toml").read_text(encoding="utf-8"))


def imports(package):
    found = set()
    for path in (REPOSITORY / package).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                found.update(alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                found.add(node.module.partition(".")[0])
    return found


@pytest.mark.parametrize("package", FORBIDDEN)
def test_imports_run_one_way(package):
    assert not imports(package) & (FORBIDDEN[package] | {"tests", "pickle"})


def test_each_dependency_is_declared_and_used():
    extras = PROJECT["project"]["optional-dependencies"]
    # Hydra finds its launchers by itself.
    lines = [line for extra in extras.keys() - {"dev", "launchers"} for line in extras[extra]]
    declared = {canonicalize_name(Requirement(line).name) for line in PROJECT["project"]["dependencies"] + lines}
    installed = packages_distributions()
    modules = set().union(*map(imports, FORBIDDEN)) - sys.stdlib_module_names - FORBIDDEN.keys()
    providers = {module: set(map(canonicalize_name, installed[module])) for module in modules}
    assert [module for module in modules if not providers[module] & declared] == []
    assert declared - set().union(*providers.values()) == set()


@pytest.mark.parametrize("package", FORBIDDEN)
def test_a_package_has_few_loose_modules(package):
    assert len(list((REPOSITORY / package).glob("*.py"))) <= 8


def test_every_package_ships():
    folders = [path.parent for package in FORBIDDEN for path in (REPOSITORY / package).rglob("__init__.py")]
    packages = {".".join(folder.relative_to(REPOSITORY).parts) for folder in folders}
    assert packages | {"harness.conf"} == set(PROJECT["tool"]["setuptools"]["packages"])
