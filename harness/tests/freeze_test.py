"""A backend's own answers become vectors, which later backends are held to."""

import shutil
import unittest

from driver import FAILED, ConformTest, with_outcome

GENERATE = ("vectors", "generate", "--out=frozen")
LAWS = "--profile=laws"
SOME = ("--topic=key,split,uniform,categorical", "--seed=7", "--shape=3x5", "--shape=5000")
HELD = ("--cases=frozen", "--filter=user/*")


class Freeze(ConformTest):
    def test_a_backend_keeps_its_answers_and_another_does_not(self):
        self.conform(*GENERATE, LAWS, "--backend=random123", "--topic=key,fold_in,normal,randint")
        file = self.read("frozen/laws/frozen-normal.json")
        self.assertEqual(file["frozen_from"]["name"], "random123")
        self.assertFalse((self.folder / "frozen/manifest.json").exists())
        report = self.report("run", LAWS, *HELD, "--backend=random123")
        self.assertGreater(len(with_outcome(report, "pass")), 200)
        self.assertNotIn("ignored", report["console"])

        last_bit = "if op == 'normal' and dtype == 'f64': spoil(reply)"
        only = "--filter=user/*/normal-f64/*"
        report = self.report(
            "run", LAWS, HELD[0], only, *self.changed(reply=last_bit), status=FAILED
        )
        self.assertFalse(with_outcome(report, "pass"))
        self.says(report["console"], "not the vector's")

    def test_the_answers_are_the_backends(self):
        self.conform(*GENERATE, "--profile=jax-threefry2x32", "--backend=cpu", "--topic=split")
        cases = self.read("frozen/jax-threefry2x32/frozen-split.json")["cases"]
        [two] = [case for case in cases if case["id"] == "frozen/split/seed-42/2"]
        # jax.random.split(jax.random.key(42))
        words = [int(word, 16) for word in two["expect"]["exact"]]
        self.assertEqual(words, [1832780943, 270669613, 64467757, 2916123636])

    def test_the_next_key_is_frozen_too(self):
        self.conform(*GENERATE, LAWS, "--backend=oracle", *SOME)
        self.report("run", LAWS, *HELD, "--backend=oracle")
        report = self.report(
            "run", LAWS, *HELD, "--backend=mutant:next-state-is-next-seed", status=FAILED
        )
        self.says(report["console"], "the next key is the vector's")

    def test_other_keys_are_named(self):
        self.conform(*GENERATE, LAWS, "--backend=oracle", *SOME)
        backend = self.changed(hello="reply['key']['width'] = 4")
        report = self.report("run", LAWS, *HELD, *backend, status=FAILED)
        self.says(report["console"], "a backend with other keys")

    def test_a_backend_that_does_not_repeat_itself_is_not_frozen(self):
        backend = self.changed(reply="if starts > 1 and op == 'uniform': spoil(reply)")
        done = self.conform(
            *GENERATE, LAWS, "--topic=uniform", "--shape=9", *backend, status=FAILED
        )
        self.says(done.text, "nothing was frozen", "in a new process")
        self.assertFalse((self.folder / "frozen").exists())

    def test_a_global_state_with_a_fixed_seed_is_not_frozen(self):
        (self.folder / "shared.py").write_text(
            "import random as r\nr.seed(0)\nkey = lambda seed: seed\n"
            "uniform = lambda key, n: [r.random() for _ in range(n)]\n"
        )
        shapes = ("--shape=9", "--shape=10")
        done = self.conform(*GENERATE, LAWS, *shapes, "--python=shared.py", status=FAILED)
        self.says(done.text, "nothing was frozen", "in a new process")

    def test_what_the_backend_lacks_is_refused(self):
        self.refused([*GENERATE, LAWS, "--backend=random123", "--topic=gamma"], "gamma")
        self.refused([*GENERATE, "--impl=fast"], "need a backend")

    def test_every_export(self):
        for form in ("npy", "c", "python", "rust"):
            self.conform(*GENERATE, LAWS, "--backend=oracle", *SOME, f"--format={form}")
        self.says((self.folder / "frozen/npy/laws/frozen-key.jsonl").read_text(), "frozen_from")
        self.says((self.folder / "frozen/laws_frozen_vectors.rs").read_text(), "Frozen: the answer")

    @unittest.skipUnless(shutil.which("cc"), "needs a C compiler")
    def test_a_backends_name_stays_text_in_source(self):
        backend = self.changed(hello=r"reply['name'] = 'a\"*/\\ ??/ é\n'")
        self.conform(*GENERATE, LAWS, "--format=c", "--topic=key", *backend)
        self.execute(["cc", "-std=c99", "-fsyntax-only", "frozen/laws_frozen_vectors.h"], 0)
