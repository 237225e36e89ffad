"""Takes in a model that was fitted elsewhere."""

from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.data.dataset import Dataset
from reportgen.learn.fitted import Fitted
from reportgen.learn.saved import from_bundle
from reportgen.records.data import Column


def from_estimator(estimator: Any, columns: tuple[Column, ...], targets: Any) -> Fitted:
    """A classifier that was fitted elsewhere, with its own labels as the classes."""
    names = getattr(estimator, "feature_names_in_", None)
    targets = np.asarray(targets)
    return Fitted(
        estimator,
        columns,
        [_label_text(label) for label in targets.tolist()],
        targets,
        np.arange(len(targets)),
        frame_columns=None if names is None else list(names),
        positive=1 if len(targets) == 2 else None,
    )


def _label_text(label: Any) -> str:
    return str(int(label) if isinstance(label, float) and label.is_integer() else label)


def adopt(model: Any, dataset: Dataset) -> Fitted:
    """Line a loaded model up with a dataset's columns and classes, by name."""
    if isinstance(model, dict):
        fitted = from_bundle(model)
        needed = [column.name for column in fitted.columns]
    else:
        fitted = from_estimator(model, dataset.columns, model.classes_)
        needed = fitted.frame_columns or []
    here = {column.name: column for column in dataset.columns}
    if absent := [name for name in needed if name not in here]:
        raise ValueError(f"it needs columns that are not among the features: {', '.join(absent)}")
    for column in fitted.columns:
        if column.is_categorical != here[column.name].is_categorical:
            raise ValueError(f"it was fitted with {column.name} as a {column.kind}")
    if not needed and any(column.is_categorical for column in dataset.columns):
        raise ValueError("it was fitted on a bare matrix, so it cannot take text columns")
    card = dataset.card
    own = [-1 if index is None else index for index in map(dataset.class_named, fitted.classes)]
    target_classes = np.array(own)[fitted.target_classes]
    if (target_classes < 0).any():
        raise ValueError("it predicts a class that the table does not have")
    keeps_side = fitted.threshold is not None and fitted.positive is not None
    if keeps_side and len(card.classes) != 2:
        raise ValueError("it has a threshold for two classes, and the table has more")
    # No and yes have the same codes in any spelling, but the model knows them by its own.
    here |= {c.name: c for c in fitted.columns if c.kind == here[c.name].kind == "boolean"}
    return replace(
        fitted,
        columns=tuple(here.values()),
        classes=card.classes,
        target_classes=target_classes,
        positive=own[fitted.positive or 0] if keeps_side else card.positive,
    )
