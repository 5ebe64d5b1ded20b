"""A parser without a model: each run of content words nests under its last word, as in network(neural(graph))."""

import re
from array import array
from collections.abc import Sequence
from importlib.metadata import version
from itertools import pairwise

import numpy as np
import regex
import Stemmer
from stop_words import safe_get_stop_words

from symbolic.core.arrays import owners_of, select_lists
from symbolic.core.errors import InputError
from symbolic.text.parser import Parser
from symbolic.text.passages import PARAGRAPH_BREAK
from symbolic.text.trees import DROPPED, NO_HEAD, Lemmas, Trees, normal_form

_BREAK = -1  # ends a run, in place of a lemma's number
_MAX_REMEMBERED = 3_000_000  # chunks and their tokens, from one shard to the next
# scikit-learn counts these as stop words, but they can name a text's subject.
_SUBJECT_WORDS = frozenset({"bill", "fire", "interest", "mill", "system"})

_UNSPACED = r"[[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]&&\p{L}]"
_LETTERS = rf"[[\p{{L}}\p{{N}}\p{{M}}]--{_UNSPACED}]+"
# Hyphens and underscores match nothing, so they part two words without ending their run.
_TOKEN = regex.compile(rf"((?:{_UNSPACED}\p{{M}}*)+)|({_LETTERS}(?:'{_LETTERS})*)|[^-‐_]", regex.VERSION1)
_ASCII_TOKEN = re.compile(r"([a-z0-9]+)|[^-_]")  # the same, several times as fast
_CHARACTER = regex.compile(r".\p{M}*")
_INVISIBLE = regex.compile(r"\p{Cf}")  # soft hyphens, joiners, marks of direction


class PhraseParser(Parser):
    shard_characters = 4_000_000
    shards_worth_a_pool = 10
    joiners = ""  # it reads no treebank's lemmas

    def versions(self) -> list[str]:
        return [*super().versions(), *map(version, ("PyStemmer", "scikit-learn", "stop-words"))]

    def load(self) -> None:
        self._chunks = _Chunks(self.language)

    def parse(self, texts: Sequence[str]) -> Trees:
        if len(self._chunks) + len(self._chunks.tokens) > _MAX_REMEMBERED:
            self.load()
        chunks = self._chunks
        chosen, chunk_starts = array("i"), [0]
        for text in texts:
            # A break closes every text, so no run reaches into the next.
            chosen.fromlist(list(map(chunks.__getitem__, f"{PARAGRAPH_BREAK.sub(' . ', text)} .".split())))
            chunk_starts.append(len(chosen))
        token_starts, sources = select_lists(np.array(chunks.starts), np.array(chosen))
        tokens = np.array(chunks.tokens)[sources]
        return _nest(list(chunks.words.lemmas.symbols), tokens, token_starts[chunk_starts])


def is_unspaced(text: str) -> bool:
    """Tell whether most of a text's words are in a script that puts no spaces between them."""
    found = [] if text.isascii() else _TOKEN.findall(text)
    return sum(len(run) for run, _ in found) / 2 > sum(bool(word) for _, word in found)


def _nest(symbols: list[str], tokens: np.ndarray, starts: np.ndarray) -> Trees:
    """Hang each word from the next of its run. Runs are listed head first, so a repeated word cuts nothing off."""
    breaks = np.flatnonzero(tokens == _BREAK)
    run_starts = np.concatenate([[0], breaks + 1])
    positions = np.arange(len(tokens))
    mirrored = np.repeat(run_starts[:-1] + breaks, np.diff(run_starts)) - positions  # puts the break before its run
    lemmas = np.maximum(tokens[mirrored], DROPPED)
    heads = np.where(lemmas == DROPPED, NO_HEAD, positions - 1 - starts[owners_of(starts)])
    return Trees(symbols, lemmas, heads.astype(np.int32), starts)


class _Words(dict[str, int]):
    """Each word's stem as a lemma's number, worked out once. A stop word is a break."""

    def __init__(self, language: str) -> None:
        self.lemmas = Lemmas()
        self.stop_words = {_clean(word) for word in _stop_words(language)}
        self._stemmer = _stemmer(language)
        if not (self.stop_words or self._stemmer or regex.fullmatch("[a-z]{2,3}", language)):
            raise InputError(f"unknown language {language!r}; give an ISO 639 code such as en, de or zh")
        self.update(dict.fromkeys(["", *self.stop_words], _BREAK))

    def __missing__(self, word: str) -> int:
        stem = self._stemmer.stemWord(word) if self._stemmer else word
        number = self[word] = self.lemmas[stem if len(stem) > 1 else word]
        return number


class _Chunks(dict[str, int]):
    """Numbers what stands between spaces, so that each distinct chunk is tokenised once."""

    def __init__(self, language: str) -> None:
        self.words = _Words(language)
        self.tokens = array("i")  # chunk `i` stands for `tokens[starts[i]:starts[i + 1]]`
        self.starts = array("q", [0])

    def __missing__(self, chunk: str) -> int:
        for word in self._split(_clean(chunk)):
            if (token := self.words[word]) != DROPPED:
                self.tokens.append(token)
        self.starts.append(len(self.tokens))
        number = self[chunk] = len(self)
        return number

    def _split(self, chunk: str) -> list[str]:
        """Return the words, with an empty one for each mark of punctuation."""
        if chunk.isascii() and "'" not in chunk:
            return _ASCII_TOKEN.findall(chunk)
        words, stop_words = [], self.words.stop_words
        for unspaced, word in _TOKEN.findall(chunk):
            if unspaced:
                # Without spaces or a model to find the words, overlapping pairs of characters stand in for them.
                pairs = pairwise(_CHARACTER.findall(unspaced))
                words += ["".join(pair) if stop_words.isdisjoint(pair) else "" for pair in pairs]
            else:
                words += [word] if word in stop_words else word.removesuffix("'s").split("'")
        return words


def _clean(text: str) -> str:
    return text.lower() if text.isascii() else normal_form(_INVISIBLE.sub("", text)).replace("’", "'")


def _stop_words(language: str) -> Sequence[str]:
    if language not in ("en", "eng", "english"):
        return safe_get_stop_words(language)
    # The English list of stop-words would drop "ai" and "computer". scikit-learn's is shorter, but lacks contractions.
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS  # takes a second, so only when texts are parsed

    contractions = [word for word in safe_get_stop_words("en") if "'" in word]
    return [*(ENGLISH_STOP_WORDS - _SUBJECT_WORDS), *contractions]


def _stemmer(language: str) -> Stemmer.Stemmer | None:
    try:
        return Stemmer.Stemmer(language, 0)  # its own cache only slows it down
    except KeyError:
        return None
