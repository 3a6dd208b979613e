"""Serves PyTorch's torch.func._random to conform. See docs/pytorch.md."""

from __future__ import annotations

import importlib
import sys

import package  # noqa: F401

# isort: split
from conform.backend import Backend
from conform.errors import BadInput, Unsupported
from startup import DeviceName, Framework, serve_as_program

PROFILES = ["torch-philox4x32", "laws"]
IMPLS = ["eager", "compile"]
TORCH = Framework(title="PyTorch", package="torch", least_version="2.14.0")


def _require_torch() -> None:
    TORCH.require()
    try:
        importlib.import_module("torch.func._random")
    except ImportError as cause:  # The module is experimental, and may move.
        raise TORCH.missing(f"torch.func._random cannot be imported ({cause})") from cause


def start(profile: str, device: str | None, impl: str | None) -> Backend:
    place = DeviceName.parse(device)
    if impl is not None and impl not in IMPLS:
        raise BadInput(f"PyTorch has no --impl={impl}: use {' or '.join(IMPLS)}")
    if profile not in PROFILES:
        raise Unsupported(f"PyTorch does not follow {profile}: use {' or '.join(PROFILES)}")
    _require_torch()
    from torch_backend import TorchBackend

    return TorchBackend(str(place), compiles_programs=impl == "compile")


if __name__ == "__main__":
    serve_as_program(start, sys.argv[1:])
