"""Records real libraries' answers, which the oracle's tests must reproduce.

    CONFORM_PYTHON=PYTHON_WITH_TORCH python3 record.py torch-philox4x32
    CONFORM_PYTHON=PYTHON_WITH_JAX python3 record.py jax-threefry2x32 jax-philox4x32 ...
    CONFORM=build/bin/conform python3 record.py curand-philox4x32 random123-philox4x32 ...

The answers go to a folder for the release, such as pytorch-2.15.0. The files beside this one are
from the releases that the profiles describe. Each PROFILE.jsonl has a header line, then one request
and its reply a line. The requests follow from the profile's name alone, and go through the adapters
as a gate's do.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from questions import Message, questions_for
from stream_questions import stream_questions

HERE = Path(__file__).resolve().parent
ADAPTERS = HERE.parents[2] / "harness" / "backends" / "adapters"
PROFILES = {
    "torch-philox4x32": ("PyTorch", "torch_adapter.py"),
    "jax-threefry2x32": ("JAX", "jax_adapter.py"),
    "jax-threefry2x32-legacy": ("JAX", "jax_adapter.py"),
    "jax-philox4x32": ("JAX", "jax_adapter.py"),
    "jax-threefry4x32": ("JAX", "jax_adapter.py"),
    "jax-philox2x32": ("JAX", "jax_adapter.py"),
    "xla-philox": ("JAX", "stream_adapter.py xla"),
    "xla-threefry": ("JAX", "stream_adapter.py xla"),
    "triton-philox4x32": ("Triton", "stream_adapter.py triton"),
    # The rest are plug-ins.
    "curand-philox4x32": ("cuRAND", "curand"),
    **{
        f"random123-{cipher}{size}": ("Random123", "random123")
        for cipher in ("philox", "threefry")
        for size in ("2x32", "4x32", "2x64", "4x64")
    },
}


def ask(adapter: subprocess.Popen[bytes], request: Message) -> Message:
    assert adapter.stdin and adapter.stdout
    adapter.stdin.write(json.dumps(request).encode() + b"\n")
    adapter.stdin.flush()
    line = adapter.stdout.readline()
    if not line:
        sys.exit(f"the adapter ended at {json.dumps(request)}: see its log above")
    reply: Message = json.loads(line)
    if reply["status"] not in ("ok", "invalid"):
        sys.exit(f"{json.dumps(request)} got {reply['status']}: {reply['message']}")
    return reply


def exchanges(
    adapter: subprocess.Popen[bytes], profile: str, sampler: str | None, hello: Message
) -> Iterator[Message]:
    source = f"{PROFILES[profile][0]} {hello['version']}, {hello['device']}"
    yield {"schema_version": 1, "profile": profile, "source": source}
    splits = "split" in hello["ops"]
    questions = (
        questions_for(profile, sampler) if splits else stream_questions(profile, hello["ops"])
    )
    for request in questions:
        if request["op"] in hello["ops"]:
            reply = ask(adapter, {"id": 1, **request})
            kept = [name for name in ("status", "shape", "data", "next_key") if name in reply]
            yield {"request": request, "reply": {name: reply[name] for name in kept}}


def command_for(profile: str) -> list[str]:
    name, *arguments = PROFILES[profile][1].split()
    if name.endswith(".py"):
        return [os.environ.get("CONFORM_PYTHON", sys.executable), str(ADAPTERS / name), *arguments]
    return [os.environ.get("CONFORM", "conform"), "serve", f"--backend={name}"]


def record(profile: str, sampler: str | None, version: str | None, folder: Path) -> None:
    command = command_for(profile)
    # With XLA_FLAGS set, the JAX adapter leaves XLA's compiler as users get it.
    environment = {**os.environ, "XLA_FLAGS": ""}
    try:
        adapter = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
        )
    except OSError as cause:
        sys.exit(f"cannot start {command[0]} ({cause}): set CONFORM_PYTHON or CONFORM")
    with adapter:
        hello = ask(adapter, {"op": "hello", "protocol": 1, "profile": profile})
        hello["version"] = version or hello["version"]
        lines = [
            json.dumps(each, separators=(",", ":"))
            for each in exchanges(adapter, profile, sampler, hello)
        ]
    if len(lines) == 1:
        sys.exit(f"{PROFILES[profile][0]} has no {sampler}")
    release = hello["version"].partition("+")[0] + (f"-{sampler}" if sampler else "")
    path = folder / f"{PROFILES[profile][0].lower()}-{release}" / f"{profile}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes("".join(line + "\n" for line in lines).encode())
    print(f"{path.relative_to(folder)}: {len(lines) - 1} answers")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("profiles", nargs="+", choices=list(PROFILES))
    parser.add_argument(
        "--sampler", choices=["exponential"], help="only this, in a folder of its own"
    )
    parser.add_argument("--version", help="the library's, for Random123, which does not say")
    parser.add_argument("--out", type=Path, default=HERE, help="where the release's folder goes")
    options = parser.parse_args()
    for profile in options.profiles:
        record(profile, options.sampler, options.version, options.out)


if __name__ == "__main__":
    main()
