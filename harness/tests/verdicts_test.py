"""What a run needs in order to exit 0."""

from xml.etree import ElementTree

from driver import BAD_INPUT, FAILED, FEW, LENGTHS, ConformTest, outcomes, with_outcome

GRADIENTS = "--filter=programs/gradient/*"
FOLDS = "--filter=fold-in/*"


class VerdictTest(ConformTest):
    def every_report(self, *arguments, status=0):
        """The text of each format, by its name."""
        formats = ("json", "junit", "markdown", "html")
        flags = [f"--{name}=report.{name}" for name in formats]
        done = self.conform("run", *flags, *arguments, status=status)
        texts = {name: (self.folder / f"report.{name}").read_text() for name in formats}
        return {**texts, "console": done.stdout.decode()}


class NothingJudged(VerdictTest):
    def test_only_skips(self):
        reports = self.every_report("--backend=cpu", GRADIENTS, status=BAD_INPUT)
        for text in reports.values():
            self.says(text, "nothing was judged", "lacks the trait autodiff")
        self.assertEqual(self.read("report.json")["verdict"], "failed")
        self.assertEqual(len(list(ElementTree.fromstring(reports["junit"]).iter("error"))), 1)

    def test_only_observations(self):
        observed = ("--filter=sequential/observed/*", "--profile=laws")
        done = self.conform("run", "--backend=random123", *observed, status=BAD_INPUT)
        self.says(done.text, "nothing was judged", "only observe")

    def test_empty_shard_is_no_error_but_their_merge_is(self):
        for index in (1, 2):
            self.conform("run", "--backend=cpu", GRADIENTS, f"--shard={index}/2", f"--json={index}")
        self.says(self.conform("merge", "1", "2", status=BAD_INPUT).text, "nothing was judged")

    def test_empty_shard_of_a_backend_that_does_not_start(self):
        self.conform("run", f"--filter={LENGTHS}5", "--shard=2/2", "--", "false", status=FAILED)


class Skips(VerdictTest):
    def test_every_report_ends_with_the_skips_by_type(self):
        backend = self.changed(hello="del reply['ops']['bits']")
        reports = self.every_report(
            FEW, GRADIENTS, "--filter=known-answers/lengths/bits-u8/?", *backend
        )
        counts = "15 skipped (10 missing-feature, 5 missing-trait)"
        report = self.read("report.json")
        self.assertEqual(report["skipped"], {"missing-feature": 10, "missing-trait": 5})
        self.assertEqual(
            {(case["skip"], case["lacks"]) for case in with_outcome(report, "skipped")},
            {("missing-feature", "bits-u8"), ("missing-trait", "autodiff")},
        )
        junit = ElementTree.fromstring(reports["junit"]).find(".//system-out").text
        html = reports["html"].partition("</footer>")[0]
        for text in (reports["console"], reports["markdown"], junit, html, report["summary"]):
            self.assertTrue(text.rstrip().endswith(counts), text[-200:])

    def test_huge_tier_without_a_huge_case(self):
        report = self.report(
            "run", "--backend=lawful:required-only", "--tier=huge", FEW, "--filter=windows/*"
        )
        self.says(report["summary"], "no huge case ran")

    def test_backend_that_compiles_shapes_is_not_spared_a_fault(self):
        backend = self.changed(
            "mutant:bounds-ignored-in-short-f16", hello="reply['traits']['compiles_shapes'] = True"
        )
        only = "--filter=known-answers/lengths/uniform-f16/*"
        report = self.report("run", only, *backend, status=FAILED)
        self.assertIn("spared-shape", report["skipped"])


class Requirements(VerdictTest):
    def test_met(self):
        self.conform("run", "--backend=cpu", FEW, "--require=uniform-f64,views", "--require=split")

    def test_feature_or_trait_that_hello_lacks(self):
        backend = self.changed(hello="reply['ops']['uniform'].remove('f64')")
        reports = self.every_report(FEW, "--require=views,uniform-f64,autodiff", *backend, status=1)
        for text in reports.values():
            self.says(text, "lacks what is required: uniform-f64, autodiff")
        self.assertEqual(len(list(ElementTree.fromstring(reports["junit"]).iter("error"))), 1)

    def test_partial_is_not_conformant(self):
        report = self.report("run", "--backend=cpu", FEW, "--require=conformant", status=FAILED)
        self.assertEqual([one["kind"] for one in report["run_failures"]], ["unmet-requirement"])

    def test_merge(self):
        self.conform("run", "--backend=cpu", FEW, "--shard=1/1", "--json=1.json")
        self.conform("merge", "1.json", "--require=views")
        self.conform("merge", "1.json", "--require=autodiff", status=FAILED)

    def test_misspelt(self):
        self.refused(["run", "--backend=cpu", "--require=uniform-float64"], '"uniform-f64"')
        self.refused(["run", "--backend=cpu", "--require=views,"], "requirement")


class Excludes(VerdictTest):
    def test_leaves_cases_out_and_is_partial(self):
        excludes = (f"--exclude={LENGTHS}[1-8]", "--exclude=windows/huge/*")
        report = self.report("run", FEW, *excludes, *self.proxy("crash"))
        self.assertEqual(list(outcomes(report)), [f"{LENGTHS}0", f"{LENGTHS}9"])
        listed = self.conform("list", "cases", FEW, *excludes).text.split()
        self.assertEqual(listed, list(outcomes(report)))
        alone = self.report("run", "--backend=cpu", "--exclude=[!f]*")
        self.assertEqual((alone["verdict"], alone["excludes"]), ("partial", ["[!f]*"]))

    def test_that_matches_nothing_or_everything(self):
        self.refused(["run", "--backend=cpu", "--exclude=fold_in/*"], "matches no case")
        self.refused(["run", "--backend=cpu", FEW, "--exclude=known-*"], "leaves no case")


class Typos(VerdictTest):
    def test_every_report_names_what_hello_had_that_was_ignored(self):
        backend = self.changed(
            hello="reply['ops']['uniform'] += ['float64', 'u8']; reply['ops']['foldin'] = [];"
            "reply['ops']['bernoulli'] = ['f32']; reply['traits']['view'] = True;"
            "reply['trait'] = {}"
        )
        for text in self.every_report(FEW, *backend).values():
            self.says(text, "float64", "foldin", "no uniform in u8", "no bernoulli")
        remarks = " ".join(self.read("report.json")["remarks"])
        for name in ("f64", "fold_in", "views", "traits"):
            self.says(remarks, f'did you mean "{name}"?')


class Endings(VerdictTest):
    def test_unclean_exit_fails_with_the_log(self):
        for ending in ("sys.exit(1)", "os.abort()"):
            backend = self.changed(exit=f"print('leaked 8 bytes', file=sys.stderr); {ending}")
            for text in self.every_report(FEW, *backend, status=FAILED).values():
                self.says(text, "at the end of its input", "leaked 8 bytes")
        self.conform("sweep", "--count=9", "--no-screen", *backend, status=FAILED)

    def test_unclean_exit_of_an_earlier_process(self):
        backend = self.changed(exit="sys.exit(starts == 1)")
        self.conform("run", "--filter=repeatability/fresh-process/*", *backend, status=FAILED)

    def test_slow_exit_is_a_remark(self):
        report = self.report("run", FEW, "--timeout=2", *self.changed(exit="time.sleep(900)"))
        self.says(" ".join(report["remarks"]), "did not exit")

    def test_hello_that_changes_after_a_restart(self):
        restart = "--filter=repeatability/fresh-process/*"
        for change, phrases in (
            ("reply['device'] = 'gpu' if starts == 1 else 'cpu'", ('"gpu"', '"cpu"')),
            ("if starts > 1: del reply['traits']['views']", ("views", "absent")),
            ("if starts > 1: refuse(reply, 'unavailable', 'unplugged')", ("unplugged",)),
        ):
            (self.folder / "starts").unlink(missing_ok=True)
            done = self.conform("run", restart, FOLDS, *self.changed(hello=change), status=FAILED)
            self.says(done.text, *phrases)
        self.conform("run", restart, *self.changed(hello="reply['note'] = str(os.getpid())"))


class Blame(VerdictTest):
    def test_no_case_fails_for_the_sticky_error_of_another(self):
        faults = "op == 'program' or request.get('out_view', {}).get('offset') == 1"
        sticky = f"state['bad'] = state.get('bad') or {faults}\nif state['bad']: "
        cases = ("--filter=views/outputs/*-u32/*", "--filter=views/outputs/*-f32/*")
        cases += ("--filter=programs/unused-draw/*", "--filter=windows/ranges/*")
        report = self.report(
            "run", *cases, *self.changed(reply=sticky + "refuse(reply, 'error', 'fault')"), status=1
        )
        expected = [id for id in outcomes(report) if "one-element-in" in id or "programs/" in id]
        self.assertGreater(len(expected), 25)
        self.assertEqual([case["id"] for case in with_outcome(report, "fail")], expected)

    def test_errors_that_do_not_stick_cost_few_restarts(self):
        backend = self.changed(reply="if dtype == 'f64': refuse(reply, 'error', 'fault')")
        cases = "--filter=known-answers/lengths/uniform-f64/*"
        report = self.report("run", FEW, cases, *backend, status=FAILED)
        self.assertGreater(len(with_outcome(report, "fail")), 100)
        self.assertLess((self.folder / "starts").stat().st_size, 30)

    def test_operation_that_keeps_crashing_is_set_aside(self):
        backend = self.changed(reply="if op == 'fold_in': os._exit(9)")
        folds = "--filter=known-answers/fold-values/*"
        report = self.report("run", folds, FEW, *backend, status=FAILED)
        self.assertEqual(len(with_outcome(report, "pass")), 10)
        # Four with a single key, and then an empty batch, which is smaller than those.
        self.assertEqual(len(with_outcome(report, "crash")), 5)
        self.assertEqual(report["skipped"], {"set-aside": len(report["cases"]) - 15})
        self.says(report["console"], "fold_in is set aside")

    def test_worst_normal_error_counts_failing_cases(self):
        backend = self.changed(reply="if request['shape'] == [5]: spoil(reply, 12)")
        cases = ("--filter=known-answers/lengths/normal-f32/5", "--filter=*/normal-accuracy/*f32*")
        report = self.report("run", *cases, *backend, status=FAILED)
        (remark,) = (text for text in report["remarks"] if text.startswith("worst normal error"))
        self.assertGreater(float(remark.split(": ")[1].split()[0]), 100)

    def test_text_cannot_command_a_ci_runner(self):
        backend = self.changed(
            hello="reply.update(name='::error::a', note=' \\u00a0::stop-commands::b ##[error]c')",
            exit="sys.exit('  ::add-mask::d')",
        )
        text = self.conform("run", FEW, *backend, status=FAILED).text
        self.says(text, "stop-commands", "add-mask")
        self.assertEqual([line for line in text.splitlines() if line.strip().startswith("::")], [])
        self.assertNotIn("##[", text)
