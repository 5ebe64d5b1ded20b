"""Real embeddings from all-MiniLM-L6-v2, which is downloaded if it is not on disk."""

import os
import shutil
import socket
from pathlib import Path

import numpy as np
import pytest
import xxhash

from harness.api import compare
from neural.features import embeddings
from neural.features.embeddings import embed
from symbolic.core.errors import InputError
from symbolic.core.storage import fingerprint, save_arrays
from tests.harness.support import write_graph
from tests.shared import require

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
TEXTS = ["A cat sleeps on the sofa.", "Interest rates rose again.", "The kitten is napping.", "", "图神经网络"]
LONG_TEXT = "The cat sleeps. " * 70 + "Interest rates rose. " * 20  # past the model's own window, and not BERT's
GAPS = {  # the files that are missing, and what the message says
    "modules.json": "lacks modules.json",
    "sentence_bert_config.json": "lacks sentence_bert_config.json",
    "tokenizer_config.json": "lacks tokenizer_config.json",
    "tokenizer.json vocab.txt": "(lacks tokenizer.json|vocabulary is missing)",
    "1_Pooling/config.json": "Pooling",
    "model.safetensors": "model.safetensors",
}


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


@pytest.fixture
def snapshot(model, tmp_path, monkeypatch):
    """The model in a hub cache of its own, as the library leaves it: with no list of the repository's files."""
    from huggingface_hub import try_to_load_from_cache

    original = Path(try_to_load_from_cache(MODEL, "modules.json", os.getenv("SENTENCE_TRANSFORMERS_HOME"))).parents[2]
    copy = tmp_path / "hub" / original.name
    shutil.copytree(original, copy, symlinks=True, ignore=shutil.ignore_patterns("trees", "blobs"))
    shutil.copytree(original / "blobs", copy / "blobs", copy_function=os.symlink)
    monkeypatch.setenv("SENTENCE_TRANSFORMERS_HOME", str(copy.parent))
    return copy / "snapshots" / (copy / "refs" / "main").read_text()


@pytest.fixture
def offline(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)


def remove(folder, names):
    for name in names.split():
        (folder / name).unlink()


def test_rows_are_the_models_own_and_a_model_on_disk_needs_no_network(model, snapshot, tmp_path, monkeypatch):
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


@pytest.mark.parametrize("gap", GAPS)
def test_a_partial_model_is_refused_when_it_cannot_be_completed(snapshot, offline, tmp_path, gap):
    remove(snapshot, gap)
    for name_or_folder in (MODEL, str(snapshot)):
        with pytest.raises(InputError, match=f"cannot load the sentence-transformer .*{GAPS[gap]}"):
            embed(TEXTS, name_or_folder, tmp_path)
    assert not list(tmp_path.rglob("*.npz"))


@pytest.mark.parametrize("gap", ["modules.json sentence_bert_config.json", "1_Pooling/config.json model.safetensors"])
def test_a_partial_download_is_completed(model, snapshot, tmp_path, gap):
    from huggingface_hub import repo_exists

    try:
        repo_exists(MODEL)
    except Exception as error:
        require(False, f"the hub: {error}")
    remove(snapshot, gap)
    np.testing.assert_allclose(embed([LONG_TEXT], MODEL, tmp_path), model.encode([LONG_TEXT]), atol=1e-5)


def test_a_file_that_the_model_never_had_is_not_missed(model, snapshot, offline, tmp_path):
    remove(snapshot, "config_sentence_transformers.json")
    known_absent = snapshot.parents[1] / ".no_exist" / snapshot.name
    known_absent.mkdir(parents=True, exist_ok=True)
    (known_absent / "config_sentence_transformers.json").touch()
    for name_or_folder in (MODEL, str(snapshot)):
        np.testing.assert_allclose(embed(TEXTS, name_or_folder, tmp_path), model.encode(TEXTS), atol=1e-5)


def test_weights_that_were_cut_short_are_reported(snapshot, tmp_path):
    remove(snapshot, "model.safetensors")
    (snapshot / "model.safetensors").write_bytes(b"\x01")
    with pytest.raises(InputError, match=r"cannot load the sentence-transformer .*header too small"):
        embed(TEXTS, str(snapshot), tmp_path)


def test_vectors_from_before_models_were_checked_are_not_trusted(model, snapshot, tmp_path):
    unchecked = tmp_path / "embeddings" / fingerprint(1, f"{MODEL}@{snapshot.name}") / "shard.npz"
    save_arrays(unchecked, {"keys": np.array([xxhash.xxh3_128_hexdigest(b"cat")], "S"), "vectors": np.ones((1, 384))})
    np.testing.assert_allclose(embed(["cat"], MODEL, tmp_path), model.encode(["cat"]), atol=1e-5)


def test_a_cache_that_cannot_be_written_costs_only_a_warning(model, tmp_path, caplog):
    (tmp_path / "file").touch()
    assert embed(TEXTS, MODEL, tmp_path / "file").shape == (5, 384)
    assert "Could not save" in caplog.text


def test_only_new_texts_are_embedded(embedded, tmp_path, monkeypatch):
    first = embed(TEXTS, MODEL, tmp_path)
    second = embed(["new", *TEXTS[::-1], "new"], "all-MiniLM-L6-v2", tmp_path)
    assert sorted(embedded) == sorted([*TEXTS, "new"])
    np.testing.assert_array_equal(second[1:-1], first[::-1])
    monkeypatch.delattr(embeddings, "_load_model")
    np.testing.assert_array_equal(embed(TEXTS, MODEL, tmp_path), first)


def test_a_stopped_run_keeps_its_finished_shards_and_redoes_a_damaged_one(embedded, tmp_path, monkeypatch):
    monkeypatch.setattr(embeddings, "_SHARD_TEXTS", 2)
    save = embeddings.save_to_cache

    def stop_at_the_third(path, arrays):
        if len(embedded) == len(TEXTS):
            raise KeyboardInterrupt
        save(path, arrays)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(embeddings, "save_to_cache", stop_at_the_third)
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
