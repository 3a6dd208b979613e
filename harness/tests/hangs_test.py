"""Backends that never answer."""

from misbehaviour import MisbehaviourTest

# Long enough for the cases that do answer, on a loaded machine.
TIMEOUT = ["--timeout=2"]


class Hangs(MisbehaviourTest):
    def test_hang_that_ignores_signals(self):
        self.costs_one_case("hang", "timeout", "--timeout", "waiting for the device", flags=TIMEOUT)

    def test_reply_without_its_newline(self):
        self.costs_one_case("unfinished_line", "timeout", "unfinished line", flags=TIMEOUT)

    def test_logging_does_not_extend_the_deadline(self):
        self.costs_one_case("endless_log", "timeout", "still here", flags=TIMEOUT)

    def test_closed_stdout(self):
        self.costs_one_case("closed_stdout", "protocol-error", "closed its stdout")
