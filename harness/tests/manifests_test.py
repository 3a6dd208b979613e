"""Backends that are declared in a file."""

import shutil

from driver import CONFORM, FAILED, FEW, LENGTHS, UNAVAILABLE, ConformTest, plugin, with_outcome

SERVE = [str(CONFORM), "serve", "--backend=random123"]


class Manifests(ConformTest):
    def manifest(self, name, /, **fields):
        return self.write(f"{name}.backend.json", {"schema_version": 1, **fields})

    def served_by(self, backend):
        return self.report("run", f"--backend={backend}", FEW)["backend"]["name"]

    def test_search_order(self):
        self.assertEqual(self.served_by("cpu"), "cpu")
        self.environment["CONFORM_BACKEND_PATH"] = "absent::first:second"
        self.manifest("second/cpu", command=SERVE)
        self.assertEqual(self.served_by("cpu"), "random123")
        self.manifest("first/cpu", plugin=str(plugin("sample")))
        self.assertEqual(self.served_by("cpu"), "sample")
        self.manifest("cpu", command=[*SERVE[:2], "--backend=oracle"])
        self.assertEqual(self.served_by("cpu"), "oracle")
        self.says(self.conform("run", "--backend=cpu", FEW).text, "not the bundled")

    def test_name_overrides_the_files(self):
        self.manifest("file", name="mine", command=SERVE)
        self.assertEqual(self.served_by("mine"), "random123")
        self.refused(["run", "--backend=file"], "unknown backend")

    def test_paths_start_at_the_manifest(self):
        known = self.known_failures(f"{LENGTHS}5", name="port/known.json")
        shutil.copy(plugin("sample"), self.folder / "port/mine.so")
        file = self.manifest(
            "port/mine", plugin="mine.so", impl="crash", known_failures=known.removeprefix("port/")
        )
        report = self.report("run", f"--backend={file}", FEW)
        self.assertEqual(len(with_outcome(report, "known-failure")), 1)

    def test_placeholders_environment_and_flags(self):
        self.environment.update(CONFORM_PYTHON="my-python", INHERITED="kept")
        script = 'printf "%s\\n" "$PWD" "$MINE" "$INHERITED" "$@" > seen; "$0" serve --backend=cpu'
        file = self.manifest(
            "port/mine",
            command=["sh", "-c", script, str(CONFORM), "${cwd}", "${python}", "${other}"],
            environment={"MINE": "${here}/lib"},
            device="one",
            impl="two",
        )
        self.conform("run", f"--backend={file}", FEW, "--device=three")
        port = self.folder / "port"
        self.assertEqual(
            (port / "seen").read_text().splitlines(),
            [
                *(str(port), f"{port}/lib", "kept", str(self.folder), "my-python", "${other}"),
                *("--device=three", "--impl=two"),
            ],
        )

    def test_extends(self):
        script = 'echo "$A$B" > seen; "$0" serve --backend=random123'
        self.manifest(
            "base/base",
            command=["sh", "-c", script, str(CONFORM)],
            environment={"A": "a", "B": "b"},
            profile="jax-philox4x32",
        )
        self.manifest("child", extends="base/base.backend.json", environment={"B": "c"})
        self.assertEqual(self.report("run", "--backend=child", FEW)["profile"], "jax-philox4x32")
        self.assertEqual((self.folder / "base/seen").read_text(), "ac\n")
        report = self.report("run", "--backend=child", FEW, "--profile=jax-threefry2x32")
        self.assertEqual(report["profile"], "jax-threefry2x32")

    def test_extends_the_bundled_backend_that_it_hides(self):
        self.manifest("cpu", extends="cpu", profile="jax-philox4x32")
        report = self.report("run", "--backend=cpu", FEW)
        self.assertEqual((report["backend"]["name"], report["profile"]), ("cpu", "jax-philox4x32"))

    def test_cycles(self):
        self.manifest("a", extends="b")
        self.manifest("b", extends="a")
        self.manifest("own", extends="own.backend.json")
        for name in ("a", "own"):
            self.refused(["run", f"--backend={name}"], "cycle")

    def test_errors_name_the_file_and_the_field(self):
        for fields, *phrases in (
            ({}, "command"),
            ({"command": "python3 mine.py"}, "command", "list"),
            ({"command": []}, "command"),
            ({"command": SERVE, "plugin": "mine.so"}, "both"),
            ({"comand": SERVE}, "comand"),
            ({"extends": "cpuu"}, "cpuu", "cpu"),
            ({"command": SERVE, "environment": {"N": 1}}, "environment"),
            ({"command": SERVE, "profile": "jax"}, "profile", "jax"),
            ({"command": SERVE, "schema_version": 2}, "schema_version"),
        ):
            with self.subTest(fields):
                file = self.manifest("mine", **fields)
                self.refused(["run", "--backend=mine"], file, *phrases)

    def test_missing_program_or_plugin_shows_the_advice(self):
        for fields in ({"command": ["no-such-program"]}, {"plugin": "absent.so"}):
            self.manifest("mine", if_missing="run make first", **fields)
            done = self.conform("run", "--backend=mine", FEW, status=UNAVAILABLE)
            self.says(done.text, "run make first")

    def test_found_manifest_runs_only_when_named(self):
        self.environment["CONFORM_PYTHON"] = "no-such-python"
        for name in ("mine", "cpu", "cuda"):
            self.manifest(name, command=["touch", "ran"])
        self.write("bad.backend.json", "{")
        text = self.conform("list", "backends").text
        self.assertRegex(text, "(?m)^mine +found")
        self.assertRegex(text, "(?m)^bad +broken")
        self.conform("run", "--backend=random123", FEW)
        self.conform("sweep", "--backend=random123", "--count=9")
        self.assertFalse((self.folder / "ran").exists())
        self.conform("run", "--backend=mine", FEW, status=FAILED)
        self.assertTrue((self.folder / "ran").exists())
