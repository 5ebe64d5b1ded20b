"""The pictures, as SVG data URIs. Margins are fixed, as automatic layout would triple the time to draw them."""

import base64
import io
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import wraps
from itertools import cycle
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter

from harness.evaluation.results import Results
from harness.evaluation.wording import duration, metric_title, percent
from harness.report.diagnosis import Group
from symbolic.method import Prediction
from symbolic.metrics import Accuracy, Metric

WIDTH = 9.0  # inches
INK, GREY, FAINT = "#1f2933", "#7b8794", "#e4e7eb"
# The first six are Okabe and Ito's, which suit colour-blind readers.
_PALETTE = ["#e69f00", "#0072b2", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#9b8fd9", "#999933", "#b8a08a"]
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "termvote",
    "text.parse_math": False,
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans"],
    "font.size": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "legend.frameon": False,
    "ytick.major.size": 0,
    **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.color", "ytick.color"], INK),
    "axes.edgecolor": GREY,
    "grid.color": FAINT,
}

Colours = Mapping[str, str]


def colours_of(names: Iterable[str]) -> dict[str, str]:
    return dict(zip(names, cycle(_PALETTE)))


def _chart(draw: Callable[..., Figure]) -> Callable[..., str]:
    @wraps(draw)
    def as_uri(*args: Any) -> str:
        svg = io.BytesIO()
        # The browser draws the text, so a glyph that matplotlib's font lacks does no harm.
        with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph")
            figure = draw(*args)
            figure.savefig(svg, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
        return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()

    return as_uri


@_chart
def scores(results: Results, colours: Colours) -> Figure:
    methods, metric = results["methods"], results["metric"]
    figure, axes = _rows(list(methods), right=2.3, top=0.4, pitch=0.42)
    majority = results[f"majority_{metric}"]
    axes.axvline(majority, color=INK, linestyle=":", linewidth=1.2, label=f"majority label {percent(majority)}")
    for row, (name, found) in enumerate(methods.items()):
        axes.barh(row, found[f"test_{metric}"], 0.56, color=colours[name])
        axes.plot(found["test_interval"], [row, row], "|-", color=INK, linewidth=1.2)
        _beside(axes, row, percent(found[f"test_{metric}"]), 16, weight="bold")
        _beside(axes, row, duration(found["seconds"]) + (" (reused)" if found["reused"] else ""), 68, color=GREY)
        limits = found["limits"] if metric == Accuracy.name else {}
        for (kind, limit), marker in zip(limits.items(), cycle("Do")):
            label = f"{name}'s {kind} limit {percent(limit)}"
            axes.plot(limit, row, marker, color=INK, markerfacecolor="white", clip_on=False, zorder=5, label=label)
    figure.legend(loc="upper center", ncols=3)
    _share_axis(axes, f"test {metric_title(results)}, with its 95% interval")
    return figure


@_chart
def differences(rows: Mapping[str, Mapping[str, float]], notes: Sequence[str], caption: str) -> Figure:
    figure, axes = _rows(list(rows), right=2.9)
    for row, (difference, note) in enumerate(zip(rows.values(), notes, strict=True)):
        axes.plot([100 * difference["low"], 100 * difference["high"]], [row, row], "|-", color=INK, linewidth=1.2)
        axes.plot(100 * difference["mean"], row, "o", color=INK)
        _beside(axes, row, f"{100 * difference['mean']:+.1f}", 10, weight="bold")
        _beside(axes, row, note, 50)
    axes.axvline(0, color=GREY, linewidth=1)
    axes.xaxis.set_major_locator(MaxNLocator(6))
    axes.set_xlabel(caption)
    return figure


@_chart
def shares(values: Mapping[str, float | None], colours: Colours, caption: str) -> Figure:
    figure, axes = _rows(list(values), right=2.3)
    lengths = [value or 0 for value in values.values()]
    axes.barh(range(len(values)), lengths, 0.6, color=[colours.get(name, GREY) for name in values])
    for row, share in enumerate(values.values()):
        _beside(axes, row, percent(share), 16, weight="bold")
    _share_axis(axes, caption)
    return figure


@_chart
def groups(panels: Mapping[str, list[Group]], colours: Colours, metric: Metric) -> Figure:
    figure, all_axes = _panels(len(panels), colours, bottom=0.75)
    for axes, (caption, members) in zip(all_axes, panels.items(), strict=True):
        width = 0.8 / len(colours)
        for position, (name, colour) in enumerate(colours.items()):
            centres = np.arange(len(members)) - 0.4 + (position + 0.5) * width
            axes.bar(centres, [group.scores[name] or 0 for group in members], width, color=colour)
        axes.set_xticks(range(len(members)), [f"{group.name}\n({group.nodes:,})" for group in members], fontsize=8)
        axes.set(xlabel=caption, ylim=(0, 1), yticks=[0, 0.5, 1])
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    all_axes[0].set_ylabel(f"test {metric.title}")
    return figure


@_chart
def curves(trained: Mapping[str, list[Prediction]], colours: Colours, metric: Metric) -> Figure:
    figure, all_axes = _panels(2, {name: colours[name] for name in trained})
    captions = {"loss": "training loss", f"valid_{metric.name}": f"validation {metric.title}"}
    for axes, (key, caption) in zip(all_axes, captions.items(), strict=True):
        for name, seeds in trained.items():
            for seed in seeds:
                values = seed.curves.get(key, [])
                axes.plot(np.arange(len(values)) + 1, values, color=colours[name], linewidth=1, alpha=0.75)
        axes.set(xlabel="epoch", ylabel=caption)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.yaxis.set_major_locator(MaxNLocator(4))
    all_axes[1].yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return figure


@_chart
def lines(series: Mapping[str, Mapping[int, float]], caption: str, score_caption: str) -> Figure:
    """Plot a score against a setting that grows by factors."""
    colours = colours_of(series)
    figure, (axes,) = _panels(1, colours, height=3.0)
    for name, points in series.items():
        axes.plot(sorted(points), [points[x] for x in sorted(points)], "o-", color=colours[name])
    ticks = sorted({x for points in series.values() for x in points})
    axes.set_xscale("symlog", linthresh=1, base=2)
    axes.set_xticks(ticks, map(str, ticks))
    axes.set(xlabel=caption, ylabel=score_caption)
    axes.set_ylim(bottom=0)
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return figure


def _rows(names: list[str], right: float, top: float = 0.05, pitch: float = 0.32) -> tuple[Figure, Axes]:
    """Return axes with a named row for each item, and a margin on the right for figures."""
    names = [name if len(name) <= 52 else name[:51] + "…" for name in names]
    left, bottom = max(1.5, 0.2 + 0.078 * max(map(len, names))), 0.55
    height = top + pitch * len(names) + bottom
    figure = Figure((WIDTH, height))
    axes = figure.add_axes((left / WIDTH, bottom / height, 1 - (left + right) / WIDTH, pitch * len(names) / height))
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
    return figure, axes


def _panels(count: int, legend: Colours, height: float = 1.9, bottom: float = 0.55) -> tuple[Figure, list[Axes]]:
    """Return axes side by side, under one legend."""
    columns = max(1, min(len(legend), 90 // (8 + max(map(len, legend)))))
    total = bottom + height + 0.2 + 0.22 * -(-len(legend) // columns)
    figure = Figure((WIDTH, total))
    boxes = [
        (panel / count + 0.85 / WIDTH, bottom / total, 1 / count - 1 / WIDTH, height / total) for panel in range(count)
    ]
    all_axes = [figure.add_axes(box) for box in boxes]
    for axes in all_axes:
        axes.grid(axis="y")
    handles = [Patch(color=colour) for colour in legend.values()]
    figure.legend(handles, list(legend), loc="upper center", ncols=columns)
    return figure, all_axes


def _beside(axes: Axes, row: int, text: str, offset: int, **style: Any) -> None:
    axes.annotate(text, (1, row), (offset, 0), ("axes fraction", "data"), "offset points", va="center", **style)


def _share_axis(axes: Axes, caption: str) -> None:
    axes.set(xlim=(0, 1), xticks=[0, 0.25, 0.5, 0.75, 1], xlabel=caption)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
