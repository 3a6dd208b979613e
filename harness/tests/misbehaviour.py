"""What a misbehaving backend may cost: one case, with a clear cause, and no process left."""

from xml.etree import ElementTree

from driver import FAILED, FEW, LENGTHS, ConformTest, outcomes, with_outcome


class MisbehaviourTest(ConformTest):
    def costs_one_case(self, fault, outcome, *phrases, flags=()):
        report = self.report(
            "run", FEW, "--junit=report.xml", *flags, *self.proxy(fault), status=FAILED
        )
        expected = {f"{LENGTHS}{n}": outcome if n == 5 else "pass" for n in range(10)}
        self.assertEqual(outcomes(report), expected)
        self.assertEqual(report["verdict"], "failed")
        (case,) = with_outcome(report, outcome)
        self.assertTrue(case["diagnosis"])
        self.says(case["replay"], f"{LENGTHS}5")
        self.says(report["console"], *phrases)
        tests = list(ElementTree.parse(self.folder / "report.xml").iter("testcase"))
        self.assertEqual(len(tests), 10)
        self.assertEqual(sum(part.tag in ("failure", "error") for t in tests for part in t), 1)
        self.assertEqual(self.survivors(), [])
        return report

    def costs_nothing(self, fault):
        report = self.report("run", FEW, *self.proxy(fault))
        self.assertEqual(len(with_outcome(report, "pass")), 10)
        self.assertEqual(self.survivors(), [])
