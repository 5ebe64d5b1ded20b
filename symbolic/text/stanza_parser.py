"""Dependency trees from Stanza, the paper's parser."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from symbolic.core.errors import InputError, first_line, require_choice
from symbolic.text.checkpoints import damaged, unreadable_file
from symbolic.text.parser import Parser, hash_files
from symbolic.text.passages import passages
from symbolic.text.trees import Trees, Word

if TYPE_CHECKING:
    from symbolic.text.stanza_models import StanzaModels

MAX_SENTENCE_TOKENS = 150  # the parser's memory grows with the square of this


class StanzaParser(Parser):
    """`model` is a package that Stanza downloads, or a folder laid out like Stanza's own."""

    shard_characters = 50_000
    shards_worth_a_pool = 2
    can_use_gpu = True

    @property
    def folder(self) -> Path | None:
        return Path(self.model) if self.model and Path(self.model, "resources.json").is_file() else None

    @property
    def package(self) -> str:
        return self.model if self.model and not self.folder else "default"

    def versions(self) -> list[str]:
        if self.folder:
            return [version("stanza"), hash_files(self.folder.glob("*/*/*.pt"))]
        if self.model and Path(self.model).name != self.model:
            raise InputError(f"{self.model} is not a folder of Stanza models: it has no resources.json")
        return [version("stanza"), self.package]  # each release of Stanza has its own models

    def prepare(self) -> int | None:
        device = self._chosen_device()
        with self._fetched_models():
            return None if device == "cpu" else 1

    def load(self) -> None:
        import stanza

        device = self._chosen_device()
        with self._fetched_models() as models:  # a cluster's worker has its own disk
            self.nlp = stanza.Pipeline(
                **models.pipeline_options, device=device, download_method=None, depparse_batch_size=2_000
            )

    def parse(self, texts: Sequence[str]) -> Trees:
        docs = self.nlp.bulk_process(self._tokenised(texts), processors="pos,lemma,depparse")
        return Trees.of((map(_words, doc.sentences) for doc in docs), self.joiners)

    def _tokenised(self, texts: Sequence[str]) -> list[Any]:
        """Split into sentences of bounded length. Stanza expands contractions in the same call."""
        docs = self.nlp.bulk_process(["\n\n".join(passages(text)) for text in texts], processors="tokenize")
        for position, doc in enumerate(docs):
            while cuts := _cuts(doc):
                pieces = [doc.text[first:last] for first, last in zip([0, *cuts], [*cuts, None], strict=True)]
                doc = docs[position] = self.nlp("\n\n".join(pieces), processors="tokenize")
        return docs

    def _chosen_device(self) -> str:
        from stanza.models.common.utils import default_device

        best = default_device()
        if best == "cpu" or not re.fullmatch(r"cuda:\d+", self.device):
            require_choice("device", self.device, list(dict.fromkeys(["auto", "cpu", best])))
        return best if self.device == "auto" else self.device

    @contextmanager
    def _fetched_models(self) -> Iterator["StanzaModels"]:
        """Within it Stanza is quiet, and a failure is put in the user's terms."""
        from stanza.resources.common import logging_level_context

        from symbolic.text.stanza_models import StanzaModels

        with logging_level_context("ERROR", None):
            try:
                models = StanzaModels(self.language, self.package, self.folder)
                models.fetch()
                yield models
            except InputError:
                raise
            except ImportError as error:
                raise InputError(
                    f"these Stanza models need another library ({first_line(error)}); "
                    "for a transformer, pip install 'stanza[transformers]'"
                ) from None
            except Exception as error:  # Stanza passes on whatever torch raises
                if path := unreadable_file(error):
                    raise damaged(path) from None
                raise InputError(f"Stanza can't load its models for {self.language!r}: {first_line(error)}") from error


def _words(sentence: Any) -> list[Word]:
    return [(word.lemma or word.text, word.upos, word.head - 1) for word in sentence.words]


def _cuts(doc: Any) -> list[int]:
    """Return the character offsets at which overlong sentences must be broken."""
    step = MAX_SENTENCE_TOKENS * 2 // 3  # leaves room for the pieces to be tokenised differently
    overlong = [sentence.tokens for sentence in doc.sentences if len(sentence.tokens) > MAX_SENTENCE_TOKENS]
    return [token.start_char for tokens in overlong for token in tokens[step::step]]
