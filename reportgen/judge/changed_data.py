"""The gate when the rows differ: cross-validated scores against their own noise."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from reportgen.config.schema import Tolerances
from reportgen.judge.significance import holm
from reportgen.records.base import Note, note
from reportgen.records.changes import ModelChange
from reportgen.records.scores import signed
from reportgen.records.snapshot import DatasetState, ModelState, Spread

Family = Literal["score", "recall"]

# False alarms allowed per check. benchmarks/gate_study.py measures what they come to.
ALPHA: dict[Family, float] = {"score": 0.04, "recall": 0.005}
_COPIES_BY_CHANCE = 0.05
_LONGEST_STRETCH = 4.0
_NEW_COPIES_WEIGHT = 1 / 3


@dataclass(frozen=True)
class Fall:
    """One comparison, with the chance of such a fall if no more than the tolerance was lost."""

    family: Family
    dataset: str
    model: str
    p_value: float
    failure: Note


def falls(
    dataset: str, change: ModelChange, old: DatasetState, new: DatasetState, allowed: Tolerances
) -> list[Fall]:
    metric = change.metric
    before = _discounted(old.models[change.model], old.copies, new.copies, 1.0)
    # Copies also leave fewer distinct rows to learn from, which is no fault of the model's.
    now = _discounted(new.models[change.model], new.copies, old.copies, _NEW_COPIES_WEIGHT)
    was, is_now = before.cv[metric], now.cv[metric]
    excess = signed(metric, was.mean - is_now.mean) - allowed.max_drop
    floors = (_sampling_variance(state, metric) for state in (before, now))
    p_value = _p_of_drop(excess, was, is_now, *floors)
    failure = note("change.cv_drop", metric=metric, old=was.mean, new=is_now.mean)
    found = [Fall("score", dataset, change.model, p_value, failure)]
    for label in (label for label in before.cv_recall if label in now.cv_recall):
        was, is_now = before.cv_recall[label], now.cv_recall[label]
        drop, p_value = was.mean - is_now.mean, 1.0
        if drop * is_now.rows >= allowed.min_recall_rows:
            excess = drop - allowed.max_recall_drop
            p_value = _p_of_drop(excess, was, is_now, _binomial(was), _binomial(is_now))
        failure = note("change.cv_recall", label=label, old=was.mean, new=is_now.mean)
        found.append(Fall("recall", dataset, change.model, p_value, failure))
    return found


def real_falls(candidates: list[Fall]) -> list[Fall]:
    """Holm's adjustment over every model and dataset of the check."""
    real = []
    for family, alpha in ALPHA.items():
        members = [fall for fall in candidates if fall.family == family]
        adjusted = holm([fall.p_value for fall in members])
        real += [fall for fall, p in zip(members, adjusted, strict=True) if p < alpha]
    return real


def copies_differ(old: float, new: float) -> bool:
    return abs(old - new) > _COPIES_BY_CHANCE


def _discounted(state: ModelState, copies: float, other: float, weight: float) -> ModelState:
    """The scores as they would be with no more copied rows than the other run had.

    A held-out row with a copy among the fitted rows scores as a training row does, so
    cv = copies * train + (1 - copies) * unseen.
    """
    if copies < other or not copies_differ(copies, other):
        return state
    stretch = weight * min(_LONGEST_STRETCH, (copies - other) / max(1 - copies, 1e-9))
    cv = dict(state.cv)
    for metric, spread in state.cv.items():
        gap = state.train.get(metric, spread.mean) - spread.mean
        if signed(metric, gap) > 0:
            cv[metric] = replace(spread, mean=spread.mean - stretch * gap)
    was, is_now = (1 - scores["balanced_accuracy"].mean for scores in (state.cv, cv))
    more_errors = is_now / was if was else 1.0
    recall = {
        label: replace(spread, mean=max(0.0, 1 - (1 - spread.mean) * more_errors))
        for label, spread in state.cv_recall.items()
    }
    return replace(state, cv=cv, cv_recall=recall)


def _p_of_drop(drop: float, old: Spread, new: Spread, old_floor: float, new_floor: float) -> float:
    """One-sided. Five folds can agree by luck, so a variance is never taken below its floor."""
    from scipy.special import ndtr, stdtr

    variance = max(old.sd**2 / old.folds, old_floor) + max(new.sd**2 / new.folds, new_floor)
    if variance == 0:
        return 0.0 if drop > 0 else 1.0
    t = drop / math.sqrt(variance)
    if old_floor and new_floor:
        return float(ndtr(-t))
    return float(stdtr(max(1, old.folds + new.folds - 2), -t))


def _binomial(share: Spread) -> float:
    """The variance of a share of rows, eased off 0 and 1 as Agresti and Coull do."""
    eased = (max(0.0, share.mean) * share.rows + 2) / (share.rows + 4)
    return eased * (1 - eased) / (share.rows + 4)


def _sampling_variance(state: ModelState, metric: str) -> float:
    """What drawing other rows alone would do to the metric; 0 where no formula says."""
    if metric == "accuracy":
        return _binomial(state.cv[metric])
    if metric == "balanced_accuracy" and state.cv_recall:
        return sum(map(_binomial, state.cv_recall.values())) / len(state.cv_recall) ** 2
    return 0.0
