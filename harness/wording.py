"""Figures in words, the same in the terminal and on the page."""

from dataclasses import dataclass, field
from typing import Any

from harness.statistics import LEVEL

MISSING = "–"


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


def headline(results: dict[str, Any]) -> str:
    data, methods = results["data"], results["methods"]
    if not data["split"]["test"]:
        return f"{data['name']} has no labelled test nodes, so the methods predict but are not scored."
    if not results["differences"]:
        ((name, scores),) = methods.items()
        return (
            f"On {data['name']}, {name} gets {percent(scores['test_accuracy'])} of the test nodes right; "
            f"always guessing the majority label gets {percent(results['majority_accuracy'])}."
        )
    top = results["differences"][0]
    best = f"On {data['name']}, {top['first']} gets {percent(methods[top['first']]['test_accuracy'])}"
    if round(top["mean"], 9) == 0:
        return f"{best} of the test nodes right, and so does {top['second']}."
    verdict = "a significant lead" if top["p_holm"] < LEVEL else "a lead that could be chance"
    return f"{best} of the test nodes right, {100 * top['mean']:.1f} points more than {top['second']}: {verdict}."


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
    notes = []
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
    return Table(title, ["method", "test", "95% interval", "validation", "time"], rows, notes=notes)


def augmentation_lines(added: dict[str, Any]) -> list[str]:
    summary = f"augment={added['kind']} added {added['edges_added']:,} edges."
    if added["same_label_share"] is not None:
        summary += (
            f" {percent(added['same_label_share'])} of them join equal labels, "
            f"against {percent(added['original_same_label_share'])} of the graph's own."
        )
    return [summary, *(f"The gain of {name}: {points(gain)}." for name, gain in added["gains"].items())]
