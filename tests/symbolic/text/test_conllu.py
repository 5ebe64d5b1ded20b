import gzip

import pytest

from harness.api import prepare
from symbolic import InputError, parse_term
from symbolic.text.conllu import read_documents

SAMPLE = """\
# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC
# newdoc id = paper 1
# text = Old dogs don't bark
1	Old	old	ADJ	_	_	2	amod	_	_
2	dogs	dog	NOUN	_	_	5	nsubj	_	_
3-4	don't	_	_	_	_	_	_	_	_
3	do	do	AUX	_	_	5	aux	_	_
4	n't	not	PART	_	_	5	advmod	_	_
5	bark	bark	VERB	_	_	0	root	_	_
5.1	howl	howl	VERB	_	_	_	_	5:conj	_

1	Small	_	ADJ	_	_	2	amod	_	_
2	dogs	dog	NOUN	_	_	0	root	_	_

# newdoc id = 007
1	Cafés	café	NOUN	_	_	0	root	_	_
"""
TERMS = ["text_term('café')", "text_term", "text_term(bark(dog(old,small)),dog(old,small))"]


@pytest.fixture
def terms_of(tmp_path):
    (tmp_path / "nodes.csv").write_text("id,label,split\n007,a,train\n7,b,train\npaper 1,a,test\n")
    (tmp_path / "edges.csv").write_text("source,target\n007,7\n")

    def terms(content, *overrides, name="parsed.conllu"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        data = ["data=files", f"data.path={tmp_path}", f"cache_dir={tmp_path}"]
        return prepare([*data, "parser=conllu", "methods=[voter]", *overrides]).inputs.terms

    return terms


@pytest.mark.parametrize(
    "content",
    [
        SAMPLE,
        "\ufeff" + SAMPLE.replace("\n", "\r\n"),
        SAMPLE.replace("\n", " \n").rstrip(),
        SAMPLE.replace("# newdoc id = ", "#newdoc id="),
        SAMPLE.replace("\n\n# newdoc", "\n# newdoc"),
        SAMPLE + "\n# newdoc id = not in the graph\n",
    ],
)
def test_documents_are_matched_to_nodes_by_id(terms_of, content, caplog):
    assert terms_of(content) == list(map(parse_term, TERMS))
    assert "1 nodes have no document" in caplog.text


def test_a_compressed_file_can_be_named(terms_of, tmp_path):
    terms = terms_of(gzip.compress(SAMPLE.encode()), f"parser.path={tmp_path}/trees.gz", name="trees.gz")
    assert terms == list(map(parse_term, TERMS))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1\tOld\told\t", "1 Old old ADJ _ _ 2\n", "line 4 has 1 of CoNLL-U's ten columns"),
        ("old\tADJ", "old\tJJ", "line 4 has 'JJ' for its UPOS"),
        ("5\tnsubj", "_\tnsubj", "line 5 has '_' for its HEAD"),
        ("5\tnsubj", "1\tnsubj", "line 10 ends a sentence in which word 1 is its own ancestor"),
        ("5\tnsubj", "6\tnsubj", "line 10 ends a sentence of 5 words, one of which has the HEAD 6"),
        ("\n\n1\tSmall", "\n1\tSmall", "line 11 has the ID '1' where 6 is due"),
        ("# newdoc id = paper 1\n", "", "line 3 belongs to no node"),
        ("newdoc id = 007", "newdoc", "line 15 names no node"),
        ("= 007", "= paper 1", "line 15 repeats the id 'paper 1' of .*, line 2"),
    ],
)
def test_a_fault_names_its_file_and_line(terms_of, old, new, message):
    with pytest.raises(InputError, match=f"parsed.conllu, {message}"):
        terms_of(SAMPLE.replace(old, new))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("parsed.conllu", SAMPLE.replace("id = ", "id = x"), "names a node: it has .'xpaper 1', 'x007'."),
        ("parsed.conllu", SAMPLE.encode("cp1252"), "not in UTF-8"),
        ("parsed.conllu.gz", gzip.compress(SAMPLE.encode())[:-20], "can't be read"),
        ("parsed.txt", SAMPLE, "holds no .conllu file"),
    ],
    ids=["other ids", "encoding", "truncated", "no file"],
)
def test_unusable_files_are_refused(terms_of, name, content, message):
    with pytest.raises(InputError, match=message):
        terms_of(content, name=name)


def test_every_document_of_the_treebank_yields_a_term(parse, treebank):
    documents = read_documents([treebank])
    terms = parse([document.text for document in documents.values()], "conllu")
    assert len(terms) == gzip.decompress(treebank.read_bytes()).count(b"# newdoc id") > 300
    assert all(term.head == "text_term" and term.args for term in terms)


@pytest.mark.parametrize(
    ("language", "lemma", "symbol"),
    [("vi", "sinh viên", "sinhviên"), ("fi", "kirja#kauppa", "kirjakauppa"), ("ko", "학교+에", "학교에")],
)
def test_a_lemma_of_several_parts_is_kept_whole(parse, language, lemma, symbol):
    (term,) = parse([f"1\tword\t{lemma}\tNOUN\t_\t_\t0\troot\t_\t_\n"], "conllu", language=language)
    assert list(term.symbols) == ["text_term", symbol]
