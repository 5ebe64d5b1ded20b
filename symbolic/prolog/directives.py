"""Directives are never run. The few that could change how later facts read are kept in mind until one does."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from symbolic.prolog.operators import OPERATORS, Parser, Tree
from symbolic.prolog.syntax import SyntaxProblem
from symbolic.prolog.tokens import Token

_SHOWN_CHARACTERS = 60
# For each setting: the values under which facts read as they do here, and the tokens that any other value changes.
_SETTINGS = {
    "encoding": (("utf8", "utf-8"), lambda token: not token.text.isascii()),
    "double_quotes": (("string", "atom"), lambda token: token.text[0] == '"'),
    "character_escapes": (("true", "on"), lambda token: token.kind == "quoted" and "\\" in token.text),
    "rational_syntax": (("compatibility",), lambda token: token.text == "/"),
}
# A stretch of ASCII without these has none of those tokens.
_SETTING_BYTES = {"double_quotes": b'"', "character_escapes": b"\\", "rational_syntax": b"/"}


@dataclass
class InForce:
    """What the directives so far would have changed, each with the directive to name in a refusal."""

    operators: dict[tuple[str, int], str] = field(default_factory=dict)  # by name and number of operands
    settings: dict[str, str] = field(default_factory=dict)
    conditions: list[str] = field(default_factory=list)  # each `if` that is still open

    def __bool__(self) -> bool:
        return bool(self.operators or self.settings or self.conditions)

    def note(self, tokens: list[Token], spelled: str) -> None:
        """Take in one directive. One that can't be parsed, as it needs a library's operators, is none of ours."""
        try:
            goals = list(_goals(Parser(tokens).read()))
        except SyntaxProblem:
            goals = [Tree(tokens[1])]
        for goal in goals:
            name, args = _name(goal), goal.args
            if name == "include":
                reason = "directives are never run, so the facts of that file would be missed; join the two files"
                raise SyntaxProblem(reason, tokens[0].start)
            if name == "if":
                self.conditions.append(spelled)
            elif name == "endif":
                del self.conditions[-1:]
            elif name == "encoding" and len(args) == 1:
                self._set(name, args[0], spelled)
            elif name == "set_prolog_flag" and len(args) == 2 and _name(args[0]) in _SETTING_BYTES:
                self._set(_name(args[0]), args[1], spelled)
            for declared in args[1].as_list()[0] if name == "module" and len(args) > 1 else [goal]:
                if _name(declared) == "op" and len(declared.args) == 3:
                    self._declare(declared, spelled)

    def may_change(self, text: bytes) -> bool:
        """Tell quickly whether facts without operators need a look at their tokens."""
        found = (
            _SETTING_BYTES[name] in text if name in _SETTING_BYTES else not text.isascii() for name in self.settings
        )
        return bool(self.conditions) or any(found)

    def check_tokens(self, tokens: list[Token]) -> None:
        if self.conditions:
            raise _refusal(self.conditions[-1], tokens[0], "decides whether this fact counts")
        for name, directive in self.settings.items():
            for token in filter(_SETTINGS[name][1], tokens):
                raise _refusal(directive, token)

    def check_operators(self, tokens: list[Token], used: set[tuple[str, int]] | None) -> None:
        """`used` has the operators that the fact was parsed with, or is None if the standard ones weren't enough."""
        for token in tokens if self.operators else []:
            for operator in ((token.text, 1), (token.text, 2)):
                if operator in self.operators and (used is None or operator in used):
                    raise _refusal(self.operators[operator], token)

    def _set(self, name: str, value: Tree, spelled: str) -> None:
        if _name(value).lower() not in _SETTINGS[name][0]:
            self.settings[name] = spelled
        elif not self.conditions:
            self.settings.pop(name, None)

    def _declare(self, declaration: Tree, spelled: str) -> None:
        priority, kind, names = declaration.args
        for name in names.unqualified().as_list()[0] or [names]:
            operator = (_name(name.unqualified()), 2 if len(_name(kind)) == 3 else 1)
            if tuple(map(str, OPERATORS.get(operator, ()))) != (_name(priority), _name(kind)):
                self.operators[operator] = spelled
            elif not self.conditions:
                self.operators.pop(operator, None)


def brief(directive: bytes) -> str:
    """Return a directive on one short line."""
    text = " ".join(directive.decode(errors="replace").split())
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]}…"


def _goals(directive: Tree) -> Iterator[Tree]:
    unseen = list(directive.args)
    while unseen:
        goal = unseen.pop().unqualified()
        if goal.token.text == ",":
            unseen.extend(reversed(goal.args))
        else:
            yield goal


def _name(tree: Tree) -> str:
    return tree.token.text.strip("'")


def _refusal(directive: str, token: Token, effect: str = "changes how this fact reads") -> SyntaxProblem:
    reason = (
        f"the directive `{directive}` {effect}, and directives are never run. Remove it, or consult the file "
        "in Prolog and write the facts out with write_canonical/1"
    )
    return SyntaxProblem(reason, token.start)
