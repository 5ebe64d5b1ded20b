"""Each term's most similar terms."""

from collections.abc import Callable, Iterable

import numpy as np
from scipy.sparse import csr_array

from symbolic.core.arrays import first_of_each, longest_list, owners_of, starts_of
from symbolic.core.errors import InputError, require_at_least
from symbolic.core.kernels import in_batches
from symbolic.core.validation import in_order
from symbolic.prolog.syntax import parse_term
from symbolic.search import search_kernels
from symbolic.search.search_kernels import Index
from symbolic.similarities import Similarity, make_similarity
from symbolic.similarities.bag import BagSimilarity, as_matrix
from symbolic.similarities.forest_path import ForestPath
from symbolic.similarities.hashing import table_size
from symbolic.similarities.levels import Levels
from symbolic.similarities.names import DEFAULT_SIMILARITY
from symbolic.terms import Term, TermStore

SHORTLIST = 20  # candidates for each match wanted, under a path similarity
_DENSE_SHARE = 1 / 16  # a feature that more of the collection has than this is quicker as a dense row
_TILE = 2112  # fits the first cache; not a power of two, whose strides would collide there

# Fills rows of terms and of their scores, for a batch of queries.
Finder = Callable[[np.ndarray, np.ndarray, np.ndarray], None]


def most_similar(
    terms: Iterable[Term | str],
    k: int = 10,
    sim: str = DEFAULT_SIMILARITY,
    *,
    queries: Iterable[Term | str] | Term | str | None = None,
    exact: bool = False,
    **options: int,
) -> csr_array:
    """Return a matrix whose row `i` holds the scores of term `i`'s `k` best others above the threshold, best first.

    With `queries`, there is a row for each query instead, and the columns are still `terms`. A string is read as a
    Prolog term. A tie goes to the earlier term. The path similarities rescore a shortlist unless `exact` is set; the
    others are always exact. The options are `max_termlet_size`, `edge_depth` and `forest_depth`.
    """
    store = _as_store(terms, "terms")
    count = len(store)
    if queries is not None:
        store = TermStore.concatenate([store, _as_store(queries, "queries")])
    measure = make_similarity(sim, store, **options)
    measure.collection = count
    found = Search(measure, exact).nearest(np.arange(0 if queries is None else count, len(store)), np.arange(count), k)
    return csr_array((found.data, found.indices, found.indptr), shape=(found.shape[0], count))


def _as_store(terms: Iterable[Term | str] | Term | str, name: str) -> TermStore:
    if isinstance(terms, TermStore):
        return terms
    listed = [terms] if isinstance(terms, Term | str) else in_order(terms, name)
    return TermStore.of(parse_term(term) if isinstance(term, str) else term for term in listed)


class Search:
    """Prepares a similarity's terms once, for searches between any two groups of them."""

    def __init__(self, measure: Similarity, exact: bool = False) -> None:
        self.measure = measure
        self._bags = None
        if isinstance(measure, BagSimilarity):
            self._bags = _BagSearch(measure)
        elif not isinstance(measure, ForestPath):
            raise InputError("this similarity scores all pairs alike, so no term is more similar than another")
        elif not exact:
            self._bags = _BagSearch(Levels(measure))

    def nearest(self, queries: np.ndarray, others: np.ndarray, k: int) -> csr_array:
        """Return a row for each query, with its best `others` but never itself, and a column for every term."""
        require_at_least(1, k=k)
        queries, others = np.asarray(queries, np.int64), np.unique(np.asarray(others, np.int64))
        if not len(queries) or not len(others):
            return csr_array((len(queries), len(self.measure.terms)))
        k = min(k, len(others))
        find = self._finder(others, k)

        def find_batch(batch: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            best, scores = _empty_rows(len(batch), k, self.measure.threshold)
            find(batch, best, scores)
            return scores[best >= 0], best[best >= 0], (best >= 0).sum(axis=1)

        batches = in_batches("Searching", queries, k if self._bags else len(others), find_batch)
        scores, best, lengths = map(np.concatenate, zip(*batches, strict=True))
        return csr_array((scores, best, starts_of(lengths)), shape=(len(queries), len(self.measure.terms)))

    def _finder(self, others: np.ndarray, k: int) -> Finder:
        if self._bags and isinstance(self.measure, BagSimilarity):
            return self._bags.finder(others, k)
        width = min(len(others), SHORTLIST * max(k, 10))
        shortlist = self._bags.finder(others, width) if self._bags and width < len(others) else None

        def rescore(batch: np.ndarray, best: np.ndarray, top: np.ndarray) -> None:
            if shortlist:
                candidates, bounds = _empty_rows(len(batch), width, Levels.threshold)
                shortlist(batch, candidates, bounds)
                candidates = np.where(candidates < 0, batch[:, None], candidates)  # a query is passed over
            else:
                candidates = np.tile(others, (len(batch), 1))
            starts = np.arange(len(batch) + 1) * candidates.shape[1]
            scores = self.measure.score_lists(batch, starts, candidates.ravel()).reshape(candidates.shape)
            search_kernels.keep_best(batch, candidates, scores, best, top)

        return rescore


def _empty_rows(rows: int, k: int, threshold: float) -> tuple[np.ndarray, np.ndarray]:
    return np.full((rows, k), -1), np.full((rows, k), threshold)


class _BagSearch:
    def __init__(self, measure: BagSimilarity) -> None:
        self.formula, self.bags = measure.formula, measure.bags(np.arange(len(measure.terms)))
        self.matrix, self.hashes = as_matrix(self.bags), np.empty(len(measure.terms), np.int64)
        search_kernels.hash_bags(self.bags, self.hashes)

    def finder(self, others: np.ndarray, k: int) -> Finder:
        # Of equal bags only the first k, and one for the query itself, can ever place.
        members = others[np.sort(first_of_each(self.hashes[others], k + 1))]
        tile = min(max(_TILE, 4 * k), len(members))
        index, size = (
            self._index(members, len(members) + -len(members) % tile),
            table_size(longest_list(self.bags.starts)),
        )

        def find(batch: np.ndarray, best: np.ndarray, top: np.ndarray) -> None:
            space = search_kernels.new_workspace(index, k, tile, size)
            search_kernels.search(batch, self.bags, self.matrix.indices, self.formula, index, space, best, top)

        return find

    def _index(self, members: np.ndarray, places: int) -> Index:
        lists = self.matrix[members].tocsc()
        frequent = np.flatnonzero(np.diff(lists.indptr) > _DENSE_SHARE * len(members))
        dense_row = np.full(lists.shape[1], -1, np.int32)
        dense_row[frequent] = np.arange(len(frequent))
        columns = lists[:, frequent]
        rows = owners_of(columns.indptr)
        steps = np.maximum.reduceat(columns.data, columns.indptr[:-1]) / np.float32(255)
        dense = np.zeros((len(frequent), places), np.uint8)
        dense[rows, columns.indices] = np.ceil(columns.data / steps[rows]).clip(max=255)
        sizes = np.zeros(places, np.float32)
        sizes[: len(members)] = np.diff(self.bags.starts)[members]
        starts = lists.indptr.astype(np.int64)
        return Index(members, sizes, dense_row, dense, steps, starts, lists.indices.astype(np.uint32), lists.data)
