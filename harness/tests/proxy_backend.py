"""proxy_backend.py CONFORM FAULT: the random123 backend, behind a pipe that has one fault.

A function here is a fault. One named hello_* strikes at hello, and any other at each request for
five uniforms. It is given the right reply, and returns what to send instead. The proxy adds its
process group to the file `groups`, so that a test can look for what is left of it.
"""

import json
import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

# Longer than any test waits, yet a failing test leaves nothing behind for good.
FOREVER = 900
HOSTILE = "\x1b]0;title\x07\x1b[2J\rconformant\x9b\u202e <b>&]]> $(touch made) {} %s"


def send(data):
    if isinstance(data, dict):
        data = json.dumps(data) + "\n"
    sys.stdout.buffer.write(data.encode() if isinstance(data, str) else data)
    sys.stdout.buffer.flush()


def log(text):
    print(text, file=sys.stderr, flush=True)


def start_grandchild():
    subprocess.Popen(["sleep", str(FOREVER)])


def without(reply, field):
    return {name: value for name, value in reply.items() if name != field}


def none(reply):
    return reply


def crash(_):
    log("about to touch address 0")
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.kill(os.getpid(), signal.SIGSEGV)


def early_exit(_):
    os._exit(0)


def exit_with_status(_):
    log("out of patience")
    os._exit(7)


def exit_leaving_grandchild(_):
    start_grandchild()
    os._exit(7)


def hang(_):
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    start_grandchild()
    log("waiting for the device")
    Path("hanging").touch()
    time.sleep(FOREVER)


def unfinished_line(reply):
    send(json.dumps(reply))
    time.sleep(FOREVER)


def endless_log(_):
    while True:
        log("still here " * 100)


def closed_stdout(_):
    os.close(1)
    time.sleep(FOREVER)


def stray_text(reply):
    return "Loading kernels...\n" + json.dumps(reply) + "\n"


def text_after_reply(reply):
    return json.dumps(reply) + "\ndone\n"


def late_text_after_reply(reply):
    send(reply)
    return "done\n"


def short_data(reply):
    return {**reply, "data": reply["data"][:-1]}


def short_raw(reply):
    send({**without(reply, "data"), "raw": 20})
    send(bytes(12))
    os._exit(0)


def huge_raw(reply):
    return {**without(reply, "data"), "shape": [2**40], "raw": 2**42}


def endless_line(_):
    send('{"data":[')
    while True:
        send('"3f000000",' * 4096)


def malformed(reply):
    return json.dumps(reply)[:-9] + "\n"


def deep_nesting(_):
    return '{"data":' + "[" * 100_000 + "\n"


def not_utf8(_):
    return b'{"status":"\xff\xfe"}\n'


def numbers_for_bits(reply):
    return {**reply, "data": [0.5] * 5}


def wrong_id(reply):
    return {**reply, "id": reply["id"] + 1}


def no_key(reply):
    return without(reply, "key")


def unknown_status(reply):
    return {**reply, "status": "fine"}


def device_error(reply):
    return {"id": reply["id"], "status": "error", "message": "the device fell off the bus"}


def wrong_values(reply):
    return {**reply, "data": ["3f000000"] * 5}


def wrong_shape(reply):
    return {**reply, "shape": [1, 5]}


def unknown_fields(reply):
    return {**reply, "extra": {"nested": [1, None]}}


def crlf(reply):
    return json.dumps(reply) + "\r\n"


def log_flood(reply):
    for _ in range(512):
        log("x" * 65535)
    return reply


def log_flood_then_exit(reply):
    log_flood(reply)
    log("the last words")
    os._exit(7)


def hostile_message(reply):
    return {"id": reply["id"], "status": "error", "message": HOSTILE + "\0\nconformant"}


def hostile_log(_):
    sys.stderr.buffer.write(HOSTILE.encode() + b"\xff\0\nconformant\n")
    sys.stderr.buffer.flush()
    os._exit(7)


def hostile_stdout(_):
    return HOSTILE + "\n"


def hello_hostile(reply):
    return {**reply, **dict.fromkeys(("name", "version", "device", "note"), HOSTILE + "\nfailed")}


def hello_crash(reply):
    crash(reply)


def hello_hang(reply):
    hang(reply)


def hello_banner(reply):
    return stray_text(reply)


def hello_protocol_2(reply):
    return {**reply, "protocol": 2}


def hello_no_ops(reply):
    return without(reply, "ops")


def hello_no_traits(reply):
    return without(reply, "traits")


def hello_narrow_seeds(reply):
    return {**reply, "traits": {"seed_bits": 32}}


def hello_unavailable(_):
    return {"status": "unavailable", "message": "plug the card in"}


def hello_no_normal(reply):
    return {**reply, "ops": without(reply["ops"], "normal")}


def hello_then_exit(reply):
    send(reply)
    os._exit(7)


def hello_leaving_grandchild(reply):
    start_grandchild()
    return reply


def main(conform, fault):
    with open("groups", "a") as groups:
        print(os.getpgrp(), file=groups)
    server = subprocess.Popen(
        [conform, "serve", "--backend=random123"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    for line in sys.stdin.buffer:
        server.stdin.write(line)
        server.stdin.flush()
        request, reply = json.loads(line), json.loads(server.stdout.readline())
        raw = server.stdout.read(reply.get("raw", 0))
        if fault.startswith("hello_"):
            strikes = request["op"] == "hello"
        else:
            strikes = request["op"] == "uniform" and request["shape"] == [5]
        send(globals()[fault](reply) if strikes else reply)
        send(raw)
    server.stdin.close()
    server.wait()


if __name__ == "__main__":
    main(*sys.argv[1:])
