"""Why a dataset can no longer be loaded, in words that are fit to publish."""

import re
from collections.abc import Iterable

from reportgen.config.schema import DatasetSpec
from reportgen.records.base import Note, note
from reportgen.records.privacy import publishable
from reportgen.records.snapshot import DatasetState

# In a table that has lost its header, the names on offer are cells. A parser may print anything.
_UNVETTED = re.compile(r" (Did you mean|Choose from).*|(?<=cannot be read as )([^:]*):.*", re.S)
_QUOTED = re.compile(r"'.*'|'.*", re.S)
_KEPT_QUOTE = "\x00"


def broken_dataset(message: str, spec: DatasetSpec, known: DatasetState) -> Note:
    """Of what the message quotes, only names that the config or the baseline holds are kept."""
    named = [spec.target, spec.positive, *(spec.features or ()), *(spec.plot or ())]
    named += [*spec.exclude, *spec.categorical, known.target, *known.choices.features, ",", "."]
    reason = _UNVETTED.sub(lambda found: f"{found[2]}." if found[2] else "", message)
    reason = _without_cells(reason, {str(name) for name in named if name is not None})
    return note("change.dataset_broken", reason=publishable(reason))


def _without_cells(message: str, names: Iterable[str]) -> str:
    """A cell may itself hold quotes or line ends, so all from the first quote to the last goes."""
    message = message.replace(_KEPT_QUOTE, "")
    for name in names:
        kept = f"'{name}'".replace("'", _KEPT_QUOTE)
        message = message.replace(f" '{name}'", f" {kept}")
    return _QUOTED.sub("'…'", message).replace(_KEPT_QUOTE, "'")
