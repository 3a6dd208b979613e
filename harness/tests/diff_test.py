"""conform diff"""

from driver import COUNTERS, FAILED, FEW, UNAVAILABLE, ConformTest, plugin

NINE_VALUES = "--filter=known-answers/parameters/golden/uniform-f32/unit"
PARAMETERS = "--filter=known-answers/parameters/*-f32/*"


class Diff(ConformTest):
    def test_identical(self):
        text = self.conform("diff", "cpu", "random123", NINE_VALUES).text
        self.assertRegex(text, "uniform-f32 +bit-identical in 9 values")
        self.says(text, "agree")

    def test_different_within_the_contract(self):
        text = self.conform("diff", "random123", "lawful:fused", PARAMETERS).text
        self.assertRegex(text, r"uniform-f32 +different within the contract: .* [\d,]+ ulp")

    def test_normals_at_the_edge_of_their_class(self):
        text = self.conform("diff", "random123", "lawful:edge-of-fast", PARAMETERS).text
        self.assertRegex(text, "normal-f32 +different within the contract")

    def test_divergence_is_per_feature_and_names_the_wrong_side(self):
        text = self.conform("diff", "mutant:sine-first", "cpu", PARAMETERS, status=FAILED).text
        self.assertRegex(text, "normal-f32 +divergent: .*the first is wrong")
        self.assertRegex(text, "uniform-f32 +bit-identical")

    def test_two_backends_with_one_bug_agree(self):
        mutant = "mutant:lost-carry"
        self.says(self.conform("diff", mutant, mutant, COUNTERS).text, "bit-identical")

    def test_each_side_takes_its_own_impl(self):
        sides = (plugin("sample"), plugin("sample"), "--impl=none", "--impl=unwritten-tail")
        self.says(self.conform("diff", *sides, FEW, status=FAILED).text, "the second is wrong")

    def test_says_what_only_one_side_has(self):
        text = self.conform("diff", "cpu", plugin("sample"), FEW).text
        self.assertRegex(text, "not compared.*first.*uniform-f64")

    def test_crash_is_a_divergence(self):
        text = self.conform("diff", "cpu", FEW, *self.proxy("crash"), status=FAILED).text
        self.assertRegex(text, "divergent: the second .*SIGSEGV")

    def test_unavailable_side(self):
        arguments = ["diff", "cpu", FEW, *self.proxy("hello_unavailable")]
        self.refused(arguments, "plug the card in", status=UNAVAILABLE)

    def test_needs_two_backends(self):
        self.refused(["diff", "cpu"], "two backends")
