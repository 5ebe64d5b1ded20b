"""Kernels that read `at(Id, Split, Label, Term, Cited).` from bytes, under the conventions of `scanner`."""

import numpy as np

from symbolic.core.kernels import lean_kernel
from symbolic.prolog import scanner
from symbolic.prolog.scanner import Workspace, failure, intern, is_digit, read_term, skip_layout, skip_token

POSITION, ID, SPLIT, LABEL, TERM_END, CITED_END = FIELDS = range(6)  # the columns of a row
MAX_DIGITS = 18


@lean_kernel
def _expect(text: np.ndarray, at: int, mark: int, problem: int) -> int:
    """Pass one punctuation mark and the layout around it. An earlier failure goes through."""
    if at < 0:
        return at
    at = skip_layout(text, at)
    return skip_layout(text, at + 1) if text[at] == mark else failure(problem, at)


@lean_kernel
def _read_name(text: np.ndarray, at: int, space: Workspace, problem: int) -> tuple[int, int]:
    """Read a plain integer as its value, and any other atom as -1 minus its token number."""
    if at < 0:
        return at, 0
    end = skip_token(text, at)
    if end < 0:
        return (end if text[at] == ord("'") else failure(problem, at)), 0
    value, plain = 0, end - at == 1 or (end - at <= MAX_DIGITS and text[at] != ord("0"))
    for position in range(at, end):
        plain &= is_digit(text[position])
        value = value * 10 + int(text[position]) - ord("0")
    if not plain:
        value = -1 - intern(text, at, end, space)
        if value == 0:
            return failure(scanner.FULL, at), 0
    return skip_layout(text, end), value


@lean_kernel
def _read_fact(text: np.ndarray, at: int, space: Workspace, row: np.ndarray, cited: np.ndarray, filled: int) -> int:
    row[POSITION] = at
    if text[at] != ord("a") or text[at + 1] != ord("t"):
        return failure(scanner.NO_FACT, at)
    at = _expect(text, at + 2, ord("("), scanner.NO_FACT)
    for field, problem in ((ID, scanner.NO_ID), (SPLIT, scanner.NO_SPLIT), (LABEL, scanner.NO_LABEL)):
        at, row[field] = _read_name(text, at, space, problem)
        at = _expect(text, at, ord(","), scanner.NO_COMMA)
    if at >= 0:
        at = read_term(text, at, space)
    at = _expect(text, _expect(text, at, ord(","), scanner.NO_COMMA), ord("["), scanner.NO_LIST)
    more = at >= 0 and text[at] != ord("]")
    while more:
        at, cited[filled] = _read_name(text, at, space, scanner.NO_LIST)
        filled += 1
        more = at >= 0 and text[at] == ord(",")
        if more:
            at = skip_layout(text, at + 1)
    row[TERM_END], row[CITED_END] = space.counts[0], filled
    at = _expect(text, _expect(text, at, ord("]"), scanner.NO_LIST), ord(")"), scanner.NO_END)
    return at if at < 0 else at + 1 if text[at] == ord(".") else failure(scanner.NO_END, at)


@lean_kernel
def scan_facts(
    text: np.ndarray, done: int, space: Workspace, rows: np.ndarray, count: int, cited: np.ndarray
) -> tuple[int, int, int]:
    """Fill a row for each fact from the position `done`, after the `count` rows that are there.

    Return where reading stopped, the number of rows, and where the last whole fact ends.
    """
    while True:
        at = skip_layout(text, done)
        if at == len(text) - 1:
            return at, count, done
        at = _read_fact(text, at, space, rows[count], cited, rows[count - 1, CITED_END] if count else 0)
        if at < 0:
            return at, count, done
        done, count = at, count + 1
