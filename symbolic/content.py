"""Where a graph's terms come from, when it may have terms, text and features."""

from typing import Any

from symbolic.bag_of_words import is_bag_of_words, terms_from_bag_of_words
from symbolic.terms import TermStore


def choose_content(terms: TermStore | None, texts: list[str] | None, x: Any) -> TermStore | list[str] | None:
    """Return the graph's own terms, else its texts to parse, else terms from a bag of words `x`, else None."""
    if terms is not None:
        return terms
    if texts is not None:
        return texts
    if x is not None and is_bag_of_words(x):
        return terms_from_bag_of_words(x)
    return None
