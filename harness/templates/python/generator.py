"""YOUR GENERATOR GOES HERE. Keep key, fold_in, uniform and normal, and replace their bodies.

`keys` is a uint64 array with a row (seed, offset) for each key, and each row stands alone.
Arguments are valid. Names such as KEY-2 are rules of the specification.
"""

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.uint64]
Floats = NDArray[np.float32]

LOW = np.uint64(0xFFFFFFFF)
HALF = np.uint64(32)
MULTIPLIERS = np.array([0xCD9E8D57, 0xD2511F53], np.uint64).reshape(2, 1, 1)
KEY_STEPS = np.array([0x9E3779B9, 0xBB67AE85], np.uint64).reshape(2, 1, 1)


def philox(keys: Keys, indices: NDArray[np.uint64]) -> NDArray[np.uint32]:
    """BLK-1, KEY-2: those blocks of each key, in shape (keys, indices, 4)."""
    seed, counter = keys[:, :1], keys[:, 1:] + indices
    round_key = np.array([seed & LOW, seed >> HALF])
    # Words 0 and 2, and words 1 and 3. Only their low halves count.
    even, odd = np.zeros((2, 2, *counter.shape), np.uint64)
    even[0], odd[0] = counter, counter >> HALF
    for _ in range(10):
        products = (even[::-1] & LOW) * MULTIPLIERS
        even, odd = products >> HALF ^ odd ^ round_key, products
        round_key += KEY_STEPS
    words = np.empty((*counter.shape, 4), np.uint32)
    words[..., 0], words[..., 2] = even
    words[..., 1], words[..., 3] = odd
    return words


def stream(keys: Keys, length: int) -> NDArray[np.uint32]:
    """RAW-1: the whole blocks that hold each key's first `length` words."""
    return philox(keys, np.arange((length + 3) // 4, dtype=np.uint64)).reshape(len(keys), -1)


def key(seed: int) -> Keys:
    """KEY-3"""
    return np.array([seed, 0], np.uint64)


def fold_in(keys: Keys, values: NDArray[np.uint64]) -> Keys:
    """FLD-1, in shape (keys, values, 2). These are also the children of a split (SPL-1)."""
    return philox(keys, values).astype("<u4", copy=False).view("<u8")


def uniform(keys: Keys, length: int, low: np.float32, high: np.float32) -> Floats:
    """UNI-1 to UNI-3, in shape (keys, length)."""
    x = (stream(keys, length)[:, :length] & np.uint32(0xFFFFFF)).astype(np.float32)
    values: Floats = x * np.float32(2**-24) * (high - low) + low
    return values


def normal(keys: Keys, length: int, mean: np.float32, std: np.float32) -> Floats:
    """NRM-1, NRM-2. Working in f64 from the rounded angle on keeps within the class `strict`."""
    u = stream(keys, length).astype(np.float32) * np.float32(2**-32) + np.float32(2**-33)
    radius = np.sqrt(-2 * np.log(u[:, 0::2].astype(np.float64)))
    angle = (np.float32(2 * np.pi) * u[:, 1::2]).astype(np.float64)
    z = np.empty_like(u)
    z[:, 0::2], z[:, 1::2] = radius * np.cos(angle), radius * np.sin(angle)
    values: Floats = z[:, :length] * std + mean
    return values
