"""The whole transform on the full-size workload, in a process of its own."""

import sys
import time

from tests.benchmarks.measure import Row, arxiv_facts, run_process, show


def transform(k):
    """Print the transform's seconds and its new edges. Random features stand in for OGB's, which are a download."""
    import torch
    from torch_geometric.data import Data
    from torch_geometric.utils import to_undirected

    from neural import AddSimilarityEdges
    from symbolic import read_facts

    facts = read_facts(arxiv_facts())
    x = torch.randn(len(facts.ids), 128, generator=torch.Generator().manual_seed(0))
    edges = to_undirected(torch.tensor(facts.edge_index))
    data = Data(x=x, edge_index=edges, y=torch.tensor(facts.labels), terms=facts.terms)
    start = time.perf_counter()
    augmented = AddSimilarityEdges(k, train=facts.splits == 0, valid=facts.splits == 1)(data)
    print(time.perf_counter() - start, int(augmented.added_edge_mask.sum()))


def rows():
    arxiv_facts()
    _, peak, output = run_process(sys.executable, "-m", "tests.benchmarks.bench_transform", 10)
    seconds, added = float(output.split()[0]), int(output.split()[1])
    work = f"`AddSimilarityEdges(k=10)` with labels, full-size workload, {added:,} new edges"
    yield Row(work, seconds, peak, target="180 s, 4 GB", met=seconds < 180 and peak < 4 and added > 0)


if __name__ == "__main__":
    if sys.argv[1:]:
        transform(None if sys.argv[1] == "auto" else int(sys.argv[1]))
    else:
        show(rows())
