"""Assembles the page from the sections' templates."""

import base64
import hashlib
import re
from dataclasses import dataclass
from datetime import date
from typing import Any

from markupsafe import Markup

from reportgen.config.load import Project
from reportgen.page.desk import Desk
from reportgen.page.provenance import config_text, logo_address
from reportgen.page.sections import PER_DATASET, changes, history, impurity, summary
from reportgen.page.studio import Studio
from reportgen.page.templating import Templates
from reportgen.page.words import Words
from reportgen.records.changes import Comparison
from reportgen.records.results import DatasetResult, Run
from reportgen.records.snapshot import Snapshot

_JAPANESE = re.compile("[\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef]")
_FONT_FACE = (
    '<style>@font-face{{font-family:"Report Japanese";unicode-range:U+3000-FFEF;'
    "src:url(data:font/woff;base64,{})}}</style>"
)


@dataclass(frozen=True)
class Past:
    """Today's run beside earlier ones."""

    today: Snapshot
    baseline: Snapshot | None
    comparison: Comparison | None
    history: list[Snapshot]
    damaged_records: int


class Page:
    def __init__(self, project: Project, words: Words, studio: Studio) -> None:
        """Mistakes in the logo or the user's templates join the config's other mistakes."""
        self._project, self._config = project, project.config
        self.desk = Desk(project.config, words, studio)
        self._logo = logo_address(project)
        self._templates = Templates(project, words)
        self._shown: dict[str, dict[str, Any]] = {name: {} for name in PER_DATASET}
        self._added: set[str] = set()

    def add(self, dataset: DatasetResult) -> None:
        """Order one dataset's figures now, so that they are drawn while others are fitted."""
        if dataset.name not in self._added:
            self._added.add(dataset.name)
            for name in (name for name in PER_DATASET if name in self._config.sections):
                self._shown[name][dataset.name] = PER_DATASET[name](self.desk, dataset)

    def render(self, run: Run, past: Past) -> str:
        desk, wanted = self.desk, self._config.sections
        for dataset in run.datasets:
            self.add(dataset)
        whole = self._across_datasets(run, past)
        present = {
            "changes": past.comparison,
            "history": past.history,
            **{name: any(shown.values()) for name, shown in self._shown.items()},
            "closeups": any(s.blocks for s in self._shown["closeups"].values())
            or any(dataset.case_count for dataset in run.datasets),
        }
        # A failed gate is never hidden, and it leads.
        order = dict.fromkeys(["changes", *wanted])
        sections = [name for name in order if present.get(name, run.datasets)]
        script = self._templates.source("script.js")
        template = self._templates.page(sections)
        styles = {name: css for one in desk.ordered for name, css in one.result.styles.items()}
        html = self._templates.render(
            template,
            config=self._config,
            title=self._title(run),
            logo=self._logo,
            today=date.today().isoformat(),
            run=run,
            past=past,
            sections=sections,
            shown=self._shown | whole,
            colours={dataset.name: desk.colours(dataset) for dataset in run.datasets},
            shared_layers=sorted(desk.shared.values(), key=lambda order: order.identity),
            figure_styles=Markup("".join(f".{n}{{{css}}}" for n, css in sorted(styles.items()))),
            config_text=config_text(self._project),
            style=Markup(self._templates.source("style.css")),
            script=Markup(script),
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
        if characters := "".join(sorted(set(_JAPANESE.findall(html)))):
            font = _FONT_FACE.format(desk.studio.font(characters).result)
            html = html.replace("</head>", f"{font}</head>", 1)
        return html

    def _title(self, run: Run) -> str:
        specs, t = list(self._config.datasets.values()), self.desk.words
        target = run.datasets[0].card.target if run.datasets else ""
        is_named = len(specs) == 1 and isinstance(specs[0].target, str) and "column_" not in target
        default = (
            t("page.title_of_target", target=target) if target and is_named else t("page.title")
        )
        return self._config.title or default

    def _across_datasets(self, run: Run, past: Past) -> dict[str, Any]:
        desk, wanted = self.desk, self._config.sections
        whole: dict[str, Any] = {}
        if "summary" in wanted:
            whole["ranks"] = summary.rank_diagram(desk, run.ranking)
        if "impurity" in wanted:
            whole["theory"] = impurity.theory(desk)
        if "history" in wanted:
            whole["history"] = {d.name: history.show(desk, d, past.history) for d in run.datasets}
        if past.comparison and past.baseline:
            whole["changes"] = changes.show(desk, run, past.comparison, past.baseline, past.today)
        rows = [self._shown["boundaries"].get(dataset.name) for dataset in run.datasets]
        grid = [[row.data.sheet, *(p.sheet for p in row.panels.values())] for row in rows if row]
        if grid:
            desk.offer(["grid"], "plane.sheets", grid)
        return whole
