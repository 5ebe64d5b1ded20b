import gzip
import io
import socket
import subprocess
import sys
import tarfile
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from harness.api import compare, prepare
from harness.data.arxiv_data import load_arxiv
from harness.data.sources import download
from harness.data.sources.arxiv import read_arxiv
from symbolic.core.errors import InputError
from tests.shared import shared_path

NODES = 600
FEATURES = np.random.default_rng(0).normal(size=(NODES, 128)).round(6).astype(np.float32)
PAPERS = [9000 - 7 * node for node in range(NODES)]
ROWS = [f'{paper}\t"Title {node}\tAbstract of "paper" {node}.' for node, paper in enumerate(PAPERS)]
ROWS[1] = f"{PAPERS[1]}\tnull\tNA"
TEXTS = [row.partition("\t")[2].replace("\t", "\n\n") for row in ROWS]
SHUFFLED = [*ROWS[300:], "1\tNot in the graph\tExtra.", *ROWS[299::-1]]


def packed(lines):
    return gzip.compress("".join(f"{line}\n" for line in lines).encode(), 1)


def graph_archive():
    files = {
        "raw/edge": [f"{node},{node - 3}" for node in range(3, NODES)],
        "raw/num-node-list": [NODES],
        "raw/num-edge-list": [NODES - 3],
        "raw/node-feat": [",".join(map(str, row)) for row in FEATURES],
        "raw/node-label": [node % 3 for node in range(NODES)],
        "raw/node_year": [2014 + node // 100 for node in range(NODES)],
        "mapping/labelidx2arxivcategeory": [
            "label idx,arxiv category",
            "0,arxiv cs na",
            "1,arxiv cs mm",
            "2,arxiv cs lo",
        ],
        "mapping/nodeidx2paperid": ["node idx,paper id", *(f"{node},{paper}" for node, paper in enumerate(PAPERS))],
        "split/time/train": range(400),
        "split/time/valid": range(400, 500),
        "split/time/test": range(500, NODES),
    }
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, lines in files.items():
            archive.writestr(f"arxiv/{name}.csv.gz", packed(lines))
        archive.writestr("arxiv/../../escaped", "")
    return file.getvalue()


def tarred(lines):
    content, file = gzip.decompress(packed(lines)), io.BytesIO()
    with tarfile.open(fileobj=file, mode="w:gz") as archive:
        member = tarfile.TarInfo("titleabs.tsv")
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return file.getvalue()


ARCHIVE = graph_archive()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        if self.path not in server.files:
            self.send_error(404)
            return
        content = server.files[self.path]
        asked = self.headers["Range"] if server.ranges else None
        start = int(asked.removeprefix("bytes=").rstrip("-")) if asked else 0
        server.requests.append((self.path, start))
        self.send_response(206 if asked else 200)
        self.send_header("Content-Length", str(len(content) - start))
        if asked:
            self.send_header("Content-Range", f"bytes {start}-{len(content) - 1}/{len(content)}")
        self.end_headers()
        try:
            self.wfile.write(content[start : server.cuts.pop(0) if server.cuts else None])
        except ConnectionError:
            self.close_connection = True

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files = {"/arxiv.zip": ARCHIVE, "/titleabs.tsv.gz": tarred(SHUFFLED)}
        server.requests, server.cuts, server.ranges = [], [], True
        server.urls = [f"http://127.0.0.1:{server.server_port}{name}" for name in server.files]
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def overrides(folder, cache, server):
    urls = [f"data.{key}='{url}'" for key, url in zip(("graph_url", "text_url"), server.urls, strict=True)]
    return ["data=arxiv", f"data.path={folder}", f"cache_dir={cache}", *urls]


def test_an_empty_folder_fills_as_each_part_is_needed(tmp_path, server):
    graph = read_arxiv(tmp_path / "a" / "b", *server.urls)
    assert server.requests == [("/arxiv.zip", 0)]
    assert graph.label_names == ["arxiv cs na", "arxiv cs mm", "arxiv cs lo"]
    assert np.bincount(graph.split).tolist() == [400, 100, 100]
    assert graph.edge_index[:, :2].tolist() == [[3, 4], [0, 1]]
    assert np.array_equal(graph.load_features(), FEATURES)
    assert graph.load_texts() == TEXTS
    assert read_arxiv(tmp_path / "a" / "b", *server.urls).load_texts() == TEXTS
    assert len(server.requests) == 2
    assert not list(tmp_path.rglob("escaped"))


def test_the_comparison_runs_from_an_empty_folder(tmp_path, server):
    settings = ["parser=phrases", "methods=[voter,gcn]", "neural.epochs=2", "neural.runs=1"]
    comparison = compare([*overrides(tmp_path / "arxiv", tmp_path, server), *settings])
    assert np.array_equal(comparison.inputs.features, FEATURES)
    assert comparison.test_accuracy("voter") > 0
    assert len(comparison.predictions["gcn"][0].labels) == NODES


def test_the_defaults_are_ogbs_protocol(tmp_path, server):
    config = prepare(overrides(tmp_path, tmp_path, server)).config
    assert (config.neural.epochs, config.neural.patience, config.neural.runs) == (500, 0, 10)
    assert config.parser.name == "stanza"


def test_load_arxiv_gives_a_script_the_same_data(tmp_path, server):
    data = load_arxiv(tmp_path, "phrases", cache_dir=tmp_path, graph_url=server.urls[0], text_url=server.urls[1])
    assert data.validate()
    assert np.array_equal(data.x, FEATURES)
    assert data.y[data.test_mask].tolist() == [node % 3 for node in range(500, NODES)]
    assert (int(data.train_mask.sum()), int(data.val_mask.sum())) == (400, 100)
    assert len(data.terms) == NODES
    assert "123" in data.terms[123].symbols


@pytest.mark.parametrize("ranges", [True, False])
def test_an_interrupted_transfer_is_finished(tmp_path, server, ranges):
    server.cuts, server.ranges = [150_000], ranges
    read_arxiv(tmp_path, *server.urls)
    assert (tmp_path / "arxiv.zip").read_bytes() == ARCHIVE
    assert (server.requests[-1][1] > 100_000) == ranges


def test_the_next_run_resumes_what_the_last_one_left(tmp_path, server):
    server.cuts = [150_000] * 2 * download.ATTEMPTS
    with pytest.raises(InputError, match="the next run resumes"):
        read_arxiv(tmp_path, *server.urls)
    assert not (tmp_path / "arxiv.zip").exists()
    server.cuts = []
    read_arxiv(tmp_path, *server.urls)
    assert server.requests[-1][1] > 100_000
    assert (tmp_path / "arxiv.zip").read_bytes() == ARCHIVE


@pytest.mark.parametrize("size", [100_000, 10_000_000])
def test_bytes_left_from_another_version_are_not_mixed_in(tmp_path, server, size):
    (tmp_path / "arxiv.zip.partial").write_bytes(bytes(size))
    read_arxiv(tmp_path, *server.urls)
    assert (tmp_path / "arxiv.zip").read_bytes() == ARCHIVE


@pytest.mark.parametrize("name", ["arxiv.zip", "titleabs.tsv.gz"])
def test_a_truncated_file_is_never_kept(tmp_path, server, name):
    whole = server.files[f"/{name}"]
    server.files[f"/{name}"] = whole[:-20]
    with pytest.raises(InputError, match=f"could not download {name}: .*truncated"):
        read_arxiv(tmp_path, *server.urls).load_texts()
    server.files[f"/{name}"] = whole
    assert read_arxiv(tmp_path, *server.urls).load_texts() == TEXTS


def test_a_404_says_which_files_to_fetch_and_where_to_put_them(tmp_path, server):
    server.files.clear()
    with pytest.raises(InputError, match="404") as raised:
        read_arxiv(tmp_path, *server.urls)
    for url in server.urls:
        assert f"{url}  as  {tmp_path / url.rpartition('/')[2]}" in str(raised.value)


def test_without_a_network_files_fetched_by_hand_are_enough(tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        urls = [f"http://127.0.0.1:{deaf.getsockname()[1]}/"] * 2
        with pytest.raises(InputError, match=r"no connection\. Fetch these two files"):
            read_arxiv(tmp_path, *urls)
        (tmp_path / "arxiv.zip").write_bytes(ARCHIVE)
        (tmp_path / "titleabs.tsv.gz").write_bytes(packed(SHUFFLED))
        assert read_arxiv(tmp_path, *urls).load_texts() == TEXTS


def test_a_users_files_are_used_as_they_are(tmp_path, server):
    (tmp_path / "raw").mkdir()
    (tmp_path / "raw" / "node-label.csv.gz").write_bytes(packed([2] * NODES))
    assert set(read_arxiv(tmp_path, *server.urls).labels) == {2}


@pytest.mark.parametrize(
    "name", ["raw/edge.csv.gz", "raw/node-label.csv.gz", "raw/node-feat.csv.gz", "titleabs.tsv.gz"]
)
def test_a_users_damaged_file_is_named_and_left_alone(tmp_path, server, name):
    read_arxiv(tmp_path, *server.urls).load_texts()
    damaged = (tmp_path / name).read_bytes()[:-20]
    (tmp_path / name).write_bytes(damaged)
    with pytest.raises(InputError, match=f"{name} is truncated or damaged"):
        graph = read_arxiv(tmp_path, *server.urls)
        graph.load_features(), graph.load_texts()
    assert (tmp_path / name).read_bytes() == damaged


def test_missing_text_rows_are_counted_and_most_missing_is_refused(tmp_path, server, caplog):
    graph = read_arxiv(tmp_path, *server.urls)
    (tmp_path / "titleabs.tsv.gz").write_bytes(tarred(ROWS[2:]))
    assert graph.load_texts() == ["", "", *TEXTS[2:]]
    assert "no text for 2 of the 600 papers" in caplog.text
    (tmp_path / "titleabs.tsv.gz").write_bytes(tarred(ROWS[:10]))
    with pytest.raises(InputError, match="no text for 590 of the 600 papers"):
        graph.load_texts()


def test_runs_that_start_together_download_once(tmp_path, server):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: download.download(server.urls[0], tmp_path / "file", bool), range(4)))
    assert server.requests == [("/arxiv.zip", 0)]
    assert (tmp_path / "file").read_bytes() == ARCHIVE


def test_ogb_is_imported_late_and_never_checks_its_version(tmp_path, server):
    script = f"""
import sys, types
from pathlib import Path
calls = []
sys.modules["outdated"] = types.SimpleNamespace(check_outdated=lambda *args: calls.append(args))
from harness.data.arxiv_data import read_arxiv
assert not {{"ogb", "torch"}} & set(sys.modules)
read_arxiv(Path({str(tmp_path)!r}), *{server.urls}).load_features()
print(calls, sys.modules["ogb"].version.check_outdated)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[] None\n"


def test_the_real_graph_gives_the_papers_figure_without_text_or_features(tmp_path, server):
    settings = ["methods=[voter]", "symbolic.sim=mock", "known_labels=train_valid"]
    comparison = compare([*overrides(shared_path("data", "ogbn_arxiv"), tmp_path, server), *settings])
    assert comparison.correct("voter").shape == (1, 48_603)
    assert comparison.correct("voter").sum() == 32_669
    assert server.requests == []
