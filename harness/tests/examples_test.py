"""The manual's commands run and print what it shows, and its links work.

The examples of one page run in order, in one folder. See commands.py for their form.
"""

import os
import re
import shutil
import unittest

from commands import examples, unrun
from driver import CONFORM, FAILED, PASSED, SOURCE, ConformTest
from links import broken_links, prose
from python_driver import PYTHON

DOCS = SOURCE / "docs"
LISTED = ("dropout.json", "stateful.json", "cpu-jax.backend.json", "worker.py", "answers.jsonl")
# .ci/manual runs these. They make whole runs, or need PoCL, dieharder, or PyTorch and JAX in
# CONFORM_NUMPY_PYTHON.
SLOW = (
    "README.md",
    "porting.md",
    "protocol.md",
    "scale.md",
    "generators.md",
    "cuda.md",
    "libraries.md",
    "jax.md",
    "pytorch.md",
)
# python_package_test and keys/command_test run them.
ELSEWHERE = ("python.md", "keys.md", "threading.md")


class Examples(ConformTest):
    def run_pages(self, chosen):
        self.assertTrue(chosen)
        self.environment["PATH"] = f"{CONFORM.parent}{os.pathsep}{self.environment['PATH']}"
        self.environment["CONFORM_PYTHON"] = PYTHON
        for number, page in enumerate(chosen):
            folder = self.folder / str(number)
            shutil.copytree(DOCS / "examples", folder / "docs/examples")
            for command, shown in examples(page.read_text()):
                with self.subTest(command, page=page.name):
                    status = FAILED if "# exits 1" in command else PASSED
                    text = self.execute(["/bin/sh", "-c", command], status, cwd=folder).text
                    self.says(text, *(part.strip() for part in re.split(r"\.\.\.|\n", shown)))

    def test_commands(self):
        self.run_pages([page for page in DOCS.glob("*.md") if page.name not in SLOW + ELSEWHERE])

    @unittest.skipUnless(os.environ.get("CONFORM_SLOW_TESTS") == "1", "set CONFORM_SLOW_TESTS=1")
    def test_slow_commands(self):
        self.run_pages(
            [page for page in [SOURCE / "README.md", *DOCS.glob("*.md")] if page.name in SLOW]
        )

    def test_every_other_command_is_in_a_script_of_ci_or_is_marked(self):
        scripts = "".join(
            (SOURCE / ".ci" / name).read_text() for name in ("run", "manual", "wheel")
        )
        for page in [SOURCE / "README.md", *DOCS.glob("*.md")]:
            with self.subTest(page.name):
                self.assertEqual(unrun(page.read_text(), scripts), [])

    def test_one_that_is_neither_is_found(self):
        page = (
            "A\n\n    bare\n\n    $ example\n    shown\n\n1. B\n\n       listed\n\n"
            "```sh\nmake \\\n  run  # why\nmake\ngpu  # not run in CI: why\n```\n"
            "```sh\n# not run in CI: why\nnpm\n```\n```\nplain\n```\n```text\n    data\n```\n"
        )
        self.assertEqual(unrun(page, "  make run\n# make\n"), ["make", "plain", "bare", "listed"])

    def test_listings_are_the_files(self):
        guides = "".join(page.read_text() for page in DOCS.glob("*.md"))
        for name in LISTED:
            self.assertIn((DOCS / "examples" / name).read_text(), guides, name)

    def test_the_readme_has_the_scoreboards_headline(self):
        headline = re.search(r"\*\*.*\*\*", prose(SOURCE / "reports/published/README.md"))[0]
        self.assertIn(headline, prose(SOURCE / "README.md"))


class Links(ConformTest):
    def test_each_works(self):
        self.assertEqual(broken_links(SOURCE), [])

    def test_each_page_is_linked_from_the_readme(self):
        readme = prose(SOURCE / "README.md")
        unlinked = [page.name for page in DOCS.glob("*.md") if f"(docs/{page.name}" not in readme]
        self.assertEqual(unlinked, [])

    def test_a_broken_one_is_found(self):
        self.write("README.md", "# A `b`\n[x](#a-b) [x](#c) [`x`](docs/d.md) [x](docs/e.md#f)")
        self.write("docs/e.md", "# F\n[x](../README.md#f)")
        self.assertEqual(
            broken_links(self.folder),
            ["README.md: #c", "README.md: docs/d.md", "docs/e.md: ../README.md#f"],
        )
