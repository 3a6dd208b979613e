"""Serves jax.random to conform. See docs/frameworks.md."""

from __future__ import annotations

import argparse
import importlib

from worker import Backend, Unsupported, missing_framework, serve

# Each profile's generator, and its setting of jax_threefry_partitionable.
PROFILES = {
    "jax-threefry2x32": ("threefry2x32", True),
    "jax-threefry2x32-legacy": ("threefry2x32", False),
    "jax-philox4x32": ("philox4x32", True),
    "laws": ("threefry2x32", True),
}
PACKAGE = "jax>=0.10.2"


def start(profile: str, device: str, impl: str | None) -> Backend:
    if profile not in PROFILES:
        raise Unsupported(f"JAX does not follow {profile}: use one of {', '.join(PROFILES)}")
    try:
        jax = importlib.import_module("jax")
    except (ImportError, OSError, RuntimeError) as cause:  # RuntimeError: jaxlib does not match.
        raise missing_framework(f"JAX cannot be imported ({cause})", PACKAGE) from cause
    if not hasattr(jax.random, "wrap_key_data"):
        raise missing_framework(
            f"JAX {jax.__version__} has no typed keys; a newer one is needed", PACKAGE
        )
    from jax_backend import JaxBackend

    generator, partitionable = PROFILES[profile]
    # A generator that does not fit the profile is passed on: saying so is the gate's job.
    return JaxBackend(device, impl or generator, partitionable)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu", help="cpu (default), cuda, cuda:1, tpu, ...")
    parser.add_argument("--impl", help="JAX's generator, such as rbg (default: the profile's)")
    options = parser.parse_args()
    serve(lambda profile: start(profile, options.device, options.impl))


if __name__ == "__main__":
    main()
