"""Compares two stored runs, and says what counts as a regression."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from reportgen.config.schema import Tolerances
from reportgen.judge.changed_data import Fall, falls, real_falls
from reportgen.judge.drift import data_notes, differences, target_failures
from reportgen.judge.same_data import changed_area, headline_failures, judge_same_data
from reportgen.judge.snapshots import same_data
from reportgen.records.base import Note, note
from reportgen.records.changes import Comparison, DatasetChange, ModelChange, ScoredOn
from reportgen.records.scores import signed
from reportgen.records.snapshot import DatasetState, ModelState, Snapshot

Allowed = Callable[[str, str], Tolerances]  # by dataset and model

_ABOUT_THE_POSITIVE_CLASS = {
    "f1", "precision", "recall", "jaccard", "average_precision", "positive_likelihood_ratio",
    "neg_negative_likelihood_ratio",
}  # fmt: skip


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
        same, notes = False, [note("change.dataset_new")]
        if before:
            same = same_data(before, now)
            failures = failures + target_failures(before, now)
            notes = data_notes(before, now, same)
            fatal = [f"change.{kind}" for kind in allowed(name, "").fail_on]
            failures += [one for one in notes if one.key in fatal]
            notes = [one for one in notes if one.key not in fatal]
        models = []
        for model in now.models | (before.models if before else {}):
            limits = allowed(name, model)
            change = _model_change(model, before, now, same, new.libraries)
            if before and change.old is not None:
                change = replace(change, area=changed_area(model, before, now))
                if same:
                    change = judge_same_data(change, before, now, limits)
                elif change.split == "cv":
                    candidates += falls(name, change, before, now, limits)
                else:
                    change.notes.append(note("change.no_folds"))
                    change.failures.extend(headline_failures(change, limits))
            change.failures.extend(_below_floors(now.models.get(model), limits))
            models.append(change)
        datasets.append(DatasetChange(name, same, failures, notes, models))
    changes = {(d.dataset, m.model): m for d in datasets for m in d.models}
    for fall in real_falls(candidates):
        changes[fall.dataset, fall.model].failures.append(fall.failure)
    return Comparison(datasets, differences("library", old.libraries, new.libraries))


def _model_change(
    model: str, old: DatasetState | None, new: DatasetState, same: bool, libraries: dict[str, str]
) -> ModelChange:
    """What differs, before any tolerance is applied."""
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
        return ModelChange(model, notes=[note("change.never_worked")], works=False)
    if before is None or old is None or not worked:
        metric, split = new.choices.metric, _own_split(now)
        score = _scores(now, split).get(metric)
        return ModelChange(model, metric, split, None, score, notes=[note("change.new")])
    split = "cv" if not same and before.cv and now.cv else _own_split(now)
    if not (before.test or before.cv):  # a table too small to hold any row out
        split = "train"
    was, is_now = _scores(before, split), _scores(now, split)
    shared = [name for name in _comparable_metrics(old, new) if name in was and name in is_now]
    if not shared:
        return ModelChange(model, failures=[note("change.no_scores")], notes=notes)
    change = ModelChange(model, shared[0], split, was[shared[0]], is_now[shared[0]], notes=notes)
    if before.rules and now.rules and set(before.rules) != set(now.rules):
        change.notes.append(note("change.rules"))
        change.rules_removed.extend(rule for rule in before.rules if rule not in now.rules)
        change.rules_added.extend(rule for rule in now.rules if rule not in before.rules)
    return change


def _comparable_metrics(old: DatasetState, new: DatasetState) -> list[str]:
    """In order of preference. F1 of one class says nothing about F1 of the other."""
    metrics = [new.choices.metric, old.choices.metric, "balanced_accuracy"]
    if old.choices.positive == new.choices.positive:
        return metrics
    return [metric for metric in metrics if metric not in _ABOUT_THE_POSITIVE_CLASS]


def _own_split(state: ModelState) -> ScoredOn:
    return "test" if state.test else "cv"


def _scores(state: ModelState, split: ScoredOn) -> dict[str, float]:
    means = {metric: spread.mean for metric, spread in state.cv.items()}
    return {"test": state.test, "cv": means, "train": state.train}[split]


def _below_floors(state: ModelState | None, allowed: Tolerances) -> list[Note]:
    if state is None or state.status != "ok":
        return []
    scores, failures = _scores(state, _own_split(state)), []
    for metric, floor in allowed.floors.items():
        if metric not in scores:
            failures.append(note("change.floor_unmeasured", metric=metric))
        elif signed(metric, scores[metric] - floor) < 0:
            failures.append(note("change.floor", metric=metric, new=scores[metric], limit=floor))
    return failures
