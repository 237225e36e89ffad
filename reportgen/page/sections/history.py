"""Each model's score over past builds, with what changed between them."""

from itertools import pairwise

from reportgen.draw.svg import Svg
from reportgen.page.desk import Desk
from reportgen.page.studio import Order
from reportgen.records.results import DatasetResult
from reportgen.records.snapshot import DatasetState, Snapshot


def show(desk: Desk, dataset: DatasetResult, records: list[Snapshot]) -> Order[Svg] | None:
    """`records` ends with today's."""
    t, metric = desk.words, dataset.metric
    records = [record for record in records if dataset.name in record.datasets]
    if len(records) < 2:
        return None
    states = [record.datasets[dataset.name] for record in records]
    split = "cv" if dataset.card.folds else "test" if dataset.card.test_rows else None
    if split is None:
        return None
    series = {
        t.model(model.name): [_score(state, model.name, metric, split) for state in states]
        for model in dataset.models
    }
    marks: dict[str, list[object]] = {
        "data": [state.fingerprint for state in states],
        "settings": [(s.settings, {n: m.settings for n, m in s.models.items()}) for s in states],
        "libraries": [record.libraries for record in records],
    }
    events = {
        t(f"history.{kind}"): [at for at, (a, b) in enumerate(pairwise(values), 1) if a != b]
        for kind, values in marks.items()
    }
    days = [record.created[:10] for record in records]
    label = t("history.axis", metric=t.metric(metric), split=t(f"split.{split}"))
    return desk.figure([dataset.name, "history"], "charts.trend", days, series, events, label)


def _score(state: DatasetState, model: str, metric: str, split: str) -> float | None:
    stored = state.models.get(model)
    if stored is None:
        return None
    if split == "test":
        return stored.test.get(metric)
    return stored.cv[metric].mean if metric in stored.cv else None
