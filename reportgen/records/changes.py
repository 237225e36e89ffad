"""What differs between a baseline and today."""

from dataclasses import dataclass, field
from typing import Literal

from reportgen.records.base import Note

ScoredOn = Literal["test", "cv", "train"]


@dataclass(frozen=True)
class ModelChange:
    model: str
    metric: str = ""
    split: ScoredOn = "test"
    old: float | None = None
    new: float | None = None
    failures: list[Note] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    flipped: list[int] = field(default_factory=list)  # positions among the held-out rows
    area: float | None = None
    rules_removed: list[str] = field(default_factory=list)
    rules_added: list[str] = field(default_factory=list)
    works: bool = True  # False for a model that fails and has no baseline to fall short of

    @property
    def outcome(self) -> str:
        if self.failures:
            return "regression"
        return "changed" if self.notes or self.old != self.new else "same"


@dataclass(frozen=True)
class DatasetChange:
    dataset: str
    same_data: bool = False
    failures: list[Note] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    models: list[ModelChange] = field(default_factory=list)


@dataclass(frozen=True)
class Comparison:
    datasets: list[DatasetChange]
    notes: list[Note]

    @property
    def regressions(self) -> int:
        parts: list[DatasetChange | ModelChange] = [*self.datasets]
        parts += [model for dataset in self.datasets for model in dataset.models]
        return sum(bool(part.failures) for part in parts)

    @property
    def ok(self) -> bool:
        return not self.regressions
