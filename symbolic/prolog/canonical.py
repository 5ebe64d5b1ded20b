"""Parsed facts, spelled again without operators, as the kernels read them."""

from symbolic.prolog import scanner
from symbolic.prolog.operators import NIL, Tree
from symbolic.prolog.syntax import SyntaxProblem, symbol_of
from symbolic.prolog.tokens import Token
from symbolic.terms import quote


def canonical_fact(*args: Tree) -> str:
    *names, term, cited = args
    listed, tail = cited.as_list()
    if tail.token.text != NIL or tail.args:
        raise SyntaxProblem(scanner.PROBLEMS[scanner.NO_LIST], cited.token.start)
    head, ids = (",".join(quote(atom_of(atom)) for atom in atoms) for atoms in (names, listed))
    return f"at({head},{_canonical_term(term)},[{ids}])."


def _canonical_term(term: Tree) -> str:
    pieces: list[str] = []
    unwritten: list[Tree | str] = [term]
    while unwritten:
        tree = unwritten.pop()
        pieces.append(tree if isinstance(tree, str) else quote(_symbol(tree.token)))
        if not isinstance(tree, str) and tree.args:
            unwritten.append(")")
            for argument in reversed(tree.args):
                unwritten += [argument, ","]
            unwritten[-1] = "("
    return "".join(pieces)


def atom_of(tree: Tree) -> str:
    if tree.args:
        raise SyntaxProblem("expected an atom or a number; put it in quotes to make it one", tree.token.start)
    return _symbol(tree.token)


def _symbol(token: Token) -> str:
    text = token.text
    try:
        text.encode()
        if token.kind == "word" and "\\" in text:
            return symbol_of(f"'{text}'")
        if text[0] == "`" or (token.kind == "sign" and text.isascii() and not text.isprintable()):
            raise ValueError(scanner.PROBLEMS[scanner.NO_TERM])
        if "\n" in text.replace("\\\r\n", "").replace("\\\n", ""):
            raise ValueError(scanner.PROBLEMS[scanner.OPEN_QUOTE])
        return symbol_of(text)
    except UnicodeEncodeError:
        raise SyntaxProblem("the text is not UTF-8", token.start) from None
    except ValueError as error:
        raise SyntaxProblem(str(error), token.start) from None
