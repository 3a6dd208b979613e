"""Reads what a library returned: an array of any library, or Python's own numbers and lists."""

from __future__ import annotations

import array
import itertools
import math
import struct
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Callable

from ..errors import Mismatch
from ..wire import FLOATS, LONG_NAMES, Shape, Words, bytes_per_element

_FORMATS = {
    **{"f16": "e", "f32": "f", "f64": "d", "bool": "B"},
    **{
        "u8": "B",
        "u16": "H",
        "u32": "I",
        "u64": "Q",
        "i8": "b",
        "i16": "h",
        "i32": "i",
        "i64": "q",
    },
}
_SHORT_NAMES = {**{long: short for short, long in LONG_NAMES.items()}, "bool": "bool"}
_PROTOCOLS = ["__array__", "__array_interface__", "__dlpack__"]
_DLPACK_CPU = 1


def _to_bfloat16(value: float) -> int:
    """The nearest one's bits; a tie goes to the even one."""
    if math.isfinite(value) and value != 0:
        step = 2.0 ** (max(math.frexp(value)[1], -125) - 8)
        value = math.copysign(round(value / step) * step, value)
    return int.from_bytes(struct.pack("<f", value)[2:], "little")


def pack(values: Sequence[Any], dtype: str) -> bytes:
    """Floats are rounded, as Python has only one type of them. Integers must fit."""
    try:
        if dtype == "bf16":
            return array.array("H", map(_to_bfloat16, values)).tobytes()
        return struct.pack(f"<{len(values)}{_FORMATS[dtype]}", *values)
    except (OverflowError, TypeError, struct.error) as cause:
        raise Mismatch(f"a value does not fit in {dtype} ({cause})") from cause


def unpack(data: bytes, dtype: str) -> list[Any]:
    if dtype == "bf16":
        return unpack(
            array.array("I", (bits << 16 for bits in unpack(data, "u16"))).tobytes(), "f32"
        )
    code = _FORMATS[dtype]
    return list(struct.unpack(f"<{len(data) // struct.calcsize(code)}{code}", data))


def rounded(value: float, dtype: str) -> float:
    return float(unpack(pack([value], dtype), dtype)[0])


def _cast(data: bytes, own: str, wanted: str) -> bytes | None:
    """Millions of integers are too many to convert one by one. None if one would change."""
    np = sys.modules.get("numpy")
    if np is None or own in FLOATS or wanted in FLOATS:
        return None
    values, limits = np.frombuffer(data, _FORMATS[own]), np.iinfo(_FORMATS[wanted])
    if not limits.min <= int(values.min(initial=0)) <= int(values.max(initial=0)) <= limits.max:
        return None
    return bytes(values.astype(limits.dtype).tobytes())


@dataclass(frozen=True)
class Numbers:
    shape: Shape
    # Empty for Python's numbers, which `content` lists. Otherwise `content` is row-major bytes.
    dtype: str
    content: bytes | list[Any]

    def values(self) -> list[Any]:
        return self.content if isinstance(self.content, list) else unpack(self.content, self.dtype)

    def mapped(self, function: Callable[[Any], Any]) -> Numbers:
        """`function` is arithmetic, which may be given a whole array of 64-bit numbers."""
        np = sys.modules.get("numpy")
        if np is None or isinstance(self.content, list) or self.dtype == "bf16":
            return Numbers(self.shape, "", [function(value) for value in self.values()])
        values = np.frombuffer(self.content, _FORMATS[self.dtype])
        if self.dtype in FLOATS:
            floats = function(values.astype(np.float64)).astype(values.dtype)
            return Numbers(self.shape, self.dtype, floats.tobytes())
        return Numbers(self.shape, "i64", function(values.astype(np.int64)).tobytes())

    def are_integers(self) -> bool:
        if isinstance(self.content, list):
            return all(isinstance(value, int) for value in self.content)
        return self.dtype not in (*FLOATS, "bool")

    def words(self, dtype: str) -> Words:
        """By value, except that a signed array stands for the unsigned one of its width."""
        if isinstance(self.content, bytes) and self.dtype in (dtype, dtype.replace("u", "i")):
            return Words(bytes_per_element(dtype), self.content)
        if isinstance(self.content, bytes) and (data := _cast(self.content, self.dtype, dtype)):
            return Words(bytes_per_element(dtype), data)
        values = self.values()
        if self.dtype in FLOATS and dtype not in FLOATS and set(values) <= {0, 1}:
            values = [int(value) for value in values]
        return Words(bytes_per_element(dtype), pack(values, dtype))


def is_array(value: object) -> bool:
    buffers = (array.array, bytes, bytearray, memoryview)
    return isinstance(value, buffers) or any(hasattr(type(value), name) for name in _PROTOCOLS)


def libraries_of(value: Any) -> list[Any]:
    """The modules that may hold the functions and dtypes of a value's library, innermost first."""
    found = [value.__array_namespace__()] if hasattr(type(value), "__array_namespace__") else []
    parts = (value if isinstance(value, type) else type(value)).__module__.split(".")
    names = [".".join(parts[:count]) for count in range(len(parts), 0, -1)]
    return found + [sys.modules[name] for name in names if name in sys.modules]


def _read_buffer(view: memoryview) -> Numbers:
    code = view.format[-1]
    kind = "f" if code in "efd" else "i" if code.islower() else "u"
    return Numbers(tuple(view.shape or ()), f"{kind}{8 * view.itemsize}", view.tobytes())


def _read_array(value: Any) -> Numbers:
    import numpy as np

    has_dlpack = hasattr(value, "__dlpack__")
    is_numpy = hasattr(value, "__array__") or hasattr(value, "__array_interface__")
    if isinstance(value, (np.ndarray, np.generic)):
        host = np.asarray(value)
    elif str(getattr(value, "dtype", "")).endswith("bfloat16") and hasattr(value, "view"):
        # NumPy has no such type, so the bits travel as integers.
        carrier = next(each.int16 for each in libraries_of(value) if hasattr(each, "int16"))
        bits = _read_array(value.view(carrier))
        return Numbers(bits.shape, "bf16", bits.content)
    elif has_dlpack and value.__dlpack_device__()[0] != _DLPACK_CPU:
        host = np.from_dlpack(value, device="cpu")
    else:
        host = np.asarray(value) if is_numpy else np.from_dlpack(value)
    if host.dtype == object:
        return Numbers(host.shape, "", host.ravel().tolist())
    if host.dtype.name not in _SHORT_NAMES:
        raise Mismatch(f"an array has the dtype {host.dtype}, which no profile has")
    native = host if host.dtype.isnative else host.byteswap()
    return Numbers(host.shape, _SHORT_NAMES[host.dtype.name], native.tobytes())


def stack(rows: Sequence[Numbers]) -> Numbers:
    if len({row.shape for row in rows}) > 1:
        raise Mismatch("a list has items of different shapes")
    shape = (len(rows), *(rows[0].shape if rows else ()))
    contents = [row.content for row in rows if isinstance(row.content, bytes)]
    if contents and len({row.dtype for row in rows}) == 1:
        return Numbers(shape, rows[0].dtype, b"".join(contents))
    return Numbers(shape, "", [value for row in rows for value in row.values()])


def read(value: Any) -> Numbers:
    if isinstance(value, (array.array, bytes, bytearray, memoryview)):
        return _read_buffer(memoryview(value))
    if is_array(value):
        return _read_array(value)
    if isinstance(value, (int, float)):
        return Numbers((), "", [value])
    if not isinstance(value, (list, tuple, Iterator)):
        raise Mismatch(f"a {type(value).__name__} is neither an array, a number nor a list")
    items = list(value)
    # A million numbers, or pairs of them, are too many to read one by one.
    kinds = set(map(type, items))
    if kinds <= {int, float, bool}:
        return Numbers((len(items),), "", items)
    if kinds <= {list, tuple} and len(set(map(len, items))) == 1:
        joined = read(list(itertools.chain.from_iterable(items)))
        return Numbers((len(items), len(items[0]), *joined.shape[1:]), joined.dtype, joined.content)
    return stack([read(item) for item in items])
