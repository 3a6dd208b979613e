"""conform program run, run --cases, and the shrinking of failing programs."""

import shlex

from driver import FAILED, UNAVAILABLE, ConformTest, outcomes, plugin, with_outcome
from program_files import EXAMPLES, draw, program, step

DROPOUT = EXAMPLES / "dropout.json"


def checkpoint(bits):
    """Two uniforms of key(42), whose right bits are in UNI-1."""
    return program(
        draw("x", shape=[2]),
        profile="torch-philox4x32",
        arguments={"k": {"shape": [2], "data": ["000000000000002a", "0000000000000000"]}},
        expected=[{"output": "x", "expect": {"exact": bits}}],
    )


class Run(ConformTest):
    def test_compiled_and_step_by_step(self):
        for backend in ("oracle", "random123", plugin("shorter-table")):
            with self.subTest(backend):
                report = self.report("program run", DROPOUT, f"--backend={backend}")
                self.assertEqual(outcomes(report), {"user/programs/dropout": "pass"})
                self.assertEqual(report["verdict"], "partial")

    def test_every_profile(self):
        for profile in ("jax-threefry2x32", "jax-threefry2x32-legacy", "jax-philox4x32", "laws"):
            with self.subTest(profile):
                report = self.report(
                    "program run", DROPOUT, "--backend=random123", f"--profile={profile}"
                )
                self.assertEqual(outcomes(report), {"user/programs/dropout": "pass"})

    def test_wrong_step(self):
        text = self.conform("program", "run", DROPOUT, "--backend=mutant:sine-first", status=FAILED)
        self.says(text.text, "normal", "sine")

    def test_expected_values(self):
        right = self.write("right.json", checkpoint(["3f6af053", "3f75493b"]))
        self.conform("program", "run", right, "--backend=cpu")
        wrong = self.write("wrong.json", checkpoint(["3f6af053", "3f75493c"]))
        text = self.conform("program", "run", wrong, "--backend=cpu", status=FAILED).text
        self.says(text, 'output "x"', "3f75493c", "3f75493b")

    def test_backend_that_lacks_a_step(self):
        file = self.write("f64.json", program(draw("x", dtype="f64")))
        backend = f"--backend={plugin('sample')}"
        self.says(self.conform("program", "run", file, backend, status=UNAVAILABLE).text, "f64")

    def test_file_name_that_looks_like_a_glob(self):
        file = self.write("model [1].json", program(draw("x")))
        self.says(self.conform("program", "run", file).text, "1 passed")


class Cases(ConformTest):
    def vectors(self, bits):
        key = {"shape": [2], "data": ["000000000000002a", "0000000000000001"]}
        request = {"op": "uniform", "key": key, "shape": [1], "dtype": "f32"}
        case = {"id": "one", "request": request, "expect": {"shape": [1], "exact": [bits]}}
        return {"schema_version": 1, "profile": "torch-philox4x32", "cases": [case]}

    def test_programs_and_vectors_join_the_gate(self):
        self.write("mine/deep/model.json", DROPOUT.read_bytes())
        self.write("mine/right.json", self.vectors("3f5b2127"))
        self.write("mine/wrong.json", self.vectors("3f5b2128"))
        self.write("mine/other.json", program(draw("x"), profile="jax-philox4x32"))
        self.write("mine/notes.txt", "not a case")
        report = self.report(
            "run", "--backend=cpu", "--cases=mine", "--filter=user/*", status=FAILED
        )
        self.assertEqual(
            outcomes(report),
            {
                "user/programs/deep/model": "pass",
                "user/vectors/right/one": "pass",
                "user/vectors/wrong/one": "fail",
            },
        )
        self.says(self.shell(with_outcome(report, "fail")[0]["replay"], FAILED).text, "3f5b2128")

    def test_folders_that_add_nothing(self):
        (self.folder / "empty").mkdir()
        for folder in ("empty", "absent"):
            self.refused(["run", "--backend=cpu", f"--cases={folder}"], folder)

    def test_one_name_in_two_folders_gives_no_id_twice(self):
        for folder in ("a", "b"):
            self.write(f"{folder}/model.json", DROPOUT.read_bytes())
        self.refused(["list", "cases", "--filter=user/*", "--cases=a", "--cases=b"], "model")


class Shrinking(ConformTest):
    def shrinks(self, report):
        shrunk = [case for case in with_outcome(report, "fail") if "replay_program" in case]
        self.assertTrue(shrunk)
        for case in shrunk:
            saved = shlex.split(case["replay_program"])[3]
            self.assertLessEqual(len(self.read(saved)["steps"]), 3)
            self.says(self.shell(case["replay_program"], FAILED).text, "compiled")
            self.conform("program", "run", saved, "--backend=random123")

    def test_the_gates_programs(self):
        for mutant in (
            "merges-across-dtypes",
            "merges-draws-of-one-key",
            "program-bakes-key",
            "program-bakes-fold-value",
            "compile-cache-ignores-dtype",
        ):
            with self.subTest(mutant):
                backend = f"--backend=mutant:{mutant}"
                self.shrinks(self.report("run", backend, "--filter=programs/*", status=FAILED))

    def test_a_users_long_program(self):
        chain = [step(f"k{n + 1}", "fold_in", f"k{n or ''}", value=str(n)) for n in range(40)]
        draws = [draw(f"x{n}", f"k{n}") for n in range(1, 41)]
        file = self.write("long.json", program(*chain, *draws, draw("twin", "k40", dtype="f64")))
        backend = "--backend=mutant:merges-across-dtypes"
        self.shrinks(self.report("program run", file, backend, status=FAILED))
