"""Compares two stored runs, and says what counts as a regression."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Literal

from reportgen.config.schema import Tolerances
from reportgen.judge.changed_data import Fall, falls, real_falls
from reportgen.judge.drift import data_notes, differences
from reportgen.judge.same_data import changed_area, judge_same_data
from reportgen.judge.snapshots import same_data
from reportgen.records.base import Note, note
from reportgen.records.changes import Comparison, DatasetChange, ModelChange
from reportgen.records.scores import signed
from reportgen.records.snapshot import DatasetState, ModelState, Snapshot

Allowed = Callable[[str, str], Tolerances]  # by dataset and model


def compare_snapshots(
    old: Snapshot,
    new: Snapshot,
    allowed: Allowed = lambda dataset, model: Tolerances.model_construct(),
    data_faults: Mapping[str, list[Note]] | None = None,
) -> Comparison:
    """`data_faults` are failures found outside the snapshots, such as a stale export."""
    faults, candidates, datasets = data_faults or {}, list[Fall](), []
    for name in new.datasets | old.datasets | dict.fromkeys(faults):
        before, now, failures = old.datasets.get(name), new.datasets.get(name), faults.get(name, [])
        if now is None:
            datasets.append(DatasetChange(name, failures=failures or [note("change.dataset_gone")]))
            continue
        same = before is not None and same_data(before, now)
        models = []
        for model in now.models | (before.models if before else {}):
            limits = allowed(name, model)
            change = _model_change(model, before, now, same, new.libraries)
            if before and change.old is not None:
                if same:
                    change = judge_same_data(change, before, now, limits)
                else:
                    change = replace(change, area=changed_area(model, before, now))
                    candidates += falls(name, change, before, now, limits)
            floors = _below_floors(now.models.get(model), limits)
            models.append(replace(change, failures=change.failures + floors))
        notes = [note("change.dataset_new")]
        if before:
            notes = data_notes(before, now, same)
            notes += differences("setting", before.settings, now.settings)
        datasets.append(DatasetChange(name, same, failures, notes, models))
    changes = {(d.dataset, m.model): m for d in datasets for m in d.models}
    for fall in real_falls(candidates):
        changes[fall.dataset, fall.model].failures.append(fall.failure)
    return Comparison(datasets, differences("library", old.libraries, new.libraries))


def _model_change(
    model: str, old: DatasetState | None, new: DatasetState, same: bool, libraries: dict[str, str]
) -> ModelChange:
    before, now = old.models.get(model) if old else None, new.models.get(model)
    worked = before is not None and before.status == "ok"
    if now is None:
        gone = [note("change.model_gone")]
        return ModelChange(model, failures=gone) if worked else ModelChange(model, notes=gone)
    notes = differences("parameter", before.settings, now.settings) if before else []
    if before and before.libraries:
        notes += differences("library", before.libraries, libraries)
    if now.status != "ok":
        if worked:
            return ModelChange(model, failures=[note(f"change.now_{now.status}")], notes=notes)
        return ModelChange(model, notes=[note("change.never_worked")])
    if before is None or old is None or not worked:
        split: Literal["test", "cv"] = "test" if now.test else "cv"
        score = _scores(now, split).get(new.choices.metric)
        return ModelChange(
            model, new.choices.metric, split, None, score, notes=[note("change.new")]
        )
    split = "test" if same and now.test else "cv"
    was, is_now = _scores(before, split), _scores(now, split)
    wanted = (new.choices.metric, old.choices.metric, "balanced_accuracy")
    metric = next((name for name in wanted if name in was and name in is_now), None)
    if metric is None:
        return ModelChange(model, failures=[note("change.no_scores")], notes=notes)
    removed = [rule for rule in before.rules if rule not in now.rules] if now.rules else []
    added = [rule for rule in now.rules if rule not in before.rules] if before.rules else []
    if removed or added:
        notes.append(note("change.rules"))
    return ModelChange(
        model,
        metric,
        split,
        was[metric],
        is_now[metric],
        notes=notes,
        rules_removed=removed,
        rules_added=added,
    )


def _scores(state: ModelState, split: str) -> dict[str, float]:
    return state.test if split == "test" else {name: s.mean for name, s in state.cv.items()}


def _below_floors(state: ModelState | None, allowed: Tolerances) -> list[Note]:
    if state is None or state.status != "ok":
        return []
    scores, failures = _scores(state, "test" if state.test else "cv"), []
    for metric, floor in allowed.floors.items():
        if metric not in scores:
            failures.append(note("change.floor_unmeasured", metric=metric))
        elif signed(metric, scores[metric] - floor) < 0:
            failures.append(note("change.floor", metric=metric, new=scores[metric], limit=floor))
    return failures
