"""The wrong profile is named at once, and the profile laws claims no more than laws."""

from driver import CONFORM, FAILED, ConformTest, with_outcome


class Profiles(ConformTest):
    def test_wrong_profile(self):
        # A port that ignores hello's profile, as a first adapter does.
        script = 'sed -u "1s/$1/$2/" | "$0" serve --backend=random123'
        for asked, served in (
            ("jax-threefry2x32", "jax-threefry2x32-legacy"),
            ("jax-threefry2x32-legacy", "jax-threefry2x32"),
            ("jax-threefry2x32", "jax-philox4x32"),
            ("torch-philox4x32", "jax-threefry2x32"),
            ("jax-philox4x32", "torch-philox4x32"),
        ):
            with self.subTest(asked=asked, served=served):
                port = ("sh", "-c", script, CONFORM, asked, served)
                report = self.report("run", f"--profile={asked}", "--", *port, status=FAILED)
                self.assertRegex(report["console"], f"run with --profile={served}(?![\\w-])")
                self.assertEqual(len(with_outcome(report, "fail", "protocol-error")), 1)

    def test_laws_claim_no_more_than_laws(self):
        report = self.report("run", "--profile=laws", "--backend=random123")
        self.assertEqual(report["verdict"], "conformant")
        self.says(report["summary"], "laws", "no value was checked")
        self.assertNotIn("known-answers", {case["rule"].split("/")[0] for case in report["cases"]})

    def test_laws_see_a_broken_law(self):
        report = self.report(
            *("run", "--profile=laws", "--backend=mutant:fold-adds-to-key", "--filter=fold-in/*"),
            status=FAILED,
        )
        self.assertIn("fold-in/order", {case["rule"] for case in with_outcome(report, "fail")})

    def test_commands_that_need_an_oracle(self):
        self.refused(["sweep", "--backend=random123", "--profile=laws", "--count=9"], "no oracle")
