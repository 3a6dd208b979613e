"""The worker's side of docs/protocol.md: one JSON object a line on stdin, and one on stdout."""

from __future__ import annotations

import gc
import json
import os
import sys
from typing import BinaryIO, Callable

from .backend import Backend
from .errors import Declined, Unsupported, explain, log
from .windows import run_in_windows
from .wire import PROTOCOL, Message, Words

# Short outputs stay in hex, so that an exchange can be read by eye.
LONGEST_HEX_OUTPUT_BYTES = 4096


def dispatch(backend: Backend, description: Message, request: Message) -> Message:
    """The reply to any request but hello, which `description` answered."""
    op = request["op"]
    if op == "program" and description["traits"].get("programs"):
        return backend.run_program(request)
    dtypes = description["ops"].get(op)
    if dtypes is None:
        raise Unsupported(f"there is no operation {op}: use one that hello lists")
    if dtypes and request["dtype"] not in dtypes:
        raise Unsupported(f"{op} has no dtype {request['dtype']}: use {', '.join(dtypes)}")
    if "windows" in request and not backend.traits.get("windows"):
        return run_in_windows(backend.run, request)
    return backend.run(request)


class _Conversation:
    def __init__(self, start: Callable[[str], Backend]) -> None:
        self._start = start
        self._backend: Backend | None = None
        self._description: Message = {}

    def answer(self, line: bytes) -> Message:
        echo: Message = {}
        try:
            request = json.loads(line)
            if "id" in request:
                echo["id"] = request["id"]
            return {**echo, "status": "ok", **self._dispatch(request)}
        except Declined as reason:
            return {**echo, **reason.reply()}
        except Exception as fault:
            log(fault)
            return {**echo, "status": "error", "message": explain(fault)}

    def _dispatch(self, request: Message) -> Message:
        op = request["op"]
        if op == "hello":
            return self._greet(request)
        if self._backend is None:
            raise RuntimeError(f"{op} came before a successful hello: send hello first")
        return dispatch(self._backend, self._description, request)

    def _greet(self, request: Message) -> Message:
        if request["protocol"] < PROTOCOL:
            raise Unsupported(f"protocol {request['protocol']} is not spoken: ask for {PROTOCOL}")
        backend = self._start(request["profile"])
        self._description = backend.describe(request["profile"])
        self._backend = backend
        return {"protocol": PROTOCOL, **self._description}


def _claim_streams() -> tuple[BinaryIO, BinaryIO]:
    """Keeps stdin and stdout for the protocol. Prints, even native code's, go to the log."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return requests, replies


def _send(reply: Message, stream: BinaryIO) -> None:
    raw = b""
    if "data" in reply and len(reply["data"].data) > LONGEST_HEX_OUTPUT_BYTES:
        raw = reply.pop("data").data
        reply["raw"] = len(raw)
    stream.write(json.dumps(reply, separators=(",", ":"), default=Words.to_hex).encode() + b"\n")
    stream.write(raw)
    stream.flush()


def serve(start: Callable[[str], Backend]) -> None:
    """Answers until the end of input.

    `start` gets the profile, and returns an open backend. It should import the library itself,
    since an import may print.
    """
    requests, replies = _claim_streams()
    conversation = _Conversation(start)
    for line in requests:
        if not line.isspace():
            _send(conversation.answer(line), replies)
    # Spares the exit a collection of the library's whole heap. Its exit handlers still run.
    gc.freeze()
