"""The one kind of error that users can fix, and help in wording it."""

from collections.abc import Iterable
from difflib import get_close_matches

KeyPath = tuple[str | int, ...]


class UserError(Exception):
    """Bad usage, config or data. The message names the place and the cause."""


class SettingError(UserError):
    """A mistake that belongs to one config key, given relative to its dataset or model."""

    def __init__(self, message: str, *key: str | int) -> None:
        super().__init__(message)
        self.key: KeyPath = key


class SettingErrors(UserError):
    """Several mistakes in one dataset or model, so that all are reported at once."""

    def __init__(self, errors: list[SettingError]) -> None:
        super().__init__("\n".join(map(str, errors)))
        self.errors = errors


def did_you_mean(word: object, choices: Iterable[str]) -> str:
    """A sentence to append to a message: the closest choice, else all of a short list."""
    by_folded = {choice.casefold(): choice for choice in choices}
    close = get_close_matches(str(word).casefold(), by_folded, n=1, cutoff=0.6)
    if close:
        return f" Did you mean '{by_folded[close[0]]}'?"
    if 0 < len(by_folded) <= 30:
        return f" Choose from: {', '.join(by_folded.values())}."
    return ""
