"""Each `$ conform ...` in the guides runs, and prints the lines that the guide shows."""

import re
import shlex
import shutil

from driver import FAILED, PASSED, SOURCE, ConformTest

DOCS = SOURCE / "docs"
GUIDES = ("backends.md", "programs.md", "scale.md")
EXAMPLE = re.compile(r"^    \$ conform (.*)\n((?:    [^$].*\n)*)", re.MULTILINE)


class Examples(ConformTest):
    def test_commands(self):
        shutil.copytree(DOCS / "examples", self.folder / "docs/examples")
        for guide in GUIDES:
            examples = EXAMPLE.findall((DOCS / guide).read_text())
            self.assertTrue(examples, guide)
            for command, shown in examples:
                with self.subTest(command):
                    status = FAILED if command.endswith("# exits 1") else PASSED
                    text = self.conform(*shlex.split(command, comments=True), status=status).text
                    self.says(text, *(line.strip(" .") for line in shown.splitlines()))

    def test_listings_are_the_files(self):
        guides = "".join((DOCS / guide).read_text() for guide in GUIDES)
        for name in ("dropout.json", "stateful.json", "cpu-jax.backend.json"):
            self.assertIn((DOCS / "examples" / name).read_text(), guides, name)
