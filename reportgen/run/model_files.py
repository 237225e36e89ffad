"""Where saved models go."""

from pathlib import Path

from reportgen.config.load import Project
from reportgen.records.results import Run
from reportgen.records.text import unique_stem
from reportgen.run.publish import publish

_SUFFIX = {"skops": "skops", "pickle": "pkl"}


def check_models_folder(project: Project, out: Path) -> None:
    """Nearest-neighbour and SVM models contain training rows, so none may be published."""
    saving = project.config.save_models
    if saving and project.path(saving.folder).resolve().is_relative_to(out.resolve()):
        project.document.complain(
            ("save_models", "folder"),
            f"a model can hold training rows, so save it outside the report's folder {out}",
        )


def save_models(project: Project, run: Run) -> None:
    saving = project.config.save_models
    if saving is None:
        return
    models: dict[str, bytes] = {}
    for dataset in run.datasets:
        for model in dataset.working:
            if model.fit.saved:
                models[unique_stem([dataset.name, model.name], models)] = model.fit.saved
    files = {f"{stem}.{_SUFFIX[saving.format]}": content for stem, content in models.items()}
    # An earlier model may be in use somewhere, so none is ever removed.
    publish(project.path(saving.folder), files, remove_others=False)
