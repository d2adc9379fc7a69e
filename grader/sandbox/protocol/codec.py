"""Values as plain data. Decoding runs nothing that was sent, and builds only what it pays for.

A message is one flat msgpack list, so its length and depth are known before anything is built.
Numbers, text and None stand for themselves. Any other value is a tag followed by its contents.
"""

import math
import numbers
import re
from collections import deque, namedtuple
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import lru_cache
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec.msgpack import Ext

from grader.sandbox.protocol.channel import TooLarge
from grader.sandbox.protocol.randomness import AnyGenerator, rebuild, state_of

MOST_TOKENS = 2_000_000
DEEPEST = 32

LIST, TUPLE, SET, DICT, ARRAY, SCALAR, BYTES, BIG_INT, COMPLEX, GENERATOR, OBJECT = range(11)
VECTOR, FLOAT64 = 11, 12  # short forms of the commonest ARRAY and SCALAR
NAMED_TUPLE = 13
_TAGS = [Ext(code, b"") for code in range(14)]
_AS_BYTES = {ARRAY, SCALAR, BYTES, BIG_INT}
_FLOAT64 = np.dtype(float)
_VALUE_LIBRARIES = {"pandas", "scipy", "collections", "datetime", "decimal", "fractions"}
_PLAIN_DTYPE = re.compile(r"[<>|][biufcSU][1-9]\d{0,6}")

_Token = None | bool | int | float | str | Ext
_decode_tokens = msgspec.msgpack.Decoder(
    Annotated[list[_Token], msgspec.Meta(max_length=MOST_TOKENS)]
).decode
_encode_tokens = msgspec.msgpack.Encoder().encode


class Malformed(Exception):
    """Bytes that are not a message."""


def encode(value: Any, limit: int, refer: Callable[[Any], tuple], exact: bool = False) -> bytes:
    """`refer` gives plain data to stand for an object that is not plain itself.

    A library's value, such as a data frame, is simplified to plain data unless `exact`.
    """
    writer = _Writer(limit, refer, exact)
    writer.write(value, 0)
    data = _encode_tokens(writer.tokens)
    writer.spend(len(data) - writer.spent)
    return data


def decode(data: bytes, resolve: Callable[..., Any]) -> Any:
    """`resolve` is given what the other side's `refer` returned."""
    try:
        tokens = iter(_decode_tokens(data))
        return _read(next(tokens), tokens, resolve, 0)
    except Exception as error:
        raise Malformed(str(error)) from None


def is_library_value(value: Any) -> bool:
    library = type(value).__module__.partition(".")[0]
    if library == "numpy":
        return isinstance(value, np.ndarray)  # a matrix, or an array of objects or dates
    return library in _VALUE_LIBRARIES and not callable(value)


class _Writer:
    def __init__(self, limit: int, refer: Callable[[Any], tuple], exact: bool) -> None:
        self.tokens: list[_Token] = []
        self.spent = 0
        self._limit = limit
        self._refer = refer
        self._exact = exact

    def spend(self, size: int) -> None:
        self.spent += size
        if self.spent > self._limit:
            raise TooLarge(f"over {self._limit // 2**20} MB")
        if len(self.tokens) > MOST_TOKENS:
            raise TooLarge(f"made of over {MOST_TOKENS:,} items")

    def write(self, value: Any, depth: int) -> None:
        kind = type(value)
        if kind is np.ndarray and value.ndim == 1 and value.dtype is _FLOAT64:
            self.spend(value.nbytes)
            self.tokens.append(Ext(VECTOR, value.tobytes()))
        elif kind is np.float64:
            self.tokens += _TAGS[FLOAT64], float(value)
        elif kind is np.ndarray and value.dtype.kind in "biufcSU" and value.itemsize:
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
        elif kind is tuple or kind is list:  # every message has several, so they come first
            self._write_all(TUPLE if kind is tuple else LIST, value, depth)
        elif self._exact and is_library_value(value):
            self._write_all(OBJECT, self._refer(value), depth)
        elif isinstance(value, tuple) and hasattr(kind, "_fields"):
            self._write_all(NAMED_TUPLE, (tuple(kind._fields), *value), depth)
        elif isinstance(value, tuple):
            self._write_all(TUPLE, value, depth)
        elif isinstance(value, dict):
            self._write_all(DICT, [item for pair in value.items() for item in pair], depth)
        elif isinstance(value, list | deque | range):
            self._write_all(LIST, value, depth)
        elif callable(value):
            self._write_all(OBJECT, self._refer(value), depth)
        else:
            self._write_rare(value, depth)

    def _write_all(self, tag: int, items: Any, depth: int) -> None:
        if len(self.tokens) + len(items) > MOST_TOKENS:
            raise TooLarge(f"made of over {MOST_TOKENS:,} items")
        self.tokens += _TAGS[tag], len(items)
        for item in items:
            if item is None or type(item) is float:
                self.tokens.append(item)
            else:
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


def _read(token: Any, tokens: Iterator[Any], resolve: Callable[..., Any], depth: int) -> Any:
    """The value that starts with `token` and goes on in `tokens`."""
    if type(token) is not Ext:
        return token
    if (tag := token.code) == VECTOR:
        return np.frombuffer(bytes(token.data)).copy()
    if tag == FLOAT64:
        return np.float64(float(next(tokens)))
    if tag in _AS_BYTES:
        return _read_bytes(tag, bytes(token.data), tokens)
    if depth > DEEPEST:
        raise ValueError("nested too deeply")
    items = []
    for _ in range(next(tokens)):
        token = next(tokens)
        items.append(_read(token, tokens, resolve, depth + 1) if type(token) is Ext else token)
    if tag == TUPLE:
        return tuple(items)
    if tag == LIST:
        return items
    if tag == OBJECT:
        return resolve(*items)
    if tag == NAMED_TUPLE:
        return _named_tuple(items[0])(*items[1:])
    # One by one, so that the watchdog can interrupt it if the keys were chosen to collide.
    if tag == DICT:
        return {key: items[2 * at + 1] for at, key in enumerate(items[::2])}
    if tag == SET:
        return {item for item in items}  # noqa: C416
    return {COMPLEX: complex, GENERATOR: rebuild}[tag](*items)  # type: ignore[operator]


def _read_bytes(tag: int, data: bytes, tokens: Iterator[Any]) -> Any:
    if tag == BYTES:
        return data
    if tag == BIG_INT:
        return int.from_bytes(data, signed=True)
    flat = np.frombuffer(data, _dtype(next(tokens)))
    if tag == SCALAR:
        return flat[0]
    array = flat.reshape([next(tokens) for _ in range(next(tokens))])
    if not data and math.prod(filter(None, array.shape)) > MOST_TOKENS:
        raise ValueError("an empty array with too many rows")
    return array.copy()


@lru_cache(maxsize=64)
def _named_tuple(fields: tuple[str, ...]) -> Any:
    if len(fields) > 255:
        raise ValueError("too many fields")
    return namedtuple("Result", fields, rename=True)  # it accepts identifiers only


@lru_cache(maxsize=64)
def _dtype(name: str) -> np.dtype:
    if not _PLAIN_DTYPE.fullmatch(name):
        raise ValueError("an array may hold only numbers or text")
    return np.dtype(name)
