"""`data=demo`: SciPy's public functions and classes, linked by "See Also" and labelled by their subpackage."""

import inspect
import json
import re
from importlib import import_module, metadata
from pathlib import Path
from typing import Any

import numpy as np

from harness.data.graph import Graph
from harness.data.sources.labels import number_labels
from symbolic.core.storage import fingerprint, load_arrays, save_to_cache
from symbolic.graph.edges import clean_edges

MODULES = (
    *("cluster.hierarchy", "cluster.vq", "fft", "integrate", "interpolate", "io", "linalg", "ndimage", "optimize"),
    *("signal", "signal.windows", "sparse", "sparse.csgraph", "sparse.linalg", "spatial", "spatial.distance"),
    *("special", "stats"),
)
SUBPACKAGES = sorted({module.partition(".")[0] for module in MODULES})

_SEE_ALSO = re.compile(r"^ *See Also:? *\n *-{3,} *\n(.*?)(?=^ *\S[^\n]*\n *-{3,} *$|\Z)", re.I | re.M | re.S)
_IMPORT = re.compile(r"^ *(?:>>> )?(?:from scipy\S* import|import scipy)\b.*$", re.M)
_ALIAS = re.compile(r"(?:import scipy\S*|from scipy import \w+) as (\w+)")
_MODULE_PREFIX = re.compile(rf"\b(?:scipy|{'|'.join(SUBPACKAGES)})(?:\.\w+)*\.(?=\w)")
_SUBPACKAGE = re.compile(rf"(?<![a-z])(?:{'|'.join(SUBPACKAGES)})(?![a-z])", re.I)
_SAMPLE = re.compile(r"^ *array\([^()]*\) +# may vary$", re.M)
_SET = re.compile(r"(?<=``\{)'\w+'(?:, '\w+')+(?=\}``)")
_SOURCE = Path(__file__).read_text(encoding="utf-8")  # read now, as a later edit is not the code that runs


def read_demo(cache_dir: Path) -> Graph:
    """Importing all of SciPy takes seconds, so the graph is cached for this SciPy and this file."""
    version = metadata.version("scipy")
    key = fingerprint(version, _SOURCE)
    path = cache_dir / "demo" / f"{key}.npz"
    arrays = load_arrays(path, "nodes", "links")
    if arrays is None:
        arrays = _collect()
        save_to_cache(path, arrays)
    texts: dict[str, str] = json.loads(arrays["nodes"].tobytes())
    labels, label_names = number_labels([name.partition(".")[0] for name in texts])
    sources, targets = arrays["links"]
    edge_index, _ = clean_edges(sources, targets, len(texts))  # not cached, as the key leaves out other files
    account = [
        f"The nodes are the public functions and classes of SciPy {version}, labelled by their subpackage.",
        "The edges are their 'See Also' entries, less those that name no other node.",
        "The text is the docstring, without those entries, the imports and the subpackages' names.",
    ]
    return Graph(
        "demo", list(texts), edge_index, labels, label_names, load_texts=lambda: list(texts.values()), account=account
    )


def without_giveaways(docstring: str) -> str:
    """Remove the links, and the subpackage in each of its spellings: imports, aliases, prefixes and the bare name.

    Every subpackage's name goes from every text. Otherwise a name's absence would give the label away.
    """
    text = _IMPORT.sub("", _SEE_ALSO.sub("", docstring))
    for alias in _ALIAS.findall(docstring):
        text = re.sub(rf"\b{alias}\.(?=\w)", "", text)
    return _SUBPACKAGE.sub("", _MODULE_PREFIX.sub("", text))


def _steady(docstring: str) -> str:
    """SciPy writes some docstrings on import, with fresh random samples and with sets in hash order."""
    return _SET.sub(lambda found: ", ".join(sorted(found[0].split(", "))), _SAMPLE.sub("", docstring))


def see_also(docstring: str) -> list[str]:
    """Return the names that a docstring's "See Also" section lists, without the remarks on them."""
    section = _SEE_ALSO.search(docstring)
    lines = inspect.cleandoc("\n" + section[1]).splitlines() if section else []
    entries = [re.sub(r":\w+:", "", line).partition(":")[0] for line in lines if not line.startswith(" ")]
    return [name.removeprefix("scipy.") for name in re.findall(r"\w+(?:\.\w+)*", " ".join(entries))]


def _collect() -> dict[str, np.ndarray]:
    docstrings: dict[str, str] = {}
    numbers: dict[str, int] = {}
    by_docstring: dict[str, int] = {}  # an alias is the same node, or test nodes would have twins in training
    for name, item in _public_items():
        docstring = inspect.cleandoc(item.__doc__)
        if docstring not in by_docstring:
            by_docstring[docstring] = len(docstrings)
            docstrings[name] = docstring
        numbers[name] = by_docstring[docstring]

    links = [
        (numbers[name], numbers.get(f"{name.rpartition('.')[0]}.{entry}", numbers.get(entry, -1)))
        for name, docstring in docstrings.items()
        for entry in see_also(docstring)
    ]
    texts = {name: without_giveaways(_steady(docstring)) for name, docstring in docstrings.items()}
    return {
        "nodes": np.frombuffer(json.dumps(texts).encode(), np.uint8),
        "links": np.array(links).T,
    }


def _public_items() -> list[tuple[str, Any]]:
    modules = {name: import_module(f"scipy.{name}") for name in MODULES}
    items = [
        (f"{prefix}.{name}", getattr(module, name))
        for prefix, module in modules.items()
        for name in sorted(module.__all__)
    ]
    return [
        (name, item)
        for name, item in items
        if callable(item) and item.__doc__ and not (inspect.isclass(item) and issubclass(item, Exception))
    ]
