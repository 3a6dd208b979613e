"""The self-test runs its mutants in one process. Here one of each rule meets the supervisor."""

from driver import FAILED, ConformTest, with_outcome


class Mutants(ConformTest):
    def test_each_fails_the_rule_that_it_is_listed_with(self):
        rows = [line.split() for line in self.conform("list", "mutants").text.splitlines()]
        self.assertGreaterEqual(len(rows), 80)
        for rule, name in {rule: name for name, *_, rule in rows}.items():
            # These rules count millions of sound values first. laws_test.py goes straight to some.
            if rule.startswith("distribution/"):
                continue
            with self.subTest(name):
                flags = [f"--backend=mutant:{name}", "--fail-fast"]
                # A mutant of huge outputs picks its own tier and cases.
                if rule == "views/far":
                    flags.append("--tier=huge")
                if rule != "windows/huge":
                    flags.append(f"--filter={rule}/*")
                failures = with_outcome(self.report("run", *flags, status=FAILED), "fail")
                self.assertEqual([case["rule"] for case in failures], [rule])
