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

    @property
    def lost_columns(self) -> list[Note]:
        """Worth a word even when every score has held."""
        return [one for one in self.notes if one.key in ("change.blank", "change.vanished")]


@dataclass(frozen=True)
class Comparison:
    datasets: list[DatasetChange]
    notes: list[Note]

    @property
    def _parts(self) -> list[DatasetChange | ModelChange]:
        return [*self.datasets, *(model for dataset in self.datasets for model in dataset.models)]

    @property
    def regressions(self) -> int:
        return sum(bool(part.failures) for part in self._parts)

    @property
    def is_acceptable(self) -> bool:
        """`accept` refuses a broken, truncated or stale table, and a model that fails."""
        refused = ("dataset_broken", "min_rows", "max_age", "now_failed", "now_timeout")
        failures = [one for part in self._parts for one in part.failures]
        return not any(one.key.removeprefix("change.") in refused for one in failures)

    @property
    def ok(self) -> bool:
        return not self.regressions
