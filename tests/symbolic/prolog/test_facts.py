import gzip
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from symbolic import InputError, TermStore, parse_term, read_facts, write_facts
from symbolic.prolog import facts
from symbolic.prolog.facts import Facts
from tests.symbolic.prolog.test_syntax import PROLOG_PIECES
from tests.symbolic.twins import random_terms

CLEAN = """% at(Id, Split, Label, Term, Cited)
at(7,te,3,text_term(learn(model(deep)),'3d'),[1, 4, 1, 7, 99]).
/* a comment that holds
at(5,tr,0,hidden,[]).
*/ at( '1' , tr , 0 ,
   f('é%', % a remark
     'a.\\n'),
   [ 'Q 1' ] ) .
at(4,'va',12,g,[]). at('Q 1',none,none,g,[7]).
"""


def plain(read):
    return read.ids, read.splits.tolist(), read.labels.tolist(), list(read.terms), read.edge_index.tolist()


EXPECTED = (
    ["7", "1", "4", "Q 1"],
    [2, 0, 1, -1],
    [3, 0, 12, -1],
    [parse_term(term) for term in ["text_term(learn(model(deep)),'3d')", "f('é%','a.\\n')", "g", "g"]],
    [[0, 0, 1, 3], [1, 2, 3, 0]],
)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("facts") / "graph.pro"


@pytest.fixture(params=[1, 50, facts.BLOCK_BYTES])
def any_block_size(request, monkeypatch):
    monkeypatch.setattr(facts, "BLOCK_BYTES", request.param)


@pytest.mark.usefixtures("any_block_size")
@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.rstrip().encode(),
        (":- dynamic at/5.\n" + CLEAN + "% no line end").encode(),
    ],
    ids=["clean", "bom", "crlf", "cr", "no-final-newline", "declared"],
)
def test_files_as_people_save_them(path, data):
    path.write_bytes(data)
    read = read_facts(path)
    assert plain(read) == EXPECTED
    assert read.dropped == {"repeated": 1, "self_loops": 1, "unknown": 1}


@pytest.mark.usefixtures("any_block_size")
@pytest.mark.parametrize(
    ("fact", "message"),
    [
        ("at(8,tr,0,f(a,[]).", "expected ','"),
        ("at(8,tr,0,f(A),[]).", "variable"),
        ("at(8,train,0,a,[]).", "tr, va or te, not 'train'"),
        ("at(8,tr,-1,a,[]).", "integer from 0, not '-1'"),
        ("at(8,tr,0,a).", "five arguments"),
        ("at(8,tr,0,a,[1 2]).", "list of node ids"),
        ("at(8,tr,0,'a,[]).", "not closed"),
        ("at(8,tr,0,a,[])", "ends inside this fact"),
        ("at(4,tr,0,a,[]).", "node 4 already has a fact, on line 9"),
        ("edge(1,2).", "expected a fact"),
        ("/* at(8,tr,0,a,[]).", "never closed"),
        ("at(8,tr,0,'\udce9',[]).", "not UTF-8"),
    ],
)
def test_a_broken_fact_names_its_file_and_line(path, fact, message):
    path.write_bytes(f"{CLEAN}{fact}\n\n".encode(errors="surrogateescape"))
    with pytest.raises(InputError, match=re.escape(f"{path}, line 10") + ".*" + message):
        read_facts(path)


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("empty.pro", b"% nothing\n", "holds no facts"),
        ("wide.pro", CLEAN.encode("utf-16"), "UTF-16"),
        ("cut.pro.gz", gzip.compress(CLEAN.encode())[:-20], "cannot read"),
        ("missing.pro", None, "No such file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_is_named(tmp_path, name, data, message):
    if data:
        (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=message) as error:
        read_facts(tmp_path / name)
    assert name in str(error.value)


def test_more_symbols_than_the_first_table_holds(path):
    path.write_text("".join(f"at({node},tr,0,f(s{node}),[]).\n" for node in range(70_000)))
    assert read_facts(path).terms[-1] == parse_term("f(s69999)")


@given(
    ids=st.lists(st.text(max_size=3) | st.sampled_from(["0", "007", "7", "-7"]), min_size=3, max_size=3, unique=True),
    terms=st.lists(random_terms(st.text(max_size=3), 5), min_size=3, max_size=3),
    name=st.sampled_from(["graph.pro", "graph.pro.gz"]),
)
def test_written_facts_read_back(path, ids, terms, name):
    given = Facts(
        ids, np.array([0, 2, -1]), np.array([4, 0, -1]), TermStore.of(terms), np.array([[0, 0, 2], [2, 1, 0]])
    )
    write_facts(path.with_name(name), given, comment="a note\rat(9,tr,0,a,[]).")
    assert plain(read_facts(path.with_name(name))) == plain(given)


@given(at=st.integers(0, len(CLEAN)), cut=st.integers(0, 3), piece=st.sampled_from(PROLOG_PIECES))
def test_any_damage_gives_one_answer_whatever_the_block_size(path, at, cut, piece):
    path.write_text(CLEAN[:at] + piece + CLEAN[at + cut :], encoding="utf-8")
    answers = []
    for size in (1, facts.BLOCK_BYTES):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(facts, "BLOCK_BYTES", size)
            try:
                answers.append(plain(read_facts(path)))
            except InputError as error:
                answers.append(str(path) in str(error))
    assert answers[0]
    assert answers[0] == answers[1]
