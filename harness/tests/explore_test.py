"""`conform explore`, and the files of requests that it saves."""

import json

from driver import FAILED, ConformTest

KEY = {"shape": [2], "data": ["000000000000002a", "0000000000000000"]}
DRAW = {"op": "uniform", "key": KEY, "shape": [5], "dtype": "f32"}
MINE = ["--cases=mine", "--filter=user/*"]


class Explore(ConformTest):
    def test_a_correct_backend_has_no_finding(self):
        for profile in ("torch-philox4x32", "jax-threefry2x32-legacy", "xla-philox"):
            flags = ["--backend=lawful:one-key-a-call", f"--profile={profile}"]
            self.says(
                self.conform("explore", *flags, "--for=0.3", "--seed=3").text, "nothing was found"
            )
        self.assertFalse((self.folder / "conform-findings").exists())

    def test_a_finding_is_saved_as_a_case_that_only_the_fault_fails(self):
        backend = "--backend=mutant:key-offset-ignored"
        text = self.conform(
            "explore", backend, "--for=1", "--seed=3", "--save=mine", status=FAILED
        ).text
        self.says(text, "--seed=3", "read without its offset", "failed: 1 finding")
        self.conform("run", backend, *MINE, status=FAILED)
        self.conform("run", "--backend=cpu", *MINE)

    def test_so_is_one_in_a_compiled_program(self):
        backend = "--backend=mutant:compiled-large-tail-is-zero"
        text = self.conform(
            "explore", backend, "--for=2", "--seed=3", "--save=mine", status=FAILED
        ).text
        self.says(text, "only with a compiled program", "failed: 1 finding")
        self.conform("run", backend, *MINE, status=FAILED)
        self.conform("run", "--backend=cpu", *MINE)

    def test_a_race_is_saved_so_that_it_shows_again(self):
        race = "if op == 'uniform' and {}: spoil(reply, 3 + os.urandom(1)[0] % 12)"
        flags = ("--for=1", "--seed=3", "--save=mine")
        done = self.conform(
            "explore", *flags, *self.changed(reply=race.format(True)), status=FAILED
        )
        self.says(done.text, "a race")
        seldom = self.changed(
            reply="state[op] = state.get(op, 0) + 1\n" + race.format("state[op] == 12")
        )
        self.conform("run", *MINE, *seldom, status=FAILED)

    def test_a_file_of_requests_can_ask_for_a_gradient(self):
        wrong = "--backend=mutant:gradient-is-the-weights"
        (cause,) = self.report("run", wrong, "--filter=programs/gradient/*", status=FAILED)[
            "causes"
        ]
        minimal = cause["minimal"]
        self.says(self.conform("eval", wrong, json.dumps(minimal)).text, "gradient: ", "40000000")
        self.write("mine/one.json", {"schema_version": 1, "requests": [minimal]})
        self.conform("run", wrong, *MINE, status=FAILED)
        self.conform("run", "--backend=oracle", *MINE)
        minimal["gradient"] = {"of": "key0", "weights": KEY["data"]}
        self.write("mine/one.json", {"schema_version": 1, "requests": [minimal]})
        self.refused(["run", wrong, *MINE], "one.json", "a sample of floats")

    def test_bad_input_is_refused(self):
        self.write("file", "")
        self.refused(["explore", "--backend=cpu"], "--for")
        self.refused(["explore", "--backend=cpu", "--for=0"], "--for")
        self.refused(["explore", "--backend=cpu", "--for=1", "--save=file"], "not a folder")
        self.refused(["explore", "--backend=cpu", "--for=1", "--profile=laws"], "oracle")

    def test_a_damaged_file_of_requests_is_named(self):
        view = {"size": 3, "offset": 0, "strides": [1]}
        for members, phrase in [
            ({"requests": []}, "at least one"),
            ({"requests": [{**DRAW, "out_view": view}]}, "does not fit"),
            ({"requests": [DRAW], "schema_version": 2}, "schema_version"),
        ]:
            self.write("mine/one.json", {"schema_version": 1, **members})
            self.refused(["run", "--backend=cpu", *MINE], "one.json", phrase)

    def test_a_request_that_needs_a_missing_trait_is_skipped(self):
        view = {"size": 9, "offset": 1, "strides": [1]}
        self.write("mine/a.json", {"schema_version": 1, "requests": [DRAW]})
        self.write("mine/b.json", {"schema_version": 1, "requests": [{**DRAW, "out_view": view}]})
        report = self.report("run", "--backend=lawful:required-only", *MINE)
        self.assertEqual([case["outcome"] for case in report["cases"]], ["pass", "skipped"])

    def test_so_is_one_that_follows_a_program_which_cannot_be_sent(self):
        steps = [{"name": "k", "op": "key", "seed": "1"}]
        program = {"schema_version": 1, "inputs": [], "steps": steps, "outputs": ["k"]}
        first = {"op": "program", "program": program, "arguments": {}}
        self.write("mine/a.json", {"schema_version": 1, "requests": [DRAW]})
        self.write("mine/b.json", {"schema_version": 1, "requests": [first, DRAW]})
        for backend, outcome in (("oracle", "pass"), ("lawful:required-only", "skipped")):
            report = self.report("run", f"--backend={backend}", *MINE)
            self.assertEqual([case["outcome"] for case in report["cases"]], ["pass", outcome])

    def test_a_program_keeps_its_variant(self):
        steps = [{"name": "k", "op": "key", "seed": "1"}]
        program = {"schema_version": 1, "inputs": [], "steps": steps, "outputs": ["k"]}
        request = {"op": "program", "program": program, "arguments": {}, "variant": "wide"}
        self.write("one.json", {"schema_version": 1, "requests": [request]})
        self.conform("run", "--backend=oracle", "--cases=one.json", "--filter=user/*", "--record=t")
        sent = (self.folder / "t").read_text(errors="replace").splitlines()
        (line,) = (line for line in sent if '"op":"program"' in line)
        self.says(line, '"variant":"wide"')

    def test_a_backend_that_does_not_start_again_is_no_pass(self):
        backend = self.changed(hello="if starts > 1: os._exit(1)")
        self.conform("explore", "--for=60", "--seed=3", *backend, status=FAILED)
