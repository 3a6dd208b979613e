"""The plug-in host, on plug-ins that were built from the frozen 1.0 header."""

import shutil

from driver import (
    BAD_INPUT,
    FAILED,
    FEW,
    LENGTHS,
    UNAVAILABLE,
    ConformTest,
    plugin,
    with_outcome,
)

SAMPLE = f"--backend={plugin('sample')}"
REPLAY = "--filter=replay/new-key/uniform-f32/*"


class Faults(ConformTest):
    def fails(self, fault, lengths, *phrases, outcome="fail"):
        report = self.report("run", SAMPLE, f"--impl={fault}", FEW, status=FAILED)
        failed = [case["id"] for case in with_outcome(report, outcome)]
        self.assertEqual(failed, [f"{LENGTHS}{length}" for length in lengths])
        self.says(report["console"], *phrases)

    def test_overrun(self):
        self.fails("overrun", (1, 2, 3, 5, 6, 7, 9), "4 bytes past the end of the output")

    def test_underrun(self):
        self.fails("underrun", range(10), "4 bytes before the start of the output")

    def test_unwritten_tail(self):
        self.fails("unwritten-tail", (1, 2, 3, 5, 6, 7, 9), "never written")

    def test_changed_key(self):
        self.fails("changed-key", range(1, 10), "key", "changed")

    def test_crash(self):
        self.fails("crash", [5], "SIGKILL", "the sample gives up", outcome="crash")

    def test_baked_replay(self):
        report = self.report("run", SAMPLE, "--impl=baked-replay", FEW, REPLAY, status=FAILED)
        self.assertEqual(
            {case["rule"] for case in with_outcome(report, "fail")}, {"replay/new-key"}
        )

    def test_launch_dependent_values(self):
        agree = "--filter=variants/agree/uniform-f32/1031"
        report = self.report("run", SAMPLE, "--impl=launch-dependent", FEW, agree, status=FAILED)
        (case,) = with_outcome(report, "fail")
        self.assertEqual((case["rule"], case["difference"]["index"]), ("variants/agree", 256))
        self.says(report["console"], "wide")

    def test_printf_does_no_harm(self):
        report = self.report("run", SAMPLE, "--impl=printf", FEW)
        self.assertEqual(len(with_outcome(report, "pass")), 10)

    def test_no_device(self):
        done = self.conform("run", SAMPLE, "--device=absent", FEW, status=UNAVAILABLE)
        self.says(done.text, "the sample found no device")

    def test_open_fails(self):
        done = self.conform("run", SAMPLE, "--impl=open-fails", FEW, status=FAILED)
        self.says(done.text, "the driver is stuck")


class Tables(ConformTest):
    def test_larger_table(self):
        report = self.report("run", f"--backend={plugin('larger-table')}", FEW, REPLAY)
        self.assertEqual({case["outcome"] for case in report["cases"]}, {"pass"})

    def test_shorter_table_leaves_the_rest_unsupported(self):
        report = self.report("run", f"--backend={plugin('shorter-table')}", FEW, REPLAY)
        self.assertEqual(len(with_outcome(report, "pass")), 10)
        self.assertEqual({c["rule"] for c in with_outcome(report, "skipped")}, {"replay/new-key"})

    def test_host_memory_has_guards_too(self):
        backend = f"--backend={plugin('shorter-table')}"
        self.says(
            self.conform("run", backend, "--impl=overrun", FEW, status=FAILED).text, "overrun"
        )

    def test_relative_path(self):
        shutil.copy(plugin("sample"), self.folder / "libmine.so")
        for path in ("./libmine.so", "libmine.so"):
            self.assertEqual(self.report("run", f"--backend={path}", FEW)["verdict"], "partial")

    def test_files_that_cannot_be_used(self):
        for file, *phrases in (
            (plugin("missing-symbol"), "conform_get_plugin"),
            (plugin("other-major"), "version 2.0", "rebuild"),
            (plugin("half-the-hooks"), "download"),
            (self.write("text.so", "no library\n"), "not a plug-in"),
            (self.write("empty.so", ""), "not a plug-in"),
        ):
            with self.subTest(file):
                done = self.conform("run", f"--backend={file}", FEW, status=BAD_INPUT)
                self.says(done.text, file, *phrases)
