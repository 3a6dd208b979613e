"""Calls a module as the gate does, but in this process, where a debugger can follow."""

from __future__ import annotations

from typing import Callable

from .loading import start
from .wire import Message, Words
from .worker import dispatch


def load(
    target: str, profile: str, device: str | None = None, impl: str | None = None
) -> Callable[[Message], Message]:
    """A function from a request to its reply. `target` is what `--python` takes."""
    backend = start(target, profile, device, impl)
    description = backend.describe(profile)

    def ask(request: Message) -> Message:
        reply = dispatch(backend, description, request)
        return {
            member: value.to_hex() if isinstance(value, Words) else value
            for member, value in reply.items()
        }

    return ask
