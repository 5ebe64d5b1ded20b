"""Cutting a text into passages that a parser can take one at a time."""

import re

PARAGRAPH_BREAK = re.compile(r"\n\s*\n")
MAX_PASSAGE_CHARACTERS = 10_000

_UNREADABLE = re.compile(r"[\x00-\x08\x0e-\x1b\x7f\u200b\ufeff\ud800-\udfff]")
_ENDLESS_WORD = re.compile(r"(?<!\S)\S{200,}")  # tokenisers take quadratic time over these


def passages(text: str) -> list[str]:
    """Split at blank lines, which end a sentence, and wherever a paragraph is too long to hold in memory."""
    pieces = []
    for paragraph in PARAGRAPH_BREAK.split(_UNREADABLE.sub(" ", text)):
        rest = " ".join(_ENDLESS_WORD.sub(_spaced_out, paragraph).split())
        while len(rest) > MAX_PASSAGE_CHARACTERS:
            sentence_end = rest.rfind(". ", MAX_PASSAGE_CHARACTERS // 2, MAX_PASSAGE_CHARACTERS) + 1
            cut = sentence_end or rest.rindex(" ", 0, MAX_PASSAGE_CHARACTERS)
            pieces.append(rest[:cut])
            rest = rest[cut + 1 :]
        if rest:
            pieces.append(rest)
    return pieces


def _spaced_out(word: re.Match[str]) -> str:
    return " ".join(re.findall(r".{1,199}[。！？]|.{1,200}", word[0]))
