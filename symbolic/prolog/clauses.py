"""The clauses that the kernels stop at: directives, facts of types and weights, and facts with operators."""

import math
import re
import sys
from dataclasses import dataclass, field

from symbolic.prolog import scanner
from symbolic.prolog.canonical import atom_of, canonical_fact
from symbolic.prolog.directives import InForce, brief
from symbolic.prolog.operators import Parser
from symbolic.prolog.syntax import SyntaxProblem
from symbolic.prolog.tokens import Token, clause_end, clause_tokens

NONE = "none"  # stands for a split, a label or a weight that isn't there
_SHAPES = {
    "at": "the five arguments of at(Id, Split, Label, Term, Cited)",
    "node_type": "the two arguments of node_type(Id, Type)",
    "edge": "the four arguments of edge(Source, Target, Type, Weight)",
}
_NAMES = "|".join(_SHAPES)
_OPENING = re.compile(rf"[:?]-|(\w+ *: *)?'?({_NAMES})'?\(".encode())
_FACT_ON_ITS_LINE = re.compile(rf"[\r\n]({_NAMES})\(".encode())
# Types and weights come by the million, so those that need no unescaping are read without tokens.
_ATOM = r"([a-z]\w*|[0-9]+|'[^'\\\n]*')"
_WEIGHT = rf"({NONE}|-?[0-9][0-9.e+-]*)"
_PLAIN = re.compile(
    rf"\s*+(?:node_type\({_ATOM}, ?{_ATOM}|edge\({_ATOM}, ?{_ATOM}, ?{_ATOM}, ?{_WEIGHT})\)\.(?=\s)".encode()
)

NodeTypeFact = tuple[int, str, str]  # its line, and its arguments
EdgeFact = tuple[int, str, str, str, float]  # likewise; the weight is NaN for `none`


@dataclass
class Extras:
    """What a file holds beside at/5."""

    directives: list[str] = field(default_factory=list)
    node_types: list[NodeTypeFact] = field(default_factory=list)
    edges: list[EdgeFact] = field(default_factory=list)

    def extend(self, other: "Extras", first_line: int) -> None:
        self.directives += other.directives
        self.node_types += [(fact[0] + first_line, *fact[1:]) for fact in other.node_types]
        self.edges += [(fact[0] + first_line, *fact[1:]) for fact in other.edges]


@dataclass
class ClauseReader:
    data: bytes
    in_force: InForce
    extras: Extras = field(default_factory=Extras)
    rewritten: list[tuple[int, int, bytes]] = field(default_factory=list)  # each clause read, and its at/5 if it is one
    counted: int = 0  # the position up to which `lines` has counted
    lines: int = 0

    def read(self, start: int) -> int | None:
        """Take the clause at this position, and any plain ones after it. Return None if it has no full stop."""
        if not _OPENING.match(self.data, start):
            raise SyntaxProblem(scanner.PROBLEMS[scanner.NO_FACT], start)
        end = clause_end(self.data, start)
        if end is None:
            return None
        tokens, fact = clause_tokens(self.data, start, end), ""
        if tokens[0].text in (":-", "?-"):
            self._skip_directive(tokens)
        else:
            fact = self._read_fact(tokens)
        if not (self.in_force.settings or self.in_force.conditions):
            end = self._read_plain_facts(end)
        self.rewritten.append((start, end, fact.encode()))
        return end

    def check(self, start: int, stop: int) -> None:
        """Refuse the first of these facts, which the kernels have read, that a directive would change."""
        if self.in_force.may_change(self.data[start:stop]):
            while start < stop and (end := clause_end(self.data, start)):
                self.in_force.check_tokens(clause_tokens(self.data, start, end))
                start = end

    def canonical(self, stop: int) -> bytes:
        """Return the data up to `stop` with only at/5 facts, without operators, and each on the line where it began."""
        pieces, done = [], 0
        for start, end, fact in self.rewritten:
            pieces += [self.data[done:start], fact, b"\n" * self.data.count(b"\n", start, end)]
            done = end
        return b"".join([*pieces, self.data[done:stop]])

    def _skip_directive(self, tokens: list[Token]) -> None:
        start, end = tokens[0].start, tokens[-1].end
        if _FACT_ON_ITS_LINE.search(self.data, start, end):
            try:
                Parser(tokens).read()
            except SyntaxProblem:
                raise SyntaxProblem("expected a full stop between this directive and the next fact", start) from None
        spelled = brief(self.data[start:end])
        self.in_force.note(tokens, spelled)
        self.extras.directives.append(spelled)

    def _read_fact(self, tokens: list[Token]) -> str:
        """Return an at/5 fact in canonical form, or keep another in `extras`."""
        start, parser = tokens[0].start, Parser(tokens)
        self.in_force.check_tokens(tokens)
        try:
            fact = parser.read().unqualified()
        except SyntaxProblem:
            self.in_force.check_operators(tokens, None)
            raise
        self.in_force.check_operators(tokens, parser.used)
        name, args = fact.token.text.strip("'"), fact.args
        if name not in _SHAPES:
            raise SyntaxProblem(scanner.PROBLEMS[scanner.NO_FACT], start)
        if len(args) != _SHAPES[name].count(",") + 1:
            raise SyntaxProblem(f"expected a fact with {_SHAPES[name]}", start)
        if name == "at":
            return canonical_fact(*args)
        self._keep([atom_of(argument) for argument in args], start)
        return ""

    def _read_plain_facts(self, at: int) -> int:
        while found := _PLAIN.match(self.data, at):
            try:
                atoms = [atom.strip(b"'").decode() for atom in found.groups() if atom]
            except UnicodeDecodeError:
                break
            self._keep(atoms, found.start(found.lastindex or 0))
            at = found.end()
        return at

    def _keep(self, atoms: list[str], position: int) -> None:
        line, node, other = self._line(position), sys.intern(atoms[0]), sys.intern(atoms[1])
        if len(atoms) == 2:
            self.extras.node_types.append((line, node, other))
        else:
            self.extras.edges.append((line, node, other, sys.intern(atoms[2]), _weight(atoms[3], position)))

    def _line(self, position: int) -> int:
        self.lines += self.data.count(b"\n", self.counted, position)
        self.counted = position
        return self.lines


def _weight(text: str, position: int) -> float:
    if text == NONE:
        return math.nan
    try:
        if math.isfinite(weight := float(text)):
            return weight
    except ValueError:
        pass
    raise SyntaxProblem(f"a weight must be a finite number, or {NONE}", position)
