"""A cause's minimal call: in each report, as a command, and as lines of Python."""

import json

from adapters_test import ADAPTERS
from driver import FAILED, PASSED
from python_driver import PythonTest, needs

TAIL = ["--backend=mutant:tail-unwritten", "--filter=known-answers/lengths/uniform-f32/??"]


def lines_labelled(console, label):
    """The text of a detail, with the lines that continue it."""
    lines = console.partition(f"\n    {label:<9} ")[2].split("\n")
    more = [line.strip() for line in lines[1:] if line.startswith(" " * 14)]
    return "\n".join([lines[0], *more])


class MinimalCalls(PythonTest):
    def test_the_report_has_the_call_and_its_conditions(self):
        report = self.report("run", *TAIL, status=FAILED)
        (cause,) = report["causes"]
        self.assertEqual((cause["minimal"]["op"], cause["minimal"]["shape"]), ("uniform", [1]))
        self.assertIn("a length that is not a multiple of 4", cause["conditions"])
        self.assertEqual(cause["spec"], ["GEN-6", "UNI-1", "UNI-2", "UNI-3", "UNI-4"])
        self.assertEqual(lines_labelled(report["console"], "spec"), ", ".join(cause["spec"]))
        self.says(self.shell(lines_labelled(report["console"], "command"), PASSED).text, "is wrong")

    def test_the_command_of_a_broken_law_shows_both_replies(self):
        for mutant, rule in (
            ("seed-keeps-four-bits", "distinct"),
            ("dropout-ignores-its-key", "distinct/dropout-f32"),
        ):
            flags = (
                f"--backend=mutant:{mutant}",
                "--profile=laws",
                f"--filter=seeds/{rule}/31-bits",
            )
            console = self.report("run", *flags, status=FAILED)["console"]
            lines = self.shell(lines_labelled(console, "command"), PASSED).text.splitlines()
            self.assertGreater(len(lines), 2)
            self.assertEqual(lines[: len(lines) // 2], lines[len(lines) // 2 :])

    def test_merged_shards_and_transcripts_keep_them(self):
        whole = self.report("run", *TAIL, "--record=run.transcript", status=FAILED)["causes"]
        replayed = self.report("run", "--backend=replay:run.transcript", status=FAILED)["causes"]
        self.assertEqual(replayed, whole)
        for shard in "12":
            self.conform("run", *TAIL, f"--shard={shard}/2", f"--json={shard}.json", status=FAILED)
        self.assertEqual(self.report("merge", "1.json", "2.json", status=FAILED)["causes"], whole)

    def test_a_crash_is_shrunk(self):
        crash = "if request.get('shape', [])[-1:] >= [40]: os.abort()"
        backend = self.changed(reply=crash)
        (cause,) = self.report("run", TAIL[1], *backend, status=FAILED)["causes"]
        self.assertEqual((cause["id"], cause["minimal"]["shape"]), ("crash", [40]))

    def test_the_command_for_hidden_state_makes_both_calls(self):
        backend = "--backend=mutant:cache-ignores-std"
        cases = "--filter=known-answers/back-to-back/normal-f32/9"
        report = self.report("run", backend, cases, status=FAILED)
        (cause,) = report["causes"]
        self.says(self.shell(lines_labelled(report["console"], "command"), PASSED).text, "is wrong")
        alone = self.conform("eval", backend, json.dumps(cause["minimal"])).text
        self.assertNotIn("is wrong", alone)

    def test_the_command_for_a_baked_key_runs_the_program_twice(self):
        backend = "--backend=mutant:program-bakes-key"
        report = self.report("run", backend, "--filter=programs/new-inputs/*", status=FAILED)
        self.says(self.shell(lines_labelled(report["console"], "command"), PASSED).text, "is wrong")
        alone = self.conform("eval", backend, json.dumps(report["causes"][0]["minimal"])).text
        self.assertNotIn("is wrong", alone)

    def test_a_call_too_long_to_print_is_saved(self):
        backend = "--backend=mutant:first-key-only-past-1024-keys"
        cases = "--filter=known-answers/batches/uniform-f32/*"
        console = self.report("run", backend, cases, status=FAILED)["console"]
        self.says(self.shell(lines_labelled(console, "command"), FAILED).text, "user/requests/")

    def test_with_no_oracle_a_view_is_shrunk_against_the_plain_call(self):
        flags = ["--backend=mutant:key-offset-ignored", "--profile=laws"]
        report = self.report("run", *flags, "--filter=views/keys/uniform-f32/*", status=FAILED)
        (cause,) = report["causes"]
        self.assertIn("a key at an offset in its buffer", cause["conditions"])

    @needs("numpy")
    def test_a_bundled_adapter_has_lines_of_python_too(self):
        key = {"shape": [6], "data": ["0000000000000000"] * 6}
        draw = {"op": "bits", "key": key, "shape": [1], "dtype": "u64"}
        adapter = f"{ADAPTERS}/stream_adapter.py:numpy"
        lines = f"import conform; print(conform.load({adapter!r}, 'random123-philox4x64')({draw}))"
        right = self.conform("eval", "--profile=random123-philox4x64", json.dumps(draw)).text
        self.says(self.python("-B", "-c", lines).text, right.split()[3])

    @needs("numpy")
    def test_the_lines_of_python_make_the_call(self):
        self.module("def fold_in(k, data): return t.fold_in(k, data % 256)")
        report = self.gate("--filter=known-answers/fold-values/*", status=FAILED)
        self.assertEqual(report["causes"][0]["minimal"]["value"], "256")
        printed = self.python("-B", "-c", lines_labelled(report["console"], "python")).text
        wrong = lines_labelled(report["console"], "gives").split()[3]
        self.says(printed, f"'data': ['{wrong}'")
