"""Small graphs, and ways to run the command on them and to serve its results."""

import csv
import json
import logging
import os
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from io import StringIO
from pathlib import Path
from unittest import mock

import numpy as np

from harness.cli.main import main

QUICK_GNN = ["neural.epochs=8", "neural.runs=2", "neural.hidden=16"]


def write_graph(folder, nodes=150, labels=3, ids=(), label_names=(), text="", relabel_test=None):
    """Write a graph whose words and links both hint at the label, and return the overrides that load it."""
    random = np.random.default_rng(0)
    ids = [*ids, *(f"n{node}" for node in range(len(ids), nodes))]
    names = [*label_names, *(f"topic {label}" for label in range(len(label_names), labels))]
    classes = np.arange(nodes) % labels
    splits = np.array(["test", "train", "train", "valid", "train"])[np.arange(nodes) // labels % 5]

    def mostly(label):
        return label if random.random() < 0.45 else random.integers(labels)

    node_rows, edge_rows = [("id", "label", "text", "split")], [("source", "target")]
    for node, (label, split) in enumerate(zip(classes, splits, strict=True)):
        phrases = [f"w{mostly(label)}x{random.integers(6)} w{mostly(label)}y{random.integers(6)}" for _ in range(3)]
        name = relabel_test(node) if relabel_test and split == "test" else names[label]
        node_rows.append((ids[node], name, f"{text} {' of '.join(phrases)}".strip(), split))
        targets = {random.choice(np.flatnonzero(classes == mostly(label))) for _ in range(random.integers(4))}
        edge_rows += [(ids[node], ids[target]) for target in sorted(targets - {node})]
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows in {"nodes.csv": node_rows, "edges.csv": edge_rows}.items():
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
    return ["data=files", f"data.path={folder}"]


@dataclass
class Outcome:
    status: int
    out: str
    err: str
    folder: Path

    @property
    def results(self):
        return json.loads((self.folder / "results.json").read_text())

    @property
    def predictions(self):
        with (self.folder / "predictions.csv").open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))


def run_command(cwd, *arguments):
    """Run the command in this process, and undo what it does to the process."""
    out, err, root = StringIO(), StringIO(), logging.getLogger()
    with (
        chdir(cwd),
        redirect_stdout(out),
        redirect_stderr(err),
        mock.patch.dict(os.environ),
        mock.patch.object(sys, "argv", ["harness"]),
        mock.patch.object(root, "handlers", []),
    ):
        status = main([*arguments, "hydra.run.dir=out", "hydra.sweep.dir=out"])
        for handler in root.handlers:
            handler.close()
    return Outcome(status, out.getvalue(), err.getvalue(), cwd / "out")


@contextmanager
def background(cwd, *arguments, module="harness", output=subprocess.PIPE):
    """Start a module in a process group of its own, and leave nothing of that group behind."""
    command = [sys.executable, "-m", module, *map(str, arguments)]
    with subprocess.Popen(
        command, cwd=cwd, stdout=output, stderr=subprocess.STDOUT, text=True, start_new_session=True
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def wait_for(condition, process, seconds=300):
    deadline = time.monotonic() + seconds
    while not condition():
        assert process.poll() is None, process.stdout.read() if process.stdout else "the process ended"
        assert time.monotonic() < deadline
        time.sleep(0.1)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def mlflow_ui(cwd):
    """Serve a folder's runs as a user would, and yield the address."""
    port = free_port()
    address = f"http://127.0.0.1:{port}"

    def answers():
        with suppress(OSError), urllib.request.urlopen(f"{address}/health", timeout=5):
            return True

    arguments = ["ui", "--host", "127.0.0.1", "--port", port, "--workers", 1]
    with (
        (cwd / "server.log").open("w") as log,
        mock.patch.dict(os.environ, MLFLOW_SERVER_ENABLE_JOB_EXECUTION="false"),
        background(cwd, *arguments, module="mlflow", output=log) as server,
    ):
        wait_for(answers, server)
        yield address


def open_store(where):
    from mlflow import MlflowClient

    return MlflowClient(where if isinstance(where, str) else f"sqlite:///{where / 'mlflow.db'}")


def logged_runs(where, experiment="termvote"):
    client = open_store(where)
    return client.search_runs([client.get_experiment_by_name(experiment).experiment_id])


def statuses(where):
    return {run.info.run_name: run.info.status for run in logged_runs(where)}
