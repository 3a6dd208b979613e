"""Refuses invalid requests, and hands the rest to the generator, a list of keys at a time."""

import math
from typing import Any

import generator
import numpy as np
from numpy.typing import NDArray

OPS = {"key": [], "split": [], "fold_in": [], "uniform": ["f32"], "normal": ["f32"]}


class Invalid(Exception):
    """The profile refuses the request."""


def require(holds: bool, rule: str) -> None:
    if not holds:
        raise Invalid(rule)


def make_key(request: dict[str, Any]) -> generator.Keys:
    seed = int(request["seed"])
    require(0 <= seed < 2**64, "the seed must be from 0 to 2^64 - 1")
    return generator.key(seed)


def use_keys(request: dict[str, Any], keys: generator.Keys) -> NDArray[Any]:
    require(keys.shape[-1:] == (2,), "a key's last dimension must be 2")
    rows = keys.reshape(-1, 2)
    if request["op"] == "split":
        num = request["num"]
        require(num >= 1, "num must be at least 1")
        children = generator.fold_in(rows, np.arange(num, dtype=np.uint64))
        return children.swapaxes(0, 1).reshape(num, *keys.shape)
    if request["op"] == "fold_in":
        value = int(request["value"])
        require(-(2**63) <= value < 2**64, "the fold value must be from -2^63 to 2^64 - 1")
        return generator.fold_in(rows, np.array([value % 2**64], np.uint64)).reshape(keys.shape)
    return draw(request, rows, list(keys.shape[:-1]))


def draw(request: dict[str, Any], rows: generator.Keys, batch: list[int]) -> generator.Floats:
    """BAT-1 to BAT-3: trailing 1s of the batch extend a stream, and earlier 1s repeat it."""
    shape = request["shape"]
    require(len(batch) in (0, len(shape)), "the key's batch rank must equal the output's rank")
    require(
        all(size in (1, wanted) for size, wanted in zip(batch, shape)),
        "a batch dimension must be 1 or the output's",
    )
    if 0 in shape:
        return np.empty(shape, np.float32)
    while batch and batch[-1] == 1:
        batch = batch[:-1]
    stream = shape[len(batch) :]
    if request["op"] == "uniform":
        low, high = np.float32(request["low"]), np.float32(request["high"])
        values = generator.uniform(rows, math.prod(stream), low, high)
    else:
        mean, std = np.float32(request["mean"]), np.float32(request["std"])
        values = generator.normal(rows, math.prod(stream), mean, std)
    return np.broadcast_to(values.reshape(batch + stream), shape)
