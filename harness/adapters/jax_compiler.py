"""Chooses XLA's options for the functions that the adapter compiles."""

from __future__ import annotations

import os
from typing import Any

import jax

# A gate compiles hundreds of shapes and runs each a few times. These options cut only the cost of
# generating machine code; XLA's graph passes all run. Level 0 is cheaper still, but it stops
# fusing multiply with add, and so changes uniform and normal.
_CHEAP_ON_CPU = {
    "xla_backend_optimization_level": 1,
    "xla_cpu_parallel_codegen_split_count": 1,
    "xla_cpu_use_fusion_emitters": False,
    "xla_llvm_disable_expensive_passes": True,
}


def _accepted(options: dict[str, Any]) -> bool:
    try:
        jax.jit(lambda x: x, compiler_options=options).lower(0).compile()
    except (RuntimeError, TypeError):  # XLA's options come and go between releases.
        return False
    return True


def jit_keywords(device: jax.Device) -> dict[str, Any]:
    """For jax.jit. Setting XLA_FLAGS, even to nothing, leaves every option to the user."""
    if device.platform != "cpu" or "XLA_FLAGS" in os.environ:
        return {}
    options = {name: value for name, value in _CHEAP_ON_CPU.items() if _accepted({name: value})}
    return {"compiler_options": options} if options else {}
