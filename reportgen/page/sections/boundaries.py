"""The grid: the data alone, then one panel per model."""

from dataclasses import dataclass

from reportgen.draw.sheet import Layer
from reportgen.page.desk import Desk, Stack
from reportgen.page.words import Words
from reportgen.records.plane import Panel
from reportgen.records.results import DatasetResult, ModelResult


@dataclass(frozen=True)
class Row:
    data: Stack
    panels: dict[str, Stack]  # a failed model has none


def show(desk: Desk, dataset: DatasetResult) -> Row:
    t, panels = desk.words, {}
    data = desk.stack(["data"], dataset, 0, [dataset.name, t("boundaries.data_alone")])
    for model in dataset.models:
        if panel := model.fit.panel:
            layers: list[Layer] = [regions(desk, dataset, panel), ("layers.rings", (panel.wrong,))]
            title = [t.model(model.name), *panel_title(t, model, panel)]
            panels[model.name] = desk.stack([model.name], dataset, panel.view, title, layers)
    return Row(data, panels)


def regions(desk: Desk, dataset: DatasetResult, panel: Panel) -> Layer:
    return "layers.regions", (panel.regions, desk.colours(dataset))


def panel_title(t: Words, model: ModelResult, panel: Panel) -> list[str]:
    """The accuracy of the model in the picture, then how that model relates to the scored one."""

    def accuracies(test: float | None, train: float) -> str:
        return t("boundaries.train" if test is None else "boundaries.both", test=test, train=train)

    own = accuracies(panel.test_accuracy, panel.train_accuracy)
    if panel.kind == "exact":
        return [own]
    if panel.kind == "slice":
        return [own, t("boundaries.slice", agreement=panel.agreement)]
    full = accuracies(model.fit.test.get("accuracy"), model.fit.train["accuracy"])
    return [t("boundaries.stand_in", scores=own), t("boundaries.full", scores=full)]
