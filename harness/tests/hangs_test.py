"""Backends that never answer."""

from driver import FAILED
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

    def test_a_hang_is_shrunk(self):
        hang = "if request.get('num', 0) > 1: time.sleep(900)"
        case = "--filter=known-answers/large/split/107520"
        report = self.report("run", case, "--timeout=3", *self.changed(reply=hang), status=FAILED)
        self.says(report["causes"][0]["text"], "after 3 s", "only with 2 children or more")

    def test_closed_stdout(self):
        self.costs_one_case("closed_stdout", "protocol-error", "closed its stdout")
