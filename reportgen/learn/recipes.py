"""From a config's entry to checked instructions for making a model."""

import copy
import inspect
import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from sklearn.base import clone
from sklearn.pipeline import Pipeline

from reportgen.config import limits
from reportgen.config.schema import ModelSpec, Tuning
from reportgen.errors import SettingError, SettingErrors, UserError, did_you_mean
from reportgen.learn import catalogue, checks
from reportgen.learn.fitted import core_of
from reportgen.learn.imports import find, load_module
from reportgen.learn.metrics import checked_metric
from reportgen.learn.saved import load_model
from reportgen.records.privacy import without_paths
from reportgen.records.results import ModelInfo


@dataclass(frozen=True)
class Recipe:
    info: ModelInfo
    make: Callable[..., Any] | None = None  # from parameters to an unfitted model
    params: dict[str, Any] = field(default_factory=dict)
    search: list[dict[str, Any]] = field(default_factory=list)
    threshold: float | Tuning | None = None
    takes_frame: bool = False  # it brings its own preprocessing
    takes_codes: bool = False  # it is fitted on class numbers, not on the labels themselves
    packages: tuple[str, ...] = ()
    sweep_position: int = 0
    prefitted: Any = None
    problem: str = ""  # under `check`: why a model of the baseline cannot be made today


def recipes_for(name: str, spec: ModelSpec, folder: Path) -> list[Recipe]:
    """One recipe, or one per value of a sweep. Raises every mistake of the entry at once."""
    if spec.file is not None:
        return [_prefitted(name, spec, folder / Path(spec.file).expanduser())]
    for key, limit in (("sweep", limits.MODELS), ("search", limits.SEARCH_CANDIDATES)):
        if math.prod(map(len, getattr(spec, key).values())) > limit:
            raise SettingError(f"over the limit of {limit:,} combinations", key)
    make, fixed = _maker(spec)
    params = fixed | _with_estimators(spec.params, "params")
    grids = {key: _with_estimators(getattr(spec, key), key) for key in ("search", "sweep")}
    mistakes = checks.parameter_mistakes(make, params, grids)
    if isinstance(spec.threshold, Tuning) and spec.threshold.metric:
        try:
            checked_metric(spec.threshold.metric, 2, "threshold", "metric")
        except SettingError as error:
            mistakes.append(error)
    if mistakes:
        raise SettingErrors(mistakes)
    search = _combinations(grids["search"]) if spec.search else []
    return [
        replace(_recipe(name, spec, make, params | swept, swept, search), sweep_position=position)
        for position, swept in enumerate(_combinations(grids["sweep"]))
    ]


def broken_recipe(name: str, entry: str, problem: str) -> Recipe:
    info = ModelInfo(name, entry, catalogue.OTHER, "", {}, catalogue.simplicity(catalogue.OTHER))
    return Recipe(info, problem=problem)


def shown(value: Any) -> str:
    """A parameter's value for the page and the baseline: the same text in every run."""
    if inspect.isroutine(value) or inspect.isclass(value):
        return str(value.__name__)
    text = " ".join(str(value).split())
    return without_paths(re.sub(r" at 0x[0-9a-fA-F]+", "", text))[:200]


def _combinations(grid: dict[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def _maker(spec: ModelSpec) -> tuple[Callable[..., Any], dict[str, Any]]:
    if spec.build is not None:
        function = find(spec.build, "build")
        if not inspect.isfunction(function):
            raise SettingError(f"{spec.build} is not a function written in Python", "build")
        if spec.type != "keras":
            return partial(_built, function), {}
        from reportgen.learn.networks import keras_maker

        load_module("keras", "type")
        return keras_maker(function), {}
    target, fixed = spec.type, {}
    if isinstance(target, str):
        if target in catalogue.ALGORITHMS:
            algorithm = catalogue.ALGORITHMS[target]
            target, fixed = algorithm.path, algorithm.params
        elif "." not in target:
            hint = did_you_mean(target, [*catalogue.ALGORITHMS, "keras"])
            raise SettingError(f"unknown model type '{target}'.{hint}", "type")
        target = find(target, "type")
    checks.require_classifier(target, shown(spec.type), "type")
    return (target if inspect.isclass(target) else partial(_cloned, target)), fixed


def _cloned(prototype: Any, /, **params: Any) -> Any:
    model = clone(prototype, safe=False)
    return model.set_params(**params) if params else model


def _built(function: Callable[..., Any], /, **params: Any) -> Any:
    """The function gets the parameters that it names; the rest are set on what it returns."""
    named = checks.named_parameters(function)
    own = {key: value for key, value in params.items() if named is None or key in named}
    model = function(**own)
    rest = {key: value for key, value in params.items() if key not in own}
    return model.set_params(**rest) if rest else model


def _with_estimators(value: Any, *key: str | int) -> Any:
    """Turn each nested `{type: ..., params: ...}` into the estimator or transformer it names."""
    if isinstance(value, list):
        return [_with_estimators(item, *key, index) for index, item in enumerate(value)]
    if not isinstance(value, dict):
        return value
    inner = {name: _with_estimators(item, *key, name) for name, item in value.items()}
    kind = value.get("type")
    if len(key) < 2 or not isinstance(kind, str) or not value.keys() <= {"type", "params"}:
        return inner
    algorithm = catalogue.ALGORITHMS.get(kind)
    target = find(algorithm.path if algorithm else kind, *key, "type")
    if not (inspect.isclass(target) and hasattr(target, "fit") and hasattr(target, "get_params")):
        raise SettingError(f"{kind} is not a scikit-learn estimator class", *key, "type")
    params = (algorithm.params if algorithm else {}) | inner.get("params", {})
    if mistakes := checks.parameter_mistakes(target, params, {}):
        raise SettingErrors([SettingError(str(one), *key, *one.key) for one in mistakes])
    return target(**params)


def _recipe(
    entry: str,
    spec: ModelSpec,
    make: Callable[..., Any],
    params: dict[str, Any],
    swept: dict[str, Any],
    search: list[dict[str, Any]],
) -> Recipe:
    example = make(**copy.deepcopy(params | (search[0] if search else {})))
    checks.require_classifier(example, spec.build or shown(spec.type), "build")
    suffix = ", ".join(f"{key}={shown(value)}" for key, value in swept.items())
    settings = {key: shown(value) for key, value in params.items()}
    if not inspect.isclass(make):
        settings = _changed_parameters(example) | settings
    settings |= {f"search.{key}": shown(values) for key, values in spec.search.items()}
    info = _info(f"{entry} ({suffix})" if swept else entry, entry, spec, example, settings)
    packages = _packages(example)
    return Recipe(
        info,
        make,
        params,
        search,
        spec.threshold,
        takes_frame=isinstance(getattr(example, "estimator", example), Pipeline),
        takes_codes=spec.type in [*catalogue.ALGORITHMS, "keras"] or "xgboost" in packages,
        packages=(*packages, *(("keras", "jax") if spec.type == "keras" else ())),
    )


def _prefitted(name: str, spec: ModelSpec, path: Path) -> Recipe:
    try:
        model = load_model(path, spec.trusted, "`trusted: true`")
    except UserError as error:
        raise SettingError(str(error), "file") from error
    estimator = model["estimator"] if isinstance(model, dict) else model
    info = replace(_info(name, name, spec, estimator, {"file": path.name}), prefitted=True)
    return Recipe(info, threshold=spec.threshold, packages=_packages(estimator), prefitted=model)


def _info(
    name: str, entry: str, spec: ModelSpec, estimator: Any, settings: dict[str, str]
) -> ModelInfo:
    core = core_of(estimator)
    algorithm = catalogue.algorithm_of(core)
    if spec.threshold is not None:
        tuned = isinstance(spec.threshold, Tuning)
        aim = spec.model_dump(include={"threshold"}, exclude_none=True)["threshold"]
        settings = settings | {"threshold": shown(aim) if tuned else f"{aim:g}"}
    return ModelInfo(
        name, entry, algorithm, type(core).__name__, settings, catalogue.simplicity(algorithm)
    )


def _parts(estimator: Any) -> dict[str, Any]:
    """The estimator and those nested in it, by parameter prefix."""
    nested = estimator.get_params() if hasattr(estimator, "get_params") else {}
    inner = {f"{key}__": part for key, part in nested.items() if hasattr(part, "get_params")}
    return {"": estimator} | {key: part for key, part in inner.items() if not inspect.isclass(part)}


def _packages(estimator: Any) -> tuple[str, ...]:
    roots = (type(part).__module__.partition(".")[0] for part in _parts(estimator).values())
    return tuple(dict.fromkeys(roots))


def _changed_parameters(estimator: Any) -> dict[str, str]:
    """For a model that arrives ready-made: the plain settings that differ from their defaults."""
    changed = {}
    for prefix, part in _parts(estimator).items():
        for name, parameter in inspect.signature(type(part)).parameters.items():
            value = getattr(part, name, parameter.default)
            if isinstance(value, str | int | float) and shown(value) != shown(parameter.default):
                changed[prefix + name] = shown(value)
    return changed
