"""Records to bytes and back, without pickle."""

import hashlib
from typing import Any, TypeVar

import msgspec
import numpy as np

T = TypeVar("T")


def encode(record: object) -> bytes:
    return msgspec.msgpack.encode(record, enc_hook=_to_plain)


def decode(payload: bytes, kind: type[T]) -> T:
    return msgspec.msgpack.decode(payload, type=kind, dec_hook=_to_array)


def digest(*parts: object) -> str:
    """A fingerprint of records, arrays and plain values."""
    return hashlib.sha256(encode(parts)).hexdigest()[:32]


def _to_plain(value: object) -> Any:
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        return value.dtype.str, value.shape, value.tobytes()
    if isinstance(value, np.generic):
        return value.item()
    raise NotImplementedError(f"a record cannot hold {type(value).__name__}")


def _to_array(_kind: type, value: Any) -> Any:
    dtype, shape, raw = value
    return np.frombuffer(raw, dtype).reshape(shape)
