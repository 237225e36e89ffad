"""The gate when the rows are the same, so that every difference is real."""

from dataclasses import replace

import numpy as np

from reportgen.config.schema import Tolerances
from reportgen.judge.significance import mcnemar
from reportgen.judge.verdict import ALPHA
from reportgen.records.base import Array, note
from reportgen.records.changes import ModelChange
from reportgen.records.packing import old_on_new, unpack_labels
from reportgen.records.scores import signed
from reportgen.records.snapshot import DatasetState

_ROUNDING = 1e-9
_Z = 1.959964


def judge_same_data(
    change: ModelChange, old: DatasetState, new: DatasetState, allowed: Tolerances
) -> ModelChange:
    before, now = old.models[change.model], new.models[change.model]
    failures, notes = list(change.failures), list(change.notes)
    gain = 0.0
    if change.old is not None and change.new is not None:
        gain = signed(change.metric, change.new - change.old)
        if -gain > allowed.max_drop + _ROUNDING:
            failures.append(
                note(
                    "change.drop",
                    metric=change.metric,
                    old=change.old,
                    new=change.new,
                    limit=allowed.max_drop,
                )
            )
    for name, rows, was, is_now in zip(
        new.classes, new.held_out, before.right, now.right, strict=False
    ):
        lost = was - is_now
        if lost >= allowed.min_recall_rows and lost / rows > allowed.max_recall_drop + _ROUNDING:
            failures.append(
                note("change.recall", label=name, old=was / rows, new=is_now / rows, rows=lost)
            )
    flipped, better = [], False
    if before.predictions and now.predictions:
        truth, was_said, is_said = (
            unpack_labels(lines, len(new.classes))
            for lines in (new.truth, before.predictions, now.predictions)
        )
        flipped = np.flatnonzero((was_said == truth) & (is_said != truth)).tolist()
        mended = int(((was_said != truth) & (is_said == truth)).sum())
        better = gain > 0 and _significant_gain(change.metric, truth, was_said, is_said)
        if (was_said != is_said).any():
            too_many = len(flipped) / len(truth) > allowed.max_flipped + _ROUNDING and not better
            (failures if too_many else notes).append(
                note(
                    "change.too_many_flipped" if too_many else "change.flipped",
                    flipped=len(flipped),
                    mended=mended,
                    rows=len(truth),
                    limit=allowed.max_flipped,
                )
            )
    area = changed_area(change.model, old, new)
    if area and before.map and now.map and before.map.kind == now.map.kind == "exact":
        too_much = area > allowed.max_area and not better
        key = "change.too_much_area" if too_much else "change.area"
        (failures if too_much else notes).append(note(key, area=area, limit=allowed.max_area))
    if better:
        notes.append(note("change.better"))
    return replace(change, failures=failures, notes=notes, flipped=flipped, area=area)


def changed_area(model: str, old: DatasetState, new: DatasetState) -> float | None:
    """The share of the plot that changed class, where two maps show the same thing."""
    before, now = old.models[model].map, new.models[model].map
    if before is None or now is None:
        return None
    if (before.kind, before.x.name, before.y.name) != (now.kind, now.x.name, now.y.name):
        return None
    if now.kind == "pca" and old.fingerprint != new.fingerprint:
        return None  # other data has other components
    was, reached = old_on_new(before, now, old.classes, new.classes)
    is_now, _ = old_on_new(now, now, new.classes, new.classes)
    return float((was != is_now)[reached].mean()) if reached.any() else None


def _significant_gain(metric: str, truth: Array, before: Array, now: Array) -> bool:
    """McNemar's test. Balanced accuracy weighs rows by class, and so does its test."""
    swing = (now == truth).astype(int) - (before == truth)
    mended, flipped = int((swing > 0).sum()), int((swing < 0).sum())
    if mended > flipped and mcnemar(mended, flipped) < ALPHA:
        return True
    if metric != "balanced_accuracy":
        return False
    weighted = swing / np.bincount(truth)[truth]
    return bool(weighted.sum() > _Z * np.linalg.norm(weighted))
