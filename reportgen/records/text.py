"""Users' text on its way into a figure, a file or a terminal."""

import re
import unicodedata
from collections.abc import Iterable

_CONTROL = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def printable(text: str) -> str:
    """Without the control characters that a terminal would obey or that XML forbids."""
    return _CONTROL.sub("\ufffd", text)


def one_line(text: str) -> str:
    return printable(re.sub(r"[\r\n\t]+", " ", text))


def fold(text: str) -> str:
    """What is left of a name when case, width and spacing do not count."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return re.sub(r"[\s_]+", "", folded) or folded.strip()


def spreadsheet_safe(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    risky = text.startswith(("=", "+", "-", "@", "\t", "\r")) and not _NUMBER.fullmatch(text)
    return f"'{printable(text)}" if risky and len(text) > 1 else printable(text)


def unique_stem(parts: Iterable[str], taken: Iterable[str]) -> str:
    """A file name without suffix that is safe on any system and differs from those taken."""
    stem = "-".join(re.sub(r"[^\w=]+", "_", part).strip("_")[:24] or "_" for part in parts)
    known, unique, number = {name.casefold() for name in taken}, stem, 1
    while unique.casefold() in known:
        number += 1
        unique = f"{stem}-{number}"
    return unique


def text_width(text: str, size: float) -> float:
    """A generous estimate in points, since the reader's browser picks the font."""
    return size * sum(map(_ems, text))


def shortened(text: str, width: float, size: float) -> str:
    """Cut from the middle, where similar names differ least."""
    text = one_line(text)
    if text_width(text, size) <= width:
        return text
    keep = min(len(text), int(width))
    while keep > 2 and text_width(short := _ends(text, keep), size) > width:
        keep -= 1
    return short if keep > 2 else _ends(text, 2)


def _ends(text: str, keep: int) -> str:
    return f"{text[: keep - keep // 2]}…{text[len(text) - keep // 2 :]}"


def _ems(character: str) -> float:
    if character in " .,:;'|!()[]ijlft-":
        return 0.35
    if character in "MWmw…%@" or unicodedata.east_asian_width(character) in "WF":
        return 1.0
    return 0.7 if character.isupper() else 0.62
