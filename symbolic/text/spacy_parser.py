"""Dependency trees from spaCy."""

from collections.abc import Iterable, Sequence
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any

from symbolic.core.errors import InputError
from symbolic.text.parser import Parser, hash_files
from symbolic.text.passages import passages
from symbolic.text.trees import NO_HEAD, Trees, Word

_UNUSED_PIPES = ["ner", "entity_linker", "entity_ruler", "senter", "spancat", "textcat", "textcat_multilabel"]
_PASSED_OVER_IF_MISSING = ("lookups.bin", "vectors", "key2row")  # spaCy then loads, and gives other parses


class SpacyParser(Parser):
    shard_characters = 100_000
    shards_worth_a_pool = 4

    @property
    def pipeline(self) -> str:
        return self.model or f"{self.language}_core_{'web' if self.language in ('en', 'zh') else 'news'}_sm"

    def versions(self) -> list[str]:
        if not find_spec("spacy"):
            raise InputError("the spacy parser needs spaCy, from termvote's `spacy` extra")
        try:
            return [version("spacy"), self.pipeline, version(self.pipeline)]
        except PackageNotFoundError:
            if Path(self.pipeline, "config.cfg").is_file():
                return [version("spacy"), hash_files(Path(self.pipeline).rglob("*"))]
        raise InputError(
            f"the spaCy pipeline {self.pipeline!r} is neither installed nor a folder; "
            f"try: python -m spacy download {self.pipeline}"
        )

    def load(self) -> None:
        import spacy

        try:
            self.nlp = spacy.load(self.pipeline, exclude=_UNUSED_PIPES)
            for name in _PASSED_OVER_IF_MISSING:
                Path(self.nlp.path or "", "vocab", name).stat()
            trial = self.nlp("Dogs bark.")
        except Exception as error:  # each damaged file, and each missing library, has an error of its own
            raise InputError(f"spaCy can't load the pipeline {self.pipeline!r}: {error}") from None
        if not (trial.has_annotation("DEP") and trial.has_annotation("POS")):
            raise InputError(f"the spaCy pipeline {self.pipeline!r} gives no dependencies or no parts of speech")

    def parse(self, texts: Sequence[str]) -> Trees:
        cut = [passages(text) for text in texts]
        # spaCy's default batches are slower, and take more memory.
        docs = self.nlp.pipe((passage for pieces in cut for passage in pieces), batch_size=16)
        return Trees.of(([_words(doc) for doc in islice(docs, len(pieces))] for pieces in cut), self.joiners)


def _words(doc: Iterable[Any]) -> list[Word]:
    return [
        (token.lemma_ or token.text, token.pos_, NO_HEAD if (head := token.head.i) == position else head)
        for position, token in enumerate(doc)
    ]
