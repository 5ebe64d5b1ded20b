"""Dependency trees that were parsed elsewhere, in the CoNLL-U format of Universal Dependencies."""

import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from symbolic.core.errors import InputError
from symbolic.text.parser import Parser, TextError
from symbolic.text.trees import CONTENT_TAGS, NO_HEAD, Trees, Word

_TAGS = CONTENT_TAGS | {
    "ADP",
    "AUX",
    "CCONJ",
    "CONJ",
    "DET",
    "INTJ",
    "PART",
    "PRON",
    "PUNCT",
    "SCONJ",
    "SPACE",
    "SYM",
    "X",
}
_NEW_DOCUMENT = re.compile(r"#\s*newdoc(?:[\s_]+id\s*=(.*))?\s*")
_NOT_A_WORD = re.compile(r"\d+[-.]\d+")  # the span of a contraction, or an elided word


@dataclass
class Document:
    path: Path
    line: int  # of its `# newdoc` comment; the text starts on the next
    text: str


def read_documents(paths: Sequence[Path]) -> dict[str, Document]:
    """Split files, which may be compressed, into documents by their `# newdoc id`."""
    documents: dict[str, Document] = {}
    for path in paths:
        try:
            for name, document in _documents(path):
                if (first := documents.setdefault(name, document)) is not document:
                    raise InputError(
                        f"{path}, line {document.line} repeats the id {name!r} of {first.path}, line {first.line}"
                    )
        except UnicodeDecodeError:
            raise InputError(f"{path} is not in UTF-8, which CoNLL-U requires") from None
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"{path} can't be read: {error}") from None
    return documents


def _documents(path: Path) -> Iterator[tuple[str, Document]]:
    import smart_open

    name, start = "", 0
    lines: list[str] = []
    with smart_open.open(path, encoding="utf-8-sig") as file:
        for number, line in enumerate(file, start=1):
            if "newdoc" in line and (match := _NEW_DOCUMENT.fullmatch(line.strip())):
                if name:
                    yield name, Document(path, start, "".join(lines))
                name, start, lines = (match[1] or "").strip(), number, []
                if not name:
                    raise InputError(f"{path}, line {number} names no node; write '# newdoc id = NODE'")
            elif name:
                lines.append(line)
            elif line.strip()[:1] not in ("", "#"):
                raise InputError(f"{path}, line {number} belongs to no node; put '# newdoc id = NODE' before it")
    if name:
        yield name, Document(path, start, "".join(lines))


class ConlluParser(Parser):
    """Each text is one document in CoNLL-U."""

    max_characters = 30_000_000  # a word takes a line
    shard_characters = 4_000_000
    shards_worth_a_pool = 10

    def parse(self, texts: Sequence[str]) -> Trees:
        return Trees.of((_sentences(position, text) for position, text in enumerate(texts)), self.joiners)


def _sentences(position: int, text: str) -> Iterator[list[Word]]:
    words: list[Word] = []
    for number, line in enumerate([*text.split("\n"), ""], start=1):
        line = line.strip()
        try:
            if line and line[0] != "#":
                words += _word(line.split("\t"), len(words) + 1)
            elif not line and words:
                _require_tree([head for _, _, head in words])
                yield words
                words = []
        except InputError as error:
            raise TextError(position, str(error), number if line else number - 1) from None


def _word(fields: list[str], expected: int) -> list[Word]:
    if fields[0] != str(expected) and _NOT_A_WORD.fullmatch(fields[0]):
        return []
    if len(fields) < 7:
        raise InputError(f"has {len(fields)} of CoNLL-U's ten columns, which tabs must separate")
    number, form, lemma, tag, _, _, head = map(str.strip, fields[:7])
    if number != str(expected):
        raise InputError(f"has the ID {number[:20]!r} where {expected} is due; a blank line must end each sentence")
    if tag not in _TAGS:
        raise InputError(f"has {tag[:20]!r} for its UPOS, which must be a universal tag such as NOUN")
    if not head.isdecimal() or len(head) > 9:
        raise InputError(f"has {head[:20]!r} for its HEAD, which must be a word's ID or 0")
    return [(form if lemma in ("_", "") else lemma, tag, int(head) - 1)]


def _require_tree(heads: list[int]) -> None:
    if max(heads) >= len(heads):
        raise InputError(f"ends a sentence of {len(heads)} words, one of which has the HEAD {max(heads) + 1}")
    reached_from = [-1] * len(heads)
    for start in range(len(heads)):
        word = start
        while word != NO_HEAD and reached_from[word] < 0:
            reached_from[word] = start
            word = heads[word]
        if word != NO_HEAD and reached_from[word] == start:
            raise InputError(f"ends a sentence in which word {word + 1} is its own ancestor")
