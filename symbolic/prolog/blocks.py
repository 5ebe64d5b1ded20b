"""One stretch of a file of facts. The kernels read it, and hand each clause that they stop at to `clauses`."""

import re
from copy import deepcopy
from typing import NamedTuple

import numpy as np

from symbolic.core.arrays import starts_of
from symbolic.method import TEST, TRAIN, UNASSIGNED, UNKNOWN, VALID
from symbolic.prolog import fact_scanner, scanner
from symbolic.prolog.clauses import NONE, ClauseReader, Extras
from symbolic.prolog.directives import InForce
from symbolic.prolog.fact_scanner import CITED_END, LABEL, POSITION, SPLIT, TERM_END
from symbolic.prolog.operators import NO_SEPARATOR, OPERATORS
from symbolic.prolog.syntax import SyntaxProblem, excerpt, scan, symbols_of
from symbolic.prolog.tokens import clause_tokens
from symbolic.terms import TermStore

SPLITS = {"tr": TRAIN, "va": VALID, "te": TEST, NONE: UNASSIGNED}
INTEGER = re.compile(f"0|[1-9][0-9]{{0,{fact_scanner.MAX_DIGITS - 1}}}")

_SHORTEST_FACT = len("at(a,b,c,d,[]).")
_BEYOND_ANY_SYNTAX = (scanner.OPEN_QUOTE, scanner.TOO_LARGE)  # no operator could explain these


class Block(NamedTuple):
    """The whole clauses in a stretch of the file. Positions are turned into lines, counted from the stretch's first."""

    rows: np.ndarray
    cited: np.ndarray
    terms: TermStore  # its symbols also name the ids that aren't integers
    extras: Extras
    in_force: InForce  # at the stretch's end
    lines: int
    rest: bytes  # a clause or a comment that goes on in the next stretch


class LineProblem(Exception):
    def __init__(self, data: bytes, problem: SyntaxProblem) -> None:
        super().__init__(excerpt(data, problem))
        self.line = data.count(b"\n", 0, problem.position)


def parse_block(data: bytes, is_last: bool, in_force: InForce) -> Block:
    try:
        return _parse(data, is_last, in_force)
    except SyntaxProblem as problem:
        raise LineProblem(data, problem) from None


def _parse(data: bytes, is_last: bool, in_force: InForce) -> Block:
    text = np.frombuffer(data + b"\0", np.uint8)
    rows = np.empty((len(data) // _SHORTEST_FACT + 1, len(fact_scanner.FIELDS)), np.int64)
    cited = np.empty(len(data) // 2 + 1, np.int64)
    stop, count, done, space, reader = scan(
        len(data), lambda space: _scan(text, space, rows, cited, ClauseReader(data, deepcopy(in_force)))
    )
    if stop < 0 and is_last:
        raise SyntaxProblem("the file ends inside this fact", scanner.skip_layout(text, done))
    # Only a comment that never closes can hide a full stop that is put after it.
    tail = np.frombuffer(data[done:] + b"\n.\0", np.uint8)
    unfinished = scanner.skip_layout(tail, 0) != len(tail) - 2
    if unfinished and is_last:
        raise SyntaxProblem("this comment is never closed", data.index(b"/*", done))

    if not data.isascii() and _hides_an_operator(data, space):
        reader = ClauseReader(data, deepcopy(in_force))
        start: int | None = 0
        while start is not None and start < done:
            start = reader.read(scanner.skip_layout(text, start))

    line_ends = np.flatnonzero(text == ord("\n"))
    if any(fact for _, _, fact in reader.rewritten):
        rows, cited, terms, *_ = parse_block(reader.canonical(done), True, InForce())
    else:
        rows, symbols = rows[:count].copy(), symbols_of(data, space)
        _decode(rows, SPLIT, symbols, SPLITS, scanner.NO_SPLIT)
        _decode(rows, LABEL, symbols, {NONE: UNKNOWN}, scanner.NO_LABEL)
        rows[:, POSITION] = np.searchsorted(line_ends, rows[:, POSITION])
        starts = starts_of(np.diff(rows[:, TERM_END], prepend=0))
        terms = TermStore(symbols, space.heads[: starts[-1]].copy(), space.spans[: starts[-1]].copy(), starts)
        cited = cited[: rows[-1, CITED_END] if count else 0].copy()
    rest = data[done:] if unfinished else b""
    return Block(rows, cited, terms, reader.extras, reader.in_force, len(line_ends) - rest.count(b"\n"), rest)


def _scan(
    text: np.ndarray, space: scanner.Workspace, rows: np.ndarray, cited: np.ndarray, reader: ClauseReader
) -> tuple[int, int, int, scanner.Workspace, ClauseReader]:
    """Read every whole clause. The first result is negative if the text ends inside one, or the workspace is full."""
    count = start = 0
    while True:
        stop, count, done = fact_scanner.scan_facts(text, start, space, rows, count, cited)
        reader.check(start, done)
        position, problem = scanner.explain_failure(stop)
        if stop >= 0 or problem == scanner.FULL or position >= len(reader.data):
            return stop, count, done, space, reader
        if problem in _BEYOND_ANY_SYNTAX:
            raise SyntaxProblem(scanner.PROBLEMS[problem], position)
        try:
            end = reader.read(scanner.skip_layout(text, done))
        except SyntaxProblem as other:
            raise _clearer(other, problem, position) from None
        if end is None:
            return stop, count, done, space, reader
        space.counts[0] = rows[count - 1, TERM_END] if count else 0  # forget what the kernel had read of this clause
        start = end


def _hides_an_operator(data: bytes, space: scanner.Workspace) -> bool:
    """The kernels take all that isn't ASCII for letters, so to them `table€`, which is table(€), is one word."""
    spelled = (data[start:end] for start, end in space.tokens[len(scanner.LIST_SYMBOLS) : space.counts[1]].tolist())
    words = (word for word in spelled if not word.isascii() and word[0] not in b"'\"")
    parts = (part.text for word in words for part in clause_tokens(word + b".", 0, len(word) + 1)[:-1])
    return any((part, 1) in OPERATORS or (part, 2) in OPERATORS for part in parts)


def _clearer(other: SyntaxProblem, problem: int, position: int) -> SyntaxProblem:
    """Where the kernel stopped at the very same place after the term, it can say better what was due."""
    if (str(other), other.position) == (NO_SEPARATOR, position) and problem in (scanner.NO_LIST, scanner.NO_END):
        return SyntaxProblem(scanner.PROBLEMS[problem], position)
    return other


def _decode(rows: np.ndarray, column: int, symbols: list[str], meanings: dict[str, int], problem: int) -> None:
    """Replace the atoms in a column by what they mean. Only a label may be a number."""
    codes, places = np.unique(rows[:, column], return_inverse=True)
    for index, code in enumerate(codes.tolist()):
        name = symbols[-1 - code] if code < 0 else str(code)
        if name not in meanings and not (column == LABEL and INTEGER.fullmatch(name)):
            raise SyntaxProblem(f"{scanner.PROBLEMS[problem]}, not {name[:40]!r}", rows[places == index, POSITION][0])
        codes[index] = meanings[name] if name in meanings else int(name)
    rows[:, column] = codes[places]
