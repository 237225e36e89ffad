"""The work that runs in a worker. A fitted model stays here; records go back."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from reportgen.data.dataset import Dataset
from reportgen.explain import geometry
from reportgen.explain.cases import answer_cases
from reportgen.explain.epochs import EpochLog
from reportgen.explain.importance import permutation_importance
from reportgen.explain.impurity import compare_criteria
from reportgen.explain.panels import Picture, choose_picture, measure_panel
from reportgen.explain.planes import Plane
from reportgen.explain.trees import describe_tree
from reportgen.learn.diagnostics import held_out, interval
from reportgen.learn.fitting import Trainer, settled
from reportgen.learn.metrics import confusion_matrix, score
from reportgen.learn.recipes import Recipe
from reportgen.learn.saved import dump_model
from reportgen.records.base import Array, Note, note
from reportgen.records.closeups import Closeups
from reportgen.records.plane import Field
from reportgen.records.privacy import publishable
from reportgen.records.results import FitResult
from reportgen.records.scores import FoldResult
from reportgen.records.trees import Impurity
from reportgen.run.workers import Worker

T = TypeVar("T")

_LEAST_SECONDS_TO_EXPLAIN = 120
_MOST_WARNINGS = 4


class ModelFailed(Exception):
    """Carries a reason that is fit to publish."""


@dataclass(frozen=True)
class Job:
    """What every task on one dataset shares. All of it goes into the task's cache key."""

    dataset: int
    metrics: tuple[str, ...]  # the headline first
    scale: bool
    seed: int
    timeout: float


@dataclass(frozen=True)
class Wanted:
    """What to measure on the model that is fitted on all training rows."""

    resolution: int
    tree_depth: int | None
    panel: bool
    tree: bool
    curves: bool
    interval: bool
    importance: bool
    closeups: tuple[str, ...]
    explain_cases: bool
    save_as: str | None


def prepare_worker(_scratch: Path) -> None:
    from threadpoolctl import threadpool_limits

    threadpool_limits(1)  # one core each, which also makes results the same for any --jobs
    with suppress(OSError):  # short of memory, Linux should end a worker and not the build
        Path("/proc/self/oom_score_adj").write_text("800")


def fit_folds(
    worker: Worker, job: Job, recipe: Recipe, folds: list[int], importance: bool
) -> list[FoldResult]:
    trainer, _ = _trainer(worker, job)
    data, results = trainer.dataset, []
    stands_in_for_test = not len(data.test)
    for index in folds:
        fit, validate = data.folds[index]
        with _as_model_code(data) as caught:
            fitted, _ = trainer.fit(recipe, fit)
            answers, truth = fitted.respond(data.X[validate]), data.y[validate]
            ranked = None
            if importance and stands_in_for_test and index == 0:
                worker.allow(max(job.timeout, _LEAST_SECONDS_TO_EXPLAIN))
                ranked = permutation_importance(trainer, fitted, validate)
        confusion = confusion_matrix(truth, answers.labels, len(data.card.classes))
        results.append(
            FoldResult(
                score(job.metrics, truth, answers, data.card),
                np.diag(confusion).tolist(),
                confusion.sum(axis=1).tolist(),
                answers if stands_in_for_test and index < data.card.folds else None,
                ranked,
                caught,
            )
        )
    return results


def fit_and_explain(worker: Worker, job: Job, recipe: Recipe, wanted: Wanted) -> FitResult:
    trainer, planes = _trainer(worker, job)
    data, card = trainer.dataset, trainer.dataset.card
    log = EpochLog(data, planes[0] if planes else None) if "epochs" in wanted.closeups else None
    with _as_model_code(data) as caught:
        fitted, search = trainer.fit(recipe, data.train, log.watch_scored if log else None)
        answers = fitted.respond(data.X)
        cases = answer_cases(fitted, data, None, explained=False)
    if recipe.threshold is not None and card.positive is None:
        caught.append(note("model.threshold_unused"))
    result = FitResult(
        score(job.metrics, data.y[data.train], answers.take(data.train), card),
        search=search,
        threshold=fitted.threshold,
        has_probability=fitted.has_probability,
        cases=cases,
        warnings=caught,
    )

    def extra(part: str, measure: Callable[[], T]) -> T | None:
        """A picture that cannot be made does not cost the model its scores."""
        worker.allow(max(job.timeout, _LEAST_SECONDS_TO_EXPLAIN))
        try:
            with _as_model_code(data):
                return measure()
        except ModelFailed as error:
            caught.append(note(f"model.no_{part}", reason=str(error)))
            return None

    if len(data.test):
        truth, tested = data.y[data.test], answers.take(data.test)
        result = replace(
            result,
            test=score(job.metrics, truth, tested, card),
            held_out=held_out(truth, tested, card, wanted.curves),
            interval=interval(job.metrics[0], truth, tested, card) if wanted.interval else None,
        )
        if wanted.importance:
            ranked = extra("importance", lambda: permutation_importance(trainer, fitted, data.test))
            result = replace(result, importance=ranked)
    picture = None
    if wanted.panel:
        watcher, chosen = log.watch_stand_in if log else None, settled(recipe, search)
        picture = extra("panel", lambda: choose_picture(trainer, chosen, fitted, planes, watcher))
    if seen := picture:
        drawn = extra(
            "panel", lambda: measure_panel(seen, trainer, answers.labels, wanted.resolution)
        )
        if drawn:
            panel, field = drawn
            close = extra("closeup", lambda: _closeups(seen, field, log, data.y, recipe, wanted))
            result = replace(result, panel=panel, closeups=close or Closeups())
    if wanted.tree:
        tree = extra("tree", lambda: describe_tree(fitted, data, wanted.tree_depth))
        result = replace(result, tree=tree)
    if wanted.explain_cases and cases:
        explained = extra("closeup", lambda: answer_cases(fitted, data, picture, explained=True))
        result = replace(result, cases=explained or cases)
    if wanted.save_as and recipe.prefitted is None:
        saved = extra("file", lambda: dump_model(fitted, str(wanted.save_as), recipe.own_modules))
        result = replace(result, saved=saved)
    return result


def weigh_criteria(worker: Worker, job: Job, params: dict[str, Any]) -> Impurity:
    trainer, _ = _trainer(worker, job)
    with _as_model_code(trainer.dataset):
        return compare_criteria(trainer, params)


def _closeups(
    picture: Picture,
    field: Field | None,
    log: EpochLog | None,
    y: Array,
    recipe: Recipe,
    wanted: Wanted,
) -> Closeups:
    kinds, surface = wanted.closeups, picture.surface
    knows_its_rows = recipe.prefitted is None
    return Closeups(
        field if {"contours", "surface", "margin"} & set(kinds) else None,
        geometry.linear(surface) if "linear" in kinds else None,
        geometry.margin(picture, y) if "margin" in kinds and knows_its_rows else None,
        log.curves if log else None,
        log.snapshots if log else {},
        geometry.single_trees(surface) if "forest" in kinds else [],
    )


def _trainer(worker: Worker, job: Job) -> tuple[Trainer, list[Plane]]:
    dataset, planes = worker.shared[job.dataset]
    trainer = Trainer(
        dataset, job.metrics[0], job.scale, job.seed, lambda: worker.allow(job.timeout)
    )
    return trainer, planes


@contextmanager
def _as_model_code(dataset: Dataset) -> Iterator[list[Note]]:
    """Collects a model's warnings, and turns whatever it raises into a publishable reason."""

    def told(kind: type, message: object) -> str:
        values = {value for column in dataset.columns for value in column.categories}
        return f"{kind.__name__}: {publishable(str(message), values)}".removesuffix(": ")

    notes: list[Note] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.resetwarnings()
        warnings.simplefilter("always")
        for developers_only in (DeprecationWarning, ResourceWarning, ImportWarning):
            warnings.simplefilter("ignore", developers_only)
        try:
            yield notes
        except (Exception, SystemExit) as error:
            raise ModelFailed(told(type(error), error)) from None
    distinct = dict.fromkeys((one.category, str(one.message)) for one in caught)
    for kind, message in list(distinct)[:_MOST_WARNINGS]:
        if kind.__name__ == "ConvergenceWarning":
            notes.append(note("model.not_converged"))
        else:
            notes.append(note("model.warning", text=told(kind, message)))
