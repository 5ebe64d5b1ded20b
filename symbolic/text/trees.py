"""What every parser yields: words with their heads, of which only the content words keep a lemma."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import regex

from symbolic.terms import ROOT

CONTENT_TAGS = frozenset({"NOUN", "PROPN", "VERB", "ADJ", "ADV", "NUM"})
# What these languages' treebanks write between the parts of one lemma. With it, the word would be dropped.
JOINERS = {"et": "_=", "fa": "\N{ZERO WIDTH NON-JOINER}#", "fi": "#", "ko": "+", "vi": " "}
NO_HEAD = -1
DROPPED = 0  # the root's number, which no word has

Word = tuple[str, str, int]  # a lemma, its universal part of speech, and its head's position or NO_HEAD

_LEMMA = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]+")  # many scripts write vowels as marks


def normal_form(text: str) -> str:
    """Spell alike what reads alike: capitals, ligatures, and composed and decomposed accents."""
    return unicodedata.normalize("NFKC", text).lower()


class Lemmas(dict[str, int]):
    """Numbers the lemmas as they are looked up. One that is too short, or has other characters, is DROPPED."""

    def __init__(self, joiners: str = "") -> None:
        self.symbols = [ROOT]
        self._without_joiners = str.maketrans("", "", joiners)

    def __missing__(self, lemma: str) -> int:
        symbol = normal_form(lemma).translate(self._without_joiners)
        if symbol != lemma and symbol == normal_form(symbol):
            number = self[symbol]
        elif _LEMMA.fullmatch(symbol):
            number = len(self.symbols)
            self.symbols.append(symbol)
        else:
            number = DROPPED
        self[lemma] = number
        return number


@dataclass
class Trees:
    """The words of several texts. Text `i` fills `starts[i]:starts[i + 1]` of `lemmas` and `heads`."""

    symbols: list[str]
    lemmas: np.ndarray  # indices into `symbols`, or DROPPED
    heads: np.ndarray  # positions within the text, or NO_HEAD; they form no cycle
    starts: np.ndarray

    @classmethod
    def of(cls, texts: Iterable[Iterable[Sequence[Word]]], joiners: str = "") -> "Trees":
        """Gather each text's sentences, whose heads are positions within the sentence."""
        numbers = Lemmas(joiners)
        lemmas: list[int] = []
        heads: list[int] = []
        starts = [0]
        for sentences in texts:
            for words in sentences:
                offset = len(lemmas) - starts[-1]
                lemmas += [numbers[lemma] if tag in CONTENT_TAGS else DROPPED for lemma, tag, _ in words]
                heads += [head if head == NO_HEAD else head + offset for _, _, head in words]
            starts.append(len(lemmas))
        return cls(numbers.symbols, np.array(lemmas, np.int32), np.array(heads, np.int32), np.array(starts, np.int64))
