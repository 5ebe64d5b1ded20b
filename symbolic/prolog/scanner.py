"""Kernels that read Prolog's canonical syntax from UTF-8 bytes.

The bytes end with a 0, which stops every loop. Each kernel takes the position to read from and returns the one after
what it read. `failure` makes a negative position that tells what went wrong, and where. Tokens are interned as they
are spelled, so quotes and escapes are undone later, once for each distinct token.
"""

from typing import NamedTuple

import numpy as np

from symbolic.core.kernels import inline_kernel, lean_kernel
from symbolic.terms import MAX_TERM_SYMBOLS

PROBLEMS = (
    "the table of tokens is full",  # never shown: the caller reads again with a larger one
    "expected a term",
    "expected ',' or a closing bracket; operators must be written as functors, like +(a,b)",
    "a quoted atom is not closed on its line",
    f"a term has more than {MAX_TERM_SYMBOLS:,} symbols, which is the limit",
    "expected a fact, at(Id, Split, Label, Term, Cited)",
    "expected ',' and the next of the five arguments of at(Id, Split, Label, Term, Cited)",
    "expected a node id",
    "the split must be tr, va or te",
    "the label must be an integer from 0",
    "expected a list of node ids, like [1, 4]",
    "expected ').' to end the fact",
)
FULL, NO_TERM, NO_SEPARATOR, OPEN_QUOTE, TOO_LARGE, NO_FACT, NO_COMMA, NO_ID, NO_SPLIT, NO_LABEL, NO_LIST, NO_END = (
    range(len(PROBLEMS))
)
LIST_SYMBOLS = ["[|]", "[]"]  # as in SWI-Prolog; they hold the first two token numbers
_CELL, _NIL, _CELL_WITH_TAIL = 0, 1, -1

_WORD = np.array([byte >= 128 or byte == ord("_") or chr(byte).isalnum() for byte in range(256)])
_SIGN = np.array([chr(byte) in "+-*/\\^<>=~:.?@#&$" for byte in range(256)])


class Workspace(NamedTuple):
    heads: np.ndarray  # token numbers, in preorder
    spans: np.ndarray
    unclosed: np.ndarray  # a stack of the compounds being read
    tokens: np.ndarray  # the first and last byte of each token's first occurrence
    slots: np.ndarray  # a hash table of token numbers
    counts: np.ndarray  # of symbols and of tokens so far


def new_workspace(size: int, tokens: int) -> Workspace:
    """Make room for `size` bytes of text with this many distinct tokens, a power of two."""
    return Workspace(
        heads=np.empty(2 * size + 2, np.int32),
        spans=np.empty(2 * size + 2, np.uint16),
        unclosed=np.empty(min(size, MAX_TERM_SYMBOLS) + 2, np.int64),
        tokens=np.empty((tokens, 2), np.int64),
        slots=np.zeros(2 * tokens, np.int32),
        counts=np.array([0, len(LIST_SYMBOLS)]),
    )


@lean_kernel
def failure(problem: int, at: int) -> int:
    return -1 - (at * len(PROBLEMS) + problem)


def explain_failure(code: int) -> tuple[int, int]:
    """Return the position and the problem."""
    return divmod(-1 - code, len(PROBLEMS))


@lean_kernel
def is_digit(byte: int) -> bool:
    return ord("0") <= byte <= ord("9")


@lean_kernel
def skip_layout(text: np.ndarray, at: int) -> int:
    """Pass white space and comments."""
    while True:
        byte = text[at]
        if byte == 32 or 9 <= byte <= 13:
            at += 1
        elif byte == ord("%"):
            while text[at] != 0 and text[at] != 10 and text[at] != 13:
                at += 1
        elif byte == ord("/") and text[at + 1] == ord("*"):
            end = at + 2
            while text[end] != 0 and not (text[end] == ord("*") and text[end + 1] == ord("/")):
                end += 1
            if text[end] == 0:
                return end
            at = end + 2
        else:
            return at


@lean_kernel
def _skip_quoted(text: np.ndarray, at: int) -> int:
    quote = text[at]
    at += 1
    while text[at] != quote or text[at + 1] == quote:
        byte = text[at]
        if byte == 0 or byte == 10:
            return failure(OPEN_QUOTE, at)
        at += 1
        if byte == quote:
            at += 1
        elif byte == ord("\\") and (text[at] == ord("x") or is_digit(text[at])):
            at += 1
            while is_digit(text[at]) or ord("a") <= text[at] | 32 <= ord("f"):
                at += 1
            at += text[at] == ord("\\")  # this one closes the number, and escapes nothing
        elif byte == ord("\\") and text[at] != 0:
            at += 1 + (text[at] == 13 and text[at + 1] == 10)
    return at + 1


@inline_kernel
def skip_token(text: np.ndarray, start: int) -> int:
    at = start
    if text[at] >= ord("a") and _WORD[text[at]]:  # by far the most common, so first, and with an unchecked index
        end = np.uint64(at)
        while _WORD[text[end]]:
            end += np.uint64(1)
        return np.int64(end)  # type: ignore[return-value]
    if text[at] == ord("'") or text[at] == ord('"'):
        return _skip_quoted(text, at)
    at += text[at] == ord("-") and is_digit(text[at + 1])
    if is_digit(text[at]):
        while (
            _WORD[text[at]]
            or (text[at] == ord(".") and is_digit(text[at + 1]))
            or ((text[at] == ord("-") or text[at] == ord("+")) and text[at - 1] | 32 == ord("e"))
        ):
            at += 1
        return at
    while _WORD[text[at]]:
        at += 1
    if at == start:
        while _SIGN[text[at]]:
            at += 1
    return at if at > start else failure(NO_TERM, at)


@inline_kernel
def intern(text: np.ndarray, start: int, end: int, space: Workspace) -> int:
    """Return the number of the token `text[start:end]`, or -1 if there is no room for it."""
    slots, tokens = space.slots, space.tokens
    code = np.uint64(0)
    for at in range(np.uint64(start), np.uint64(end)):
        code = (code + np.uint64(text[at])) * np.uint64(0x9E3779B97F4A7C15)
    slot = np.int64(code >> np.uint64(32)) & (len(slots) - 1)
    while slots[slot] != 0:
        number = slots[slot]
        first = tokens[number, 0]
        if tokens[number, 1] - first == end - start:
            offset = 0
            while offset < end - start and text[np.uint64(first + offset)] == text[np.uint64(start + offset)]:
                offset += 1
            if offset == end - start:
                return number
        slot = (slot + 1) & (len(slots) - 1)
    number = space.counts[1]
    if number == len(tokens):
        return -1
    space.counts[1] += 1
    slots[slot], tokens[number, 0], tokens[number, 1] = number, start, end
    return number


@lean_kernel
def read_term(text: np.ndarray, at: int, space: Workspace) -> int:
    """Append one term to the workspace, and pass the layout after it."""
    heads, spans, unclosed = space.heads, space.spans, space.unclosed
    filled, depth = space.counts[0], 0
    limit = filled + MAX_TERM_SYMBOLS
    while True:
        if text[at] < ord("0"):
            at = skip_layout(text, at)
        if filled >= limit:
            return failure(TOO_LARGE, at)
        if text[at] == ord("["):
            at = skip_layout(text, at + 1)
            opens = text[at] != ord("]")
            head = _CELL if opens else _NIL
            at += not opens
        else:
            end = skip_token(text, at)
            if end < 0:
                return end
            head = intern(text, at, end, space)
            if head < 0:
                return failure(FULL, at)
            opens = text[end] == ord("(")
            at = end + opens
        heads[filled], spans[filled], unclosed[depth] = head, 1, filled
        filled += 1
        depth += opens
        while not opens:  # close compounds until one of them has another argument
            byte = text[at]
            if byte != ord(",") and byte != ord(")"):
                at = skip_layout(text, at)
                byte = text[at]
            if depth == 0:
                space.counts[0] = filled
                return skip_layout(text, at) if filled <= limit else failure(TOO_LARGE, at)
            parent = unclosed[depth - 1]
            if heads[parent] > _NIL and byte == ord(")"):
                spans[parent] = filled - parent
                depth -= 1
            elif heads[parent] > _NIL and byte == ord(","):
                opens = True
            elif heads[parent] == _CELL and byte == ord(","):
                heads[filled], spans[filled], unclosed[depth] = _CELL, 0, filled  # 0: not the list's first cell
                filled, depth, opens = filled + 1, depth + 1, True
            elif heads[parent] == _CELL and byte == ord("|"):
                heads[parent], opens = _CELL_WITH_TAIL, True
            elif heads[parent] <= _CELL and byte == ord("]"):
                heads[filled], spans[filled] = _NIL, 1
                filled += heads[parent] == _CELL
                closed = False
                while not closed:
                    depth -= 1
                    cell = unclosed[depth]
                    closed = spans[cell] != 0
                    heads[cell], spans[cell] = _CELL, filled - cell
            else:
                return failure(NO_SEPARATOR, at)
            at += 1
