"""Fits a recipe on some rows. Whatever is learned or chosen, is so from those rows alone."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from statistics import fmean, pstdev
from typing import Any

import numpy as np

from reportgen.config.schema import Tuning
from reportgen.data.dataset import Dataset
from reportgen.data.splits import inner_folds
from reportgen.learn.adoption import adopt
from reportgen.learn.construction import construct_seeded
from reportgen.learn.descriptions import shown
from reportgen.learn.encoder import category_limit, fit_encoder
from reportgen.learn.fitted import Fitted, core_of
from reportgen.learn.metrics import score
from reportgen.learn.networks import after_each_epoch, has_epochs
from reportgen.learn.recipes import Recipe
from reportgen.learn.thresholds import best_threshold
from reportgen.records.base import Array
from reportgen.records.scores import Search, signed

INNER_FOLDS = 5

Watcher = Callable[[Fitted], None]


@dataclass(frozen=True)
class Trainer:
    dataset: Dataset
    metric: str
    scale: bool
    seed: int
    tick: Callable[[], None]  # called as each fit starts, to restart the clock of `timeout`

    def fit(
        self, recipe: Recipe, rows: Array, watcher: Watcher | None = None
    ) -> tuple[Fitted, Search | None]:
        search = None
        if recipe.prefitted is not None:
            fitted = adopt(recipe.prefitted, self.dataset)
        else:
            if recipe.search:
                search = self._search(recipe, rows)
                recipe = settled(recipe, search)
            fitted = self._fit_once(recipe, recipe.params, rows, watcher)
        if recipe.threshold is not None and fitted.positive is not None:
            if not (fitted.has_probability or fitted.has_decision):
                raise ValueError("a threshold needs a probability or a decision function")
            threshold = recipe.threshold
            if isinstance(threshold, Tuning):
                threshold = self._tune(recipe, threshold, rows)
            elif fitted.has_probability and not 0 <= threshold <= 1:
                raise ValueError("a threshold on a probability must lie between 0 and 1")
            fitted = replace(fitted, threshold=threshold)
        self.tick()
        return fitted, search

    def headline(self, fitted: Fitted, rows: Array) -> float | None:
        data = self.dataset
        scores = score([self.metric], data.y[rows], fitted.respond(data.X[rows]), data.card)
        return scores.get(self.metric)

    def _fit_once(
        self, recipe: Recipe, params: dict[str, Any], rows: Array, watcher: Watcher | None = None
    ) -> Fitted:
        self.tick()
        data = self.dataset
        X, y = data.X[rows], data.y[rows]
        seen = np.flatnonzero(np.bincount(y))
        # In scikit-learn's order of labels, which decides ties and starting weights.
        target_classes = seen[np.argsort(data.labels[seen])]
        targets = np.arange(len(seen)) if recipe.takes_codes else data.labels[target_classes]
        position = np.zeros(len(data.labels), np.intp)
        position[target_classes] = np.arange(len(seen))
        target_of = dict(zip(target_classes.tolist(), targets.tolist(), strict=True))
        estimator = self._make(recipe, params, target_of)
        limit = category_limit(data.columns, len(data.train))
        fitted = Fitted(
            estimator,
            data.columns,
            data.card.classes,
            targets,
            target_classes,
            None if recipe.takes_frame else fit_encoder(X, data.columns, self.scale, limit),
            [column.name for column in data.columns] if recipe.takes_frame else None,
            data.card.positive,
        )
        X, core = fitted.inputs(X), core_of(estimator)
        with ExitStack() as stack:
            if watcher and has_epochs(core):
                stack.enter_context(after_each_epoch(core, lambda: watcher(fitted)))
            estimator.fit(X, targets[position[y]])
        return _in_own_class_order(fitted)

    def _make(self, recipe: Recipe, params: dict[str, Any], target_of: dict[int, Any]) -> Any:
        assert recipe.make is not None
        weights = {
            key: self._by_target(value, target_of)
            for key, value in params.items()
            if key.endswith("class_weight") and isinstance(value, dict)
        }
        return construct_seeded(recipe.make, params | weights, self.seed)

    def _by_target(self, weights: dict[Any, Any], target_of: dict[int, Any]) -> dict[Any, Any]:
        """Users write class weights by label, while the model may be fitted on class numbers."""
        translated = {}
        for label, weight in weights.items():
            index = self.dataset.class_named(label)
            if index is None:
                raise ValueError(f"class_weight names {label}, which is not one of the classes")
            if index in target_of:
                translated[target_of[index]] = weight
        return translated

    def _inner(self, rows: Array) -> list[tuple[Array, Array]]:
        folds = inner_folds(self.dataset, rows, INNER_FOLDS, self.seed)
        if not folds:
            raise ValueError("there are too few rows to choose by cross-validation")
        return [(rows[fit], rows[validate]) for fit, validate in folds]

    def _search(self, recipe: Recipe, rows: Array) -> Search:
        folds = self._inner(rows)
        results: list[list[float]] = []
        failure: Exception = ValueError(f"the model cannot be scored by {self.metric}")
        for candidate in recipe.search:
            params = recipe.params | candidate
            try:
                found = [self.headline(self._fit_once(recipe, params, a), b) for a, b in folds]
            except Exception as error:  # as in GridSearchCV, the other candidates still compete
                failure, found = error, []
            results.append([value for value in found if value is not None])
        usable = [index for index, values in enumerate(results) if values]
        if not usable:
            raise failure
        return Search(
            [{key: shown(value) for key, value in one.items()} for one in recipe.search],
            [fmean(values) if values else None for values in results],
            [pstdev(values) if values else 0.0 for values in results],
            max(usable, key=lambda index: signed(self.metric, fmean(results[index]))),
        )

    def _tune(self, recipe: Recipe, aim: Tuning, rows: Array) -> float:
        """The threshold that does best on the inner folds' held-out confidences."""
        data, folds = self.dataset, self._inner(rows)
        positive = data.card.positive or 0
        truth = np.concatenate([data.y[validate] for _, validate in folds])
        answers = [self._fit_once(recipe, recipe.params, a).respond(data.X[b]) for a, b in folds]
        confidence = np.concatenate([np.asarray(one.confidence)[:, positive] for one in answers])
        return best_threshold(aim, truth, confidence, data.card)


def settled(recipe: Recipe, search: Search | None) -> Recipe:
    """The recipe with the parameters that its search chose."""
    if search is None:
        return recipe
    return replace(recipe, params=recipe.params | recipe.search[search.chosen], search=[])


def _in_own_class_order(fitted: Fitted) -> Fitted:
    """A user's class may order its `classes_`, and so its score columns, as it likes."""
    own = np.asarray(getattr(fitted.estimator, "classes_", [])).tolist()
    given = fitted.targets.tolist()
    if own == given or set(own) != set(given):
        return fitted
    order = [given.index(label) for label in own]
    return replace(
        fitted, targets=fitted.targets[order], target_classes=fitted.target_classes[order]
    )
