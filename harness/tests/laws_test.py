"""The profile laws takes a generator as it is, and claims no more than laws."""

from driver import FAILED, ConformTest, outcomes, with_outcome

QUICK = ("--exclude=distribution/*", "--exclude=*/long-*", "--exclude=seeds/no-overlap/*")
RANDINT = "--filter=distribution/*/randint-i32/around-zero"
ONE_STREAM = """
import hashlib

CONFORM = {"declines": ["seeds/no-overlap", "seeds/statistics", "seeds/wide"]}

def key(seed):
    return seed

def random(key, n):
    digests = (hashlib.md5(b"%d" % (key + i)).digest() for i in range(n))
    return [int.from_bytes(digest[:3], "big") / 2**24 for digest in digests]
"""


def skips(report):
    return {case["skip"] for case in with_outcome(report, "skipped")}


class Laws(ConformTest):
    def laws(self, *arguments, **options):
        return self.report("run", "--profile=laws", *arguments, **options)

    def test_a_broken_law_is_seen(self):
        report = self.laws("--backend=mutant:fold-adds-to-key", "--filter=fold-in/*", status=FAILED)
        self.assertIn("fold-in/order", {case["rule"] for case in with_outcome(report, "fail")})

    def test_a_stream_that_starts_again_is_not_taken_for_few_bits(self):
        backend = self.changed(
            reply="if op == 'uniform': reply['data'] = (reply['data'][:100_000] * 3)[:263_173]"
        )
        report = self.laws(
            "--filter=distribution/resolution/uniform-f32/263173", *backend, status=FAILED
        )
        self.says(report["console"], "which is 100,000 before")
        self.assertNotIn("may decline", report["console"])

    def test_a_last_whole_tile_that_is_left_zero_is_seen(self):
        backend = self.changed(
            reply="if op == 'normal' and len(reply['data']) % 768 == 0: "
            "reply['data'][-768:] = ['00000000'] * 768"
        )
        report = self.laws(
            "--filter=distribution/frequencies/normal-f32/*", *backend, status=FAILED
        )
        self.assertEqual(
            [case["id"] for case in with_outcome(report, "fail")],
            ["distribution/frequencies/normal-f32/107520"],
        )

    def test_the_methods_of_the_cpp_library_pass(self):
        report = self.laws(
            "--backend=oracle",
            "--filter=distribution/frequencies/*32/*",
            "--filter=distribution/ranges/*-f16/*",
        )
        judged = {case["feature"].split("-")[0] for case in with_outcome(report, "pass")}
        self.assertLessEqual({"gumbel", "categorical", "permutation", "poisson", "gamma"}, judged)

    def test_key_and_one_sampler_are_enough(self):
        hello = "reply.update(ops={'key': [], 'normal': ['f64']}, batching='none', traits={})"
        report = self.laws(*QUICK, *self.changed(hello=hello))
        self.assertNotIn("known-answers", {case["rule"].split("/")[0] for case in report["cases"]})
        self.assertEqual(outcomes(report)["seeds/distinct/31-bits"], "pass")
        self.assertEqual(outcomes(report)["split-independence/no-overlap/seeds"], "pass")
        report = self.laws(*QUICK, *self.changed(hello="reply['ops'] = {'key': []}"), status=FAILED)
        self.says(report["console"], "hello lists no sampler")

    def test_a_declined_law_is_skipped_and_shown(self):
        broken = ("--filter=fold-in/order/*", "--filter=protocol/*")
        hello = "reply['declines'] = ['fold-in/*']"
        report = self.laws(*broken, *self.changed("mutant:fold-adds-to-key", hello=hello))
        self.assertEqual(skips(report), {"declined"})
        self.says(report["console"], "the backend declines fold-in/order")

    def test_a_seed_may_be_a_position_in_one_stream(self):
        (self.folder / "one.py").write_text(ONE_STREAM)
        run = ("--python=one.py", "--filter=seeds/*", "--filter=split-independence/*")
        self.assertEqual(outcomes(self.laws(*run))["seeds/distinct/31-bits"], "pass")
        (self.folder / "one.py").write_text(ONE_STREAM.replace("return seed", "return seed // 2"))
        report = self.laws(*run, status=FAILED)
        self.says(report["console"], "seed 1 gives the same values as seed 0")

    def test_what_cannot_be_declined_is_judged(self):
        for profile, mutant, rule in (
            ("laws", "randint-rounds-to-zero", "distribution/frequencies"),
            ("laws", "cached-second-normal", "repeatability/repeated"),
            ("jax-threefry2x32", "fold-adds-to-key", "fold-in/order"),
        ):
            with self.subTest(rule):
                backend = self.changed(f"mutant:{mutant}", hello=f"reply['declines'] = ['{rule}']")
                cases = "randint-i16/around-zero" if rule.startswith("distribution") else "*"
                report = self.report(
                    *("run", f"--profile={profile}", f"--filter={rule}/{cases}", "--fail-fast"),
                    *backend,
                    status=FAILED,
                )
                self.says(report["console"], f"hello declines {rule}", "cannot be declined")

    def test_a_misspelt_rule_is_noticed(self):
        backend = self.changed(hello="reply['declines'] = ['fold_in/order']")
        self.says(self.laws("--filter=protocol/*", *backend)["console"], "which is no rule of laws")

    def test_a_wide_argument_may_be_refused_and_a_usual_one_not(self):
        for status in ("invalid", "error"):
            reply = (
                f"if op == 'randint' and int(request['low']) < 0: refuse(reply, '{status}', 'no')"
            )
            report = self.laws(RANDINT, "--filter=protocol/*", *self.changed(reply=reply))
            self.assertEqual(skips(report), {"refused-argument"})
            self.says(report["console"], "refuses randint-i32 low=-5 high=6")
        backend = self.changed(reply="if op == 'randint': refuse(reply, 'invalid', 'no')")
        self.laws("--filter=distribution/ranges/randint-i32/65537", *backend, status=FAILED)

    def test_a_failure_gives_the_effect(self):
        report = self.laws(
            "--backend=mutant:randint-rounds-to-zero",
            "--filter=distribution/frequencies/randint-i16/around-zero",
            status=FAILED,
        )
        self.says(report["console"], "-5 came 0 times in 65,537; 5,958 were expected")

    def test_a_value_out_of_range_is_one_cause_under_every_rule(self):
        report = self.laws(
            "--backend=mutant:dropout-not-scaled", "--op=dropout", "--dtype=f32", status=FAILED
        )
        self.assertGreater(len({case["rule"] for case in with_outcome(report, "fail")}), 2)
        self.assertEqual(len(report["causes"]), 1)

    def test_the_unit_interval_is_as_declared(self):
        case = "--filter=distribution/ranges/uniform-bf16/65537"
        self.laws(case, *self.changed(hello="reply['unit_interval'] = '[0,1]'"))
        backend = self.changed(hello="reply['unit_interval'] = '(0,1]'")
        self.says(self.laws(case, *backend, status=FAILED)["console"], "is 0, which is not from")

    def test_a_limit_of_the_grid_is_reported(self):
        report = self.laws(
            "--backend=random123",
            "--filter=distribution/extremes/normal-bf16/*",
            "--filter=distribution/extremes/bernoulli-bf16/*",
        )
        self.says(report["console"], "the values end at -2.89", "bernoulli-bf16 p=1e-10: 1 came")

    def test_a_sweep_counts(self):
        sweep = ("sweep", "--profile=laws", "--op=gumbel", "--count=2^23")
        report = self.report(*sweep, "--backend=mutant:gumbel-seldom-bad", status=FAILED)
        self.says(report["console"], "nan, which is not from")
        report = self.report("sweep", "--profile=laws", "--count=2^22", "--backend=random123")
        self.assertEqual(report["cases"][0]["compared"], 2**22)
        self.refused([*sweep[:2], "--op=split", "--count=9", "--backend=random123"], "no oracle")
