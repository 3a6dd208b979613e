"""Whichever field of a file is missing or mistyped, conform answers and does not crash."""

import copy
import json
import subprocess

from driver import BAD_INPUT, FAILED, PASSED, PATIENCE, TESTS, ConformTest

STORED = TESTS / "stored"
MISSING = object()


def places(value, path=()):
    """The path to each field, with the indices of lists blanked to tell like from unlike."""
    if isinstance(value, (dict, list)):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield tuple(part if isinstance(part, str) else 0 for part in (*path, key)), (*path, key)
            yield from places(item, (*path, key))


def damaged(content):
    for *parents, last in dict(places(content)).values():
        for replacement in (MISSING, "a text too long to be stored in place", -1):
            result = parent = copy.deepcopy(content)
            for key in parents:
                parent = parent[key]
            if replacement is MISSING:
                del parent[last]
            else:
                parent[last] = replacement
            yield [*parents, last], result


class DamagedFiles(ConformTest):
    def survives(self, sample, *arguments, ignored=()):
        content = json.loads((STORED / sample).read_bytes())
        refusals = 0
        for path, changed in damaged({k: v for k, v in content.items() if k not in ignored}):
            self.write("cases/damaged.json", changed)
            done = subprocess.run(
                [self.program, *arguments], cwd=self.folder, capture_output=True, timeout=PATIENCE
            )
            refusals += done.returncode == BAD_INPUT
            with self.subTest(path):
                self.assertIn(done.returncode, (PASSED, FAILED, BAD_INPUT), done.stderr)
        self.assertGreater(refusals, 0)

    def test_report(self):
        self.survives("shard-1.json", "merge", "cases/damaged.json", STORED / "shard-2.json")

    def test_program(self):
        arguments = ("program", "run", "cases/damaged.json")
        self.survives("cases/program.json", *arguments, ignored=("stateful", "threaded"))

    def test_stateful_program(self):
        self.survives("stateful.json", "program", "thread", "cases/damaged.json")

    def test_vectors(self):
        arguments = ("list", "cases", "--cases=cases", "--filter=user/*")
        self.survives("cases/vectors.json", *arguments)
