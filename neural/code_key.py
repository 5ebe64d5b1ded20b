"""A key that changes when the code behind a result does, found without importing that code."""

import ast
import sys
import uuid
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from symbolic.storage import fingerprint

_PLUMBING = ("symbolic", "harness")  # errors, progress bars and threads; what they compute is keyed as data
_DISTRIBUTIONS = {"sklearn": "scikit-learn"}

_edits: dict[Path, list[str]] = {}  # each state of a file that this process has seen


def code_key(*names: str) -> str:
    """Hash the modules that hold these dotted names, and all that they import.

    This package and a user's own files count by their code, without comments, docstrings or layout. Installed
    libraries count by their version.
    """
    found: dict[str, str] = {}
    pending, seen = list(names), set(names)
    while pending:
        for module, identity, imported in _modules_along(pending.pop()):
            found[module] = identity
            pending.extend(imported - seen)
            seen |= imported
    return fingerprint(found)


def _modules_along(name: str) -> Iterator[tuple[str, str, frozenset[str]]]:
    """Yield each module on the way to a dotted name, with its identity and the names that it imports."""
    top, *rest = name.split(".")
    if not top or top in _PLUMBING or top in sys.stdlib_module_names:
        return
    if (stem := _stem_of(top)) is None:
        if top == "__main__":  # a notebook's code cannot be read, so its results are never reused
            yield top, uuid.uuid4().hex, frozenset()
        return
    if top != "neural" and {"site-packages", "dist-packages"} & set(stem.parts) and (version := _version_of(top)):
        yield top, version, frozenset()
        return
    for depth in range(top == "neural", len(rest) + 1):
        module, path = ".".join([top, *rest[:depth]]), stem.joinpath(*rest[:depth])
        for file, package in (path / "__init__.py", module), (path.with_suffix(".py"), module.rpartition(".")[0]):
            if file.is_file():
                identity, imported = _analyse(file.read_bytes(), package)
                # After an edit, the imported code may be the old or the new. It must not pass for either.
                edits = _edits.setdefault(file, [])
                if edits[-1:] != [identity]:
                    edits.append(identity)
                yield module, " ".join(edits), imported


def _stem_of(top: str) -> Path | None:
    """Return a top-level package's folder, or a module's file without its suffix."""
    if top == "__main__":
        file = getattr(sys.modules[top], "__file__", None)
        return Path(file).with_suffix("") if file else None
    spec = find_spec(top)
    if spec and spec.submodule_search_locations:
        return Path(next(iter(spec.submodule_search_locations)))
    return Path(spec.origin).with_suffix("") if spec and spec.origin else None


@cache
def _version_of(top: str) -> str | None:
    try:
        return metadata.version(_DISTRIBUTIONS.get(top, top))
    except metadata.PackageNotFoundError:
        return " ".join(map(metadata.version, metadata.packages_distributions().get(top, []))) or None


@cache
def _analyse(source: bytes, package: str) -> tuple[str, frozenset[str]]:
    try:
        tree, imported = ast.parse(source), set()
    except SyntaxError:  # importing it will say where
        return fingerprint(source.hex()), frozenset()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imported |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            base = [package.rsplit(".", node.level - 1)[0]] if node.level else []
            imported |= {".".join(filter(None, [*base, node.module, alias.name])) for alias in node.names}
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node) is not None:
            del node.body[0]
    return fingerprint(ast.dump(tree)), frozenset(imported)
