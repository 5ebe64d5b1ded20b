"""What a parser is, and which ones there are. Importing this loads none of them."""

import os
import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import xxhash

from symbolic.core.errors import InputError, require_choice
from symbolic.core.storage import fingerprint
from symbolic.text.trees import JOINERS, Trees

PARSERS = {
    "phrases": "symbolic.text.phrases:PhraseParser",
    "stanza": "symbolic.text.stanza_parser:StanzaParser",
    "spacy": "symbolic.text.spacy_parser:SpacyParser",
    "conllu": "symbolic.text.conllu:ConlluParser",
}
_STEPS_VERSION = 1  # raise it with any change that gives some text another term


class TextError(InputError):
    """A fault in one text of many. Callers that know more about the texts say where it came from."""

    def __init__(self, position: int, problem: str, line: int = 0) -> None:
        super().__init__(position, problem, line)  # so that it can cross from a worker process
        self.position, self.problem, self.line = position, problem, line

    def __str__(self) -> str:
        return f"text {self.position}{f', line {self.line},' if self.line else ''} {self.problem}"


@dataclass
class Parser(ABC):
    """Yields words with their heads. Until `load` is called it is only settings, which can be sent to a worker."""

    language: str = "en"
    model: str | None = None
    device: str = "auto"

    max_characters: ClassVar[int] = 1_000_000  # in one text
    shard_characters: ClassVar[int]  # seconds of work, and so what an interruption may cost
    shards_worth_a_pool: ClassVar[int]  # fewer are done before worker processes would have started
    can_use_gpu: ClassVar[bool] = False

    @property
    def joiners(self) -> str:
        return JOINERS.get(self.language, "")

    def versions(self) -> list[str]:
        """Name all else that the words depend on, without importing a heavy library."""
        if self.model:
            raise InputError(f"only stanza and spacy take a model, and this parser was given {self.model!r}")
        return []

    def prepare(self) -> int | None:
        """Get ready, once, for workers on this machine. Return how many it can feed, if not one for each core."""
        return None

    def load(self) -> None:  # noqa: B027
        """Do the slow set-up, once in each worker."""

    @abstractmethod
    def parse(self, texts: Sequence[str]) -> Trees: ...


def make_parser(name: str, language: str, model: str | Path | None, device: str = "auto") -> Parser:
    require_choice("parser", name, PARSERS)
    kind = pkgutil.resolve_name(PARSERS[name])
    if not kind.can_use_gpu and device not in ("auto", "cpu"):
        raise InputError(f"the {name} parser runs on the CPU, and was given the device {device!r}")
    return kind(language, None if model is None else os.path.expanduser(model), device)  # noqa: PTH111


def identity_of(parser: Parser) -> str:
    """Hash everything but the text that a term depends on."""
    return fingerprint(_STEPS_VERSION, type(parser).__name__, parser.language, parser.versions(), *parser.joiners)


def hash_files(paths: Iterable[Path]) -> str:
    """Stand in for the version of a model that is a folder."""
    digest = xxhash.xxh3_128()
    for path in sorted(filter(Path.is_file, paths)):
        digest.update(path.read_bytes())
    return digest.hexdigest()
