"""Finds mistakes in a model's type and parameters without fitting it."""

import copy
import inspect
from collections.abc import Callable
from typing import Any

from sklearn import base
from sklearn.utils._param_validation import (
    InvalidParameterError,
    StrOptions,
    make_constraint,
    validate_parameter_constraints,
)

from reportgen.errors import KeyPath, SettingError, did_you_mean
from reportgen.learn.fitted import core_of

_OTHER_KINDS = (base.RegressorMixin, base.ClusterMixin, base.OutlierMixin, base.DensityMixin)


def require_classifier(target: Any, name: str, *key: str) -> None:
    """Works on a class too, so that nothing is called before it is known to be a classifier."""
    kind = target if inspect.isclass(target) else type(core_of(target))
    if not all(callable(getattr(target, method, None)) for method in ("fit", "predict")):
        hint = " Name a function under `build`." if inspect.isfunction(target) else ""
        raise SettingError(f"{name} is not a classifier: it lacks `fit` or `predict`.{hint}", *key)
    if issubclass(kind, _OTHER_KINDS):
        raise SettingError(f"{name} is not a classifier: it does not predict classes.", *key)


def named_parameters(function: Callable[..., Any]) -> list[str] | None:
    """None when it takes any keyword."""
    parameters = inspect.signature(function).parameters.values()
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        return None
    return [parameter.name for parameter in parameters]


def parameter_mistakes(
    make: Callable[..., Any], params: dict[str, Any], grids: dict[str, dict[str, list[Any]]]
) -> list[SettingError]:
    given: list[tuple[KeyPath, str, Any]] = [(("params", k), k, v) for k, v in params.items()]
    for section, grid in grids.items():
        given += [((section, k), k, value) for k, values in grid.items() for value in values]
    try:
        known, is_open = _known_names(make, params)
    except Exception as error:
        return [_cannot_make(error)]
    mistakes, usable = [], dict[str, Any]()
    for key, name, value in given:
        hint = "" if name in known else did_you_mean(name, known)
        if name in known or (is_open and "Did you" not in hint):
            usable[name] = usable.get(name, value)
        else:
            mistakes.append(SettingError(f"the model has no parameter '{name}'.{hint}", *key))
    try:
        example = make(**copy.deepcopy(usable))
    except Exception as error:
        return mistakes or [_cannot_make(error)]
    for key, name, value in given:
        if name in usable and (message := _value_mistake(example, name, value)):
            mistakes.append(SettingError(message, *key))
    return mistakes


def _cannot_make(error: Exception) -> SettingError:
    return SettingError(f"the model cannot be made: {type(error).__name__}: {error}", "params")


def _known_names(make: Callable[..., Any], params: dict[str, Any]) -> tuple[list[str], bool]:
    """The parameter names, and whether the model also takes names that it does not list."""
    source: Any = make if inspect.isclass(make) else getattr(make, "args", [make])[0]
    names: list[str] | None = []
    if inspect.isclass(source) or inspect.isfunction(source):
        names = named_parameters(source)
    if names is not None and inspect.isclass(make):
        return names, False
    example = make(**{k: v for k, v in params.items() if names is None or k in names})
    listed = list(example.get_params()) if hasattr(example, "get_params") else []
    if names is None and inspect.isclass(make):  # only what the class itself declares
        listed = list(source().get_params()) if _has_no_required(make) and listed else []
    return [*(names or []), *listed], names is None


def _has_no_required(kind: type) -> bool:
    try:
        inspect.signature(kind).bind()
    except TypeError:
        return False
    return True


def _value_mistake(example: Any, name: str, value: Any) -> str:
    """Asks the constraints that scikit-learn itself applies at the start of `fit`."""
    prefix, _, own = name.rpartition("__")
    owner = example.get_params().get(prefix) if prefix else example
    constraints = getattr(owner, "_parameter_constraints", {})
    try:
        validate_parameter_constraints(constraints, {own: value}, type(owner).__name__)
    except InvalidParameterError:
        return _allowed(own, value, constraints[own])
    return ""


def _allowed(name: str, value: Any, constraints: list[Any]) -> str:
    public = [one for one in map(make_constraint, constraints) if not one.hidden]
    words = sorted(word for one in public if isinstance(one, StrOptions) for word in one.options)
    kinds = [*map(repr, words), *(str(one) for one in public if not isinstance(one, StrOptions))]
    hint = did_you_mean(value, words) if isinstance(value, str) else ""
    return f"{name} cannot be {value!r}. It must be {' or '.join(kinds)}." + (
        hint if "Did you" in hint else ""
    )
