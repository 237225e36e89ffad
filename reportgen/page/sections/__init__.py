"""The sections. Each has a template of its name, and here the code that orders its figures.

A section's `show(desk, dataset)` runs as soon as that dataset is finished. What it returns reaches
the template as `shown[section][dataset.name]`.
"""

from collections.abc import Callable

from reportgen.page.desk import Desk
from reportgen.page.sections import (
    boundaries,
    closeups,
    diagnostics,
    importance,
    impurity,
    summary,
    trees,
)
from reportgen.records.results import DatasetResult

PER_DATASET: dict[str, Callable[[Desk, DatasetResult], object]] = {
    "summary": summary.show,
    "boundaries": boundaries.show,
    "trees": trees.show,
    "impurity": impurity.show,
    "diagnostics": diagnostics.show,
    "importance": importance.show,
    "closeups": closeups.show,
}
