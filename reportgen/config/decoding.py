"""Bytes to text, for configs and tables alike."""

ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp932": "cp932", "cp1252": "cp1252"}


def as_utf8(raw: bytes) -> tuple[bytes, str] | None:
    """The text as UTF-8 and the name of the encoding it came in, or None if it is not text."""
    from charset_normalizer import from_bytes

    # Its defaults are for prose. Symbols are no mess here, English keys and column names say
    # nothing of the rest, and bytes that are valid UTF-8 are never meant otherwise.
    found = from_bytes(
        raw,
        cp_isolation=list(ENCODINGS),
        threshold=100,
        language_threshold=0.7,
        preemptive_behaviour=False,
    )
    match = min(found, key=lambda match: match.encoding != "utf_8", default=None)
    if match is None:
        return None
    utf8 = raw if match.encoding == "utf_8" else str(match).encode()
    return utf8, ENCODINGS.get(match.encoding, match.encoding)
