"""Scores, curves and importance."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from reportgen.draw.canvas import TEXT, add_legend, chart, row_chart, series_style
from reportgen.draw.measure import shortened, text_width
from reportgen.draw.palette import ACCENT, INK, MUTED, PAPER, RULE, colour
from reportgen.records.base import Array
from reportgen.records.scores import Importance, Search

Span = tuple[float, float]


def score_dots(
    names: Sequence[str],
    tests: Sequence[float | None],
    intervals: Sequence[Span | None],
    folds: Sequence[Sequence[float]],
    label: str,
    legend: Sequence[str],
) -> Figure:
    """`legend` names the test score and then the folds."""
    shown = [at for at, has in enumerate((any(t is not None for t in tests), any(folds))) if has]
    figure, ax = row_chart(names, legend_labels=[legend[at] for at in shown])
    rows = np.arange(len(names))
    offset = 0.17 if len(shown) == 2 else 0
    values = [(score, row + offset) for row, scores in enumerate(folds) for score in scores]
    (ticks,) = ax.plot(*np.reshape(values, (-1, 2)).T, "|", color=MUTED, markersize=5, alpha=0.7)
    for row, span in zip(rows, intervals, strict=True):
        if span:
            ax.plot(span, [row - offset] * 2, color=ACCENT, solid_capstyle="round")
    (dots,) = ax.plot(np.array(tests, float), rows - offset, "o", color=ACCENT, markersize=5)
    ax.set_xlabel(label)
    add_legend(figure, [(dots, ticks)[at] for at in shown], [legend[at] for at in shown])
    return figure


def train_gap(
    names: Sequence[str], pairs: Sequence[Span], label: str, legend: Sequence[str]
) -> Figure:
    figure, ax = row_chart(names, legend_labels=legend)
    rows, (train, held) = np.arange(len(names)), np.array(pairs).T
    ax.hlines(rows, train, held, color=RULE, linewidth=3)
    (crosses,) = ax.plot(train, rows, "x", color=INK, markersize=5)
    (dots,) = ax.plot(held, rows, "o", color=ACCENT, markersize=5)
    ax.set_xlabel(label)
    add_legend(figure, [crosses, dots], legend)
    return figure


def curves(
    lines: Mapping[str, tuple[int, Array]], labels: Sequence[str], reference: Span, dots: bool
) -> Figure:
    """Curves on the unit square. Each comes with its model's number, which fixes its colour."""
    figure, ax = chart(legend_labels=list(lines))
    ax.plot((0, 1), reference, color=MUTED, linewidth=0.6)
    handles = [
        ax.plot(*xy.T, marker="o" if dots else "", markersize=2.5, **series_style(index))[0]
        for index, xy in lines.values()
    ]
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), xlabel=labels[0], ylabel=labels[1])
    ax.set(xticks=(0, 0.5, 1), yticks=(0, 0.5, 1))
    ax.grid()
    add_legend(figure, handles, list(lines))
    return figure


def importance(measured: Importance, most: int, label: str) -> Figure:
    order = np.argsort(np.negative(measured.mean), kind="stable")[:most]
    figure, ax = row_chart([measured.columns[at] for at in order], width=320)
    mean, spread = np.take(measured.mean, order), np.take(measured.spread, order)
    ax.barh(np.arange(len(order)), mean, 0.62, color=ACCENT)
    ax.hlines(np.arange(len(order)), mean - spread, mean + spread, color=INK, linewidth=0.9)
    ax.axvline(0, color=MUTED, linewidth=0.6)
    ax.set_xlabel(label, loc="right")
    return figure


def epochs(
    series: Sequence[Sequence[float]], labels: Sequence[str], legend: Sequence[str]
) -> Figure:
    legend = legend[: sum(map(bool, series))]
    figure, ax = chart(height=150, legend_labels=legend)
    handles = [
        ax.plot(np.arange(1, len(values) + 1), values, **series_style(index))[0]
        for index, values in enumerate(series)
        if values
    ]
    ax.set(xlabel=labels[0], ylabel=labels[1])
    ax.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    ax.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    ax.grid(axis="y")
    add_legend(figure, handles, legend)
    return figure


def validation_curve(search: Search, label: str, most: int = 20) -> Figure:
    """Along the one parameter that was searched, else as a list of the candidates."""
    mean, spread = np.array(search.mean, float), np.array(search.spread)
    keys, places = list(search.candidates[0]), np.arange(len(mean))
    texts = [", ".join(candidate.values()) for candidate in search.candidates]
    star: dict[str, Any] = {
        "marker": "*",
        "markersize": 13,
        "color": colour(1),
        "markeredgecolor": PAPER,
    }
    if len(keys) == 1 and sum(text_width(text, TEXT) + 5 for text in texts) < 220:
        figure, ax = chart(height=150, left=48)
        ax.errorbar(places, mean, spread, color=ACCENT, marker="o", markersize=4, elinewidth=0.8)
        ax.plot(search.chosen, mean[search.chosen], zorder=5, **star)
        ax.set_xticks(places, texts)
        ax.set(xlabel=shortened(keys[0], 220, TEXT), ylabel=label, xlim=(-0.5, len(mean) - 0.5))
        ax.grid(axis="y")
        return figure
    near = np.sort(np.argsort(np.abs(mean - mean[search.chosen]), kind="stable")[:most])
    near = np.union1d(near, [search.chosen])
    figure, ax = row_chart([texts[at] for at in near])
    ax.errorbar(mean[near], places[: len(near)], xerr=spread[near], fmt="o", color=ACCENT, ms=4)
    ax.plot(mean[search.chosen], np.searchsorted(near, search.chosen), zorder=5, **star)
    ax.set_xlabel(label)
    return figure


def critical_difference(ranks: Mapping[str, float], critical: float, label: str) -> Figure:
    """Mean ranks, with a bar beside each largest group that lies within the critical difference."""
    values = list(ranks.values())
    figure, ax = row_chart(list(ranks), width=340)
    ax.plot(values, range(len(values)), "o", color=ACCENT, markersize=6, zorder=3)
    reached = -1
    for first, rank in enumerate(values):
        last = max(at for at, other in enumerate(values) if other - rank < critical)
        if last > max(first, reached):
            corners = [(rank, first), (rank, last), (values[last], last)]
            ax.plot(*np.array(corners).T, color=INK, linewidth=2.2, alpha=0.55)
        reached = max(reached, last)
    ax.set(xlim=(0.8, len(values) + 0.2), xlabel=label)
    ax.xaxis.set_major_locator(MaxNLocator(8, integer=True))
    return figure


def trend(
    days: Sequence[str],
    series: Mapping[str, Sequence[float | None]],
    events: Mapping[str, Sequence[int]],
    label: str,
) -> Figure:
    """One step per build. Each kind of change has a row of marks above the lines."""
    legend = [*series, *events]
    figure, ax = chart(340, 160, 46, 20, 8 + 7 * len(events), legend)
    marker = "o" if len(days) <= 40 else ""
    handles = [
        ax.plot(np.array(values, float), marker=marker, ms=3, lw=1.2, **series_style(index))[0]
        for index, values in enumerate(series.values())
    ]
    for row, (shape, builds) in enumerate(zip("|^D", events.values(), strict=False)):
        # Marks closer than their own width would only add bytes.
        places = np.unique(np.round(np.array(builds) / len(days) * 150)) * len(days) / 150
        places = np.array(builds) if len(days) <= 150 else places
        handles += ax.plot(
            places,
            np.full(len(places), 1.03 + 0.045 * row),
            shape,
            color=INK,
            markersize=4,
            transform=ax.get_xaxis_transform(),
            clip_on=False,
        )
    shown = np.unique(np.linspace(0, len(days) - 1, 4).round().astype(int))
    ax.set_xticks(shown, [days[at] for at in shown])
    ax.set(ylabel=label, xlim=(-0.1 * len(days), len(days) * 1.1 - 1))
    ax.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    ax.grid(axis="y")
    add_legend(figure, handles, legend, 340)
    return figure
