"""How the page describes a panel to the drawing code. Needs no matplotlib."""

from dataclasses import dataclass
from typing import Any

from reportgen.records.plane import View

PANEL_WIDTH, PANEL_HEIGHT = 216.0, 196.0

Layer = tuple[str, tuple[Any, ...]]  # a painter's name, and its arguments after the axes and view


@dataclass(frozen=True)
class Sheet:
    view: View
    axis_names: list[str]
    title: list[str]
    layers: list[Layer]
    colours: list[str]
    legend: list[str]  # a class for each colour, then what crosses, dots and rings mean
