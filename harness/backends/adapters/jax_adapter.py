"""Serves jax.random to conform. See docs/jax.md."""

from __future__ import annotations

import sys

import package  # noqa: F401

# isort: split
from conform.backend import Backend
from conform.errors import Unsupported
from startup import DeviceName, Framework, serve_as_program

# Each profile's generator, and its setting of jax_threefry_partitionable.
PROFILES = {
    "jax-threefry2x32": ("threefry2x32", True),
    "jax-threefry2x32-legacy": ("threefry2x32", False),
    "jax-philox4x32": ("philox4x32", True),
    "jax-threefry4x32": ("threefry4x32", True),
    "jax-philox2x32": ("philox2x32", True),
    "laws": ("threefry2x32", True),
}
JAX = Framework(title="JAX", package="jax", least_version="0.4.24")
# The generators whose 64-bit values JAX 0.12.1 changed, and how their profiles make them.
CHANGED = {"philox4x32": "o0:o1", "threefry4x32": "(o0 xor o2):(o1 xor o3)"}


def start(profile: str, device: str | None, impl: str | None) -> Backend:
    place = DeviceName.parse(device)
    if profile not in PROFILES:
        raise Unsupported(f"JAX does not follow {profile}: use one of {', '.join(PROFILES)}")
    version = JAX.require()
    from jax_backend import JaxBackend

    generator, partitionable = PROFILES[profile]
    # A generator that does not fit the profile is passed on: saying so is the gate's job.
    impl = generator if impl is None else impl
    notes = []
    if impl == generator and impl in CHANGED and version >= (0, 12, 1):
        notes.append(
            "From 0.12.1 on, JAX makes a 64-bit value from a block as (o0 xor o1):(o2 xor o3), and "
            f"the profile as {CHANGED[impl]}, so every 64-bit draw differs."
        )
    return JaxBackend(place, impl, partitionable, notes)


if __name__ == "__main__":
    serve_as_program(start, sys.argv[1:])
