"""The plug-in host's memory and statuses, on plug-ins that were built from today's header."""

import ctypes
import json

from driver import (
    BAD_INPUT,
    FAILED,
    FEW,
    PASSED,
    ConformTest,
    plugin,
    with_outcome,
)

HANDLES = f"--backend={plugin('handles')}"
HELLO = {"op": "hello", "protocol": 1, "profile": "torch-philox4x32"}
KEY = {"dtype": "u64", "shape": [2], "data": ["000000000000002a", "0000000000000000"]}
UNIFORM = {"op": "uniform", "key": KEY, "shape": [2], "dtype": "f32", "low": 0.0, "high": 1.0}
NO_CHILDREN = {"op": "split", "key": KEY, "num": 0}
REPLAYED_FOLD = {
    "op": "fold_in",
    "key": KEY,
    "value": "1",
    "replay": {"key": KEY["data"], "value": "2"},
}
REPLAY = "--filter=replay/new-key/uniform-f32/*"
PROGRAM = "--filter=programs/new-inputs/*"


def floats(kibibytes):
    return {**UNIFORM, "shape": [kibibytes * 256], "windows": [[0, 2]]}


class HandlesTest(ConformTest):
    def served(self, fault, *requests, name="handles", status=PASSED):
        lines = [HELLO, *({"id": i, **request} for i, request in enumerate(requests, 1))]
        text = "".join(json.dumps(line) + "\n" for line in lines)
        arguments = ("serve", f"--backend={plugin(name)}", f"--impl={fault}")
        return self.conform(*arguments, input=text.encode(), status=status)

    def replies(self, fault, *requests, **options):
        lines = self.served(fault, *requests, **options).stdout.splitlines()
        return [json.loads(line) for line in lines[1:]]

    def is_error(self, fault, request, *phrases):
        (reply,) = self.replies(fault, request)
        self.assertEqual(reply["status"], "error")
        self.says(reply["message"], *phrases)


class Handles(HandlesTest):
    def test_every_kind_of_request(self):
        families = ("views", "windows", "replay", "programs")
        filters = [f"--filter={family}/*" for family in families]
        for name in ("handles", "handles-no-fill"):
            with self.subTest(name):
                report = self.report("run", f"--backend={plugin(name)}", FEW, *filters)
                passed = {case["id"].split("/")[0] for case in with_outcome(report, "pass")}
                self.assertEqual(passed, {"known-answers", *families})

    def test_a_far_view_is_skipped_on_a_device_that_is_too_small(self):
        flags = ["--tier=huge", "--filter=views/far/uniform-f32/*", FEW, "--impl=small-device"]
        skipped = with_outcome(self.report("run", HANDLES, *flags), "skipped")
        self.assertEqual([case["skip"] for case in skipped], ["out-of-memory"] * 6)

    def test_a_far_view_is_not_skipped_if_small_calls_are_declined_too(self):
        backend = self.changed(
            hello="reply['traits'] = {'views': True, 'far_views': True}",
            reply="if starts > 1 or state.get('full') or 'out_view' in request:\n"
            "    state['full'] = True; refuse(reply, 'unsupported', 'full')",
        )
        case = "--filter=views/far/uniform-f32/output/4294967296"
        done = self.conform("run", "--tier=huge", case, *backend, status=FAILED)
        self.says(done.text, "a valid call was answered `unsupported`")

    def test_of_a_far_view_only_its_elements_are_copied(self):
        view = {"size": 9000, "offset": 7, "strides": [8000], "far": True}
        plain, far = self.replies("none", UNIFORM, {**UNIFORM, "key_view": view, "out_view": view})
        self.assertEqual((far["data"], far["key"]), (plain["data"], KEY["data"]))

    def test_half_the_entries(self):
        backend = f"--backend={plugin('half-the-handles')}"
        self.says(self.conform("run", backend, FEW, status=BAD_INPUT).text, "download_at")

    def test_null_is_no_handle(self):
        self.is_error("null-handle", UNIFORM, "NULL")

    def test_a_plug_in_can_tell_a_host_of_version_1_0(self):
        pointer, text = ctypes.c_void_p, ctypes.c_char_p
        entry = ctypes.CFUNCTYPE(ctypes.c_int32, pointer, pointer, pointer, text)
        get_plugin = ctypes.CDLL(str(plugin("handles"))).conform_get_plugin
        get_plugin.restype = ctypes.POINTER(pointer)
        # The size and three texts of 1.0's options, and then what would pass for a version.
        options = (ctypes.c_size_t * 5)(32, 0, 0, 0, 1)
        message = ctypes.create_string_buffer(512)
        self.assertEqual(entry(get_plugin()[2])(options, None, None, message), 4)
        self.assertIn(b"ABI 1.1", message.value)


class Guards(HandlesTest):
    def wrote_outside(self, fault, cases, *phrases):
        report = self.report("run", HANDLES, f"--impl={fault}", cases, status=FAILED)
        self.assertEqual({c["symptom"] for c in with_outcome(report, "fail")}, {"wrote-outside"})
        self.says(report["console"], *phrases)

    def test_after_a_refusal(self):
        cases = "--filter=known-answers/refusals/*split*"
        self.wrote_outside("refusal-overruns", cases, "past the end of the output")

    def test_after_an_error(self):
        self.wrote_outside("error-overruns", FEW, "past the end of the key", "the kernel faulted")

    def test_in_graphs(self):
        for stage in ("capture", "launch", "refused-capture", "refused-launch"):
            for cases in (REPLAY, PROGRAM):
                with self.subTest(stage=stage, cases=cases):
                    self.wrote_outside(f"{stage}-overruns", cases, "1 byte past the end")


class Statuses(HandlesTest):
    def test_a_refused_call_must_keep_its_key(self):
        self.assertEqual(self.replies("none", NO_CHILDREN)[0]["status"], "invalid")
        self.is_error("refusal-changes-key", NO_CHILDREN, "a refused call changed the key")

    def test_a_graph_must_keep_its_fold_value(self):
        self.is_error("changes-fold-value", REPLAYED_FOLD, "changed the fold value")

    def test_a_failed_copy_is_no_refusal(self):
        self.is_error("upload-refuses", NO_CHILDREN, "could not upload", "a bad copy")

    def test_unsupported_is_an_error_for_what_is_listed(self):
        self.is_error("unsupported", UNIFORM, "CONFORM_UNSUPPORTED", "not today")
        (reply,) = self.replies("unsupported", {**UNIFORM, "variant": "unlisted"})
        self.assertEqual(reply["status"], "unsupported")

    def test_a_failed_release_fails_its_request(self):
        self.is_error("release-fails", REPLAYED_FOLD, "could not release a graph", "it is stuck")

    def test_a_failed_free_at_the_end_is_a_bad_exit(self):
        self.says(self.served("free-fails", UNIFORM, status=FAILED).text, "could not free a buffer")

    def test_a_lost_device_is_one_error(self):
        (reply,) = self.replies("loses-device", UNIFORM, status=PASSED)
        self.assertEqual((reply["status"], reply["message"]), ("error", "the kernel faulted"))

    def test_what_the_description_has_in_vain_is_named(self):
        self.says(
            self.served("strange-description").text,
            "the operation numbered 99",
            "the dtype bits 0x100000 of uniform",
            "normal, which is listed with no dtype",
            "the trait bits 0x40",
        )


class Reuse(HandlesTest):
    def counts(self, *filters):
        self.conform("run", f"--backend={plugin('counted')}", *filters)
        return self.read("counts.jsonl")

    def test_a_small_call_needs_no_allocation_and_three_copies(self):
        counts = self.counts("--filter=known-answers/lengths/uniform-f32/??")
        calls = counts["launches"]
        self.assertGreater(calls, 20)
        self.assertEqual(counts["allocations"], 2)
        self.assertEqual(
            (counts["fills"], counts["uploads"], counts["downloads"]), (calls, calls, 2 * calls)
        )

    def test_an_output_is_filled_on_the_device(self):
        self.served("strict", floats(4096), name="counted")
        self.assertLess(self.read("counts.jsonl")["uploaded_bytes"], 2**14)

    def test_a_reused_buffer_is_filled_again(self):
        for name in ("handles", "handles-no-fill"):
            with self.subTest(name):
                first, second = self.replies("writes-once", UNIFORM, UNIFORM, name=name)
                self.assertEqual(first["data"], ["3f6af053", "3f75493b"])
                self.assertEqual(second["data"], ["a5a5a5a5"] * 2)

    def test_reuse_costs_no_request_its_memory(self):
        replies = self.replies("small-device", floats(200), floats(400), floats(1000), floats(1024))
        self.assertEqual([r["status"] for r in replies], ["ok", "ok", "ok", "unsupported"])
        self.says(replies[-1]["message"], "memory is short")

    def test_exact_buffers_let_a_checker_see_a_stray_read(self):
        self.conform("run", HANDLES, "--impl=reads-past-key", FEW)
        self.environment["CONFORM_EXACT_BUFFERS"] = "1"
        done = self.conform("run", HANDLES, "--impl=reads-past-key", FEW, status=FAILED)
        self.says(done.text, "invalid access")
        self.says(self.conform("run", HANDLES, FEW, REPLAY, PROGRAM).text, "no guard bytes")

    def test_exact_buffers_are_never_reused(self):
        self.environment["CONFORM_EXACT_BUFFERS"] = "1"
        counts = self.counts(FEW)
        self.assertEqual(counts["allocations"], 2 * counts["launches"])
