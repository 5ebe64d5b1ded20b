"""The tokens of one clause, for the few that the kernels don't read: directives, and facts with operators."""

from typing import NamedTuple

import regex

from symbolic.prolog.syntax import SyntaxProblem

MAX_TOKENS = 2_000_000  # a list of a million ids, which takes some 500 MB on this path

# A comment or a quote that never closes runs to the end, so that no stretch is searched twice.
_COMMENT = r"%[^\r\n]*+|/\*.*?(?:\*/|\Z)"
_ESCAPE = r"\\(?:x[0-9a-fA-F]++\\?|[0-7]++\\?|\r\n|.|\Z)"
_QUOTED = "|".join(rf"{quote}(?:[^{quote}\\]++|{quote}{quote}|{_ESCAPE})*+(?:{quote}|\Z)" for quote in "'\"`")
_CODE = rf"(?<!\w)(?:0'(?:''|{_ESCAPE}|.)|[1-9][0-9]?'\w++)"  # 0'a and 16'ff hold a quote that opens nothing
_SIGN = r"-+*/\\^<>=~:.?@#&$"
# Where the locale lacks a letter, SWI-Prolog writes it so, even outside quotes.
_ESCAPED_LETTER = r"\\u(?!00[0-7])[0-9A-F]{4}|\\U[0-9A-F]{8}"
_LETTERS = rf"(?:\p{{ID_Continue}}++|{_ESCAPED_LETTER})"

_FULL_STOP = regex.compile(rf"{_COMMENT}|{_CODE}|{_QUOTED}|(?P<stop>\.)(?=[\s%]|\Z)|[{_SIGN}]++".encode(), regex.DOTALL)
_TOKEN = regex.compile(
    r"(?P<mark>[][(){},|])"
    rf"|(?P<layout>\s++|{_COMMENT})"
    rf"|(?P<number>{_CODE}|[0-9](?:[0-9a-zA-Z_]|\.(?=[0-9])|(?<=[0-9][eE])[-+](?=[0-9]))*+)"
    rf"|(?P<word>{_LETTERS}++)"
    rf"|(?P<quoted>{_QUOTED})"
    rf"|(?P<sign>(?:(?!{_ESCAPED_LETTER})(?:[{_SIGN}]|(?![\x00-\x7f])[\p{{S}}\p{{P}}]))++|.)",
    regex.DOTALL,
)


class Token(NamedTuple):
    kind: str  # a group of _TOKEN, or `end` for the full stop
    text: str
    start: int  # in bytes of the stretch that holds the clause
    end: int


def clause_end(data: bytes, start: int) -> int | None:
    """Return the position after the next full stop, if there is one."""
    return next((found.end() for found in _FULL_STOP.finditer(data, start) if found["stop"]), None)


def clause_tokens(data: bytes, start: int, end: int) -> list[Token]:
    """Return the tokens of a clause that ends at `end`, without white space and comments."""
    tokens: list[Token] = []
    position = start
    for found in _TOKEN.finditer(data[start : end - 1].decode(errors="surrogateescape")):
        kind, text = found.lastgroup, found[0]
        after = position + len(text.encode(errors="surrogateescape"))
        if kind != "layout":
            tokens.append(Token(kind, text, position, after))
        if len(tokens) > MAX_TOKENS:
            raise SyntaxProblem(f"this clause has more than {MAX_TOKENS:,} tokens, which is the limit", start)
        position = after
    return [*tokens, Token("end", ".", end - 1, end)]
