"""What an adapter checks before it uses its framework: its options, and the release."""

from __future__ import annotations

import argparse
import importlib
import re
import sys
from dataclasses import dataclass
from typing import Callable

from conform.backend import Backend
from conform.errors import BadInput, Unavailable
from conform.worker import serve


@dataclass(frozen=True)
class DeviceName:
    kind: str
    index: int | None

    @staticmethod
    def parse(text: str | None) -> DeviceName:
        match = re.fullmatch(r"(\w+)(?::([0-9]+))?", "cpu" if text is None else text)
        if not match:
            raise BadInput(f"--device={text} is not KIND or KIND:INDEX: use one such as cuda:1")
        return DeviceName(match[1], None if match[2] is None else int(match[2]))

    def __str__(self) -> str:
        return self.kind if self.index is None else f"{self.kind}:{self.index}"


def serve_as_program(
    start: Callable[[str, str | None, str | None], Backend], arguments: list[str]
) -> None:
    """For an adapter that is run as a command."""
    parser = argparse.ArgumentParser()
    parser.add_argument("--device")
    parser.add_argument("--impl")
    options, unknown = parser.parse_known_args(arguments)

    def start_or_refuse(profile: str) -> Backend:
        if unknown:
            raise BadInput(f"the adapter has no option {unknown[0]}: use --device or --impl")
        return start(profile, options.device, options.impl)

    serve(start_or_refuse)


def _numbers(version: str) -> tuple[int, ...]:
    """A development build, such as 2.14.0a0+git1234, counts as its release."""
    return tuple(int(number) for number in re.findall(r"[0-9]+", version)[:3])


@dataclass(frozen=True)
class Framework:
    title: str
    # Its name both for import and for pip.
    package: str
    least_version: str

    def require(self) -> tuple[int, ...]:
        """Imports it, and returns the numbers of its version."""
        try:
            version = str(importlib.import_module(self.package).__version__)
        except Exception as cause:  # A broken installation may raise anything.
            raise self.missing(f"{self.title} cannot be imported ({cause})") from cause
        if _numbers(version) < _numbers(self.least_version):
            raise self.missing(f"{self.title} {version} is too old")
        return _numbers(version)

    def missing(self, problem: str) -> Unavailable:
        return Unavailable(
            f"{problem}: the adapter needs {self.title} {self.least_version} or later. Install it "
            f"with: {sys.executable} -m pip install '{self.package}>={self.least_version}', or set "
            "CONFORM_PYTHON to an interpreter that has it"
        )
