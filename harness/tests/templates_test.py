"""`conform new`: each template is written, built and gated by the commands that it prints."""

import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from driver import FAILED, PASSED, SOURCE, UNAVAILABLE, ConformTest

NUMPY_PYTHON = shutil.which(os.environ.get("CONFORM_NUMPY_PYTHON") or "python3")
HAS_NUMPY = (
    NUMPY_PYTHON
    and subprocess.run([NUMPY_PYTHON, "-c", "import numpy"], capture_output=True).returncode == 0
)
NO_NUMPY = "needs NumPy; name its Python in CONFORM_NUMPY_PYTHON"
# Each part means something to a shell, a string literal or a template.
NAME = 'Zoë\'s "rng" \\n $HOME {x} @BUILD@'


class Gates(ConformTest):
    name = NAME

    def follow_instructions(self, language, status):
        """Returns the printed commands, and the report of their run."""
        printed = self.conform("new", self.name, f"--lang={language}").text
        for file in ("README.md", ".github/workflows/conform.yml"):
            text = (self.folder / self.name / file).read_text(encoding="utf-8")
            self.says(text, "conform run --backend")
            self.assertNotRegex(text.replace("{x} @BUILD@", ""), "@[A-Z]+@")
        script = " && ".join(line for line in printed.splitlines() if line.startswith("  "))
        done = self.shell(f"{script} --json=../report.json", status)
        self.assertNotIn("warning", done.text)
        self.assertNotIn("has not been built", done.text)
        return script, self.read("report.json")

    def check(self, language, generator):
        script, report = self.follow_instructions(language, PASSED)
        self.assertEqual(report["verdict"], "conformant")
        self.assertEqual(report["backend"]["name"], self.name)
        self.shell(f"{script} --profile=jax-threefry2x32", UNAVAILABLE)

        # The marked place is the only one, and is what the gate judges.
        generator = self.folder / self.name / generator
        files = [file for file in generator.parent.iterdir() if file.is_file()]
        self.assertEqual([f for f in files if b"GOES HERE" in f.read_bytes()], [generator])
        generator.write_bytes(re.sub(b"(?i)bb67ae85", b"bb67ae86", generator.read_bytes()))
        self.shell(f"{script} --filter='*/split/golden/*'", FAILED)

    @unittest.skipUnless(shutil.which("cc") and shutil.which("make"), "needs cc and make")
    def test_c(self):
        self.check("c", "generator.h")

    @unittest.skipUnless(HAS_NUMPY, NO_NUMPY)
    def test_python(self):
        self.environment["CONFORM_PYTHON"] = NUMPY_PYTHON
        self.check("python", "generator.py")

    @unittest.skipUnless(shutil.which("node"), "needs node")
    def test_javascript(self):
        # Node loads no module from a path with a backslash.
        self.name = NAME.replace("\\", "")
        self.check("javascript", "generator.mjs")

    @unittest.skipUnless(shutil.which("cargo"), "needs cargo")
    def test_rust(self):
        self.environment["CARGO_NET_OFFLINE"] = "true"
        self.check("rust", "src/generator.rs")

    @unittest.skipUnless(
        shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc"), "needs nvcc"
    )
    def test_cuda_builds_and_is_unavailable_without_a_gpu(self):
        has_gpu = Path("/dev/nvidiactl").exists()
        _, report = self.follow_instructions("cuda", PASSED if has_gpu else UNAVAILABLE)
        self.assertEqual(report["verdict"], "conformant" if has_gpu else "unavailable")


class Writing(ConformTest):
    def test_a_plugin_gets_the_abi_header_and_says_how_to_build_it(self):
        self.conform("new", "deep/mine/", "--lang=c")
        folder = self.folder / "deep/mine"
        header = (SOURCE / "harness/abi/conform/plugin.h").read_bytes()
        self.assertEqual((folder / "conform/plugin.h").read_bytes(), header)
        unbuilt = self.conform("run", "--backend=mine", status=UNAVAILABLE, cwd=folder)
        self.says(unbuilt.text, "run 'make'")

    def test_python_without_numpy_is_unavailable(self):
        self.conform("new", "mine", "--lang=python")
        self.write("mine/numpy.py", "raise ImportError('No module named numpy')")
        done = self.conform("run", "--backend=mine/mine.backend.json", status=UNAVAILABLE)
        self.says(done.text, "No module named numpy")

    def test_other_files_in_the_folder_stay(self):
        self.write("notes.txt", "mine")
        self.conform("new", ".", "--lang=javascript")
        self.assertEqual((self.folder / "notes.txt").read_text(), "mine")
        self.assertTrue((self.folder / f"{self.folder.name}.backend.json").exists())

    def test_nothing_is_written_if_a_file_is_in_the_way(self):
        self.write("file/README.md", "mine")
        self.write("parent/src", "mine")
        (self.folder / "link").mkdir()
        (self.folder / "link/Cargo.toml").symlink_to("nowhere")
        for folder, obstacle in (("file", "README.md"), ("parent", "src"), ("link", "Cargo.toml")):
            with self.subTest(folder):
                self.refused(["new", folder, "--lang=rust"], f"{obstacle} exists")
                self.assertEqual(os.listdir(self.folder / folder), [obstacle])

    def test_bad_input_is_refused(self):
        self.refused(["new", "mine", "--lang=rsut"], 'did you mean "rust"')
        self.refused(["new", "mine"], "--lang")
        self.refused(["new", "two\nlines", "--lang=c"], "printable")
        self.refused(["new", "x" * 250, "--lang=c"], "200 bytes")
        self.assertEqual(os.listdir(self.folder), [])


if __name__ == "__main__":
    unittest.main()
