"""report.html: which method wins on this graph, and why."""

from pathlib import Path
from typing import Any

from harness.comparison import Comparison
from harness.config import AUGMENTED
from harness.evaluation.results import Results
from harness.evaluation.wording import Table, accuracy_table, augmentation_lines, headline, percent, points, verdict
from harness.report import charts, diagnosis
from harness.report.cases import cases
from harness.report.render import render

_MAX_DRAWN_PAIRS = 6


def write_report(path: Path, comparison: Comparison, results: Results) -> None:
    colours = charts.colours_of(comparison.predictions)
    trained = {name: seeds for name, seeds in comparison.predictions.items() if seeds[0].curves}
    render(
        "report.html",
        path,
        results=results,
        headline=headline(results),
        accuracy_table=accuracy_table(results),
        colours=colours,
        scored=_scored_sections(comparison, results, colours) if len(comparison.test) else None,
        curves=charts.curves(trained, colours) if trained else None,
        augmentation=_augmentation(results["augmentation"]) if results["augmentation"] else None,
        cases=cases(comparison),
        ids=comparison.graph.ids,
        label_names=comparison.graph.label_names,
        access=_access(comparison),
    )


def _scored_sections(comparison: Comparison, results: Results, colours: dict[str, str]) -> dict[str, Any]:
    by_count, by_agreement = diagnosis.by_neighbours(comparison)
    panels = {"known neighbours": by_count, "their agreement": by_agreement}
    return {
        "accuracies": charts.accuracies(results, colours),
        "significance": _significance(results["differences"]) if results["differences"] else None,
        "ablation": _ablation(comparison, colours["voter"]) if "voter" in colours else None,
        "neighbours": charts.groups({caption: groups for caption, groups in panels.items() if groups}, colours),
        "labels": diagnosis.by_label(comparison),
        "tested_labels": len(set(comparison.truth.tolist())),
        "who_is_right": diagnosis.who_is_right(comparison) if len(colours) > 1 else None,
        "confusions": {name: diagnosis.confusions(comparison, name) for name in colours},
    }


def _significance(differences: list[Results]) -> dict[str, Any]:
    best = differences[0]["first"]
    drawn = [pair for pair in differences if len(differences) <= _MAX_DRAWN_PAIRS or pair["first"] == best]
    rows = [[_pair_name(pair), points(pair), verdict(pair)] for pair in differences]
    return {
        "chart": charts.differences(
            {_pair_name(pair): pair for pair in drawn}, list(map(verdict, drawn)), "points of test accuracy"
        ),
        "table": Table("", ["pair", "difference", "after Holm's correction"], rows),
    }


def _pair_name(pair: Results) -> str:
    return f"{pair['first']} − {pair['second']}"


def _ablation(comparison: Comparison, colour: str) -> dict[str, Any]:
    group = diagnosis.links_against_content(comparison)
    both, links, content, _ = group.accuracy.values()
    sampled = "a random sample of " if group.nodes < len(comparison.test) else ""
    caveat = " (on a sample)" if sampled else ""
    colours = dict.fromkeys(list(group.accuracy)[:3], colour)
    return {
        "sentence": (
            f"The paper's voter with {group.name} gets {percent(links)} from links alone, "
            f"{percent(content)} from content alone, and {percent(both)} from both{caveat}. "
            "Alone, a node that gets no vote counts as wrong. With both, it takes the commonest known label."
        ),
        "chart": charts.shares(group.accuracy, colours, f"accuracy on {sampled}{group.nodes:,} test nodes"),
    }


def _augmentation(added: Results) -> dict[str, Any]:
    gains = added["gains"]
    notes = list(map(verdict, gains.values()))
    chart = charts.differences(gains, notes, "points of test accuracy gained") if gains else None
    return {"lines": augmentation_lines(added), "chart": chart}


def _access(comparison: Comparison) -> Table:
    """Say what each method was allowed to see."""
    config, refit = comparison.config, comparison.labels.refit
    rows = []
    for name in comparison.predictions:
        chooses = "to choose an epoch or settings" + (", then to refit" if refit else "")
        valid = ("as known labels" if refit else "no") if name in ("voter", "diffusion_voter") else chooses
        text, edges = "as features", "all, both ways"
        if name == "voter":
            text = "no" if config.symbolic.sim == "mock" else "as terms"
            edges = "no" if config.symbolic.neighbors == "none" else "outgoing, to known nodes"
        elif name == "diffusion_voter":
            text = "as terms"
        elif name == "label_prop":
            text = "no"
        elif name in ("mlp", "linear"):
            edges = "no"
        elif name.endswith(AUGMENTED):
            text, edges = "as features and terms", "all, and added ones"
        rows.append([name, "yes", valid, "never", text, edges])
    header = ["method", "training labels", "validation labels", "test labels", "test nodes' text", "test nodes' edges"]
    return Table("", header, rows, labels=len(header))
