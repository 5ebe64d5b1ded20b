"""Sentence-transformer embeddings, cached text by text, so that a stopped or enlarged run only embeds what is new."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from symbolic.errors import InputError
from symbolic.progress import progress_bar
from symbolic.storage import fingerprint, load_arrays, save_arrays

_FORMAT = 1
_SHARD_TEXTS = 512
_MAX_CHARACTERS = 50_000  # far past any model's window; spares the tokenizer the rest of a book


def embed(texts: Sequence[str], model_name: str, cache_dir: Path, device: str = "auto") -> np.ndarray:
    """Return a float32 row for each text, from a model on the Hugging Face hub or in a folder."""
    if find_spec("sentence_transformers") is None:
        raise InputError(f"features from {model_name!r} need sentence-transformers, from termvote's `embeddings` extra")
    if "/" not in model_name and not Path(model_name).is_dir():
        model_name = f"sentence-transformers/{model_name}"
    model = None if _version_on_disk(model_name) else _load_model(model_name, device)
    folder = cache_dir / "embeddings" / fingerprint(_FORMAT, _version_on_disk(model_name) or model_name)

    # A lone surrogate would stop the tokenizer.
    encoded = [text[:_MAX_CHARACTERS].strip().encode(errors="replace") for text in texts]
    keys = [xxhash.xxh3_128_hexdigest(text) for text in encoded]
    vectors = _cached_vectors(folder, set(keys))
    missing = {key: text.decode() for key, text in zip(keys, encoded, strict=True) if key not in vectors}
    if missing:
        model = model or _load_model(model_name, device)
        by_length = sorted(missing, key=lambda key: len(missing[key]))  # batches then hold little padding
        with progress_bar("embedding", len(missing), "text") as bar:
            for first in range(0, len(by_length), _SHARD_TEXTS):
                shard = by_length[first : first + _SHARD_TEXTS]
                batch_size = 8 if model.device.type == "cpu" else 64  # a small batch stays in the CPU's cache
                rows = model.encode([missing[key] for key in shard], batch_size=batch_size, show_progress_bar=False)
                save_arrays(folder / f"{fingerprint(shard)}.npz", {"keys": np.array(shard, "S"), "vectors": rows})
                vectors.update(zip(shard, rows, strict=True))
                bar.update(len(shard))
    return np.array([vectors[key] for key in keys], np.float32)


def _cached_vectors(folder: Path, wanted: set[str]) -> dict[str, np.ndarray]:
    vectors: dict[str, np.ndarray] = {}
    for path in sorted(folder.glob("*.npz")):
        index = load_arrays(path, "keys")
        keys = index["keys"].astype(str).tolist() if index else []
        if not wanted.isdisjoint(keys) and (shard := load_arrays(path, "vectors")):
            vectors.update(zip(keys, shard["vectors"], strict=True))
    return vectors


def _version_on_disk(model_name: str) -> str | None:
    """Identify the weights without loading them: a folder by its files, and a downloaded model by its commit."""
    folder = Path(model_name)
    if folder.is_dir():
        files = [path for path in sorted(folder.resolve().rglob("*")) if path.is_file()]
        return fingerprint([(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files])

    from huggingface_hub import try_to_load_from_cache

    for file in ("modules.json", "config.json"):
        try:
            path = try_to_load_from_cache(model_name, file)
        except ValueError:  # not a possible name on the hub; loading it will say so
            return None
        if isinstance(path, str):
            return f"{model_name}@{Path(path).parent.name}"
    return None


def _load_model(model_name: str, device: str) -> Any:
    from sentence_transformers import SentenceTransformer

    chosen_device = None if device == "auto" else device
    try:
        try:
            return SentenceTransformer(model_name, device=chosen_device, local_files_only=True)
        except OSError:
            return SentenceTransformer(model_name, device=chosen_device)
    except (OSError, ValueError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise InputError(
            f"cannot load the sentence-transformer {model_name!r}; give its name on the hub, or its folder ({reason})"
        ) from error
