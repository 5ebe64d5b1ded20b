"""The parsers that have models, with the real libraries."""

import shutil
from functools import partial
from importlib.resources import files

import numpy as np
import pytest

from harness.api import compare
from symbolic import InputError, Term, parse_term
from symbolic.text.parser import identity_of, make_parser
from symbolic.text.passages import MAX_PASSAGE_CHARACTERS, passages
from symbolic.text.stanza_parser import MAX_SENTENCE_TOKENS
from tests.symbolic.text.support import cora_texts

BARE = Term.of("text_term")


@pytest.fixture(params=["phrases", "spacy", "stanza"])
def any_parser(request, parse):
    model = None if request.param == "phrases" else request.getfixturevalue(f"{request.param}_model")
    return partial(parse, parser=request.param, model=model, workers=1)


def test_awkward_texts_each_give_a_term(any_parser):
    wordless = ["", " \n\n\t", "of the and to", "\x00\ud800\u200b"]
    others = [
        r"The good food of $\frac{\alpha}{2}$ in \emph{cities}",
        "The good café",
        "图神经网络的研究。",
        "!" * 2_000,
        "a" * 5_000,
    ]
    terms = any_parser(wordless + others)
    assert list(terms[:4]) == [BARE] * 4
    assert [term.head for term in terms[4:]] == ["text_term"] * 5
    assert "food" in terms[4].symbols
    if any_parser.keywords["parser"] != "stanza":  # the tiny models have seen only ASCII
        assert "café" in terms[5].symbols
        assert any("网络" in symbol for symbol in terms[6].symbols)


def test_spacy_reads_fifty_thousand_words_without_a_full_stop_to_the_end(parse, spacy_model):
    (term,) = parse(["we eat it at a bar " * 8_333 + "with the zebras"], "spacy")
    assert {"eat", "bar", "zebra"} <= set(term.symbols)


def test_stanza_never_parses_an_overlong_sentence(stanza_model):
    parser = make_parser("stanza", "en", stanza_model)
    parser.load()
    phrase = "the people like good food and "
    assert len(parser.nlp(phrase * 50, processors="tokenize").sentences[0].tokens) > MAX_SENTENCE_TOKENS
    text = phrase * (MAX_PASSAGE_CHARACTERS // len(phrase) + 50)  # two passages, each of them overlong
    (doc,) = parser._tokenised([text])
    assert max(len(sentence.tokens) for sentence in doc.sentences) <= MAX_SENTENCE_TOKENS
    assert "".join(token.text for token in doc.iter_tokens()) == text.replace(" ", "")


def test_passages_are_bounded_and_lose_nothing():
    text = "Title\n\n" + "A short sentence. " * 2_000 + "word " * 5_000 + "网" * 30_000
    pieces = passages(text)
    assert pieces[0] == "Title"
    assert pieces[1].endswith("sentence.")
    assert max(map(len, pieces)) <= MAX_PASSAGE_CHARACTERS
    assert "".join("".join(pieces).split()) == "".join(text.split())


def test_spacy_keeps_a_title_apart_from_its_abstract(parse, spacy_model):
    (term,) = parse(["Neural networks\n\nThe old dog\nchased two cats."], "spacy")
    assert term == parse_term("text_term(network(neural),chase(dog(old),cat(two)))")


def test_a_spacy_pipeline_may_be_a_folder_but_must_parse(parse, tmp_path):
    import spacy

    spacy.blank("en").to_disk(tmp_path / "blank")
    with pytest.raises(InputError, match="gives no dependencies"):
        parse(["Dogs bark."], "spacy", model=tmp_path / "blank")


@pytest.mark.parametrize("missing", ["vocab/lookups.bin", "vocab/vectors", "tagger/cfg"])
def test_a_partly_copied_spacy_pipeline_is_refused(parse, spacy_model, tmp_path, missing):
    (installed,) = files(spacy_model).glob("*/config.cfg")
    copy = shutil.copytree(installed.parent, tmp_path / "copy")
    (copy / missing).unlink()
    with pytest.raises(InputError, match="can't load the pipeline"):
        parse(["Dogs bark."], "spacy", model=copy)


def test_spacy_parses_cora_much_as_the_reference_did(parse, spacy_model, cora_facts):
    ours = parse(cora_texts()[:100], "spacy", workers=1)
    pairs = [(set(a.symbols), set(b.symbols)) for a, b in zip(ours, cora_facts.terms[:100], strict=True)]
    assert np.mean([len(a & b) / len(a | b) for a, b in pairs]) > 0.9


def test_stanza_runs_from_text_to_predictions(stanza_model, tmp_path):
    texts = {"food": "I don't like the pizza and the food.", "cars": "The car has a good price."}
    rows = [f"{label}{node},{label},{text} Number {node}." for node in range(10) for label, text in texts.items()]
    (tmp_path / "nodes.csv").write_text("\n".join(["id,label,text", *rows]))
    (tmp_path / "edges.csv").write_text("source,target\n")
    data = ["data=files", f"data.path={tmp_path}", f"cache_dir={tmp_path}"]
    comparison = compare([*data, "parser=stanza", f"parser.model={stanza_model}", "methods=[voter]"])
    assert "food" in comparison.inputs.terms[0].symbols
    assert comparison.test_accuracy("voter") == 1


def test_own_stanza_models_need_no_listing_and_are_versioned_by_content(parse, stanza_model, tmp_path):
    own = shutil.copytree(stanza_model, tmp_path / "own")
    (own / "resources.json").write_text("{}")
    texts = ["We don't like the food."]
    assert parse(texts, "stanza", model=own) == parse(texts, "stanza", model=stanza_model, cache_dir=tmp_path)
    before = identity_of(make_parser("stanza", "en", own))
    (own / "en" / "pos" / "tiny.pt").write_bytes(b"retrained")
    assert identity_of(make_parser("stanza", "en", own)) != before
    with pytest.raises(InputError, match=r"has no tokenize.* model for 'de'"):
        parse(texts, "stanza", model=own, language="de")
