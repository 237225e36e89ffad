"""Gini and entropy: in theory, then on each dataset."""

from dataclasses import dataclass
from statistics import fmean

from reportgen.draw.svg import Svg
from reportgen.judge.verdict import ALPHA
from reportgen.page.desk import Desk
from reportgen.page.studio import Order
from reportgen.page.words import Words
from reportgen.records.results import DatasetResult
from reportgen.records.scores import signed
from reportgen.records.trees import Condition, Impurity

_LEGEND_CLASSES = 10


@dataclass(frozen=True)
class Shown:
    gains: Order[Svg] | None
    sentences: list[str]


def theory(desk: Desk) -> Order[Svg]:
    t = desk.words
    legend = [t(f"impurity.{name}") for name in ("gini", "entropy", "half_entropy", "error")]
    return desk.figure(
        ["impurity"], "impurity.theory", legend, [t("impurity.p"), t("impurity.axis")]
    )


def show(desk: Desk, dataset: DatasetResult) -> Shown | None:
    t, found = desk.words, dataset.impurity
    if found is None:
        return None
    figure, sentences = None, []
    if curve := found.curve:
        classes = dataset.card.classes
        legend = [t("impurity.gini"), t("impurity.entropy")]
        legend += classes if len(classes) <= _LEGEND_CLASSES else []
        figure = desk.figure(
            [dataset.name, "gain"],
            "impurity.gains",
            curve,
            desk.colours(dataset),
            legend,
            t("impurity.gain"),
            t("rule.missing"),
        )
        gini, entropy = (
            t.condition(
                Condition(curve.column.name, "=" if curve.column.is_categorical else "≤", [text])
            )
            for text in curve.choice_texts.values()
        )
        key = "impurity.same_cut" if gini == entropy else "impurity.other_cut"
        sentences.append(t(key, gini=gini, entropy=entropy))
    sentences += [_fork(t, found), _preference(t, found, dataset.metric)]
    if found.rows < dataset.card.train_rows:
        sentences.append(t("impurity.sampled", rows=found.rows))
    return Shown(figure, sentences)


def _fork(t: Words, found: Impurity) -> str:
    depth = found.max_depth
    trees = t("impurity.full_trees") if depth is None else t("impurity.limited_trees", depth=depth)
    if found.fork is None:
        return t("impurity.same_trees", trees=trees)
    gini, entropy = (
        t("impurity.asks", condition=t.condition(question)) if question else t("impurity.stops")
        for question in (found.fork.gini, found.fork.entropy)
    )
    key = "impurity.fork" if found.fork.path else "impurity.fork_at_root"
    return t(key, trees=trees, path=t.conditions(found.fork.path), gini=gini, entropy=entropy)


def _preference(t: Words, found: Impurity, metric: str) -> str:
    if found.p_value is None:
        return t("impurity.no_cv")
    gini, entropy = map(fmean, found.fold_scores.values())
    if abs(gini - entropy) < 1e-12:
        return t("impurity.cv_tie", metric=metric, gini=gini)
    winner = t("impurity.to_gini" if signed(metric, gini - entropy) > 0 else "impurity.to_entropy")
    key = "impurity.cv_clear" if found.p_value < ALPHA else "impurity.cv_unclear"
    return t(key, winner=winner, metric=metric, gini=gini, entropy=entropy)
