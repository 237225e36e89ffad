"""The words and figures of each kind of close-up."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import combinations

from reportgen.draw.sheet import Layer
from reportgen.draw.svg import Svg
from reportgen.page.desk import Desk, Stack
from reportgen.page.sections.boundaries import regions
from reportgen.page.studio import Order
from reportgen.records.closeups import Line
from reportgen.records.plane import Panel, View
from reportgen.records.results import DatasetResult, ModelResult


@dataclass
class Block:
    """One close-up of one model."""

    kind: str
    model: ModelResult
    sentences: list[str] = field(default_factory=list)
    pictured: str = ""  # the kind of panel, when it is not the scored model as a whole
    formulas: list[str] = field(default_factory=list)
    stacks: list[tuple[str, Stack]] = field(default_factory=list)  # with captions
    figures: list[tuple[str, Order[Svg]]] = field(default_factory=list)


def make_block(desk: Desk, dataset: DatasetResult, kind: str, model: ModelResult) -> Block:
    block = Block(kind, model)
    if kind != "search" and (panel := model.fit.panel) and panel.kind != "exact":
        block.pictured = panel.kind
    _MAKE[kind](_Maker(desk, dataset, block))
    return block


@dataclass(frozen=True)
class _Maker:
    desk: Desk
    dataset: DatasetResult
    block: Block

    @property
    def panel(self) -> Panel:
        assert self.block.model.fit.panel
        return self.block.model.fit.panel

    @property
    def view(self) -> View:
        return self.dataset.views[self.panel.view]

    def say(self, key: str, **values: object) -> None:
        self.block.sentences.append(self.desk.words(f"closeups.{key}", **values))

    def stack(self, caption: str, under: Layer | None = None, over: Sequence[Layer] = ()) -> None:
        t, model = self.desk.words, self.block.model
        title = [t.model(model.name), caption]
        title += [] if self.panel.kind == "exact" else [t(f"closeups.tag_{self.panel.kind}")]
        layers = [under or regions(self.desk, self.dataset, self.panel)]
        name = [model.name, self.block.kind]
        stack = self.desk.stack(name, self.dataset, self.panel.view, title, layers, over)
        self.block.stacks.append((caption, stack))

    def figure(self, caption: str, drawer: str, *arguments: object) -> None:
        name = [self.dataset.name, self.block.model.name, self.block.kind]
        self.block.figures.append((caption, self.desk.figure(name, drawer, *arguments)))

    def relief(self) -> None:
        t, confidence = self.desk.words, self.block.model.fit.closeups.confidence
        if confidence:
            height = t("closeups.probability" if confidence.is_probability else "closeups.decision")
            names = [self.desk.axis_name(self.view.x), self.desk.axis_name(self.view.y), height]
            colours = self.desk.colours(self.dataset)
            self.figure(
                t("closeups.in_3d"), "relief.surface", self.view, confidence, colours, names
            )

    def equation(self, line: Line) -> str:
        a, b, c = line
        terms = [
            (a, f" × {self.view.x.column.name}"),
            (b, f" × {self.view.y.column.name}"),
            (c, ""),
        ]
        text = " ".join(
            f"{'−' if v < 0 else '+'} {_coefficient(abs(v))}{name}" for v, name in terms
        )
        return text.removeprefix("+ ") if text[0] == "+" else f"−{text[2:]}"


def _coefficient(value: float) -> str:
    return f"{value:.3f}" if 0.01 <= value < 1e5 or value == 0 else f"{value:.3g}"


def _confidence_words(maker: _Maker, kind: str) -> None:
    confidence = maker.block.model.fit.closeups.confidence
    assert confidence
    count = "two" if len(confidence.classes) == 1 else "many"
    measure = "probability" if confidence.is_probability else "decision"
    maker.say(f"{kind}_{measure}_{count}", label=maker.dataset.card.classes[confidence.classes[0]])


def _contours(maker: _Maker) -> None:
    _confidence_words(maker, "contours")
    colours = maker.desk.colours(maker.dataset)
    shade: Layer = ("layers.shade", (maker.panel.regions, colours))
    lines: Layer = ("overlays.contours", (maker.block.model.fit.closeups.confidence, colours))
    maker.stack(maker.desk.words("closeups.contours_caption"), shade, [lines])


def _surface(maker: _Maker) -> None:
    _confidence_words(maker, "surface")
    maker.relief()


def _linear(maker: _Maker) -> None:
    t, linear, classes = (
        maker.desk.words,
        maker.block.model.fit.closeups.linear,
        maker.dataset.card.classes,
    )
    assert linear
    named = [
        (classes[index], line) for index, line in zip(linear.classes, linear.lines, strict=True)
    ]
    if len(named) == 1:
        maker.say("linear_two", label=named[0][0], level=linear.level)
    else:
        maker.say("linear_many")
    for name, line in named:
        maker.block.formulas.append(
            t("closeups.score_of", label=name, formula=maker.equation(line))
        )
    for (first, a), (second, b) in combinations(named if len(named) == 3 else [], 2):
        formula = maker.equation((a[0] - b[0], a[1] - b[1], a[2] - b[2]))
        maker.block.formulas.append(
            t("closeups.tie_of", first=first, second=second, formula=formula)
        )
    lines: Layer = ("overlays.linear", (linear, maker.desk.colours(maker.dataset)))
    maker.stack(t("closeups.linear_caption"), over=[lines])


def _margin(maker: _Maker) -> None:
    t, found = maker.desk.words, maker.block.model.fit.closeups
    margin = found.margin
    assert margin
    if margin.penalised_count is None:
        maker.say("margin_many", support=margin.support_count)
    else:
        maker.say("margin_two", support=margin.support_count, penalised=margin.penalised_count)
        maker.say("margin_width" if margin.width else "margin_curved", width=margin.width)
    maker.stack(
        t("closeups.margin_caption"), over=[("overlays.margin", (margin, found.confidence))]
    )
    if margin.line:
        label = maker.dataset.card.classes[maker.dataset.card.positive or 0]
        formula = maker.equation(margin.line)
        maker.block.formulas.append(t("closeups.score_of", label=label, formula=formula))
        maker.say("margin_plane")
        maker.relief()


def _epochs(maker: _Maker) -> None:
    t, found = maker.desk.words, maker.block.model.fit.closeups
    curves = found.epochs
    assert curves
    maker.say("epochs_text", epochs=len(curves.train_loss))
    legend = [t("split.train"), t("split.test")]
    for metric, series in (
        ("log_loss", [curves.train_loss, curves.test_loss]),
        ("accuracy", [curves.train_accuracy, curves.test_accuracy]),
    ):
        labels = [t("closeups.epoch"), t.metric(metric)]
        maker.figure(
            t("closeups.per_epoch", metric=t.metric(metric)),
            "charts.epochs",
            series,
            labels,
            legend,
        )
    for epoch, then in found.snapshots.items():
        layer: Layer = ("layers.regions", (then, maker.desk.colours(maker.dataset)))
        maker.stack(t("closeups.after_epoch", epoch=epoch), layer)
    maker.stack(t("closeups.finished"))


def _forest(maker: _Maker) -> None:
    t = maker.desk.words
    maker.say("forest_text")
    if maker.block.model.fit.threshold is not None:
        maker.say("forest_threshold")
    for number, single in enumerate(maker.block.model.fit.closeups.single_trees, 1):
        layer: Layer = ("layers.regions", (single, maker.desk.colours(maker.dataset)))
        maker.stack(t("closeups.tree_number", number=number), layer)
    maker.stack(t("closeups.vote"))


def _search(maker: _Maker) -> None:
    t, search = maker.desk.words, maker.block.model.fit.search
    assert search
    maker.say("search_text", count=len(search.candidates), chosen=search.chosen_text)
    label = t.metric(maker.dataset.metric)
    maker.figure(", ".join(search.candidates[0]), "charts.validation_curve", search, label)


_MAKE: dict[str, Callable[[_Maker], None]] = {
    "contours": _contours,
    "surface": _surface,
    "linear": _linear,
    "margin": _margin,
    "epochs": _epochs,
    "forest": _forest,
    "search": _search,
}
