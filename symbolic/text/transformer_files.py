"""Signs that a Hugging Face tokenizer was loaded from only some of its files, which raises no error."""

from pathlib import Path
from typing import Any

_SPACE = "▁"  # SentencePiece's, which even an empty vocabulary may hold
_SETTINGS = "tokenizer_config.json"


def require_vocabulary(tokenizer: Any) -> None:
    """Without it, every word is read as unknown."""
    if hasattr(tokenizer, "get_added_vocab") and set(tokenizer.get_vocab()) <= {*tokenizer.get_added_vocab(), _SPACE}:
        raise FileNotFoundError("its tokenizer's vocabulary is missing")


def require_tokenizer_settings(model_name: str) -> None:
    """Defaults would stand in for them. The cache remembers if the hub said that the model has none."""
    from huggingface_hub import try_to_load_from_cache

    if not Path(model_name).is_dir() and try_to_load_from_cache(model_name, _SETTINGS) is None:
        raise FileNotFoundError(f"its download lacks {_SETTINGS}")
