"""The layers of close-ups and of the changes section."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from reportgen.draw.layers import add_image, add_line, extent, in_data_units, outline, rings, traced
from reportgen.draw.palette import INK, PAPER, colour
from reportgen.records.base import Array
from reportgen.records.closeups import Line, Linear, Margin
from reportgen.records.plane import Field, View

_DASHED, _DOTTED = (0, (4, 2)), (0, (1, 1.6))
_ALERT = colour(5)


def contours(ax: Axes, view: View, field: Field, colours: Sequence[str]) -> None:
    levels = (0.1, 0.5, 0.9) if field.is_probability else (-1.0, 0.0, 1.0)
    for index, values in zip(field.classes, field.values, strict=True):
        ink = INK if len(field.classes) == 1 else colours[index]
        for step, (level, dashes) in enumerate(zip(levels, (_DOTTED, "-", _DASHED), strict=True)):
            xy = in_data_units(view, traced(values, level), len(values))
            add_line(ax, xy, color=ink, linewidth=1.0, linestyle=dashes, zorder=5)
            if len(field.classes) == 1 and len(known := xy[~np.isnan(xy[:, 0])]):
                x, y = known[len(known) * (step + 1) // 4]
                backing = {"facecolor": PAPER, "linewidth": 0, "pad": 1, "alpha": 0.85}
                ax.text(
                    x, y, f"{level:g}", ha="center", va="center", size=8, bbox=backing, zorder=7,
                    clip_on=True,
                )  # fmt: skip


def linear(ax: Axes, view: View, model: Linear, colours: Sequence[str]) -> None:
    """Each class's own line, dashed, and faintly the whole of each pair's line."""
    if len(model.lines) == 1:
        add_line(ax, across(view, model.lines[0], model.level), color=INK, linewidth=1.6)
        return
    for index, line in zip(model.classes, model.lines, strict=True):
        add_line(ax, across(view, line), color=colours[index], linestyle=_DASHED, linewidth=1.4)
    for first, second in combinations(model.lines, 2):
        a, b, c = np.subtract(first, second)
        add_line(ax, across(view, (a, b, c)), color=INK, linestyle=_DOTTED, linewidth=0.8)


def across(view: View, line: Line, level: float = 0.0) -> Array:
    """The part of a·x + b·y + c = level that is on the plot."""
    a, b, c = line
    left, right, bottom, top = extent(view)
    corners = np.add.outer(b * np.array([bottom, top]), a * np.array([left, right])) + c
    return np.asarray(traced(corners, level) * (right - left, top - bottom) + (left, bottom))


def margin(ax: Axes, view: View, model: Margin, field: Field | None) -> None:
    for level in (-1.0, 1.0) if model.penalised_count is not None else ():
        if model.line:
            xy = across(view, model.line, level)
        elif field and not field.is_probability:
            xy = in_data_units(view, traced(field.values[0], level), len(field.values[0]))
        else:
            continue
        add_line(ax, xy, color=INK, linewidth=0.9, linestyle=_DASHED)
    rings(ax, view, model.support & ~model.penalised, "support")
    rings(ax, view, model.penalised, "support", marker="s", markeredgecolor=_ALERT)


def normals(ax: Axes, view: View, gradients: Sequence[tuple[float, float] | None]) -> None:
    """Arrows at right angles to the boundary as it is drawn, whatever the axes' units."""
    left, right, bottom, top = extent(view)
    box = ax.get_window_extent()
    units_per_pixel = np.array([(right - left) / box.width, (top - bottom) / box.height])
    for start, gradient in zip(view.cases, gradients, strict=False):
        if gradient:
            direction = np.array(gradient) * units_per_pixel
            end = start + direction / np.hypot(*direction) * 0.17 * box.width * units_per_pixel
            arrow = {"arrowstyle": "-|>", "color": INK, "linewidth": 1.3, "shrinkA": 4}
            ax.annotate("", tuple(end), tuple(start), arrowprops=arrow, annotation_clip=False)


def change(ax: Axes, view: View, old: Array, changed: Array, flipped: Array) -> None:
    """The old boundary dashed, the area that changed class hatched, and lost rows boxed."""
    cells = changed.repeat(3, axis=0).repeat(3, axis=1)
    stripes = np.add.outer(np.arange(len(cells)), np.arange(len(cells))) % 8 < 2
    image = np.zeros((*cells.shape, 4))
    image[cells] = to_rgba(_ALERT, 0.12)
    image[cells & stripes] = to_rgba(_ALERT, 0.9)
    add_image(ax, view, image)
    outline(ax, view, old, linestyle=(0, (3, 2)), linewidth=0.9)
    rings(ax, view, flipped, "flipped", marker="s", markeredgewidth=1.1)
