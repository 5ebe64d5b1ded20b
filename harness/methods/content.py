"""Which of a graph's text, terms and features each opponent reads. The voters always read the terms."""

import numpy as np

from harness.methods.inputs import Inputs
from neural.baselines.runner import Content, lsa_features
from neural.features.scaling import centred, enlarged_if_tiny
from symbolic.core.errors import InputError
from symbolic.terms import TermStore

_SAMPLED_TEXTS, _SAMPLED_CHARACTERS = 500, 200  # enough to tell a script by


def load_features(inputs: Inputs, features: str, device: str) -> np.ndarray:
    """Return the networks' input. `features` is `auto`, `lsa`, or a sentence-transformer's name or folder."""
    if features == "auto" and inputs.own_features is not None:
        return _own_features(inputs)
    if features in ("auto", "lsa"):
        return lsa_features(_words(inputs), inputs.cache_dir)
    if not (texts := _texts(inputs)):
        raise InputError(f"neural.features={features} embeds text, and this data has none; use auto or lsa")
    from neural.features.embeddings import embed

    return centred(embed(texts, features, inputs.cache_dir, device))


def linear_content(inputs: Inputs) -> Content:
    """Return the linear model's input: words wherever the graph has them, even as a bag, and else its features."""
    from symbolic.bag_of_words import is_bag_of_words

    if _texts(inputs) or inputs.own_features is None or is_bag_of_words(inputs.own_features):
        return _words(inputs)
    return _own_features(inputs)


def _words(inputs: Inputs) -> list[str] | TermStore:
    """TF-IDF splits a text at spaces, so in a script that has none it must read the parser's words instead."""
    from symbolic.text.phrases import is_unspaced

    if not (texts := _texts(inputs)):
        return inputs.terms
    sample = texts[:: 1 + len(texts) // _SAMPLED_TEXTS]
    return inputs.terms if is_unspaced(" ".join(text[:_SAMPLED_CHARACTERS] for text in sample)) else texts


def _texts(inputs: Inputs) -> list[str] | None:
    """A column of empty texts is no text: the terms may still come from elsewhere."""
    return inputs.texts if any(inputs.texts or ()) else None


def _own_features(inputs: Inputs) -> np.ndarray:
    x = np.ascontiguousarray(inputs.own_features, np.float32)
    if not (finite := np.isfinite(x).all(axis=1)).all():
        raise InputError(f"the data's features hold NaN or infinity, first in row {finite.argmin()}")
    return enlarged_if_tiny(x)
