"""conform sweep finds a fault that is too rare for the gate."""

from driver import FAILED, ConformTest, plugin, with_outcome

RARE = f"--backend={plugin('rare')}"


class RareFault(ConformTest):
    def test_finds_one_wrong_value_in_2_to_the_30(self):
        # The entry gate-rare of CTest shows that the quick gate passes this plug-in.
        report = self.report("sweep", RARE, "--count=2^36", "--fail-fast", status=FAILED)
        (case,) = with_outcome(report, "fail")
        difference = case["difference"]
        self.assertEqual((difference["wrong"], difference["index"] % 64), (1, 17))
        self.says(difference["expected"], "3f1abcde")
        self.says(difference["actual"], "3f1abcdf")
        self.says(self.shell(case["replay"], FAILED).text, "3f1abcdf")
