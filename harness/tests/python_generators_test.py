"""`conform run --python` under `laws`: stateful generators, and modules with few functions."""

import textwrap

from driver import BAD_INPUT, FAILED, PASSED, outcomes, with_outcome
from python_driver import PythonTest, needs

# SplitMix64, with the large state and the spare normal that real generators have.
GENERATOR = """
import numpy as np

class Mixer:
    def __init__(self, seed):
        self.position = self.start(seed % 2**64)
        self.ballast = bytes(100_000)
    def __reduce__(self): raise TypeError("it cannot be copied")
    def start(self, seed): return int(mix(np.array([seed], np.uint64))[0])
    def advance(self, count): self.position = (self.position + count) % 2**64
    def random(self, size):
        count = int(np.prod(size))
        steps = np.arange(count, dtype=np.uint64) + np.uint64(self.position)
        self.advance(count)
        return ((mix(steps * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(11)) / 2**53).reshape(size)

def mix(z):
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))
"""
STATE = ["--filter=next-key/*", "--filter=repeatability/fresh-process/*", "--exclude=*long-draws"]
RANGE = "distribution/ranges/uniform-f64/65537"


@needs("numpy")
class GeneratorTest(PythonTest):
    def module(self, code=""):
        self.write("mine.py", GENERATOR + textwrap.dedent(code))

    def laws(self, target, *flags, status=PASSED):
        return self.gate(*flags, target=target, profile="laws", status=status)

    def rules(self, report, outcome):
        return {case["rule"] for case in with_outcome(report, outcome)}

    def test_a_sound_class_passes(self):
        self.module()
        report = self.laws("mine.Mixer", *STATE, f"--filter={RANGE}")
        self.assertEqual(len(self.rules(report, "pass")), 6)
        self.says(report["backend"]["note"], "Mixer(seed)", "conform scales its values")

    def test_faults_of_the_state_are_caught(self):
        faults = {
            "def start(self, seed): return seed": "next-key/neighbouring-seeds",
            "def advance(self, count): self.position += count - 1": "next-key/successive-draws",
            "def advance(self, count): pass": "next-key/successive-draws",
            "def start(self, seed): return seed << 32 ^ os.getpid()": "repeatability/fresh-process",
        }
        for fault, rule in faults.items():
            with self.subTest(fault):
                self.module(f"import os\nclass Faulty(Mixer):\n    {fault}")
                report = self.laws("mine:Faulty", f"--filter={rule}/*", STATE[-1], status=FAILED)
                self.assertEqual(self.rules(report, "fail"), {rule})

    def test_it_asks_for_the_profile(self):
        self.module()
        result = self.conform("run", "--python=mine:Mixer", status=BAD_INPUT)
        self.says(result.stderr.decode(), "stateful generator", "--profile=laws")

    def test_ways_to_seed(self):
        self.module("""
            def factory(seed=None): return Mixer(seed)
            class Reseeded(Mixer):
                def __init__(self): pass
                def manual_seed(self, value): Mixer.__init__(self, value)
            opaque = {"key": np.random.default_rng, "uniform": lambda rng, size: rng.random(size)}
            """)
        texts = {
            "mine:factory": "factory(seed)",
            "mine:Reseeded": "Reseeded().manual_seed(seed)",
            "mine:opaque": "key(seed)",
            "numpy.random:Generator": "default_rng(seed)",
            "numpy.random:MT19937": "Generator(MT19937(seed))",
            "random": "randint (as randrange) in i64",
        }
        for target, text in texts.items():
            with self.subTest(target):
                hello = self.hello(target, "laws")
                self.says(hello["note"], text)
                self.assertIn("f64", hello["ops"]["uniform"])
                self.assertTrue(hello["traits"]["next_key"])

    def test_a_module_with_pairs_declarations_and_other_samplers(self):
        self.module("""
            CONFORM = {"declines": ["seeds/wide"], "unit_interval": "(0,1]"}
            def key(seed): return np.array([seed], np.uint64)
            def rng(key): return np.random.default_rng(key)
            def moved(key): return rng(key + np.uint64(2**63)).integers(2**63, size=1, dtype="u8")
            def gamma(key, shape, size): return moved(key), rng(key).gamma(shape, size=size)
            def randperm(key, n): return moved(key), rng(key).permutation(n)
            def dropout(x, rate, key):
                return moved(key), (rng(key).random(x.shape) >= rate) * x / x.dtype.type(1 - rate)
            def categorical(key, logits, shape):
                return moved(key), (rng(key).gumbel(size=(*shape, len(logits))) + logits).argmax(-1)
            """)
        hello = self.hello(profile="laws")
        self.assertEqual(hello["unit_interval"], "(0,1]")
        self.assertEqual(
            list(hello["ops"]), ["key", "categorical", "permutation", "gamma", "dropout"]
        )
        flags = ["distribution/frequencies/*64/65537", "next-key/repeatable/*", "seeds/wide/*"]
        report = self.laws("mine", *(f"--filter={flag}" for flag in flags))
        self.assertEqual(outcomes(report)["distribution/frequencies/gamma-f64/65537"], "pass")
        self.assertEqual(
            self.rules(report, "pass"), {"distribution/frequencies", "next-key/repeatable"}
        )
