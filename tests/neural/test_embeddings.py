"""Real embeddings from all-MiniLM-L6-v2, which is downloaded if it is not on disk."""

import socket

import numpy as np
import pytest

from harness.api import compare
from neural import embeddings
from neural.embeddings import embed
from symbolic.errors import InputError
from tests.harness.support import write_graph
from tests.shared import require

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
TEXTS = ["A cat sleeps on the sofa.", "Interest rates rose again.", "The kitten is napping.", "", "图神经网络"]


@pytest.fixture(scope="module")
def model():
    try:
        return embeddings._load_model(MODEL, "cpu")
    except InputError as error:
        require(False, f"{MODEL}: {error}")


@pytest.fixture
def embedded(model, monkeypatch):
    """The texts that reach the model."""
    seen, encode = [], type(model).encode
    monkeypatch.setattr(
        type(model), "encode", lambda self, texts, **how: seen.extend(texts) or encode(self, texts, **how)
    )
    return seen


def test_rows_are_the_models_own_and_a_model_on_disk_needs_no_network(model, tmp_path, monkeypatch):
    attempts = []

    def refuse(*address, **_):
        attempts.append(address)
        raise OSError("offline")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr(socket.socket, "send", refuse)  # the download may have left a connection open
    x = embed(TEXTS, MODEL, tmp_path)
    assert not attempts
    np.testing.assert_allclose(x, model.encode(TEXTS), atol=1e-5)
    assert x[0] @ x[2] > x[0] @ x[1] + 0.3


def test_only_new_texts_are_embedded(embedded, tmp_path, monkeypatch):
    first = embed(TEXTS, MODEL, tmp_path)
    second = embed(["new", *TEXTS[::-1], "new"], "all-MiniLM-L6-v2", tmp_path)
    assert sorted(embedded) == sorted([*TEXTS, "new"])
    np.testing.assert_array_equal(second[1:-1], first[::-1])
    monkeypatch.delattr(embeddings, "_load_model")
    np.testing.assert_array_equal(embed(TEXTS, MODEL, tmp_path), first)


def test_a_stopped_run_keeps_its_finished_shards_and_redoes_a_damaged_one(embedded, tmp_path, monkeypatch):
    monkeypatch.setattr(embeddings, "_SHARD_TEXTS", 2)
    save = embeddings.save_arrays

    def stop_at_the_third(path, arrays):
        if len(embedded) == len(TEXTS):
            raise KeyboardInterrupt
        save(path, arrays)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(embeddings, "save_arrays", stop_at_the_third)
        embed(TEXTS, MODEL, tmp_path)
    shard = next(tmp_path.rglob("*.npz"))
    shard.write_bytes(shard.read_bytes()[:-100])
    embedded.clear()
    assert embed(TEXTS, MODEL, tmp_path).shape == (5, 384)
    assert len(embedded) == 3


def test_a_model_in_a_folder_is_embedded_again_when_its_weights_change(model, embedded, tmp_path):
    for _ in range(2):
        model.save(str(tmp_path / "model"), create_model_card=False)
        embed(["text"], str(tmp_path / "model"), tmp_path)
        embed(["text"], str(tmp_path / "model"), tmp_path)
    assert embedded == ["text", "text"]


def test_a_folder_without_a_model_is_named(model, tmp_path):
    with pytest.raises(InputError, match=f"cannot load the sentence-transformer '{tmp_path}'"):
        embed(TEXTS, str(tmp_path), tmp_path)


def test_the_gcn_trains_on_them(model, tmp_path):
    settings = [
        "methods=[gcn]",
        "neural.epochs=3",
        "neural.runs=1",
        f"neural.features={MODEL}",
        f"cache_dir={tmp_path}",
    ]
    comparison = compare([*write_graph(tmp_path, nodes=30), *settings])
    assert comparison.inputs.features.shape == (30, 384)
    assert comparison.inputs.seconds["features"] > 0
