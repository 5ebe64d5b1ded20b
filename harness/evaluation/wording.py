"""Figures in words, the same in the terminal and on the page."""

from dataclasses import dataclass, field
from typing import Any

from harness.evaluation.bootstrap import LEVEL

MISSING = "–"
_NOTABLE_INFLATION = 0.01  # of the best score, by repeated content; a smaller one is left to the table


@dataclass
class Table:
    """Plain text for either medium. The first `labels` columns name a row, and the others hold figures."""

    title: str
    header: list[str]
    rows: list[list[str]]
    labels: int = 1
    notes: list[str] = field(default_factory=list)


def percent(share: float | None, deviation: float | None = None) -> str:
    if share is None:
        return MISSING
    return f"{100 * share:.1f}%" + ("" if deviation is None else f" ± {100 * deviation:.1f}")


def duration(seconds: float) -> str:
    if seconds >= 120:
        return f"{seconds / 60:.0f} min"
    return f"{seconds:.0f} s" if seconds >= 10 else f"{seconds:.2g} s" if seconds >= 0.001 else "<0.001 s"


def points(difference: dict[str, float]) -> str:
    mean, low, high = (100 * difference[key] for key in ("mean", "low", "high"))
    return f"{mean:+.1f} points (95% interval {low:+.1f} to {high:+.1f})"


def verdict(difference: dict[str, float]) -> str:
    """The one verdict on a difference, wherever it is shown."""
    p = difference["p_holm"]
    return ("significant" if p < LEVEL else "could be chance") + (", p < 0.001" if p < 0.001 else f", p = {p:.2g}")


def headline(results: dict[str, Any]) -> str:
    data, methods = results["data"], results["methods"]
    if not data["split"]["test"]:
        return f"{data['name']} has no labelled test nodes, so the methods predict but are not scored."
    best = results["differences"][0]["first"] if results["differences"] else next(iter(methods))
    return f"On {data['name']}, {_outcome(results, best)}{_inflation(results, best)}"


def _outcome(results: dict[str, Any], best: str) -> str:
    score = f"{best} gets {percent(results['methods'][best]['test_accuracy'])} of the test nodes right"
    majority, leads = percent(results["majority_accuracy"]), results["over_majority"]
    if not any(lead["mean"] > 0 and lead["p_holm"] < LEVEL for lead in leads.values()):
        doubt = " by more than chance" if round(leads[best]["mean"], 9) > 0 else ""
        return f"no method beats the majority label{doubt}: {score}, and always guessing that label gets {majority}."
    if not results["differences"]:
        return f"{score}; always guessing the majority label gets {majority}."
    top = results["differences"][0]
    if round(top["mean"], 9) == 0:
        return f"{score}, and so does {top['second']}."
    lead = "a significant lead" if top["p_holm"] < LEVEL else "a lead that could be chance"
    return f"{score}, {100 * top['mean']:.1f} points more than {top['second']}: {lead}."


def _inflation(results: dict[str, Any], best: str) -> str:
    scores = results["methods"][best]
    if not results["repeated_test_nodes"]:
        return ""
    without = scores["test_accuracy_without_repeats"]
    if without is None:
        return " Every test node repeats a known node's content."
    if scores["test_accuracy"] - without < _NOTABLE_INFLATION:
        return ""
    return f" But {_repeats(results)}, and without them {best} gets {percent(without)}."


def _repeats(results: dict[str, Any]) -> str:
    count, test = results["repeated_test_nodes"], results["data"]["split"]["test"]
    return f"{count:,} of the {test:,} test nodes {'repeats' if count == 1 else 'repeat'} a known node's content"


def accuracy_table(results: dict[str, Any]) -> Table:
    data, methods, limits = results["data"], results["methods"], results["limits"]
    rows = [
        [
            name,
            percent(scores["test_accuracy"], scores.get("test_accuracy_std") if len(scores["seeds"]) > 1 else None),
            " to ".join(f"{100 * end:.1f}" for end in scores.get("test_interval", [])) or MISSING,
            percent(scores["valid_accuracy"]),
            duration(scores["seconds"]) + (" (reused)" if scores["reused"] else ""),
        ]
        for name, scores in methods.items()
    ]
    rows.append(["majority label", percent(results["majority_accuracy"]), "", "", ""])
    header, notes = ["method", "test", "95% interval", "validation", "time"], []
    if results["repeated_test_nodes"]:
        header.append("without repeats")
        for row in rows:
            row.append(percent(methods[row[0]]["test_accuracy_without_repeats"]) if row[0] in methods else "")
        notes.append(f"{_repeats(results)}. The last column leaves them out.")
    if any(len(scores["seeds"]) > 1 for scores in methods.values()):
        notes.append("± is the deviation over seeds, and the time is that of one seed.")
    if any(scores["reused"] for scores in methods.values()):
        notes.append("A reused result comes from the cache, with the time it first took.")
    if limits["network"] is not None:
        notes.append(f"The voter's limits: network {percent(limits['network'])}, content {percent(limits['content'])}.")
    title = (
        f"{data['name']}: {data['nodes']:,} nodes, {data['edges']:,} edges, {data['classes']:,} labels, "
        f"known_labels={results['known_labels']}"
    )
    return Table(title, header, rows, notes=notes)


def augmentation_lines(added: dict[str, Any]) -> list[str]:
    summary = f"augment={added['kind']} added {added['edges_added']:,} edges."
    if added["same_label_share"] is not None:
        summary += (
            f" {percent(added['same_label_share'])} of them join equal labels, "
            f"against {percent(added['original_same_label_share'])} of the graph's own."
        )
    gains = [f"The gain of {name}: {points(gain)}; {verdict(gain)}." for name, gain in added["gains"].items()]
    return [summary, *gains]
