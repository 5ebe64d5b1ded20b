"""The layouts of the two ready-made experiments: the paper's tables, and its claim about diversity."""

from collections import defaultdict

import numpy as np

from harness.evaluation.results import Results
from harness.evaluation.wording import MISSING, Table, metric_title, percent
from harness.methods.entries.voters import PapersVoter
from harness.sweeps.table import Row, is_replicate, mean_and_deviation, split_notes, split_of, sweep_rows
from symbolic.metrics import Accuracy

# Test accuracy on ogbn-arxiv in Tarau (2022): with the graph, and on content alone.
PUBLISHED = {
    "mock": (0.6719, 0.0586),
    "termlet": (0.6639, 0.0815),
    "shared_path": (0.6780, 0.1558),
    "forest_path": (0.6713, 0.1476),
    "edge_jaccard": (0.6624, 0.1282),
    "node_jaccard": (0.6860, 0.2825),
}
PUBLISHED_GNN = 0.7213
PUBLISHED_NETWORK_LIMIT = 41_028 / 48_603
_PROTOCOL_NOTE = "The paper gave the validation labels to its voter (train_valid) but not to its GNN (train)."
_ARXIV_NOTES = [
    "Our terms keep more words than the original's, which drops lemmas that are short or not ASCII, "
    "and every word below a dropped one.",
    "On content alone, mock ties on every label and picks the greatest; the paper gives the majority label's share.",
]
_PEERS = "symbolic.peers_per_label"
_ROW_NAMES = {"any": "graph and content", "diverse": "graph and content, diverse", "none": "content only"}
_LAID_OUT = ("symbolic.sim", "symbolic.neighbors")


def paper_tables(jobs: list[Results]) -> list[Table]:
    """Return a table for each value of `known_labels`, and of any other key that the user swept."""
    groups: dict[str, list[Results]] = defaultdict(list)
    for job in jobs:
        settings = {"known_labels": job["known_labels"]} | job["run"]["swept"]
        apart = [key for key in settings if key not in _LAID_OUT and not is_replicate(key)]
        title = " ".join(f"{key}={settings[key]}" for key in apart)
        groups[f"Test {metric_title(job)} on {job['data']['name']}, {title}"].append(job)
    tables = [_paper_table(title, group) for title, group in groups.items()]
    tables[-1].notes += [_PROTOCOL_NOTE, *(_ARXIV_NOTES if any(map(_is_arxiv, jobs)) else [])]
    return tables


def diversity_series(rows: list[Row]) -> dict[str, dict[int, float]]:
    """Return the test score by the number of peers, for each combination of the other settings."""
    series: dict[str, dict[int, float]] = defaultdict(dict)
    for row in rows:
        score = row.mean(row.test)
        if _PEERS in row.settings and score is not None:
            name = " ".join(value for key, value in row.settings.items() if key != _PEERS) or row.method
            series[name][int(row.settings[_PEERS])] = score
    return series


def _paper_table(title: str, jobs: list[Results]) -> Table:
    voted: dict[tuple[str, str], list[Results]] = defaultdict(list)
    for job in jobs:
        if PapersVoter.name in job["methods"]:
            voted[job["settings"]["symbolic"]["sim"], job["settings"]["symbolic"]["neighbors"]].append(job)
    sims = list(dict.fromkeys(sim for sim, _ in voted))
    is_accuracy = jobs[0]["metric"] == Accuracy.name  # as the limits and the published figures are
    arxiv, refit = is_accuracy and _is_arxiv(jobs[0]), jobs[0]["known_labels"] == "train_valid"
    with_graph = list(dict.fromkeys(neighbors for _, neighbors in voted if neighbors != "none")) or ["any"]

    rows = []
    for neighbors in (*with_graph, "none"):
        content_only = neighbors == "none"
        name = _ROW_NAMES[neighbors]
        rows.append([name, *(_score(voted[sim, neighbors], PapersVoter.name) for sim in sims)])
        if arxiv and refit and neighbors != "diverse":
            rows.append(["  published", *(percent(PUBLISHED[s][content_only]) if s in PUBLISHED else "" for s in sims)])
    for limit in ("network", "content") if is_accuracy else ():
        by_sim = (voted[sim, with_graph[0]] or voted[sim, "none"] for sim in sims)
        rows.append([f"{limit} limit", *(_limit(group, limit) for group in by_sim)])
        if arxiv and refit and limit == "network":
            rows.append(["  published", *[percent(PUBLISHED_NETWORK_LIMIT)] * len(sims)])

    others = dict.fromkeys(method for job in jobs for method in job["methods"] if method != PapersVoter.name)
    notes = [f"{method}: {_score(jobs, method)}" for method in others]
    if arxiv and not refit:
        notes.append(f"published GNN: {percent(PUBLISHED_GNN)}")
    return Table(title, [PapersVoter.name, *sims], rows, notes=[*notes, *split_notes(sweep_rows(jobs))])


def _score(jobs: list[Results], method: str) -> str:
    if not jobs:
        return MISSING
    row = Row(method, {}, jobs[0]["metric"])
    for job in jobs:
        if method in job["methods"]:
            row.add(job)
    return mean_and_deviation(row.values(row.test))


def _limit(jobs: list[Results], limit: str) -> str:
    by_split = {split_of(job): job["limits"][limit] for job in jobs}
    return mean_and_deviation(np.array([share for share in by_split.values() if share is not None]))


def _is_arxiv(job: Results) -> bool:
    """Recognise ogbn-arxiv under OGB's split by its sizes, as it may also come as a file of facts."""
    data = job["data"]
    return (data["nodes"], data["classes"], data["split"]["test"]) == (169_343, 40, 48_603)
