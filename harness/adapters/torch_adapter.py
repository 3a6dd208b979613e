"""Serves PyTorch's torch.func._random to conform. See docs/frameworks.md."""

from __future__ import annotations

import argparse
import importlib

from worker import Backend, Unavailable, Unsupported, missing_framework, serve

PROFILES = ["torch-philox4x32", "laws"]
IMPLS = ["eager", "compile"]
PACKAGE = "torch>=2.14.1"


def _require_torch() -> None:
    try:
        torch = importlib.import_module("torch")
    except (ImportError, OSError) as cause:
        raise missing_framework(f"PyTorch cannot be imported ({cause})", PACKAGE) from cause
    try:
        random = importlib.import_module("torch.func._random")
    except ImportError:
        random = None
    if not all(hasattr(random, name) for name in ("key", "split", "fold_in", "uniform", "normal")):
        version = getattr(torch, "__version__", "of unknown version")
        raise missing_framework(
            f"PyTorch {version} has no complete torch.func._random; a newer one is needed", PACKAGE
        )


def start(profile: str, device: str, impl: str) -> Backend:
    if profile not in PROFILES:
        raise Unsupported(f"PyTorch does not follow {profile}: use {' or '.join(PROFILES)}")
    if impl not in IMPLS:
        raise Unavailable(f"PyTorch has no --impl={impl}: use {' or '.join(IMPLS)}")
    _require_torch()
    from torch_backend import TorchBackend

    return TorchBackend(device, compiles_programs=impl == "compile")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu", help="cpu (default), cuda, cuda:1, xpu, ...")
    parser.add_argument("--impl", default="eager", help="compile adds programs, by torch.compile")
    options = parser.parse_args()
    serve(lambda profile: start(profile, options.device, options.impl))


if __name__ == "__main__":
    main()
