"""No worker outlives conform, however it ends."""

import os
import signal
import subprocess
import time
from xml.etree import ElementTree

from driver import CONFORM, FEW, INTERRUPTED, PATIENCE, ConformTest


class Signals(ConformTest):
    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE / 10
        while not condition() and time.monotonic() < deadline:
            time.sleep(0.02)
        self.assertTrue(condition())

    def end_during_hang(self, signal_number, *arguments):
        with subprocess.Popen(
            [CONFORM, *arguments, "--timeout=900", *self.proxy("hang")],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        ) as process:
            try:
                self.wait_until((self.folder / "hanging").exists)
                self.assertTrue(self.survivors())
                # To the whole group, as a terminal or a CI runner sends it.
                os.killpg(process.pid, signal_number)
                text = process.communicate(timeout=PATIENCE)[0].decode()
            finally:
                process.kill()
        return process.returncode, text

    def writes_reports(self, signal_number):
        status, text = self.end_during_hang(
            signal_number, "run", FEW, "--json=report.json", "--junit=report.xml"
        )
        self.assertEqual(status, INTERRUPTED)
        self.assertEqual(self.survivors(), [])
        self.says(text, "interrupted")
        report = self.read("report.json")
        self.assertEqual(report["verdict"], "failed")
        self.assertEqual(
            [case["outcome"] for case in report["cases"]], ["pass"] * 5 + ["not-run"] * 5
        )
        junit = ElementTree.parse(self.folder / "report.xml")
        self.assertTrue(junit.findall(".//error") + junit.findall(".//failure"))

    def test_ctrl_c_writes_the_reports(self):
        self.writes_reports(signal.SIGINT)

    def test_sigterm_writes_the_reports(self):
        self.writes_reports(signal.SIGTERM)

    def test_ctrl_c_keeps_an_earlier_list_of_known_failures(self):
        self.write("known.json", "earlier")
        self.end_during_hang(signal.SIGINT, "run", FEW, "--write-known-failures=known.json")
        self.assertEqual((self.folder / "known.json").read_text(), "earlier")

    def test_ctrl_c_during_other_commands(self):
        for arguments in (["diff", "cpu", FEW], ["eval", "uniform", "--shape=5"]):
            with self.subTest(arguments[0]):
                (self.folder / "hanging").unlink(missing_ok=True)
                status, _ = self.end_during_hang(signal.SIGINT, *arguments)
                # A shell shows a death by SIGINT as 130 too.
                self.assertIn(status, (INTERRUPTED, -signal.SIGINT))
                self.wait_until(lambda: not self.survivors())

    def test_sigkill_leaves_no_worker_and_no_half_report(self):
        self.write("report.json", "earlier")
        status, _ = self.end_during_hang(signal.SIGKILL, "run", FEW, "--json=report.json")
        self.assertEqual(status, -signal.SIGKILL)
        self.wait_until(lambda: not self.survivors())
        self.assertEqual((self.folder / "report.json").read_text(), "earlier")
