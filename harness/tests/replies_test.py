"""Backends whose replies break the protocol, and some that only look as if they did."""

from driver import FAILED, FEW, LENGTHS, with_outcome
from misbehaviour import MisbehaviourTest


class BrokenReplies(MisbehaviourTest):
    def is_protocol_error(self, fault, *phrases):
        self.costs_one_case(fault, "protocol-error", *phrases)

    def test_stray_text(self):
        self.is_protocol_error("stray_text", "Loading kernels...", "stderr")

    def test_text_after_the_reply(self):
        self.is_protocol_error("text_after_reply", "stray", '"done')

    def test_text_that_may_arrive_with_the_next_reply(self):
        report = self.report("run", FEW, *self.proxy("late_text_after_reply"), status=FAILED)
        (case,) = with_outcome(report, "protocol-error")
        self.assertIn(case["id"], (f"{LENGTHS}5", f"{LENGTHS}6"))
        self.assertEqual(len(with_outcome(report, "pass")), 9)
        self.says(report["console"], "stray", '"done')

    def test_short_data(self):
        self.is_protocol_error("short_data", "data", "expected 5", "found 4")

    def test_raw_length_beyond_the_request(self):
        self.is_protocol_error("huge_raw", "more than were asked for")

    def test_endless_line(self):
        self.is_protocol_error("endless_line", "more than this request can need")

    def test_malformed_json(self):
        self.is_protocol_error("malformed", "not JSON")

    def test_deep_nesting(self):
        self.is_protocol_error("deep_nesting", "nests deeper")

    def test_bytes_that_are_not_utf8(self):
        self.is_protocol_error("not_utf8", "UTF-8")

    def test_numbers_in_place_of_bits(self):
        self.is_protocol_error("numbers_for_bits", "data[0]", "hex")

    def test_wrong_id(self):
        self.is_protocol_error("wrong_id", "id: expected")

    def test_missing_key(self):
        self.is_protocol_error("no_key", '"key" is missing')

    def test_unknown_status(self):
        self.is_protocol_error("unknown_status", "fine", "expected ok")

    def test_wrong_shape(self):
        self.costs_one_case("wrong_shape", "fail", "shape")


class LawfulReplies(MisbehaviourTest):
    def test_unknown_fields_are_ignored(self):
        self.costs_nothing("unknown_fields")

    def test_lines_may_end_in_crlf(self):
        self.costs_nothing("crlf")
