"""report.html: which method wins on this graph, and why."""

from pathlib import Path
from typing import Any

from harness.comparison import Comparison
from harness.evaluation.results import Results
from harness.evaluation.wording import (
    Table,
    augmentation_lines,
    headline,
    percent,
    points,
    score_table,
    verdict,
)
from harness.methods.contract import NOT_READ
from harness.report import charts, diagnosis
from harness.report.cases import cases
from harness.report.render import render
from symbolic.metrics import Metric

_MAX_DRAWN_PAIRS = 6


def write_report(path: Path, comparison: Comparison, results: Results) -> None:
    colours, metric = charts.colours_of(comparison.predictions), comparison.labels.metric
    trained = {name: seeds for name, seeds in comparison.predictions.items() if seeds[0].curves}
    render(
        "report.html",
        path,
        results=results,
        headline=headline(results),
        metric=metric,
        score_table=score_table(results),
        colours=colours,
        scored=_scored_sections(comparison, results, colours) if len(comparison.test) else None,
        curves=charts.curves(trained, colours, metric) if trained else None,
        augmentation=_augmentation(results["augmentation"], metric) if results["augmentation"] else None,
        cases=cases(comparison),
        layouts={name: method.explanation_layout for name, method in comparison.methods.items()},
        ids=comparison.graph.ids,
        label_names=comparison.graph.label_names,
        access=_access(comparison),
    )


def _scored_sections(comparison: Comparison, results: Results, colours: dict[str, str]) -> dict[str, Any]:
    by_count, by_agreement = diagnosis.by_neighbours(comparison)
    panels = {"known neighbours": by_count, "their agreement": by_agreement}
    panels = {caption: groups for caption, groups in panels.items() if groups}
    metric, ablation = comparison.labels.metric, diagnosis.links_against_content(comparison)
    return {
        "scores": charts.scores(results, colours),
        "significance": _significance(results, metric),
        "ablation": _ablation(ablation, len(comparison.test), metric) if ablation else None,
        "neighbours": charts.groups(panels, colours, metric) if panels else None,
        "labels": diagnosis.by_label(comparison),
        "tested_labels": len(set(comparison.truth.tolist())),
        "who_is_right": diagnosis.who_is_right(comparison) if len(colours) > 1 else None,
        "confusions": {name: diagnosis.confusions(comparison, name) for name in colours},
    }


def _significance(results: Results, metric: Metric) -> dict[str, Any]:
    differences = results["differences"]
    over_majority = [
        {"first": name, "second": "majority label", **lead} for name, lead in results["over_majority"].items()
    ]
    drawn = [
        pair for pair in differences if len(differences) <= _MAX_DRAWN_PAIRS or pair["first"] == differences[0]["first"]
    ]
    drawn = drawn or over_majority
    rows = [[_pair_name(pair), points(pair), verdict(pair)] for pair in differences + over_majority]
    return {
        "chart": charts.differences(
            {_pair_name(pair): pair for pair in drawn}, list(map(verdict, drawn)), f"points of test {metric.title}"
        ),
        "table": Table("", ["pair", "difference", "after Holm's correction"], rows),
    }


def _pair_name(pair: Results) -> str:
    return f"{pair['first']} − {pair['second']}"


def _ablation(group: diagnosis.Group, test_nodes: int, metric: Metric) -> dict[str, Any]:
    both, links, content, _ = group.scores.values()
    sampled = "a random sample of " if group.nodes < test_nodes else ""
    caveat = " (on a sample)" if sampled else ""
    colours = dict.fromkeys(list(group.scores)[:3], charts.colours_of([group.name])[group.name])
    no_vote = "is scored by how common the labels are" if metric.ranks else "counts as wrong"
    return {
        "sentence": (
            f"{group.name} gets {percent(links)} from links alone, "
            f"{percent(content)} from content alone, and {percent(both)} from both{caveat}. "
            f"Alone, a node that gets no vote {no_vote}. With both, it takes the commonest known label."
        ),
        "chart": charts.shares(group.scores, colours, f"{metric.title} on {sampled}{group.nodes:,} test nodes"),
    }


def _augmentation(added: Results, metric: Metric) -> dict[str, Any]:
    gains = added["gains"]
    notes = list(map(verdict, gains.values()))
    chart = charts.differences(gains, notes, f"points of test {metric.title} gained") if gains else None
    return {"lines": augmentation_lines(added), "chart": chart}


def _access(comparison: Comparison) -> Table:
    """Say what each method was allowed to see."""
    refit, rows = comparison.labels.refit, []
    for name in comparison.predictions:
        method = comparison.methods[name]
        if method.chooses:
            valid = "to choose an epoch or settings" + (", then to refit" if refit else "")
        else:
            valid = "as known labels" if refit else NOT_READ
        rows.append([name, "yes", valid, "never", method.content, method.edges])
    header = [
        "method",
        "training labels",
        "validation labels",
        "test labels",
        "test nodes' content",
        "test nodes' edges",
    ]
    return Table("", header, rows, labels=len(header))
