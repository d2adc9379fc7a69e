"""Values as plain data. Decoding runs no code and builds nothing that a message does not pay for.

A message is one flat msgpack list, so its length and depth are known before anything is built.
Numbers, text and None stand for themselves. Any other value is a tag followed by its contents.
"""

import math
import numbers
import re
from collections import deque
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import lru_cache
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec.msgpack import Ext

from grader.sandbox.channel import TooLarge
from grader.sandbox.randomness import AnyGenerator, rebuild, state_of

MOST_TOKENS = 2_000_000
DEEPEST = 32

LIST, TUPLE, SET, DICT, ARRAY, SCALAR, BYTES, BIG_INT, COMPLEX, GENERATOR, OBJECT = range(11)
_TAGS = [Ext(code, b"") for code in range(11)]
_COLLECTIONS: dict[int, type] = {LIST: list, TUPLE: tuple, SET: set}
_PLAIN_DTYPE = re.compile(r"[<>|][biufcSU][1-9]\d{0,6}")

_Token = None | bool | int | float | str | Ext
_decode_tokens = msgspec.msgpack.Decoder(
    Annotated[list[_Token], msgspec.Meta(max_length=MOST_TOKENS)]
).decode
_encode_tokens = msgspec.msgpack.Encoder().encode


class Malformed(Exception):
    """Bytes that are not a message."""


def encode(value: Any, limit: int, refer: Callable[[Any], tuple]) -> bytes:
    """`refer` gives plain data to stand for an object that stays on this side."""
    writer = _Writer(limit, refer)
    writer.write(value, 0)
    data = _encode_tokens(writer.tokens)
    writer.spend(len(data) - writer.spent)
    return data


def decode(data: bytes, resolve: Callable[..., Any]) -> Any:
    """`resolve` is given what the other side's `refer` returned."""
    try:
        return _read(iter(_decode_tokens(data)), resolve, 0)
    except Exception as error:
        raise Malformed(str(error)) from None


class _Writer:
    def __init__(self, limit: int, refer: Callable[[Any], tuple]) -> None:
        self.tokens: list[_Token] = []
        self.spent = 0
        self._limit = limit
        self._refer = refer

    def spend(self, size: int) -> None:
        self.spent += size
        if self.spent > self._limit:
            raise TooLarge(f"over {self._limit // 2**20} MB")
        if len(self.tokens) > MOST_TOKENS:
            raise TooLarge(f"made of over {MOST_TOKENS:,} items")

    def write(self, value: Any, depth: int) -> None:
        kind = type(value)
        if kind is np.ndarray and value.dtype.kind in "biufcSU" and value.itemsize:
            self.spend(value.nbytes)
            self.tokens += Ext(ARRAY, value.tobytes()), value.dtype.str, value.ndim, *value.shape
        elif value is None or kind is float or kind is bool or (kind is int and abs(value) < 2**63):
            self.tokens.append(value)
        elif kind is str:
            self.spend(len(value))
            self.tokens.append(
                value if value.isascii() else value.encode(errors="replace").decode()
            )
        elif depth > DEEPEST:
            raise TooLarge(f"nested over {DEEPEST} deep")
        elif isinstance(value, tuple):
            self._write_all(TUPLE, value, depth)
        elif isinstance(value, dict):
            self._write_all(DICT, [item for pair in value.items() for item in pair], depth)
        elif isinstance(value, list | deque | range):
            self._write_all(LIST, value, depth)
        else:
            self._write_rare(value, depth)

    def _write_all(self, tag: int, items: Any, depth: int) -> None:
        if len(self.tokens) + len(items) > MOST_TOKENS:
            raise TooLarge(f"made of over {MOST_TOKENS:,} items")
        self.tokens += _TAGS[tag], len(items)
        for item in items:
            self.write(item, depth + 1)

    def _write_rare(self, value: Any, depth: int) -> None:
        if isinstance(value, np.generic) and value.dtype.kind in "biufc":
            self.tokens += Ext(SCALAR, value.tobytes()), value.dtype.str
        elif isinstance(value, str):
            self.write("".join(value), depth)
        elif isinstance(value, bytes | bytearray):
            self.spend(len(value))
            self.tokens.append(Ext(BYTES, bytes(value)))
        elif isinstance(value, int):
            self.spend(size := value.bit_length() // 8 + 1)
            self.tokens.append(Ext(BIG_INT, value.to_bytes(size, signed=True)))
        elif isinstance(value, numbers.Real | Decimal):
            self.tokens.append(float(value))
        elif isinstance(value, complex):
            self._write_all(COMPLEX, (value.real, value.imag), depth)
        elif isinstance(value, set | frozenset):
            self._write_all(SET, value, depth)
        elif isinstance(value, AnyGenerator):
            self._write_all(GENERATOR, (state_of(value),), depth)
        elif type(value) is np.ndarray:  # of objects, which never cross as such
            self.spend(value.size * 8)
            self.write(value.tolist(), depth + 1)
        elif hasattr(type(value), "__array__"):  # np.matrix, pandas
            self.write(np.asarray(value), depth + 1)
        else:
            self._write_all(OBJECT, self._refer(value), depth)


def _read(tokens: Iterator[Any], resolve: Callable[..., Any], depth: int) -> Any:
    token = next(tokens)
    if type(token) is not Ext:
        return token
    tag, data = token.code, bytes(token.data)
    if tag == ARRAY:
        flat = np.frombuffer(data, _dtype(next(tokens)))
        array = flat.reshape([next(tokens) for _ in range(next(tokens))])
        if not data and math.prod(filter(None, array.shape)) > MOST_TOKENS:
            raise ValueError("an empty array with too many rows")
        return array.copy()
    if tag == SCALAR:
        return np.frombuffer(data, _dtype(next(tokens)))[0]
    if tag == BYTES:
        return data
    if tag == BIG_INT:
        return int.from_bytes(data, signed=True)
    if depth > DEEPEST:
        raise ValueError("nested too deeply")
    # Lazy, so that the watchdog can interrupt a dict or set whose keys were chosen to collide.
    items = (_read(tokens, resolve, depth + 1) for _ in range(next(tokens)))
    if tag == DICT:
        return dict(zip(items, items, strict=True))
    if tag == COMPLEX:
        return complex(*items)
    if tag == GENERATOR:
        return rebuild(*items)
    if tag == OBJECT:
        return resolve(*items)
    return _COLLECTIONS[tag](items)


@lru_cache(maxsize=64)
def _dtype(name: str) -> np.dtype:
    if not _PLAIN_DTYPE.fullmatch(name):
        raise ValueError("an array may hold only numbers or text")
    return np.dtype(name)
