"""Facts as SWI-Prolog writes them: with operators, and among directives."""

import os
import random
import shutil
import subprocess

import pytest

from symbolic import InputError, Term, parse_term, read_facts
from symbolic.prolog import facts
from symbolic.prolog.operators import OPERATORS
from symbolic.terms import MAX_TERM_SYMBOLS, quote
from tests.shared import require, shared_path

# Consulting '.'(a,b) makes a rule of the fact, as SWI-Prolog takes it for a call on a dict.
NAMES = sorted({name for name, _ in OPERATORS} - {"."})
NAMES += ["f", "word", "B c", "it's", "{}", "[]", "[|]", "!", "", "%", "/*", "\\", "\n\x1b", "e", "1", "0'a"]
NAMES += ["é", "café", "É", "图", "€", "+→", "²", "Ⓐ", "…", "😀", "a·b", "\xad", "\u200b"]
LEAVES = {"0": "0", "12": "12", "-3": "-3", "1.5": "1.5", "1.0e-7": "1.0e-7", "[]": "[]", '"a \\"b"': 'a "b'}


def random_term(rng, depth):
    """Return a term, and its text for SWI-Prolog, in which some leaves are numbers or strings."""
    if depth == 0 or rng.random() < 0.2:
        name = rng.choice(NAMES)
        text, name = rng.choice(list(LEAVES.items())) if rng.random() < 0.4 else (f"({quote(name)})", name)
        return Term.of(name), text
    name = rng.choice(rng.choice([NAMES, NAMES, ["-", "+", "[|]", "{}", ",", "dynamic", "^", "\\+"]]))
    args, texts = zip(*(random_term(rng, depth - 1) for _ in range(rng.choice([1, 1, 2, 2, 2, 3]))), strict=True)
    return Term.of(name, *args), f"{quote(name)}({','.join(texts)})"


def terms_after_listing(folder, seed, count):
    rng = random.Random(seed)
    terms, texts = zip(*(random_term(rng, rng.randint(1, 4)) for _ in range(count)), strict=True)
    lines = [f"at({node},tr,0,{text},[{node // 2}]).\n" for node, text in enumerate(texts)]
    (folder / "given.pl").write_text(":- encoding(utf8).\n:- dynamic at/5.\n" + "".join(lines), encoding="utf-8")
    command = ["swipl", "-q", "-g", "listing(at/5)", "-t", "halt", "given.pl"]
    run = subprocess.run(command, cwd=folder, capture_output=True, env=os.environ | {"LC_ALL": "C.UTF-8"}, timeout=20)
    (folder / "listed.pro").write_bytes(run.stdout)
    return list(terms), list(read_facts(folder / "listed.pro").terms)


def test_random_terms_survive_the_real_listing(tmp_path):
    require(shutil.which("swipl"), "swipl")
    given, read = terms_after_listing(tmp_path, 0, 400)
    assert read == given


@pytest.mark.parametrize("name", ["listed.pro", "module.pro"])
def test_the_shared_cases_read_as_their_original(name):
    read, before = (read_facts(shared_path("cases", "facts", file)) for file in (name, "before.pro"))
    assert (read.ids, read.terms, read.edge_index.tolist()) == (before.ids, before.terms, before.edge_index.tolist())


@pytest.fixture(params=[1, facts.BLOCK_BYTES])
def read(request, tmp_path, monkeypatch):
    monkeypatch.setattr(facts, "BLOCK_BYTES", request.param)

    def read_text(text):
        (tmp_path / "graph.pro").write_bytes(text.encode(errors="surrogateescape"))
        return read_facts(tmp_path / "graph.pro")

    return read_text


@pytest.mark.parametrize(
    ("listed", "meant"),
    [("f((table€), ²is($))", "f(table('€'),is('²','$'))"), (r"f(caf\u00E9, a-\u00E9)", "f(café,-(a,é))")],
    ids=["no space beside a sign", "a locale without the letter"],
)
def test_characters_beyond_ascii(read, listed, meant):
    assert read(f"at(1,tr,0,{listed},[]).\nat(2,tr,0,é,[]).\n").terms[0] == parse_term(meant)


def test_operators_layout_and_modules(read):
    found = read(
        "#!/usr/bin/env swipl\r\n:- dynamic\r\n  at/5.\r\n"
        "at(1, tr, 0,\r\n   f((dynamic graph), - 1, -1, a-b-c, a:b:c, % a stop. \r\n"
        "     (a, b), {a}, [a|b]),\r\n [-2]).\r\n"
        "papers:at(-2, te, 1, g, [1]). at(3,te,1,h,[1]).\r\n"
    )
    term = "f(dynamic(graph),-(1),-1,-(-(a,b),c),:(a,:(b,c)),','(a,b),'{}'(a),'[|]'(a,b))"
    assert list(found.terms) == [parse_term(text) for text in (term, "g", "h")]
    assert (found.ids, found.edge_index.tolist()) == (["1", "-2", "3"], [[0, 1, 2], [1, 0, 0]])
    assert found.account == ["Directives were skipped, and not run: `:- dynamic at/5.`."]


@pytest.mark.parametrize(
    "text",
    [
        ":- initialization((X = 0'., Y = 0'', format(\"a. ~w\", [`b. `, X, Y]), halt)).\n@",
        ":- use_module(library(clpfd)).\n?- X #= 1.\n@",
        ":- op(700, xfx, likes), op(200, fy, word).\nat(1,tr,0,likes(word,a)-b,[]).",
        ":- op(500, yfx, -).\n@",
        ":- op(100, fy, -).\n@",
        "@\n:- op(100, xfy, -).",
        ":- set_prolog_flag(double_quotes, codes).\nat(1,tr,0,'\"',[]). % \"",
        ':- set_prolog_flag(double_quotes, atom).\nat(1,tr,0,"a",[]).',
        ":- encoding(iso_latin_1).\n% caf\udce9\n@",
        ":- encoding(iso_latin_1).\n:- encoding(utf8).\nat(1,tr,0,é,[]).",
        ":- if(true).\n:- dynamic at/5.\n:- else.\n:- endif.\n@",
    ],
)
def test_a_directive_that_changes_no_fact_is_skipped(read, text):
    assert read(text.replace("@", "at(1,tr,0,a-b,[]).")).ids == ["1"]


@pytest.mark.parametrize(
    ("directive", "term", "message"),
    [
        (":- op(700, xfx, likes).", "a likes b", "directive `:- op"),
        (":- op(100, xfy, [user:(-)]).", "a-b-c", "directive `:- op"),
        (":- op(200, fy, a).", "a -1", "directive `:- op"),
        (":- module(m, [at/5, op(200, xf, !)]).", "a!", "directive `:- module"),
        (":- dynamic(at/5), set_prolog_flag(double_quotes, codes).", '"a"', "directive `:- dynamic"),
        (":- set_prolog_flag(character_escapes, false).", "'a\\n'", "character_escapes"),
        (":- encoding(iso_latin_1).", "'caf\udce9'", "directive `:- encoding"),
        (":- if(X #= 1).", "a", "whether this fact counts"),
        ("", "a likes b", "an operator"),
        ("", "a=b=c", "clash"),
        ("", "a-B", "variable"),
        ("", "a-`b`", "expected a term"),
        ("", "a-'caf\udce9'", "not UTF-8"),
        ("", "a-'b\nc'", "not closed"),
        ("", "a,[1|2]). at(3,tr,0,a", "list of node ids"),
    ],
)
def test_a_fact_that_cannot_be_read_names_the_cause(read, directive, term, message):
    with pytest.raises(InputError, match=f"line 4, .*{message}"):
        read(f"at(1,tr,0,\na-b,[]).\n{directive}\nat(2,tr,0,{term},[]).\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (":- include(more).\n", "line 1, .*would be missed"),
        (":- dynamic at/5\nat(2,tr,0,a,[]).\n", "line 1, .*full stop"),
        ("at(2,tr,0,\na-b,[]).\nat(3,train,0,a-b,[]).\n", "line 3, .*not 'train'"),
        ("at(1,tr,0,\na-b,[]).\n", "line 3: node 1 already has a fact, on line 1"),
        ("id,label\n", "line 1, .*expected a fact"),
    ],
)
def test_a_file_that_would_lose_facts_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(f"{text}at(1,tr,0,a,[]).\n")


def test_operators_nest_to_any_depth(tmp_path):
    depth = MAX_TERM_SYMBOLS // 10  # five times Python's own limit on recursion
    (tmp_path / "deep.pro").write_text(f"at(1,tr,0,{'- (' * depth}a{')' * depth},[]).")
    assert read_facts(tmp_path / "deep.pro").terms.sizes.tolist() == [depth + 1]
