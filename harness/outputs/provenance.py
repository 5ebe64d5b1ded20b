"""Where a result came from: the command, the place in a sweep, and the software."""

import platform
import sys
import uuid
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import PackageNotFoundError, version

# A library is listed if the run imported it.
_DISTRIBUTIONS = {
    "harness": "termvote",
    "numpy": "numpy",
    "scipy": "scipy",
    "numba": "numba",
    "sklearn": "scikit-learn",
    "torch": "torch",
    "torch_geometric": "torch-geometric",
    "stanza": "stanza",
    "spacy": "spacy",
    "sentence_transformers": "sentence-transformers",
    "hydra": "hydra-core",
    "mlflow": "mlflow",
}


def new_id() -> str:
    return uuid.uuid4().hex


@dataclass(frozen=True)
class Origin:
    command: str  # repeats this job alone
    invocation: str  # shared by the jobs of a sweep
    swept: dict[str, str] = field(default_factory=dict)  # this job's value for each key that the sweep varies
    number: int = 0  # its place in the sweep
    job: str = field(default_factory=new_id)


def versions() -> dict[str, str]:
    used = {name: _version(name) for module, name in _DISTRIBUTIONS.items() if module in sys.modules}
    return {"python": platform.python_version(), **used}


@cache
def _version(distribution: str) -> str:
    try:
        return version(distribution)
    except PackageNotFoundError:
        return "not installed"
