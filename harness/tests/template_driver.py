"""Writes a template, and runs the commands that `conform new` prints and its workflow holds."""

import json
import os
import re
import shlex
import shutil

from driver import CONFORM, FAILED, FEW, PASSED, UNAVAILABLE, ConformTest, with_outcome

# Each part means something to a shell, a string literal or a template.
NAME = 'Zoë\'s "rng" \\n $HOME {x} @BUILD@'
HELLO = b'{"op":"hello","protocol":1,"profile":"torch-philox4x32"}\n'
TORCH, JAX, LAWS = "torch-philox4x32", "jax-threefry2x32", "laws"
WHEEL = 'pip install "conform-rng @'
# `make slow` sets this.
NOTHING_LEFT_OUT = os.environ.get("CONFORM_SLOW_TESTS") == "1"
# Some cases of each part of a template.
SAMPLES = {
    JAX: ["protocol/*", "known-answers/refusals/*", "known-answers/*/golden/*"],
    LAWS: ["protocol/*", "fold-in/equals-split*", "batching/derivation*", "distribution/ranges*"],
}


class TemplateTest(ConformTest):
    name = NAME

    def write_template(self, language, profile=TORCH):
        self.profile = profile
        shutil.rmtree(self.folder / self.name, ignore_errors=True)
        flags = [] if profile == TORCH else [f"--profile={profile}"]
        printed = self.conform("new", self.name, f"--lang={language}", *flags).text
        self.script = " && ".join(line for line in printed.splitlines() if line.startswith("  "))
        self.port = self.folder / self.name
        readme = (self.port / "README.md").read_text(encoding="utf-8")
        workflow = (self.port / ".github/workflows/conform.yml").read_text(encoding="utf-8")
        for text in (readme, workflow):
            self.says(text, "conform run --backend", "--require=conformant,uniform-f32,normal-f32")
            self.assertNotRegex(text.replace("{x} @BUILD@", ""), "@[A-Z]+@")
        # Only a direct reference keeps pip from an index, where the name may be a stranger's.
        self.assertEqual(re.findall(r"pip install .?conform\S* .", workflow), [WHEEL])
        self.step = re.search(r"name: Gate\n +run: \|\n((?: {10}.*\n)+)", workflow)[1].strip()

    def gate(self, *flags, status=PASSED):
        """Runs the printed commands, with more flags."""
        return self.shell(f"{self.script} {shlex.join(flags)}", status)

    def run_workflow(self, status, *flags):
        """Runs the workflow's gate, and returns its report, with its output as "console"."""
        self.environment["PATH"] = f"{CONFORM.parent}{os.pathsep}{os.environ['PATH']}"
        script = f"{self.step} --json=../report.json {shlex.join(flags)}"
        done = self.execute(["/bin/sh", "-ec", script], status, cwd=self.port)
        self.assertNotIn("warning", done.text)
        self.assertNotIn("has not been built", done.text)
        return {**self.read("report.json"), "console": done.text}

    def edit(self, file, old, new):
        text = (self.port / file).read_text(encoding="utf-8")
        self.assertEqual(text.count(old), 1, old)
        (self.port / file).write_text(text.replace(old, new), encoding="utf-8")

    def check_conformant(self):
        report = self.run_workflow(PASSED)
        self.assertEqual(report["verdict"], "conformant")
        self.assertEqual(report["backend"]["name"], self.name)
        return report

    def check_other_profile(self):
        """Whole in `make slow`, and else a sample, since each costs seconds."""
        globs = [] if NOTHING_LEFT_OUT else SAMPLES[self.profile]
        self.gate("--json=../report.json", *(f"--filter={glob}" for glob in globs))
        report = self.read("report.json")
        self.assertEqual(report["profile"], self.profile)
        self.assertEqual(report["verdict"], "conformant" if NOTHING_LEFT_OUT else "partial")
        self.assertGreater(len(with_outcome(report, "pass")), 10)

    def check_worker(self):
        """It serves its own profile alone, and at the end of its input it exits 0."""
        self.gate(f"--profile={JAX}", FEW, status=UNAVAILABLE)
        manifest = json.loads((self.port / f"{self.name}.backend.json").read_bytes())
        command = [
            word.replace("${here}", ".")
            for word in manifest.get("command", [str(CONFORM), "serve", "--backend=./backend.so"])
        ]
        done = self.execute(command, PASSED, cwd=self.port, input=HELLO)
        self.assertEqual(json.loads(done.stdout)["status"], "ok")

    def check_generator_is_judged(self, generator):
        """The marked place is the only one, and is what the gate judges."""
        generator = self.port / generator
        files = [file for file in generator.parent.iterdir() if file.is_file()]
        marked = [f for f in files if b"GOES HERE" in f.read_bytes() and f.suffix != ".so"]
        self.assertEqual(marked, [generator])
        generator.write_bytes(re.sub(b"(?i)bb67ae85", b"bb67ae86", generator.read_bytes()))
        self.says(self.gate("--filter=*/split/golden/*", status=FAILED).text, "expected", "actual")
