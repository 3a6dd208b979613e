"""Colour and progress appear on a terminal, and nowhere else."""

import contextlib
import os
import pty
import subprocess

from driver import CONFORM, FEW, ConformTest

COLOUR = r"\x1b\[[0-9;]*m"
PROGRESS = r"\[[#.]+\] \d+/\d+"


class Terminal(ConformTest):
    def on_terminal(self, *arguments, status=0, **variables):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        process = subprocess.Popen(
            [CONFORM, *arguments],
            cwd=self.folder,
            env={**self.environment, "TERM": "xterm", **variables},
            stdout=theirs,
            stderr=theirs,
        )
        os.close(theirs)
        shown = b""
        # Linux ends a terminal's output with EIO.
        with contextlib.suppress(OSError):
            while piece := os.read(ours, 65536):
                shown += piece
        self.assertEqual(process.wait(), status, shown)
        return shown.decode()

    def test_colour_and_progress(self):
        shown = self.on_terminal("run", "--backend=cpu", FEW)
        self.assertRegex(shown, COLOUR)
        self.assertRegex(shown, PROGRESS)
        self.assertNotRegex(shown.rpartition("\r\x1b[K")[2], PROGRESS)

    def test_sweep_shows_progress(self):
        self.assertRegex(self.on_terminal("sweep", "--backend=cpu", "--count=1000"), PROGRESS)

    def test_no_color(self):
        shown = self.on_terminal("run", "--backend=cpu", FEW, NO_COLOR="1")
        self.assertNotRegex(shown, COLOUR)
        self.assertRegex(shown, PROGRESS)

    def test_empty_no_color_is_unset(self):
        self.assertRegex(self.on_terminal("run", "--backend=cpu", FEW, NO_COLOR=""), COLOUR)

    def test_dumb_terminal(self):
        self.assertNotIn("\x1b", self.on_terminal("run", "--backend=cpu", FEW, TERM="dumb"))

    def test_pipe(self):
        done = self.conform("run", "--backend=cpu", FEW)
        self.assertNotIn("\x1b", done.text)
        self.assertEqual(done.stderr, b"")

    def test_stream_refuses_a_terminal(self):
        self.says(self.on_terminal("stream", "--backend=cpu", "--bytes=4", status=2), "pipe")
