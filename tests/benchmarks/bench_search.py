"""`most_similar` beside the fastest sparse top-k libraries, on the same vectors and threads."""

import time

import numpy as np
import similaripy
from scipy.sparse import csr_matrix
from sparse_dot_topn import sp_matmul_topn

from harness.data.sources.files import read_files
from symbolic import most_similar, read_facts, terms_from_text
from symbolic.core.kernels import thread_count
from symbolic.similarities import make_similarity
from tests.benchmarks.measure import Row, best_time, show
from tests.shared import SHARED

K = 10


def peers(sim, vectors):
    """Each asks for one more match, since it counts a term as its own. sparse_dot_topn has no Jaccard index."""
    threads, transposed = thread_count(), vectors.T.tocsr()
    settings = {"k": K + 1, "verbose": False, "num_threads": threads, "format_output": "csr"}
    if sim == "node_jaccard":
        return {"similaripy": lambda: similaripy.jaccard(vectors, transposed, **settings)}
    return {
        "similaripy": lambda: similaripy.dot_product(vectors, transposed, **settings),
        "sparse_dot_topn": lambda: sp_matmul_topn(vectors, transposed, top_n=K + 1, n_threads=threads),
    }


def best_scores(matrix, threshold):
    """Return each row's K best scores off the diagonal, in order."""
    scores = np.zeros((matrix.shape[0], K))
    for row in range(matrix.shape[0]):
        part = slice(*matrix.indptr[row : row + 2])
        found = np.sort(matrix.data[part][matrix.indices[part] != row])[::-1][:K]
        scores[row, : len(found)] = found
    return np.maximum(scores, threshold)


def rows():
    for graph in ("wikispeedia", "debian"):
        terms = terms_from_text(read_files(SHARED / "data" / graph).load_texts())
        for sim in ("tfidf", "node_jaccard"):
            measure, ours = make_similarity(sim, terms), most_similar(terms, K, sim)
            seconds, times = best_time(lambda terms=terms, sim=sim: most_similar(terms, K, sim), 2), {}
            for name, peer in peers(sim, csr_matrix(measure.vectors())).items():
                start = time.perf_counter()
                theirs = peer()
                times[name] = time.perf_counter() - start
                np.testing.assert_allclose(*(best_scores(m, measure.threshold) for m in (ours, theirs)), atol=1e-4)
            fastest = min(times, key=times.get)
            target = ("2×, aim 5×", times[fastest] > 2 * seconds) if graph == "debian" else ()
            yield Row(f"`most_similar`, `{sim}`, `{graph}`", seconds, None, fastest, times[fastest], *target)

    terms = read_facts(SHARED / "reference" / "cora.pro.gz").terms
    for sim in ("shared_path", "forest_path"):
        shortlisted = most_similar(terms, K, sim)
        start = time.perf_counter()
        exact = best_scores(most_similar(terms, K, sim, exact=True), 1)
        exhaustive = time.perf_counter() - start
        recall = (best_scores(shortlisted, 1) >= exact[:, -1:])[exact > 1].mean()  # a tie with the tenth counts
        seconds = best_time(lambda sim=sim: most_similar(terms, K, sim), 1)
        yield Row(f"`most_similar`, `{sim}`, Cora, recall {recall:.3f}", seconds, None, "`exact=True`", exhaustive)


if __name__ == "__main__":
    show(rows())
