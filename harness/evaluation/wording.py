"""Figures in words, the same in the terminal and on the page."""

from dataclasses import dataclass, field
from typing import Any

from harness.evaluation.bootstrap import LEVEL, difference_between
from symbolic.metrics import METRICS, Accuracy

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


def metric_title(results: dict[str, Any]) -> str:
    return METRICS[results["metric"]].title


def headline(results: dict[str, Any]) -> str:
    data = results["data"]
    if not data["split"]["test"]:
        return f"{data['name']} has no labelled test nodes, so the methods predict but are not scored."
    leads = results["over_majority"]
    if any(lead["mean"] > 0 and lead["p_holm"] < LEVEL for lead in leads.values()):
        first, *rival = _contenders(results)
        outcome = f"{_achievement(results, first)}{_lead(results, first, *rival) if rival else ''}. "
        outcome += f"Always guessing the majority label gets {percent(_majority(results))}."
        best = _by_test_score(results)[0]
        if _test_score(results, best) > _test_score(results, first):
            outcome += f" {best} validates no better, but gets more: {percent(_test_score(results, best))}."
    else:
        first = _by_test_score(results)[0]
        doubt = " by more than chance" if round(leads[first]["mean"], 9) > 0 else ""
        outcome = f"no method beats the majority label{doubt}: {_achievement(results, first)}, "
        outcome += f"and always guessing that label gets {percent(_majority(results))}."
    return f"On {data['name']}, {outcome}{_inflation(results, first)}"


def _contenders(results: dict[str, Any]) -> list[str]:
    """Set the voter that validates best against the opponent that tests best, or else take the best two methods."""
    methods, ranked = results["methods"], _by_test_score(results)
    voters = sorted(name for name in methods if methods[name]["is_voter"])  # the order given must not break a tie
    opponents = [name for name in ranked if name not in voters]
    if not voters or not opponents:
        return ranked[:2]
    voter = max(voters, key=lambda name: methods[name][f"valid_{results['metric']}"] or 0)
    return [name for name in ranked if name in (voter, opponents[0])]


def _by_test_score(results: dict[str, Any]) -> list[str]:
    return sorted(results["methods"], key=lambda name: -_test_score(results, name))


def _test_score(results: dict[str, Any], name: str, suffix: str = "") -> Any:
    return results["methods"][name].get(f"test_{results['metric']}{suffix}")


def _majority(results: dict[str, Any]) -> float | None:
    return results[f"majority_{results['metric']}"]


def _achievement(results: dict[str, Any], name: str) -> str:
    score = percent(_test_score(results, name))
    if results["metric"] == Accuracy.name:
        return f"{name} gets {score} of the test nodes right"
    return f"{name} gets a test {metric_title(results)} of {score}"


def _lead(results: dict[str, Any], first: str, second: str) -> str:
    difference = difference_between(results["differences"], first, second)
    if round(difference["mean"], 9) == 0:
        return f", and so does {second}"
    lead = "a significant lead" if difference["p_holm"] < LEVEL else "a lead that could be chance"
    return f", {100 * difference['mean']:.1f} points more than {second}: {lead}"


def _inflation(results: dict[str, Any], name: str) -> str:
    if not results["repeated_test_nodes"]:
        return ""
    without = _test_score(results, name, "_without_repeats")
    if without is None:
        return f" But {_repeats(results)}, which leaves no {metric_title(results)} without them."
    if _test_score(results, name) - without < _NOTABLE_INFLATION:
        return ""
    return f" But {_repeats(results)}, and without them {name} gets {percent(without)}."


def _repeats(results: dict[str, Any]) -> str:
    count, test = results["repeated_test_nodes"], results["data"]["split"]["test"]
    return f"{count:,} of the {test:,} test nodes {'repeats' if count == 1 else 'repeat'} a known node's content"


def score_table(results: dict[str, Any]) -> Table:
    data, methods = results["data"], results["methods"]
    rows = [
        [
            name,
            percent(_test_score(results, name), _test_score(results, name, "_std") if scores["seeds"][1:] else None),
            " to ".join(f"{100 * end:.1f}" for end in scores.get("test_interval", [])) or MISSING,
            percent(scores[f"valid_{results['metric']}"]),
            duration(scores["seconds"]) + (" (reused)" if scores["reused"] else ""),
        ]
        for name, scores in methods.items()
    ]
    rows.append(["majority label", percent(_majority(results)), "", "", ""])
    header = ["method", f"test {metric_title(results)}", "95% interval", "validation", "time"]
    if results["repeated_test_nodes"]:
        header.append("without repeats")
        cells = [percent(_test_score(results, name, "_without_repeats")) for name in methods]
        rows = [[*row, cell] for row, cell in zip(rows, [*cells, ""], strict=True)]
    title = (
        f"{data['name']}: {data['nodes']:,} nodes, {data['edges']:,} edges, {data['classes']:,} labels, "
        f"known_labels={results['known_labels']}"
    )
    return Table(title, header, rows, notes=_table_notes(results))


def positive_label_note(results: dict[str, Any]) -> str | None:
    if results["positive_label"] is None or not METRICS[results["metric"]].ranks:
        return None
    return f"The positive label is {results['positive_label']!r}. The setting positive_label can name the other."


def _table_notes(results: dict[str, Any]) -> list[str]:
    methods, notes = results["methods"], [positive_label_note(results)]
    if results["repeated_test_nodes"]:
        notes.append(f"{_repeats(results)}. The last column leaves them out.")
    if any(len(scores["seeds"]) > 1 for scores in methods.values()):
        notes.append("± is the deviation over seeds, and the time is that of one seed.")
    if any(scores["reused"] for scores in methods.values()):
        notes.append("A reused result comes from the cache, with the time it first took.")
    for name, scores in methods.items():
        if limits := ", ".join(f"{limit} {percent(share)}" for limit, share in scores["limits"].items()):
            notes.append(f"The {name}'s limits on accuracy: {limits}.")
    return [note for note in notes if note]


def augmentation_lines(added: dict[str, Any]) -> list[str]:
    summary = f"augment={added['kind']} added {added['edges_added']:,} edges."
    if added["same_label_share"] is not None:
        summary += (
            f" {percent(added['same_label_share'])} of them join equal labels, "
            f"against {percent(added['original_same_label_share'])} of the graph's own."
        )
    gains = [f"The gain of {name}: {points(gain)}; {verdict(gain)}." for name, gain in added["gains"].items()]
    return [summary, *gains]
