"""The command that a failure shows makes it happen again."""

from driver import COUNTERS, FAILED, FEW, ConformTest, plugin, with_outcome


class ReplayCommands(ConformTest):
    def failures(self, *arguments):
        report = self.report("run", *arguments, status=FAILED)
        self.assertTrue(report["causes"])
        smallest = report["causes"][0]["smallest"]
        failed = with_outcome(report, "fail", "crash")
        first = next(case for case in failed if case["id"] == smallest)
        self.says(report["console"], first["replay"])
        return [first, failed[-1]]

    def reproduces(self, case):
        """Returns how many cases the command ran."""
        head, dashes, tail = case["replay"].partition(" -- ")
        self.shell(f"{head} --json=again.json{dashes}{tail}", FAILED)
        cases = {one["id"]: one for one in self.read("again.json")["cases"]}
        for field in ("outcome", "request", "difference"):
            self.assertEqual(cases[case["id"]].get(field), case.get(field), case["replay"])
        return len(cases)

    def test_a_failure_shows_all_that_is_needed(self):
        report = self.report("run", "--backend=mutant:lost-carry", COUNTERS, status=FAILED)
        (cause,) = report["causes"]
        (case,) = (one for one in report["cases"] if one["id"] == cause["smallest"])
        difference = case["difference"]
        self.says(
            report["console"],
            "does not carry",
            report["rules"][0]["sentence"],
            case["request"],
            f"index {difference['index']}",
            f"{difference['wrong']} of {difference['compared']}",
            difference["expected"],
            difference["actual"],
        )
        self.assertRegex(difference["expected"], r"^[0-9a-f]{8} \(0\.\d+\)$")
        self.assertEqual(self.reproduces(case), 1)

    def test_seed_profile_and_tier_are_kept(self):
        for case in self.failures(
            "--backend=mutant:bounds-ignored",
            "--profile=jax-philox4x32",
            "--seed=77",
            "--tier=full",
            "--filter=known-answers/parameters/uniform-f32/*",
        ):
            self.assertEqual(self.reproduces(case), 1)

    def test_impl_and_variant_are_kept(self):
        for case in self.failures(
            f"--backend={plugin('sample')}",
            "--impl=launch-dependent",
            "--variant=wide",
            "--filter=known-answers/lengths/uniform-f32/25?",
        ):
            self.assertEqual(self.reproduces(case), 1)

    def test_a_command_that_crashes(self):
        self.assertEqual(self.reproduces(self.failures(FEW, *self.proxy("crash"))[0]), 1)

    def test_state_dependent_failures_bring_their_history(self):
        for mutant, cases in (
            ("reads-the-previous-key", "known-answers/counters/golden/uniform-f32/*"),
            ("cached-second-normal", "known-answers/parameters/golden/normal-f32/*"),
            ("every-256th-call", "known-answers/*fold_in*"),
        ):
            with self.subTest(mutant):
                for case in self.failures(f"--backend=mutant:{mutant}", f"--filter={cases}"):
                    self.assertGreater(self.reproduces(case), 1)

    def test_history_within_a_shard(self):
        cases = "--filter=known-answers/counters/golden/uniform-f32/*"
        for case in self.failures("--backend=mutant:reads-the-previous-key", cases, "--shard=2/3"):
            self.assertGreater(self.reproduces(case), 1)

    def test_a_case_that_also_fails_alone_replays_the_failure_shown(self):
        for case in self.failures("--backend=mutant:reads-the-previous-key", FEW):
            self.reproduces(case)

    def test_every_state_dependent_failure_replays(self):
        report = self.report(
            "run",
            "--backend=mutant:reads-the-previous-key",
            "--filter=known-answers/*/golden/*",
            status=FAILED,
        )
        failed = with_outcome(report, "fail")
        self.assertGreater(len(failed), 8)
        for case in failed[:: len(failed) // 8]:
            with self.subTest(case["id"]):
                self.reproduces(case)
