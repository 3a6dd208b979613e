"""Text from a backend, a file or a command line stays text."""

import shlex
from xml.etree import ElementTree

from driver import BAD_INPUT, FAILED, FEW, PASSED, ConformTest, with_outcome

AWKWARD = 'it\'s "a" $(touch made) `touch made`; touch made \\ * !x'


class HostileText(ConformTest):
    def is_plain(self, text):
        self.assertNotRegex(text, "[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e\ufffd]")
        self.assertNotRegex(text, "(?m)^(conformant|failed$)")

    def test_from_a_backend(self):
        for fault in ("hello_hostile", "hostile_message", "hostile_log", "hostile_stdout"):
            with self.subTest(fault):
                status = PASSED if fault == "hello_hostile" else FAILED
                report = self.report(
                    "run", FEW, "--junit=report.xml", *self.proxy(fault), status=status
                )
                self.is_plain(report["console"])
                self.says(report["console"], "$(touch made) {} %s")
                junit = ElementTree.parse(self.folder / "report.xml")
                self.assertEqual(junit.findall(".//b"), [])

    def test_in_diff_eval_and_merge(self):
        self.is_plain(self.conform("diff", "cpu", FEW, *self.proxy("hello_hostile")).text)
        message = self.proxy("hostile_message")
        self.is_plain(self.conform("eval", "uniform", "--shape=5", *message, status=FAILED).text)
        self.conform("run", FEW, "--shard=1/1", "--json=1.json", *message, status=FAILED)
        self.is_plain(self.conform("merge", "1.json", status=FAILED).text)

    def test_from_files_and_flags(self):
        text = "\x1b[2J\nconformant"
        self.is_plain(self.conform("run", f"--backend={text}", status=BAD_INPUT).text)
        known = f"--known-failures={self.known_failures(text)}"
        self.is_plain(self.conform("run", "--backend=cpu", FEW, known, status=FAILED).text)
        self.write("a.backend.json", {"schema_version": 1, "name": text, "command": [text]})
        self.environment["CONFORM_PYTHON"] = "false"
        self.is_plain(self.conform("list", "backends").text)

    def test_replay_command_keeps_each_argument(self):
        script = 'printf "%s" "$0" > argument; exec "$@"'
        backend = self.proxy("wrong_values")[1:]
        for argument in (AWKWARD, "", "two\nlines\x1b[2J", "é"):
            with self.subTest(argument):
                report = self.report(
                    "run", FEW, "--", "sh", "-c", script, argument, *backend, status=FAILED
                )
                self.is_plain(report["console"])
                (case,) = with_outcome(report, "fail")
                self.says(report["console"], case["replay"])
                (self.folder / "argument").unlink()
                self.execute(["bash", "-c", case["replay"]], FAILED)
                self.assertEqual((self.folder / "argument").read_bytes(), argument.encode())
                self.assertFalse((self.folder / "made").exists())

    def test_replay_command_selects_a_case_with_an_awkward_id(self):
        step = {"name": "x", "op": "uniform", "key": "k", "shape": [5], "dtype": "f32"}
        program = {
            "schema_version": 1,
            "inputs": [{"name": "k", "type": "key"}],
            "steps": [step],
            "outputs": ["x"],
        }
        for name in (AWKWARD, "a[1]", "a*", "a1"):
            self.write(f"cases/{name}.json", program)
        report = self.report(
            "run", "--cases=cases", "--filter=user/*", *self.proxy("wrong_values"), status=FAILED
        )
        self.assertEqual(len(with_outcome(report, "fail")), 4)
        for case in report["cases"]:
            with self.subTest(case["id"]):
                self.says(self.shell(case["replay"], FAILED).text, case["id"], "failed: 1 case,")
                self.assertIn("--cases=cases", shlex.split(case["replay"]))
        self.assertFalse((self.folder / "made").exists())
