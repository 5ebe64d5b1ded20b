import contextlib
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from symbolic import InputError, Term, TermStore, parse_term
from symbolic.terms import MAX_TERM_SYMBOLS
from tests.symbolic.twins import random_terms

PROLOG_PIECES = [*"()[]|,.'\"\\% \n\0Xé", "f", "12", "-", "/*", "*/", "\\x41\\", "\\u00e9", "''"]


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("abc", "'abc'"),
        ("f(12)", "'f'('12')"),
        (" f( a , % why\n /* not */ b ) . ", "f(a,b)"),
        ("'it''s'", r"'it\'s'"),
        (r"'\x41\\101\\u0041\n\\'", r"'AAA\xa\\x5c\'"),
        ("'a\\\nb'", "ab"),
        ('"a b"', "'a b'"),
        ("größe(图)", "'größe'('图')"),
        ("f(-1.5e-3,=..)", "f('-1.5e-3','=..')"),
        ("[a,[],b|t]", "'[|]'(a,'[|]'('[]','[|]'(b,t)))"),
        ("[[a],b]", "[[a|[]]|[b]]"),
    ],
)
def test_spellings_of_one_term(text, same):
    assert parse_term(text) == parse_term(same)


def test_a_term_has_a_head_and_arguments():
    term = parse_term("f(a,g('B c'))")
    assert (term.head, term.args) == ("f", (Term.of("a"), Term.of("g", "B c")))
    assert str(term) == "f(a,g('B c'))"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "expected a term"),
        ("f(a", "at the end"),
        ("f()", "character 3"),
        ("f(a))", "the end of the term"),
        ("f(a+b)", "operators"),
        ("f(X)", "variable"),
        ("f(Éa)", "variable"),
        ("f('a)", "not closed"),
        (r"'\q'", "not an escape"),
        (r"'\x110000\'", "not an escape"),
        ("f(‘a’)", "plain quotes"),
        ("[a|b,c]", "closing bracket"),
        ("f(a]", "closing bracket"),
        ("f(" * MAX_TERM_SYMBOLS + "a" + ")" * MAX_TERM_SYMBOLS, "50,001 symbols"),
        ("[" + "a," * MAX_TERM_SYMBOLS + "a]", "50,001 symbols"),
    ],
    ids=lambda value: value[:20],
)
def test_a_broken_term_names_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse_term(text)


def test_the_deepest_term_prints_compares_and_pickles():
    text = "f(" * (MAX_TERM_SYMBOLS - 1) + "a" + ")" * (MAX_TERM_SYMBOLS - 1)
    term = parse_term(text)
    assert str(term) == text
    assert pickle.loads(pickle.dumps(term)) == TermStore.of([term])[0] == term


@given(random_terms(st.text(max_size=4)))
def test_a_printed_term_reads_back(term):
    assert parse_term(str(term)) == term


@given(st.lists(st.sampled_from(PROLOG_PIECES), max_size=12).map("".join))
def test_any_text_gives_a_term_or_a_clear_error(text):
    with contextlib.suppress(InputError):
        term = parse_term(text)
        assert parse_term(str(term)) == term
