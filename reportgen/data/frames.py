"""A coded matrix as the DataFrame that a user's own pipeline expects."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from reportgen.data.categories import TRUE_FALSE
from reportgen.data.dates import MICROSECONDS_PER_DAY
from reportgen.data.numbers import plain_number
from reportgen.records.base import Array
from reportgen.records.data import Column


def to_frame(X: Array, columns: Sequence[Column]) -> Any:
    if all(column.kind == "number" for column in columns):
        return pd.DataFrame(X, columns=[column.name for column in columns], dtype=float, copy=True)
    decoded = {column.name: _decode(X[:, index], column) for index, column in enumerate(columns)}
    # Naming the dtype stops pandas from turning objects into its own string type.
    return pd.DataFrame(
        {name: pd.Series(values, dtype=values.dtype) for name, values in decoded.items()}
    )


def _decode(values: Array, column: Column) -> Array:
    if column.kind == "date":
        return np.round(values * MICROSECONDS_PER_DAY).astype("datetime64[us]")
    if not column.is_categorical:
        return values.astype(float)
    gaps = np.isnan(values)
    levels = _levels(column)
    if gaps.any():
        numeric = levels.dtype.kind in "if"
        levels = np.append(levels.astype(float if numeric else object), [np.nan])
    decoded: Array = levels[np.where(gaps, -1, np.round(values)).astype(np.intp)]
    return decoded


def _levels(column: Column) -> Array:
    if column.kind == "boolean" and column.categories == TRUE_FALSE:
        return np.array([False, True])
    if all(plain_number(name) is not None for name in column.categories):
        return np.array([plain_number(name) for name in column.categories])
    return np.array(column.categories, dtype=object)
