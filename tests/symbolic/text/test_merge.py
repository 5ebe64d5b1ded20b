from graphlib import CycleError, TopologicalSorter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symbolic import Term, parse_term
from symbolic.text.merge import merge
from symbolic.text.trees import Trees


def term_of(*sentences):
    return merge(Trees.of([sentences]))[0]


def chain(*lemmas):
    """A sentence in which each noun hangs from the one before."""
    return [(lemma, "NOUN", position - 1) for position, lemma in enumerate(lemmas)]


def plain_twin(sentences):
    def is_kept(word):
        return word[1] in ("NOUN", "PROPN", "VERB", "ADJ", "ADV", "NUM") and len(word[0]) > 1 and word[0].isalnum()

    children = {}
    for words in sentences:
        for lemma, _, head in filter(is_kept, words):
            while head >= 0 and not is_kept(words[head]):
                head = words[head][2]
            parent, child = words[head][0].lower() if head >= 0 else "text_term", lemma.lower()
            if parent != child and parent not in children.get(child, []) and child not in children.get(parent, []):
                children.setdefault(parent, []).append(child)

    def unfolded(node):
        return Term.of(node, *map(unfolded, children.get(node, [])))

    def depth_first(node, seen):
        seen.add(node)
        return Term.of(node, *(depth_first(child, seen) for child in children.get(node, []) if child not in seen))

    try:
        TopologicalSorter(children).prepare()
    except CycleError:
        return depth_first("text_term", set())
    return unfolded("text_term")


@st.composite
def sentences(draw):
    order = draw(st.permutations(range(draw(st.integers(0, 8)))))
    heads = {word: draw(st.sampled_from([*order[:rank][::-1], -1])) for rank, word in enumerate(order)}
    lemmas = st.sampled_from(["aa", "bb", "cc", "dd", "ee", "éé", "12", "AA", "x", "a-b"])
    tags = st.sampled_from(["NOUN", "PROPN", "VERB", "ADJ", "ADV", "NUM", "ADP"])
    return [(draw(lemmas), draw(tags), heads[word]) for word in range(len(order))]


@settings(max_examples=200)
@given(st.lists(st.lists(sentences(), max_size=5), max_size=3))
def test_merging_matches_its_plain_twin(texts):
    assert list(merge(Trees.of(texts))) == [plain_twin(text) for text in texts]


def test_a_word_hangs_from_its_nearest_kept_ancestor():
    words = [("Model", "NOUN", -1), ("of", "ADP", 0), ("x", "NOUN", 1), ("deep", "ADJ", 2)]
    assert term_of(words) == parse_term("text_term(model(deep))")


@pytest.mark.parametrize(
    ("chains", "expected"),
    [
        (["aa aa"], "text_term(aa)"),
        (["aa bb", "bb aa"], "text_term(aa(bb),bb)"),
        (["aa cc dd", "bb cc"], "text_term(aa(cc(dd)),bb(cc(dd)))"),
        (["aa bb cc", "cc aa"], "text_term(aa(bb(cc)))"),
    ],
    ids=["self", "reverse", "unfolded", "cycle"],
)
def test_sentences_merge_by_lemma(chains, expected):
    assert term_of(*(chain(*lemmas.split()) for lemmas in chains)) == parse_term(expected)


@pytest.mark.parametrize(("extra", "size"), [(1, 5_000), (2, 2_503)])
def test_unfolding_stops_past_five_thousand_symbols(extra, size):
    shared = [f"s{number}" for number in range(2_498)]
    leaves = [chain(f"leaf{number}") for number in range(extra)]
    assert len(term_of(chain("aa", *shared), chain("bb", shared[0]), *leaves).symbols) == size


def test_a_graph_that_doubles_at_every_step_is_not_unfolded():
    ladder = [chain(*(f"{sides[step % 2]}{step}" for step in range(200))) for sides in ("aa", "bb", "ab", "ba")]
    assert len(term_of(*ladder).symbols) == 401


@pytest.mark.parametrize(
    ("lemma", "kept"),
    [
        ("3D", "3d"),
        ("Cafe\u0301", "café"),
        ("ﬁt", "fit"),
        ("网络", "网络"),
        ("भाषा", "भाषा"),
        ("text_term", None),
        ("é", None),
    ],
)
def test_lemmas_are_letters_and_digits_in_any_script(lemma, kept):
    assert term_of(chain(lemma)).symbols[1:] == ((kept,) if kept else ())
