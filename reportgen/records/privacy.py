"""Takes paths and data out of text that will be published, such as a library's error."""

import re
from collections.abc import Container

_PATH = re.compile(
    r"""(?<![\w:/.])(?:[A-Za-z]:[\\/]|\\\\|~?/|\.\.?/)(?:[^\\/'"\n,;:]*[\\/]+)+([^\s\\/'"]*)"""
)
_EMAIL = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
_URL_SECRET = re.compile(r"(?<=://)[^/\s]+@")
_QUOTED = re.compile(r"""(['"])(.*?)\1""")
_ARRAY = re.compile(r"\[[^\[\]]*\d[^\[\]]*(?:\]|$)")
_LENGTH = 400


def without_paths(text: str) -> str:
    """Keep only the last part of each path."""
    return _PATH.sub(r"…/\1", _URL_SECRET.sub("", text))


def publishable(message: str, data_values: Container[str] = ()) -> str:
    """A message's first line. Later lines are where libraries print rows and arrays."""
    first = next((line.strip() for line in message.splitlines() if line.strip()), "")
    first = without_paths(first[: 4 * _LENGTH])
    first = _QUOTED.sub(lambda found: "'…'" if found[2] in data_values else found[0], first)
    first = _ARRAY.sub("[…]", _EMAIL.sub("…", first))
    return first if len(first) <= _LENGTH else first[:_LENGTH] + "…"
