"""Which of a graph's text, terms, columns and features each opponent reads."""

import numpy as np

from harness.methods.inputs import Inputs
from neural.baselines.runner import Content, lsa_features
from neural.features.scaling import centred, enlarged_if_tiny
from symbolic.content.features import Matrix, require_finite
from symbolic.core.errors import InputError
from symbolic.terms import TermStore

_SAMPLED_TEXTS, _SAMPLED_CHARACTERS = 500, 200  # enough to tell a script by


def load_features(inputs: Inputs, features: str, device: str) -> Matrix:
    """Return the networks' input: the columns, beside what `features` chooses.

    That is `auto`, `lsa`, or a sentence-transformer's name or folder.
    """
    from neural.features.columns import side_by_side

    parts = [_chosen_features(inputs, features, device), inputs.encoded_columns]
    found = [part for part in parts if part is not None]
    return found[0] if len(found) == 1 else side_by_side(found)


def linear_content(inputs: Inputs) -> Content | None:
    """Return the linear model's input apart from the columns: text, else a vector, else any other words."""
    if not _texts(inputs) and inputs.x.vector is not None:
        return _as_input(inputs.x.vector)
    return _words(inputs) if _needs_words(inputs) else None


def _chosen_features(inputs: Inputs, features: str, device: str) -> Matrix | None:
    if features == "auto" and (x := inputs.x.matrix if inputs.x.columns else inputs.own_features) is not None:
        return _as_input(x)
    if features in ("auto", "lsa"):
        return lsa_features(_words(inputs), inputs.cache_dir) if _needs_words(inputs) else None
    if not (texts := _texts(inputs)):
        raise InputError(f"neural.features={features} embeds text, and this data has none; use auto or lsa")
    from neural.features.embeddings import embed

    return centred(embed(texts, features, inputs.cache_dir, device))


def _needs_words(inputs: Inputs) -> bool:
    """Bare roots give a constant, which a model needs only if it has nothing else."""
    return bool(not inputs.beside_words.columns or _texts(inputs) or inputs.words.sizes.max() > 1)


def _words(inputs: Inputs) -> list[str] | TermStore:
    """TF-IDF splits a text at spaces, so in a script that has none it must read the parser's words instead."""
    from symbolic.text.phrases import is_unspaced

    if not (texts := _texts(inputs)):
        return inputs.words
    sample = texts[:: 1 + len(texts) // _SAMPLED_TEXTS]
    return inputs.words if is_unspaced(" ".join(text[:_SAMPLED_CHARACTERS] for text in sample)) else texts


def _texts(inputs: Inputs) -> list[str] | None:
    """A column of empty texts is no text: the terms may still come from elsewhere."""
    return inputs.texts if any(inputs.texts or ()) else None


def _as_input(x: Matrix) -> Matrix:
    x = np.ascontiguousarray(x, np.float32) if isinstance(x, np.ndarray) else x
    require_finite(x)
    return enlarged_if_tiny(x)
