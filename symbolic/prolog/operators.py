"""From tokens to a tree, with SWI-Prolog's standard operators. It keeps its own stacks, so nothing recurses."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from symbolic.prolog.scanner import LIST_SYMBOLS
from symbolic.prolog.syntax import SyntaxProblem
from symbolic.prolog.tokens import Token

# By priority and type, as `current_op/3` lists them. An `x` is an operand of lower priority, and a `y` may be equal.
_TABLE = {
    (1200, "xfx"): ":- --> => ==>",
    (1200, "fx"): ":- ?-",
    (1150, "fx"): "dynamic discontiguous initialization meta_predicate module_transparent multifile public table "
    "thread_initialization thread_local volatile",
    (1105, "xfy"): "|",
    (1100, "xfy"): ";",
    (1050, "xfy"): "-> *->",
    (1000, "xfy"): ",",
    (900, "fy"): r"\+",
    (800, "xfx"): ":=",
    (700, "xfx"): r"< = =.. =@= \=@= =:= =< == =\= > >= @< @=< @> @>= \= \== as is >:< :<",
    (600, "xfy"): ":",
    (500, "yfx"): r"+ - /\ \/",
    (400, "yfx"): "* / // << >> div divmod mod rdiv rem tdiv xor",
    (200, "xfx"): "**",
    (200, "xfy"): "^",
    (200, "fy"): "- + \\",
    (100, "yfx"): ".",
    (1, "fx"): "$",
}
# For each name and number of operands, the priority and the type.
OPERATORS = {
    (name, len(kind) - 1): (priority, kind) for (priority, kind), names in _TABLE.items() for name in names.split()
}
CELL, NIL = LIST_SYMBOLS
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
NO_SEPARATOR = "expected ',', an operator or a closing bracket"


class Tree(NamedTuple):
    token: Token  # as it is spelled
    args: Sequence["Tree"] = ()

    def as_list(self) -> tuple[list["Tree"], "Tree"]:
        """Return a list's items and its tail. Any other term is all tail."""
        items, tail = [], self
        while tail.token.text == CELL:
            first, tail = tail.args
            items.append(first)
        return items, tail

    def unqualified(self) -> "Tree":
        """Drop the module from `user:likes`."""
        return self.args[1] if self.token.text == ":" and len(self.args) == 2 else self


class _Waiting(NamedTuple):
    """An operator whose right operand is still being read."""

    token: Token
    left: tuple[Tree, ...]  # empty for a prefix operator
    priority: int
    most_on_right: int


@dataclass(slots=True)
class _Bracket:
    opener: Token
    functor: Token | None = None
    items: list[Tree] = field(default_factory=list)
    waiting: list[_Waiting] = field(default_factory=list)
    has_tail: bool = False


class Parser:
    """Reads one clause, and notes in `used` each operator that its reading depends on."""

    def __init__(self, tokens: list[Token]) -> None:
        self.unread = tokens[::-1]
        self.brackets = [_Bracket(tokens[-1])]  # the outermost is closed by the full stop
        self.used: set[tuple[str, int]] = set()

    def read(self) -> Tree:
        term: Tree | None = None
        while self.brackets or term is None:
            token = self.unread.pop()
            term = self._begin(token) if term is None else self._go_on(term, token)
        return term

    def _begin(self, token: Token) -> Tree | None:
        """Take the first token of a term. Return the term, if that is all of it."""
        if not _may_begin_term(token):
            raise SyntaxProblem("expected a term", token.start)
        following = self.unread[-1]
        is_empty_pair = token.text + following.text in (NIL, "{}")
        if is_empty_pair or (token.text == "-" and following.kind == "number" and following.start == token.end):
            self.unread.pop()
            token = Token("sign", token.text + following.text, token.start, following.end)
        if token.kind == "mark":
            self.brackets.append(_Bracket(token))
        elif _opens_arguments(token, self.unread[-1]):
            self.brackets.append(_Bracket(self.unread.pop(), functor=token))
        elif (token.text, 1) in OPERATORS and self._operand_follows():
            self._wait(token, ())
        else:
            if (self.unread[-1].text, 2) in OPERATORS and self.unread[-1].kind != "mark":
                self.used.add((token.text, 1))  # were it a prefix operator, it would take what follows
            return Tree(token)
        return None

    def _operand_follows(self) -> bool:
        """Tell a prefix operator from the same name as an atom, as in `f(-)` and `- = a`."""
        token = self.unread[-1]
        if not _may_begin_term(token):
            return False
        after = self.unread[-2]
        is_infix = (token.text, 2) in OPERATORS and (token.text, 1) not in OPERATORS
        has_right_operand = _may_begin_term(after) and (after.text, 2) not in OPERATORS
        return not (is_infix and has_right_operand) or _opens_arguments(token, after)

    def _go_on(self, term: Tree, token: Token) -> Tree | None:
        """Take the token after a term. Return the larger term that it ends, if any."""
        bracket = self.brackets[-1]
        is_list = bracket.opener.text == "["
        if token.kind == "end" and len(self.brackets) == 1:
            return _applied(self.brackets.pop().waiting, term)
        if token.text == _CLOSERS.get(bracket.opener.text):
            bracket.items.append(_applied(bracket.waiting, term))
            return _closed(self.brackets.pop())
        if (token.text == "," and (is_list or bracket.functor)) or (token.text == "|" and is_list):
            if bracket.has_tail:
                raise SyntaxProblem("expected ']' after the tail of a list", token.start)
            bracket.items.append(_applied(bracket.waiting, term))
            bracket.has_tail = token.text == "|"
            return None
        if token.kind == "end" or (token.text, 2) not in OPERATORS:
            raise SyntaxProblem(NO_SEPARATOR, token.start)
        priority, kind = OPERATORS[token.text, 2]
        term = _applied(bracket.waiting, term, up_to=priority - (kind[0] == "x"))
        if bracket.waiting and priority > bracket.waiting[-1].most_on_right:
            raise SyntaxProblem("these operators clash; add brackets", token.start)
        self._wait(token, (term,))
        return None

    def _wait(self, token: Token, left: tuple[Tree, ...]) -> None:
        operator = (token.text, len(left) + 1)
        priority, kind = OPERATORS[operator]
        self.used.add(operator)
        self.brackets[-1].waiting.append(_Waiting(token, left, priority, priority - (kind[-1] == "x")))


def _may_begin_term(token: Token) -> bool:
    return token.kind not in ("mark", "end") or token.text in _CLOSERS


def _opens_arguments(name: Token, following: Token) -> bool:
    return following.text == "(" and following.start == name.end


def _applied(waiting: list[_Waiting], term: Tree, up_to: float = float("inf")) -> Tree:
    """Give the term to the waiting operators that bind at least as tightly as this priority, innermost first."""
    while waiting and waiting[-1].priority <= up_to:
        operator = waiting.pop()
        term = Tree(operator.token, (*operator.left, term))
    return term


def _closed(bracket: _Bracket) -> Tree:
    opener, items = bracket.opener, bracket.items
    if bracket.functor:
        return Tree(bracket.functor, items)
    if opener.text == "(":
        return items[0]
    if opener.text == "{":
        return Tree(opener._replace(text="{}"), items)
    cell = opener._replace(text=CELL)
    tail = items.pop() if bracket.has_tail else Tree(opener._replace(text=NIL))
    for item in reversed(items):
        tail = Tree(cell, (item, tail))
    return tail
