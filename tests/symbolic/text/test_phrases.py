import pytest
from hypothesis import given
from hypothesis import strategies as st

from symbolic import InputError, parse_term
from symbolic.text.merge import merge
from symbolic.text.phrases import PhraseParser


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        ("Graph neural networks", "network(neural(graph))"),
        ("Graph models of the brain, and deep nets.", "model(graph),brain,net(deep)"),
        ("Deep graphs\r\n \r\nNeural nets", "graph(deep),net(neural)"),
        ("Deep graph\nnets", "net(graph(deep))"),
        ("graph-based k-means max_depth", "depth(max(mean(base(graph))))"),
        ("Markov’s chains don't mix", "chain(markov),mix"),
        ("model training model", "model(train)"),
        ("AI in computer systems", "ai,system(comput)"),
        ("However, the system also fails", "system,fail"),
        (r"$\alpha$-stable \textbf{walks} in $O(n^2)$", "alpha,stabl,textbf,walk"),
        ("CAFÉ, cafe\u0301, ﬁnal gra\u00adph", "'café',graph(final)"),
        ("神经网络。GPU加速", "'网络'('经网'('神经')),'加速'(gpu)"),
        ("हिन्दी भाषा", "'भाषा'('हिन्दी')"),
    ],
)
def test_runs_nest_under_their_last_word(parse, text, arguments):
    assert parse([text])[0] == parse_term(f"text_term({arguments})")


@pytest.mark.parametrize(
    ("language", "text", "arguments"),
    [
        ("de", "Die Häuser der großen Städte", "haus,stadt(gross)"),
        ("fr", "L'homme et les chevaux", "homm,cheval"),
        ("zh", "网络的研究", "'网络','研究'"),
        ("sw", "the lugha", "lugha(the)"),
    ],
)
def test_a_language_brings_its_stop_words_and_stemmer(parse, language, text, arguments):
    parse([text])
    assert parse([text], language=language)[0] == parse_term(f"text_term({arguments})")


def test_a_misspelt_language_is_refused(parse):
    with pytest.raises(InputError, match="unknown language 'englsh'"):
        parse(["graphs"], language="englsh")


@given(st.lists(st.text(st.characters() | st.sampled_from("ab \n.'-网"), max_size=30), min_size=1, max_size=4))
def test_a_term_does_not_depend_on_the_texts_around_it(texts):
    def terms(texts):
        parser = PhraseParser()
        parser.load()
        return list(merge(parser.parse(texts)))

    assert terms(texts) == [terms([text])[0] for text in texts]


def test_fifty_thousand_different_words_fit_and_one_more_does_not(parse):
    text = " ".join(f"w{number}" for number in range(50_000))
    assert parse([text])[0].spans == tuple(range(50_001, 0, -1))
    with pytest.raises(InputError, match="text 2 has 50,001 different content words; the limit is 50,000"):
        parse([text, "graphs", f"{text} extra"])
