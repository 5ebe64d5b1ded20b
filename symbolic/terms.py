"""Terms, and the store that holds a collection of them as a few flat arrays.

Both list a term's symbols in preorder, each with its *span*: the number of symbols in the branch that it heads.
The first argument of position `i` is at `i + 1`, and each next one a span further on. Nothing recurses, so depth
costs nothing.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from numbers import Real
from typing import Any, overload

import numpy as np
import numpy.typing as npt

from symbolic.core.arrays import select_lists, starts_of
from symbolic.core.errors import InputError
from symbolic.core.validation import as_positions, in_order

ROOT = "text_term"
MAX_TERM_SYMBOLS = 50_001  # a root over 50,000 words; the path similarities are quadratic in this at worst

_BARE_ATOM = re.compile(r"[a-z][a-zA-Z0-9_]*")
_NEEDS_ESCAPE = re.compile(r"['\\\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def quote(symbol: str) -> str:
    """Spell a symbol as a Prolog atom."""
    if _BARE_ATOM.fullmatch(symbol):
        return symbol
    escaped = _NEEDS_ESCAPE.sub(lambda m: f"\\{m[0]}" if m[0] in "'\\" else f"\\x{ord(m[0]):x}\\", symbol)
    return f"'{escaped}'"


def spell(atoms: Iterable[str], spans: Iterable[int]) -> str:
    """Write a term in Prolog's syntax from its quoted symbols."""
    pieces, ends = [], []
    for after, (atom, span) in enumerate(zip(atoms, spans, strict=True), start=1):
        pieces.append(atom)
        if span > 1:
            pieces.append("(")
            ends.append(after + span - 1)
            continue
        while ends and ends[-1] == after:
            pieces.append(")")
            ends.pop()
        if ends:
            pieces.append(",")
    return "".join(pieces)


@dataclass(frozen=True, slots=True, repr=False)
class Term:
    """An atom, or a functor with arguments. Make one with `parse_term` or `Term.of`."""

    symbols: tuple[str, ...]
    spans: tuple[int, ...]

    @classmethod
    def of(cls, head: str | float, *args: Term | str | float) -> Term:
        """Build `head(args…)`, where a string or a number is an atom."""
        if not isinstance(head, str | Real):
            raise InputError(f"a symbol is a string or a number, not a {type(head).__name__}")
        branches = [arg if isinstance(arg, Term) else cls.of(arg) for arg in args]
        symbols = (str(head), *chain.from_iterable(branch.symbols for branch in branches))
        return cls(symbols, (len(symbols), *chain.from_iterable(branch.spans for branch in branches)))

    @property
    def head(self) -> str:
        return self.symbols[0]

    @property
    def args(self) -> tuple[Term, ...]:
        branches, position = [], 1
        while position < len(self.spans):
            branches.append(self.branch(position))
            position += self.spans[position]
        return tuple(branches)

    def branch(self, position: int) -> Term:
        """Return the subterm headed by the symbol at this preorder position."""
        end = position + self.spans[position]
        return Term(self.symbols[position:end], self.spans[position:end])

    def __str__(self) -> str:
        return spell(map(quote, self.symbols), self.spans)

    def __repr__(self) -> str:
        return f"parse_term({str(self)!r})"


class TermStore(Sequence[Term]):
    """A sequence of terms with interned symbols. Term `i` fills `starts[i]:starts[i + 1]` of `heads` and `spans`."""

    def __init__(self, symbols: list[str], heads: npt.ArrayLike, spans: npt.ArrayLike, starts: npt.ArrayLike) -> None:
        self.symbols = symbols
        self.heads = np.ascontiguousarray(heads, np.int32)  # indices into `symbols`
        self.starts = np.ascontiguousarray(starts, np.int64)
        self.sizes = np.diff(self.starts)
        if len(self) and self.sizes.max() > MAX_TERM_SYMBOLS:
            raise InputError(
                f"term {self.sizes.argmax()} has {self.sizes.max():,} symbols; the limit is {MAX_TERM_SYMBOLS:,}"
            )
        self.spans = np.ascontiguousarray(spans, np.uint16)

    @classmethod
    def of(cls, terms: Iterable[Term]) -> TermStore:
        """Store these terms. A store is returned as it is."""
        if isinstance(terms, TermStore):
            return terms
        numbers: dict[str, int] = {}
        heads: list[int] = []
        spans: list[int] = []
        starts = [0]
        for term in in_order(terms, "terms"):
            if not isinstance(term, Term):
                raise InputError(
                    f"expected a term, not a {type(term).__name__}; "
                    "use parse_term for Prolog syntax, or terms_from_text for prose"
                )
            heads.extend([numbers.setdefault(symbol, len(numbers)) for symbol in term.symbols])
            spans.extend(term.spans)
            starts.append(len(heads))
        return cls(list(numbers), heads, spans, starts)

    @classmethod
    def bare_roots(cls, count: int) -> TermStore:
        """Return the terms of nodes that have no text."""
        return cls([ROOT], np.zeros(count), np.ones(count), np.arange(count + 1))

    @classmethod
    def concatenate(cls, stores: Sequence[TermStore]) -> TermStore:
        """Join stores end to end. Symbols that are spelled alike, within a store or across them, become one."""
        if not stores:
            return cls.of([])
        numbers: dict[str, int] = {}
        starts = starts_of(np.concatenate([store.sizes for store in stores]))
        heads, filled = np.empty(starts[-1], np.int32), 0
        for store in stores:
            renumbered = np.array([numbers.setdefault(symbol, len(numbers)) for symbol in store.symbols], np.int32)
            renumbered.take(store.heads, out=heads[filled : filled + len(store.heads)], mode="clip")
            filled += len(store.heads)
        return cls(list(numbers), heads, np.concatenate([store.spans for store in stores]), starts)

    def take(self, indices: npt.ArrayLike) -> TermStore:
        """Return a store of the terms that a mask or a list of positions picks, as in NumPy."""
        chosen = np.asarray(indices)
        starts, sources = select_lists(self.starts, np.arange(len(self))[chosen if chosen.size else slice(0)])
        return TermStore(self.symbols, self.heads[sources], self.spans[sources], starts)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Return the whole store as plain arrays, for `storage.save_arrays`."""
        symbols = np.frombuffer(json.dumps(self.symbols).encode(), np.uint8)
        return {"symbols": symbols, "heads": self.heads, "spans": self.spans, "starts": self.starts}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> TermStore:
        return cls(json.loads(arrays["symbols"].tobytes()), arrays["heads"], arrays["spans"], arrays["starts"])

    def __len__(self) -> int:
        return len(self.sizes)

    @overload
    def __getitem__(self, index: int) -> Term: ...
    @overload
    def __getitem__(self, index: slice | np.ndarray | list[int]) -> TermStore: ...
    def __getitem__(self, index: Any) -> Term | TermStore:
        if isinstance(index, slice):
            return self.take(range(len(self))[index])
        if not isinstance(index, int) and np.ndim(index):
            return self.take(as_positions(index, len(self), "index"))
        position = range(len(self))[index]
        part = slice(self.starts[position], self.starts[position + 1])
        symbols = map(self.symbols.__getitem__, self.heads[part].tolist())
        return Term(tuple(symbols), tuple(self.spans[part].tolist()))

    def __iter__(self) -> Iterator[Term]:
        return map(self.__getitem__, range(len(self)))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Sequence):
            return NotImplemented
        return len(self) == len(other) and all(ours == theirs for ours, theirs in zip(self, other, strict=True))

    def __repr__(self) -> str:
        return f"TermStore({len(self)} terms)"
