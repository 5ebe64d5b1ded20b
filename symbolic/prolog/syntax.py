"""From Prolog's syntax to terms: `parse_term`, and the meaning of the tokens that the scanner finds."""

import re
import unicodedata
from collections.abc import Callable
from typing import Any

import numpy as np

from symbolic.core.errors import InputError
from symbolic.prolog import scanner
from symbolic.terms import Term

_ESCAPE = r"\\(?:x([0-9a-fA-F]+)\\?|([0-7]+)\\?|u([0-9a-fA-F]{4})|U([0-9a-fA-F]{8})|(\r?\n|.))"
_ESCAPES_INSIDE = {quote: re.compile(f"{_ESCAPE}|{quote}{quote}") for quote in "'\""}
_NAMED_ESCAPES = dict(zip("abefnrstv\\'\"`", "\a\b\x1b\f\n\r \t\v\\'\"`", strict=True)) | {"\n": "", "\r\n": ""}
_SOFT_HYPHEN = "\xad"


class SyntaxProblem(Exception):
    """Raised with a byte position, which the caller turns into a column or a line."""

    def __init__(self, reason: str, position: int) -> None:
        super().__init__(reason)
        self.position = position


def parse_term(text: str) -> Term:
    """Read a ground Prolog term, such as `f(a, g('B c'), [1, 2])`. A final full stop is optional."""
    if not isinstance(text, str):
        raise InputError(f"parse_term takes a string, not a {type(text).__name__}")
    data = text.encode(errors="surrogatepass")
    terminated = np.frombuffer(data + b"\0", np.uint8)
    try:
        end, space = scan(len(data), lambda space: (scanner.read_term(terminated, 0, space), space))
        if end < 0:
            position, problem = scanner.explain_failure(end)
            raise SyntaxProblem(scanner.PROBLEMS[problem], position)
        if end < len(data) and (data[end] != ord(".") or scanner.skip_layout(terminated, end + 1) < len(data)):
            raise SyntaxProblem("expected the end of the term; write operators as functors, like +(a,b)", end)
        symbols = symbols_of(data, space)
    except SyntaxProblem as problem:
        column = len(data[: problem.position].decode(errors="replace"))
        raise InputError(f"cannot read the term at character {column + 1}, {excerpt(data, problem)}") from None
    size = space.counts[0]
    return Term(tuple(map(symbols.__getitem__, space.heads[:size].tolist())), tuple(space.spans[:size].tolist()))


def excerpt(data: bytes, problem: SyntaxProblem) -> str:
    """Say what is wrong, after the text that is there."""
    shown = data[problem.position : problem.position + 24].decode(errors="replace").splitlines()
    return f"at {shown[0]!r}: {problem}" if shown and shown[0] else f"at the end: {problem}"


def scan(size: int, read: Callable[[scanner.Workspace], tuple[Any, ...]]) -> tuple[Any, ...]:
    """Call `read`, whose first result is a position, with a workspace that has room for all its tokens."""
    tokens = min(1 << 16, 4 << size.bit_length())
    while True:
        result = read(scanner.new_workspace(size, tokens))
        if result[0] >= 0 or scanner.explain_failure(result[0])[1] != scanner.FULL:
            return result
        tokens *= 8


def symbols_of(data: bytes, space: scanner.Workspace) -> list[str]:
    """Return the symbol for each token number. Two tokens, such as `abc` and `'abc'`, may have the same one."""
    symbols = list(scanner.LIST_SYMBOLS)
    for start, end in space.tokens[len(symbols) : space.counts[1]].tolist():
        try:
            symbols.append(symbol_of(data[start:end].decode()))
        except UnicodeDecodeError:
            raise SyntaxProblem("the text is not UTF-8", start) from None
        except ValueError as error:
            raise SyntaxProblem(str(error), start) from None
    return symbols


def symbol_of(token: str) -> str:
    """Undo a token's quotes and escapes. Raise ValueError if it is no atom, number or string."""
    first = token[0]
    if first in _ESCAPES_INSIDE:
        return _ESCAPES_INSIDE[first].sub(_unescape, token[1:-1])
    if not token.isascii() and all(unicodedata.category(sign)[0] in "SP" or sign == _SOFT_HYPHEN for sign in token):
        return token  # such as € or →, which SWI-Prolog writes bare
    if first == "_" or first.isupper():
        raise ValueError("terms must be ground, and this is a variable; put it in quotes to make it an atom")
    if not (token.isascii() or token.isalnum() or f"a{token}".isidentifier()):
        raise ValueError("an atom with these characters needs plain quotes, like 'this'")
    return token


def _unescape(match: re.Match[str]) -> str:
    hexadecimal, octal, short, long, named = match.groups()
    if match[0][0] != "\\":
        return match[0][0]
    if named in _NAMED_ESCAPES:
        return _NAMED_ESCAPES[named]
    if named is None:
        code = int(octal, 8) if octal else int(hexadecimal or short or long, 16)
        if code < 0xD800 or 0xDFFF < code <= 0x10FFFF:
            return chr(code)
    raise ValueError(f"{match[0][:12]} is not an escape that Prolog knows")
