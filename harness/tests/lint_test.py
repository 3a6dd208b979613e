"""conform program lint"""

from driver import FAILED, ConformTest
from program_files import draw, program, step


def split(name, num=2):
    return step(name, "split", num=num)


def fold(name, value):
    return step(name, "fold_in", value=str(value))


def pick(name, index):
    return step(name, "pick", "pair", index=index)


class Lint(ConformTest):
    def lint(self, steps, *flags, status=0):
        file = self.write("p.json", program(*steps))
        return self.conform("program", "lint", file, *flags, status=status).text

    def test_findings_name_both_steps(self):
        by_input = [step(name, "fold_in", value_from="v") for name in "ab"]
        for phrase, *steps in (
            ("drawn from twice", draw("a"), draw("b")),
            ("both split and drawn from", split("a"), draw("b")),
            ("both split and drawn from", draw("a"), split("b")),
            ("split twice", split("a"), split("b", 3)),
            ("folded twice", fold("a", 7), fold("b", 7)),
            ("folded twice", fold("a", -1), fold("b", 2**64 - 1)),
            ("folded twice", *by_input),
            ("already covers", split("a", 4), fold("b", 3)),
            ("already covers", fold("a", 3), split("b", 4)),
            ("twice", split("pair"), pick("x", 0), pick("y", 0), draw("a", "x"), draw("b", "y")),
            ("twice", split("pair"), pick("x", 1), draw("a", "pair", shape=[2]), draw("b", "x")),
        ):
            with self.subTest(steps):
                self.says(self.lint(steps, status=FAILED), '"a" and "b"', phrase, "1 finding")

    def test_lawful_uses(self):
        for steps in (
            [fold("a", 1), fold("b", 2)],
            [split("a", 4), fold("b", 4)],
            [split("pair"), pick("x", 0), pick("y", 1), draw("a", "x"), draw("b", "y")],
            [draw("a"), draw("b", reuses_key=True)],
        ):
            with self.subTest(steps):
                self.says(self.lint(steps), "no key is reused")

    def test_a_split_covers_no_fold_in_the_legacy_profile(self):
        text = self.lint([split("a", 4), fold("b", 3)], "--profile=jax-threefry2x32-legacy")
        self.says(text, "no key is reused")
