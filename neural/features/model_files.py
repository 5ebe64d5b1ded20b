"""Whether a sentence-transformer's settings are all on disk, and which version they are.

In the place of a missing file of settings the libraries put defaults, which give other embeddings without a word.
"""

import json
import logging
import os
from fnmatch import fnmatch
from pathlib import Path

from symbolic.core.storage import fingerprint

_USUAL_SETTINGS = (
    *("modules.json", "config_sentence_transformers.json", "sentence_bert_config.json"),
    *("config.json", "tokenizer_config.json", "tokenizer.json"),
)
_ALL_SETTINGS = (
    *_USUAL_SETTINGS,
    *("[0-9]*/*.json", "sentence_*_config.json"),
    *("added_tokens.json", "special_tokens_map.json", "vocab.json", "vocab.txt", "merges.txt"),
)

log = logging.getLogger(__name__)


def folder_version(folder: Path) -> str:
    """Identify a model by its files, without loading it."""
    if missing := _missing_from_folder(folder):
        raise FileNotFoundError(
            f"it lacks {', '.join(missing)}; copy the whole model, or write {{}} in a config file that it never had"
        )
    if not (folder / "config_sentence_transformers.json").is_file():  # many whole models have none
        log.warning("%s has no config_sentence_transformers.json, so the library's defaults stand in for it.", folder)
    files = [path for path in sorted(folder.resolve().rglob("*")) if path.is_file()]
    return fingerprint([(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files])


def _missing_from_folder(folder: Path) -> list[str]:
    if (folder / "modules.json").is_file():
        modules = json.loads((folder / "modules.json").read_bytes())
        places = [Path(module["path"]) for module in modules if module["type"].endswith(".Transformer")]
        needed = [place / name for place in places for name in ("sentence_*_config.json", "tokenizer_config.json")]
    elif any(folder.glob("*sentence_*.json")) or any(folder.glob("*_Pooling")):
        needed = [Path("modules.json")]
    else:  # a plain transformer, whose tokens are averaged
        needed = [Path("tokenizer_config.json")]
    return [str(path).replace("*", "bert") for path in needed if not any(folder.glob(str(path)))]


def hub_commit(model_name: str) -> str:
    """Return the commit of a model whose settings are all on disk. Only one that lacks some is sought on the hub."""
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    if _missing_from_hub_cache(model_name):
        snapshot_download(model_name, allow_patterns=list(_ALL_SETTINGS), cache_dir=_hub_cache())
    if missing := _missing_from_hub_cache(model_name):  # without the hub, that call may return what there is
        raise FileNotFoundError(f"its download lacks {', '.join(missing)}, and the hub can't be reached")
    for name in _USUAL_SETTINGS:
        if isinstance(path := try_to_load_from_cache(model_name, name, _hub_cache()), str):
            return Path(path).parent.name
    raise FileNotFoundError("it has neither modules.json nor config.json")


def _missing_from_hub_cache(model_name: str) -> list[str]:
    """List the settings that are not on disk, unless the hub has said that the model has no such file."""
    from huggingface_hub import get_cached_repo_tree, try_to_load_from_cache
    from huggingface_hub.errors import CachedRepoTreeNotFoundError

    try:
        listed = [file.path for file in get_cached_repo_tree(model_name, cache_dir=_hub_cache())]
        expected = [name for name in listed if any(fnmatch(name, pattern) for pattern in _ALL_SETTINGS)]
    except CachedRepoTreeNotFoundError:  # it was fetched file by file, or not at all
        expected = list(_USUAL_SETTINGS)
    return [name for name in expected if try_to_load_from_cache(model_name, name, _hub_cache()) is None]


def _hub_cache() -> str | None:
    return os.environ.get("SENTENCE_TRANSFORMERS_HOME")
