"""Which features matter: a chart for the recommended model, and a table for all."""

from dataclasses import dataclass

from reportgen.draw.svg import Svg
from reportgen.page.desk import Desk
from reportgen.page.studio import Order
from reportgen.records.results import DatasetResult
from reportgen.records.scores import Importance

_FEATURES_SHOWN = 12


@dataclass(frozen=True)
class Shown:
    model: str
    measured: Importance
    figure: Order[Svg]
    features: list[str]
    falls: dict[str, dict[str, float]]  # by model, then feature
    largest: float


def show(desk: Desk, dataset: DatasetResult) -> Shown | None:
    measured = {model.name: one for model in dataset.models if (one := model.fit.importance)}
    if not measured:
        return None
    lead = dataset.verdict.recommended or ""
    lead = lead if lead in measured else next(iter(measured))
    label = desk.words("importance.axis", metric=dataset.metric)
    figure = desk.figure(
        [dataset.name, "importance"], "charts.importance", measured[lead], _FEATURES_SHOWN, label
    )
    falls = {name: dict(zip(one.columns, one.mean, strict=True)) for name, one in measured.items()}
    features = sorted(falls[lead], key=lambda feature: -falls[lead][feature])[:_FEATURES_SHOWN]
    largest = max(max(one.mean) for one in measured.values())
    return Shown(lead, measured[lead], figure, features, falls, max(largest, 1e-9))
