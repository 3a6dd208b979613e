"""Serves NumPy's Philox, XLA, IREE or Triton to conform. See docs/generators.md."""

from __future__ import annotations

import os
import sys
from typing import Callable

import package  # noqa: F401

# isort: split
from conform.backend import Backend
from conform.errors import BadInput, Unavailable
from startup import DeviceName, Framework, serve_as_program
from streams import require_profile

XLA_PROFILES = ["xla-philox", "xla-threefry"]


def _require_cpu(library: str, device: DeviceName) -> None:
    if str(device) != "cpu":
        raise BadInput(f"{library} is served only on a CPU: leave out --device={device}")


def _numpy(profile: str, device: DeviceName) -> Backend:
    _require_cpu("NumPy", device)
    require_profile("NumPy's Philox", profile, ["random123-philox4x64"])
    Framework(title="NumPy", package="numpy", least_version="1.17").require()
    from numpy_philox import NumpyPhilox

    return NumpyPhilox()


def _xla(profile: str, device: DeviceName) -> Backend:
    require_profile("rng_bit_generator", profile, XLA_PROFILES)
    Framework(title="JAX", package="jax", least_version="0.4.24").require()
    from xla_backend import XlaBackend

    return XlaBackend(profile, device)


def _iree(profile: str, device: DeviceName) -> Backend:
    _require_cpu("IREE", device)
    require_profile("rng_bit_generator", profile, XLA_PROFILES)
    try:
        from iree_backend import IreeBackend
    except ImportError as cause:
        raise Unavailable(
            f"IREE cannot be imported ({cause}). Install it with: {sys.executable} -m pip install "
            "iree-base-compiler iree-base-runtime, or set CONFORM_PYTHON to an interpreter that "
            "has it"
        ) from cause

    return IreeBackend(profile)


def _triton(profile: str, device: DeviceName) -> Backend:
    require_profile("Triton", profile, ["triton-philox4x32"])
    # Triton reads this when it is imported.
    os.environ["TRITON_INTERPRET"] = "1" if device.kind == "cpu" else "0"
    Framework(title="Triton", package="triton", least_version="3.2").require()
    Framework(title="PyTorch", package="torch", least_version="2.4").require()
    from triton_backend import TritonBackend

    return TritonBackend(device)


def _without_impl(
    start: Callable[[str, DeviceName], Backend],
) -> Callable[[str, str | None, str | None], Backend]:
    def checked(profile: str, device: str | None, impl: str | None) -> Backend:
        if impl is not None:
            raise BadInput(f"this backend has no --impl, so leave out --impl={impl}")
        return start(profile, DeviceName.parse(device))

    return checked


numpy, xla, iree, triton = map(_without_impl, (_numpy, _xla, _iree, _triton))

if __name__ == "__main__":
    LIBRARIES = {"numpy": numpy, "xla": xla, "iree": iree, "triton": triton}
    serve_as_program(LIBRARIES[sys.argv[1]], sys.argv[2:])
