"""Sentence-transformer embeddings, cached text by text, so that a stopped or enlarged run only embeds what is new."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from neural.features.model_files import folder_version, hub_commit
from symbolic.core.errors import InputError, first_line
from symbolic.core.progress import progress_bar
from symbolic.core.storage import cached_files, fingerprint, load_arrays, save_to_cache
from symbolic.text.transformer_files import require_vocabulary

_FORMAT = 2  # under 1, vectors may have come from a partly downloaded model
_SHARD_TEXTS = 512
_MAX_CHARACTERS = 50_000  # far past any model's window; spares the tokenizer the rest of a book


def embed(texts: Sequence[str], model_name: str, cache_dir: Path, device: str = "auto") -> np.ndarray:
    """Return a float32 row for each text, from a model on the Hugging Face hub or in a folder."""
    if find_spec("sentence_transformers") is None:
        raise InputError(f"features from {model_name!r} need sentence-transformers, from termvote's `embeddings` extra")
    if "/" not in model_name and not Path(model_name).is_dir():
        model_name = f"sentence-transformers/{model_name}"
    with _explaining_failure(model_name):
        version = folder_version(Path(model_name)) if Path(model_name).is_dir() else hub_commit(model_name)
    folder = cache_dir / "embeddings" / fingerprint(_FORMAT, version)

    # A lone surrogate would stop the tokenizer.
    encoded = [text[:_MAX_CHARACTERS].strip().encode(errors="replace") for text in texts]
    keys = [xxhash.xxh3_128_hexdigest(text) for text in encoded]
    vectors = _cached_vectors(folder, set(keys))
    missing = {key: text.decode() for key, text in zip(keys, encoded, strict=True) if key not in vectors}
    if missing:
        model = _load_model(model_name, device)
        by_length = sorted(missing, key=lambda key: len(missing[key]))  # batches then hold little padding
        with progress_bar("embedding", len(missing), "text") as bar:
            for first in range(0, len(by_length), _SHARD_TEXTS):
                shard = by_length[first : first + _SHARD_TEXTS]
                batch_size = 8 if model.device.type == "cpu" else 64  # a small batch stays in the CPU's cache
                rows = model.encode([missing[key] for key in shard], batch_size=batch_size, show_progress_bar=False)
                save_to_cache(folder / f"{fingerprint(shard)}.npz", {"keys": np.array(shard, "S"), "vectors": rows})
                vectors.update(zip(shard, rows, strict=True))
                bar.update(len(shard))
    return np.array([vectors[key] for key in keys], np.float32)


def _cached_vectors(folder: Path, wanted: set[str]) -> dict[str, np.ndarray]:
    vectors: dict[str, np.ndarray] = {}
    for path in cached_files(folder):
        index = load_arrays(path, "keys")
        keys = index["keys"].astype(str).tolist() if index else []
        if not wanted.isdisjoint(keys) and (shard := load_arrays(path, "vectors")):
            vectors.update(zip(keys, shard["vectors"], strict=True))
    return vectors


def _load_model(model_name: str, device: str) -> Any:
    with _explaining_failure(model_name):
        options = {"device": None if device == "auto" else device}
        if Path(model_name).is_dir():
            return _load_whole(model_name, local_files_only=True, **options)
        options["revision"] = hub_commit(model_name)
        with suppress(OSError, ValueError, TypeError):  # how it fails without weights, words or a module's settings
            return _load_whole(model_name, local_files_only=True, **options)
        return _load_whole(model_name, **options)


def _load_whole(model_name: str, **options: Any) -> Any:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(model_name, **options)
    require_vocabulary(getattr(model, "tokenizer", None))
    return model


@contextmanager
def _explaining_failure(model_name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each library that reads a part of the model has errors of its own
        reason = first_line(error)
        raise InputError(
            f"cannot load the sentence-transformer {model_name!r}; give its name on the hub, or its folder ({reason})"
        ) from error
