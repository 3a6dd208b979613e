"""conform vectors generate rewrites the committed vectors byte for byte."""

import hashlib

from driver import SOURCE, ConformTest


def digests(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {
        f.relative_to(folder).as_posix(): hashlib.sha256(f.read_bytes()).hexdigest() for f in files
    }


class Golden(ConformTest):
    def test_generated_equals_committed(self):
        self.conform("vectors", "generate", "--out=out")
        generated = digests(self.folder / "out")
        self.assertEqual(generated, digests(SOURCE / "vectors" / "data"))
        del generated["manifest.json"], generated["schema.json"]
        listed = {file["path"]: file["sha256"] for file in self.read("out/manifest.json")["files"]}
        self.assertEqual(listed, generated)
