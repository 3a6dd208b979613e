"""Backends that crash, exit or flood their log."""

from misbehaviour import MisbehaviourTest


class Exits(MisbehaviourTest):
    def test_crash_shows_the_signal_and_the_log(self):
        self.costs_one_case("crash", "crash", "SIGSEGV", "about to touch address 0")

    def test_early_exit(self):
        self.costs_one_case("early_exit", "crash", "exited with status 0")

    def test_exit_shows_the_status_and_the_log(self):
        self.costs_one_case("exit_with_status", "crash", "status 7", "out of patience")

    def test_exit_is_seen_though_a_grandchild_holds_the_pipes(self):
        self.costs_one_case("exit_leaving_grandchild", "crash", "status 7")

    def test_grandchild_of_a_good_backend_is_ended(self):
        self.costs_nothing("hello_leaving_grandchild")

    def test_exit_within_raw_bytes(self):
        self.costs_one_case("short_raw", "crash", "raw bytes cut short")

    def test_device_error(self):
        self.costs_one_case("device_error", "fail", "the device fell off the bus")


class Logs(MisbehaviourTest):
    def test_flood_does_not_block_the_backend(self):
        self.costs_nothing("log_flood")

    def test_only_the_end_of_a_flood_is_kept(self):
        report = self.costs_one_case("log_flood_then_exit", "crash", "the last words")
        self.assertLess(len(report["console"]), 20_000)
        self.assertLess((self.folder / "report.json").stat().st_size, 50_000)
