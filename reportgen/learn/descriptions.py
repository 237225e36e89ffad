"""How a model is described on the page and in the baseline."""

import inspect
import re
from typing import Any

from reportgen.config.schema import ModelSpec, Tuning
from reportgen.learn import catalogue
from reportgen.learn.construction import parts_of
from reportgen.learn.fitted import core_of
from reportgen.records.privacy import without_paths
from reportgen.records.results import ModelInfo


def shown(value: Any) -> str:
    """A parameter's value as text that is the same in every run."""
    if inspect.isroutine(value) or inspect.isclass(value):
        return str(value.__name__)
    text = " ".join(str(value).split())
    return without_paths(re.sub(r" at 0x[0-9a-fA-F]+", "", text))[:200]


def describe(
    name: str, entry: str, spec: ModelSpec, estimator: Any, settings: dict[str, str]
) -> ModelInfo:
    core = core_of(estimator)
    algorithm = catalogue.algorithm_of(core)
    if isinstance(spec.threshold, Tuning):
        settings = settings | {"threshold": shown(spec.threshold.model_dump(exclude_none=True))}
    elif spec.threshold is not None:
        settings = settings | {"threshold": f"{spec.threshold:g}"}
    simplicity, prefitted = catalogue.simplicity(algorithm), spec.file is not None
    return ModelInfo(name, entry, algorithm, type(core).__name__, settings, simplicity, prefitted)


def packages_of(estimator: Any) -> tuple[str, ...]:
    roots = (type(part).__module__.partition(".")[0] for part in parts_of(estimator).values())
    return tuple(dict.fromkeys(roots))


def changed_parameters(estimator: Any) -> dict[str, str]:
    """For a model that arrives ready-made: the plain settings that differ from their defaults."""
    changed = {}
    for prefix, part in parts_of(estimator).items():
        for name, parameter in inspect.signature(type(part)).parameters.items():
            value = getattr(part, name, parameter.default)
            if isinstance(value, str | int | float) and shown(value) != shown(parameter.default):
                changed[prefix + name] = shown(value)
    return changed
