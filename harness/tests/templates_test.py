"""`conform new`: each template is written, built and gated by the commands that it prints."""

import os
import shutil
import subprocess
import unittest
from pathlib import Path

from driver import BAD_INPUT, BUILD, FAILED, FEW, PASSED, SOURCE, UNAVAILABLE, ConformTest, outcomes
from template_driver import JAX, LAWS, NAME, NOTHING_LEFT_OUT, TORCH, TemplateTest

NUMPY_PYTHON = shutil.which(os.environ.get("CONFORM_NUMPY_PYTHON") or "python3")
HAS_NUMPY = (
    NUMPY_PYTHON
    and subprocess.run([NUMPY_PYTHON, "-c", "import numpy"], capture_output=True).returncode == 0
)
NO_NUMPY = "needs NumPy; name its Python in CONFORM_NUMPY_PYTHON"

CRATES = Path("/usr/share/cargo/registry")
NO_CRATES = "needs cargo, and the crates that `.ci/packages test` installs"
CARGO_CONFIG = f"""
source.crates-io.replace-with = "debian"
source.debian.directory = "{CRATES}"
profile.release.package."*".opt-level = 0
"""


class Gates(TemplateTest):
    def check(self, language, generator):
        self.write_template(language)
        self.check_conformant()
        self.check_worker()
        self.gate("--device=cpu", FEW)
        for option in ("--device=cuda", "--impl=nope", '--impl=%s"\n'):
            refusal = self.gate(option, FEW, status=BAD_INPUT).text
            self.says(refusal, "has only --device=cpu and no --impl", option.split('"')[0])
        self.check_generator_is_judged(generator)
        self.check_other_profiles(language)

    def check_other_profiles(self, language):
        for profile in (JAX, LAWS):
            with self.subTest(profile):
                self.write_template(language, profile)
                self.check_other_profile()

    @unittest.skipUnless(shutil.which("cc") and shutil.which("make"), "needs cc and make")
    def test_c(self):
        self.check("c", "generator.h")

    @unittest.skipUnless(shutil.which("cc") and shutil.which("make"), "needs cc and make")
    def test_the_workflow_fails_a_port_that_drops_a_trait(self):
        self.write_template("c")
        self.edit("plan.h", "CONFORM_TRAIT_VIEWS", "0")
        report = self.run_workflow(FAILED, FEW, "--filter=views/*")
        self.assertEqual(set(outcomes(report).values()), {"pass", "skipped"})
        self.says(report["console"], "lacks what is required: views")

    @unittest.skipUnless(HAS_NUMPY, NO_NUMPY)
    def test_python(self):
        self.environment["CONFORM_PYTHON"] = NUMPY_PYTHON
        self.write_template("python")
        self.check_conformant()
        self.conform("run", "--python=generator", FEW, cwd=self.port)
        self.check_generator_is_judged("generator.py")
        self.check_other_profiles("python")

    @unittest.skipUnless(shutil.which("node"), "needs node")
    def test_javascript(self):
        # Node loads no module from a path with a backslash.
        self.name = NAME.replace("\\", "")
        self.check("javascript", "generator.mjs")

    @unittest.skipUnless(shutil.which("cargo") and CRATES.exists(), NO_CRATES)
    def test_rust(self):
        self.write(".cargo/config.toml", CARGO_CONFIG)
        self.check("rust", "src/generator.rs")

    def write_template(self, language, profile=TORCH):
        super().write_template(language, profile)
        if language == "rust":
            # The ports share one folder, so that serde_json is compiled once.
            (BUILD / "tests/cargo").mkdir(parents=True, exist_ok=True)
            (self.port / "target").symlink_to(BUILD / "tests/cargo")
            if profile != TORCH and not NOTHING_LEFT_OUT:
                self.environment["CARGO_PROFILE_RELEASE_OPT_LEVEL"] = "0"
            if shutil.which("cargo-fmt"):
                self.execute(["cargo", "fmt", "--check"], PASSED, cwd=self.port)

    @unittest.skipUnless(
        shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc"), "needs nvcc"
    )
    def test_cuda_builds_and_is_unavailable_without_a_gpu(self):
        has_gpu = Path("/dev/nvidiactl").exists()
        self.write_template("cuda")
        report = self.run_workflow(PASSED if has_gpu else UNAVAILABLE)
        self.assertEqual(report["verdict"], "conformant" if has_gpu else "unavailable")
        self.says(self.gate("--impl=nope", status=BAD_INPUT).text, "no --impl", "--impl=nope")
        for device in ("cpu", "cuda:-1"):
            refusal = self.gate(f"--device={device}", status=BAD_INPUT).text
            self.says(refusal, "--device=cuda:N", f"--device={device}")
        # A build costs seconds, and the C port has the same generators.
        for profile in (JAX, LAWS) if NOTHING_LEFT_OUT else ():
            self.write_template("cuda", profile)
            self.run_workflow(PASSED if has_gpu else UNAVAILABLE)


class Writing(ConformTest):
    def test_a_plugin_gets_the_abi_header_and_says_how_to_build_it(self):
        self.conform("new", "deep/mine/", "--lang=c")
        folder = self.folder / "deep/mine"
        header = (SOURCE / "harness/abi/conform/plugin.h").read_bytes()
        self.assertEqual((folder / "conform/plugin.h").read_bytes(), header)
        unbuilt = self.conform("run", "--backend=mine", status=UNAVAILABLE, cwd=folder)
        self.says(unbuilt.text, "run 'make'")

    def test_python_without_numpy_says_so(self):
        self.conform("new", "mine", "--lang=python")
        self.write(
            "lacking/numpy.py", "raise ModuleNotFoundError('No module named numpy', name='numpy')"
        )
        self.environment["PYTHONPATH"] = str(self.folder / "lacking")
        done = self.conform("run", "--backend=mine/mine.backend.json", status=BAD_INPUT)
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
        self.refused(["new", "mine", "--lang=c", "--profile=jax-threefry"], "jax-threefry2x32")
        self.refused(["new", "two\nlines", "--lang=c"], "printable")
        self.refused(["new", "x" * 250, "--lang=c"], "200 bytes")
        self.assertEqual(os.listdir(self.folder), [])


if __name__ == "__main__":
    unittest.main()
