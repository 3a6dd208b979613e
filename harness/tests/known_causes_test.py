"""Known failures that describe a cause, and hold a witness."""

from driver import COUNTERS, FAILED, FEW, ConformTest, outcomes, with_outcome

KNOWN = "--known-failures=known.json"
LOST_CARRY = "--backend=mutant:lost-carry"
SHORT = "--filter=known-answers/lengths/*-[fi]32/?"
BAD_UNIFORM = "if (op, dtype) == ('uniform', 'f32'): spoil(reply, 20)\n"
BAD_RANDINT = "if (op, dtype) == ('randint', 'i32'): spoil(reply, 20)\n"


class CauseTest(ConformTest):
    def draft(self, *arguments):
        self.conform("run", "--write-known-failures=known.json", *arguments, status=FAILED)
        return self.read("known.json")["known_failures"]

    def edit(self, **members):
        file = self.read("known.json")
        file["known_failures"][0].update(members)
        self.write("known.json", file)

    def failures(self, *arguments):
        """The kinds of run failure, and the ids of the failing cases."""
        report = self.report("run", KNOWN, *arguments, status=FAILED)
        failed = with_outcome(report, "fail", "crash")
        return [one["kind"] for one in report["run_failures"]], [case["id"] for case in failed]


class Waiving(CauseTest):
    def test_named_fault_survives_another_seed_and_new_cases(self):
        (entry,) = self.draft(LOST_CARRY, "--filter=known-answers/counters/*/2^32")
        self.assertEqual(entry["fault"], "lost-carry")
        more = ("--filter=known-answers/counters/*", "--filter=sequential/offset-shift/*")
        report = self.report("run", LOST_CARRY, KNOWN, "--seed=7", *more)
        waived = [case["id"] for case in with_outcome(report, "known-failure")]
        self.assertTrue(any(id.endswith("2^64") for id in waived))

    def test_named_fault_waives_only_what_it_reproduces(self):
        self.draft(LOST_CARRY, COUNTERS)
        second_bug = self.changed(
            "mutant:lost-carry", reply="if request['shape'] == [5]: spoil(reply)"
        )
        self.assertEqual(
            self.failures(COUNTERS, FEW, *second_bug), ([], ["known-answers/lengths/uniform-f32/5"])
        )

    def test_crash_is_not_waived_as_wrong_values(self):
        one = "--filter=known-answers/counters/golden/fold_in/2^32"
        self.draft(LOST_CARRY, one)
        kinds, failed = self.failures(one, *self.changed(reply="os._exit(9)"))
        self.assertEqual((kinds, len(failed)), (["changed-known-failure"], 1))

    def test_other_operation_dtype_or_symptom_is_not_waived(self):
        self.draft(FEW, *self.changed(reply=BAD_UNIFORM))
        for bug, part in (
            (BAD_RANDINT, "randint-i32"),
            ("if dtype == 'f64': spoil(reply, 40)", "uniform-f64"),
            ("if request['shape'] == [7]: os._exit(9)", "/7"),
        ):
            doubles = "--filter=known-answers/lengths/uniform-f64/?"
            kinds, failed = self.failures(SHORT, doubles, *self.changed(reply=BAD_UNIFORM + bug))
            self.assertEqual(kinds, [])
            self.assertEqual({part in id for id in failed}, {True})

    def test_a_race_is_not_fixed_by_a_reply_that_is_right(self):
        race = "if request['shape'] == [5] and {}: reply['data'][0] = os.urandom(4).hex()"
        self.draft(FEW, *self.changed(reply=race.format(True)))
        seldom = race.format("starts % 3 == 0")
        self.conform("run", FEW, "--known-failures=known.json", *self.changed(reply=seldom))

    def test_the_reply_of_a_broken_law_may_be_that_of_any_of_its_calls(self):
        flags = (
            "--backend=mutant:fold-off-by-one",
            "--profile=laws",
            "--filter=fold-in/equals-split/1",
        )
        (entry,) = self.draft(*flags)
        of_the_fold = "d8627f64358f0f78"
        self.assertNotEqual(entry["witness"]["reply"], of_the_fold)
        self.edit(witness={**entry["witness"], "reply": of_the_fold})
        self.conform("run", KNOWN, *flags)
        self.edit(witness={**entry["witness"], "reply": "0" * 16})
        self.assertEqual(self.failures(*flags)[0], ["changed-known-failure"])

    def test_a_broken_law_does_not_waive_another_wrong_reply_beside_a_right_one(self):
        flags = ("--profile=laws", "--filter=fold-in/equals-split/1")
        self.draft(*flags, *self.changed(reply="if op == 'fold_in': spoil(reply)"))
        other = self.changed(reply="if op == 'fold_in': spoil(reply, 1)")
        self.assertEqual(self.failures(*flags, *other)[0], ["changed-known-failure"])

    def test_changed_witness_waives_nothing(self):
        self.draft(FEW, *self.changed(reply=BAD_UNIFORM))
        worse = self.changed(reply=BAD_UNIFORM.replace("20", "21"))
        kinds, failed = self.failures(FEW, *worse)
        self.assertEqual((kinds, len(failed)), (["changed-known-failure"], 9))
        self.assertEqual(self.failures("--filter=protocol/*", *worse)[0], kinds)

    def test_two_bugs_are_two_entries_and_a_fix_is_one_message(self):
        both = self.changed(reply=BAD_UNIFORM + BAD_RANDINT)
        entries = self.draft(SHORT, *both)
        self.assertEqual(
            [entry["ops"] for entry in entries], [{"uniform": ["f32"]}, {"randint": ["i32"]}]
        )
        self.edit(reason="my own words")
        self.conform("run", KNOWN, SHORT, "--seed=3", *both)

        one_left = self.changed(reply=BAD_UNIFORM)
        report = self.report("run", KNOWN, SHORT, *one_left, status=FAILED)
        self.assertEqual([one["kind"] for one in report["run_failures"]], ["fixed-known-failure"])
        self.assertEqual(with_outcome(report, "fail"), [])
        self.says(report["console"], report["update_known_failures"])
        self.execute(["bash", "-c", report["update_known_failures"]], FAILED)
        (entry,) = self.read("known.json")["known_failures"]
        self.assertEqual(entry["reason"], "my own words")
        self.conform("run", KNOWN, SHORT, *one_left)

    def test_each_symptom_gets_an_entry_that_waives_it_and_sees_its_fix(self):
        noise = "if request['shape'] == [5]: reply['data'][0] = os.urandom(4).hex()"
        for symptom, cases, backend in (
            ("crash", [FEW], self.changed(reply="if request['shape'] == [5]: os._exit(9)")),
            ("refused-valid", [FEW], self.changed(reply="refuse(reply, 'invalid', 'no')")),
            ("wrong-values", [FEW], self.changed(reply=noise)),
            (
                "missing-operation",
                ["--filter=protocol/*"],
                self.changed(hello="del reply['ops']['split']"),
            ),
            (
                "error-reply",
                ["--filter=programs/unused-draw/*"],
                self.changed(reply="if op == 'program': refuse(reply, 'error', 'no')"),
            ),
            (
                "law-broken",
                ["--profile=laws", "--filter=fold-in/equals-split/*"],
                self.changed(reply="if op == 'fold_in': spoil(reply)"),
            ),
            ("wrong-values", [FEW], ["--backend=mutant:reads-the-previous-key"]),
        ):
            with self.subTest(symptom=symptom, backend=backend[-1]):
                entries = self.draft(*cases, *backend)
                self.assertEqual({entry["symptom"] for entry in entries}, {symptom})
                report = self.report("run", KNOWN, "--seed=1", *cases, *backend)
                self.assertIn("known-failure", outcomes(report).values())
                self.assertEqual(
                    self.failures(*cases, "--backend=random123"), (["fixed-known-failure"], [])
                )

    def test_a_cause_in_several_laws_is_waived_in_each(self):
        run = (
            "--profile=laws",
            "--backend=mutant:dropout-not-scaled",
            "--op=dropout",
            "--dtype=f32",
        )
        self.assertGreater(len({entry["rule"] for entry in self.draft(*run)}), 1)
        self.conform("run", KNOWN, *run)

    def test_entry_of_another_profile_waives_nothing_and_is_kept(self):
        (entry,) = self.draft(FEW, *self.changed(reply=BAD_UNIFORM))
        other = (FEW, "--profile=jax-philox4x32", *self.changed(reply=BAD_UNIFORM))
        self.assertEqual(len(self.failures(*other)[1]), 9)
        self.assertEqual(self.draft(KNOWN, *other)[0], entry)
        self.conform("run", KNOWN, *other)


class BadEntries(CauseTest):
    def test_typo_cannot_widen_an_entry(self):
        (entry,) = self.draft(LOST_CARRY, COUNTERS)
        for change, phrase in (
            ({"fualt": "lost-carry"}, "fualt"),
            ({"fault": "lost-cary"}, '"lost-carry"'),
            ({"ops": {"uniform": ["float32"]}}, '"f32"'),
            ({"ops": {}}, "no operation"),
            ({"witness": None}, "witness"),
            ({"symptom": "any"}, "symptom"),
        ):
            with self.subTest(phrase):
                self.write(
                    "known.json", {"schema_version": 2, "known_failures": [{**entry, **change}]}
                )
                self.refused(["run", LOST_CARRY, KNOWN, COUNTERS], phrase)
