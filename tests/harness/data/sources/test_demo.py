import os
import re
import subprocess
import sys

import numpy as np
import pytest

from harness.data.sources import demo

DOCSTRING = """Filter a signal.

See Also
--------
butter, :func:`cheby1` : other designs,
    which differ
scipy.fft.fft

Examples
--------
>>> from scipy import signal
>>> import scipy.special as sc
>>> scipy.signal.windows.hann(3), signal.freqz(b), sc.erf(1)
"""


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("demo")


def test_the_demo_is_a_real_graph(cache):
    graph = demo.read_demo(cache)
    assert 1200 < len(graph.ids) < 1600
    assert len(graph.label_names) == 13
    assert [graph.ids.index("signal.butter"), graph.ids.index("signal.buttord")] in graph.edge_index.T.tolist()
    assert "Butterworth" in graph.load_texts()[graph.ids.index("signal.butter")]


def test_no_text_names_a_subpackage_or_lists_its_links(cache):
    graph = demo.read_demo(cache)
    texts = graph.load_texts()
    assert not {word for text in texts for word in re.findall("[a-z]+", text.lower())} & set(graph.label_names)
    assert not any(re.search(r"see also\s+---", text, re.I) for text in texts)


def test_links_are_read_and_giveaways_removed():
    assert demo.see_also(DOCSTRING) == ["butter", "cheby1", "fft.fft"]
    words = re.findall(r"[A-Za-z]+", demo.without_giveaways(DOCSTRING))
    assert words == ["Filter", "a", "Examples", "hann", "freqz", "b", "erf"]


def test_the_cache_is_used_and_mended(cache, monkeypatch):
    first = demo.read_demo(cache)
    (stored,) = cache.glob("demo/*")
    stored.write_bytes(stored.read_bytes()[:-100])
    assert demo.read_demo(cache).load_texts() == first.load_texts()
    monkeypatch.setattr(demo, "_collect", None)
    assert np.array_equal(demo.read_demo(cache).edge_index, first.edge_index)


def test_a_cache_that_cannot_be_written_costs_only_a_warning(cache, tmp_path, caplog):
    (tmp_path / "file").touch()
    assert demo.read_demo(tmp_path / "file").ids == demo.read_demo(cache).ids
    assert "Could not save" in caplog.text


def test_every_process_builds_the_same_text(cache, tmp_path):
    script = (
        "import pathlib, sys; from harness.data.sources.demo import read_demo; read_demo(pathlib.Path(sys.argv[1]))"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path], env=os.environ | {"PYTHONHASHSEED": "1"}, check=True)
    assert demo.read_demo(tmp_path).load_texts() == demo.read_demo(cache).load_texts()
