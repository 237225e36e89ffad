"""A diagram of each decision tree, and of one tree of each forest."""

from reportgen.draw.svg import Svg
from reportgen.page.desk import Desk
from reportgen.page.studio import Order
from reportgen.page.words import Words
from reportgen.records.results import DatasetResult
from reportgen.records.trees import Node, Tree


def show(desk: Desk, dataset: DatasetResult) -> dict[str, Order[Svg]]:
    t, colours = desk.words, desk.colours(dataset)
    return {
        model.name: desk.figure(
            [dataset.name, model.name, "tree"],
            "tree.diagram",
            tree,
            [_node_text(t, tree, node, dataset.card.classes) for node in tree.nodes],
            colours,
            [t("trees.yes"), t("trees.no")],
        )
        for model in dataset.models
        if (tree := model.fit.tree)
    }


def _node_text(t: Words, tree: Tree, node: Node, classes: list[str]) -> list[str]:
    impurity = t(f"trees.{'gini' if tree.criterion == 'gini' else 'entropy'}", value=node.impurity)
    rows = t("trees.rows", rows=sum(node.counts))
    counts = [" / ".join(f"{count:,}" for count in node.counts)] if len(classes) <= 4 else []
    if node.question is None:
        folded = [t("trees.folded", leaves=node.folded_leaves)] if node.folded_leaves else []
        return [classes[node.label], rows, *counts, impurity, *folded]
    lines = [
        t("trees.question", condition=t.condition(node.question)),
        " · ".join([rows, *counts]),
        f"{impurity} · {t('trees.gain', value=node.gain)}",
    ]
    if node.missing_says_yes is not None:
        lines.append(
            t("trees.missing", answer=t("trees.yes" if node.missing_says_yes else "trees.no"))
        )
    return lines
