"""Dependency trees from Stanza, the paper's parser."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from symbolic.errors import InputError
from symbolic.text.parser import Parser, hash_files
from symbolic.text.passages import passages
from symbolic.text.trees import Trees

PROCESSORS = "tokenize,pos,lemma,depparse"
MAX_SENTENCE_TOKENS = 150  # the parser's memory grows with the square of this


class StanzaParser(Parser):
    """`model` is a package that Stanza downloads, or a folder laid out like Stanza's own."""

    shard_characters = 50_000
    shards_worth_a_pool = 2

    @property
    def folder(self) -> Path | None:
        return Path(self.model) if self.model and Path(self.model, "resources.json").is_file() else None

    @property
    def package(self) -> str:
        return self.model or "default"

    def versions(self) -> list[str]:
        if self.folder:
            return [version("stanza"), hash_files(self.folder.glob("*/*/*.pt"))]
        if self.model and Path(self.model).name != self.model:
            raise InputError(f"{self.model} is not a folder of Stanza models: it has no resources.json")
        return [version("stanza"), self.package]  # each release of Stanza has its own models

    def prepare(self) -> int | None:
        from stanza.models.common.utils import default_device

        self._download()
        return None if default_device() == "cpu" else 1

    def load(self) -> None:
        import stanza

        self._download()  # a cluster's worker has its own disk
        try:
            self.nlp = stanza.Pipeline(
                self.language,
                processors=PROCESSORS,
                download_method=None,
                depparse_batch_size=2_000,
                logging_level="ERROR",
                **self._place(),
            )
        except (FileNotFoundError, KeyError, ValueError) as error:
            raise InputError(f"Stanza can't load its models for {self.language!r}: {error}") from None

    def parse(self, texts: Sequence[str]) -> Trees:
        docs = self.nlp.bulk_process(self._tokenised(texts), processors="pos,lemma,depparse")
        return Trees.of(
            [
                [(word.lemma or word.text, word.upos, word.head - 1) for word in sentence.words]
                for sentence in doc.sentences
            ]
            for doc in docs
        )

    def _tokenised(self, texts: Sequence[str]) -> list[Any]:
        """Split into sentences of bounded length. Stanza expands contractions in the same call."""
        docs = self.nlp.bulk_process(["\n\n".join(passages(text)) for text in texts], processors="tokenize")
        for position, doc in enumerate(docs):
            while cuts := _cuts(doc):
                pieces = [doc.text[first:last] for first, last in zip([0, *cuts], [*cuts, None], strict=True)]
                doc = docs[position] = self.nlp("\n\n".join(pieces), processors="tokenize")
        return docs

    def _download(self) -> None:
        """Fetch the models unless they are on disk, in which case nothing touches the network."""
        if self.folder:
            return
        import stanza

        try:
            stanza.download(
                self.language, package=self.package, processors=PROCESSORS, download_json=False, logging_level="ERROR"
            )
        except OSError as error:
            raise InputError(
                f"Stanza's models for {self.language!r} could not be downloaded ({type(error).__name__}). "
                f"Fetch them on another machine with stanza.download({self.language!r}, model_dir=FOLDER) and give "
                "that folder as parser.model, or use parser=phrases, which needs no model."
            ) from None
        except (KeyError, ValueError) as error:
            raise InputError(f"Stanza can't provide {self.package!r} models for {self.language!r}: {error}") from None

    def _place(self) -> dict[str, str]:
        if not self.folder:
            return {"package": self.package}
        place = {"dir": str(self.folder)}
        for processor in ("mwt", *PROCESSORS.split(",")):
            # Models that users trained themselves are not listed in resources.json.
            if len(models := list(self.folder.glob(f"{self.language}/{processor}/*.pt"))) == 1:
                place[f"{processor}_model_path"] = str(models[0])
        return place


def _cuts(doc: Any) -> list[int]:
    """Return the character offsets at which overlong sentences must be broken."""
    step = MAX_SENTENCE_TOKENS * 2 // 3  # leaves room for the pieces to be tokenised differently
    overlong = [sentence.tokens for sentence in doc.sentences if len(sentence.tokens) > MAX_SENTENCE_TOKENS]
    return [token.start_char for tokens in overlong for token in tokens[step::step]]
