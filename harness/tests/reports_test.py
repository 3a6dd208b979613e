"""JUnit, Markdown and HTML say what the JSON report says, and foreign text stays text."""

import copy
import hashlib
import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
import xml.etree.ElementTree as ET
from html.parser import HTMLParser
from pathlib import Path

CONFORM = os.path.abspath(os.environ["CONFORM"])
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
CMARK = shutil.which("cmark-gfm")

FORMATS = ("json", "junit", "junit-rules", "markdown", "html")
FILTERS = [
    "--filter=known-answers/lengths/uniform-f32/*",
    "--filter=known-answers/lengths/split/1",
    "--filter=known-answers/normal-accuracy/normal-f32/*",
]
MARKUP = (
    '1. </li></title><script>alert(1)</script>"><img src=x> ]]> &lt; ``` | **b** _i_ ~~s~~ '
    "[a](b) ![c](d) https://a.invalid www.a.invalid me@a.invalid \\"
)


class Page(HTMLParser):
    """The elements of a page, in order, each with all the text inside it."""

    def __init__(self, text):
        super().__init__()
        self.elements = []
        self.open = []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        element = {"tag": tag, "attrs": dict(attrs), "text": "", "inside": []}
        self.elements.append(element)
        for outer in self.open:
            outer["inside"].append(element)
        if tag != "meta":
            self.open.append(element)

    def handle_endtag(self, tag):
        closed = self.open.pop()["tag"]
        if closed != tag:
            raise AssertionError(f"</{tag}> closes <{closed}>")

    def handle_data(self, data):
        for element in self.open:
            element["text"] += data

    def all(self, tag):
        return [element for element in self.elements if element["tag"] == tag]

    def texts(self, tag):
        return [element["text"] for element in self.all(tag)]

    def row(self, title):
        return next(row for row in self.all("tr") if row["inside"][0]["text"] == title)


class Reports:
    """One command's reports, in every format."""

    def __init__(self, *words, command=()):
        with tempfile.TemporaryDirectory() as folder:
            files = {kind: Path(folder, kind) for kind in FORMATS}
            flags = [f"--{kind}={file}" for kind, file in files.items()]
            done = subprocess.run(
                [CONFORM, *words, *flags, *command], cwd=folder, capture_output=True, text=True
            )
            if not files["html"].exists():
                raise AssertionError(f"exit status {done.returncode}: {done.stderr}")
            self.status = done.returncode
            self.json = json.loads(files["json"].read_bytes())
            self.junit_bytes = files["junit"].stat().st_size
            self.junit = ET.parse(files["junit"]).getroot()
            self.rules = ET.parse(files["junit-rules"]).getroot()
            self.texts = {kind: file.read_text("utf-8") for kind, file in files.items()}
            self.console = done.stdout
            self.markdown = files["markdown"].read_text("utf-8")
            self.html = files["html"].read_text("utf-8")
            self.page = Page(self.html)

    @classmethod
    def of(cls, report):
        """Has `conform merge` write the reports of an edited run."""
        report = {**report, "shard": {"index": 1, "count": 1}, "selected": len(report["cases"])}
        ids = "".join(case["id"] + "\n" for case in report["cases"])
        report["selection_digest"] = hashlib.sha256(ids.encode()).hexdigest()[:16]
        return cls.saved(report, "merge")

    @classmethod
    def saved(cls, report, command="report"):
        with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
            json.dump(report, file)
            file.flush()
            return cls(command, file.name)


def setUpModule():
    global PASSING, FAILING, MARKED_UP
    PASSING = Reports("run", "--backend=oracle", *FILTERS)
    FAILING = Reports("run", "--backend=mutant:tail-unwritten", *FILTERS)

    report = copy.deepcopy(FAILING.json)
    report["backend"].update(name=MARKUP, device="\x1b[2J\n# h", note=MARKUP)
    report["suite_version"] = MARKUP
    report["rules"] = [{"id": MARKUP, "sentence": MARKUP}]
    for number, case in enumerate(report["cases"]):
        case.update(id=f"{MARKUP}{number}", rule=MARKUP)
        if "normal_errors" in case:
            case["normal_errors"]["where"] = MARKUP
        if "difference" in case:
            case.update(message=MARKUP, replay=MARKUP, log=f"```\n````\n{MARKUP}\n")
            case["difference"].update(actual=MARKUP, map=MARKUP)
    MARKED_UP = Reports.of(report)


def failures(reports):
    return [case for case in reports.json["cases"] if case["outcome"] == "fail"]


def rendered(markdown):
    extensions = ["-e", "table", "-e", "autolink", "-e", "strikethrough"]
    return Page(
        subprocess.check_output([CMARK, "--unsafe", *extensions], input=markdown, encoding="utf-8")
    )


class HtmlTest(unittest.TestCase):
    def test_it_gives_the_verdict_remarks_and_causes(self):
        for reports in (PASSING, FAILING):
            self.assertEqual(reports.page.texts("h1"), [reports.json["summary"]])
            self.assertLessEqual(set(reports.json["remarks"]), set(reports.page.texts("li")))
            causes = enumerate(reports.json["causes"], 1)
            self.assertEqual(
                reports.page.texts("h3"), [f"Cause {n}: {cause['text']}" for n, cause in causes]
            )
        smallest = FAILING.json["causes"][0]["smallest"]
        replay = next(case["replay"] for case in failures(FAILING) if case["id"] == smallest)
        self.assertIn(replay, FAILING.page.texts("dd"))

    def test_the_table_counts_each_rule_by_dtype(self):
        cases = [case for case in FAILING.json["cases"] if "/uniform-f32/" in case["id"]]
        failed = sum(case["outcome"] == "fail" for case in cases)
        titles = [cell["text"] for cell in FAILING.page.row("known-answers")["inside"]]
        cells = [cell["text"] for cell in FAILING.page.row("lengths")["inside"]]
        self.assertEqual(titles[1:], ["any", "f32"])
        self.assertEqual(cells[1:], ["✓\xa01", f"✗\xa0{failed}/{len(cases)}"])

    def test_each_strip_marks_the_wrong_parts_of_its_case(self):
        maps = {case["id"]: case["difference"]["map"] for case in failures(FAILING)}
        rows = [row for row in FAILING.page.all("tr") if row["inside"][0]["text"] in maps]
        self.assertEqual(len(rows), 8)
        for row in rows:
            drawn = [int(part["attrs"]["x"]) for part in row["inside"] if part["tag"] == "rect"]
            digits = maps[row["inside"][0]["text"]]
            self.assertEqual(drawn, [i for i, digit in enumerate(digits) if digit != "0"])

    def test_an_output_that_is_all_wrong_is_drawn_evenly(self):
        lengths = "--filter=known-answers/lengths/bits-u64/*"
        run = Reports("run", "--backend=mutant:nine-rounds", lengths)
        digits = {digit for case in failures(run) for digit in case["difference"]["map"]}
        self.assertEqual(digits, {"9"})

    def test_the_histogram_has_each_bin_and_marks_those_beyond_the_bound(self):
        for reports, beyond in ((PASSING, 0), (FAILING, 1)):
            (errors,) = [c["normal_errors"] for c in reports.json["cases"] if "normal_errors" in c]
            (figure,) = reports.page.all("figure")
            bars = [part for part in figure["inside"] if part["tag"] == "rect"]
            counts = [int(bar["text"].split()[0].replace(",", "")) for bar in bars]
            self.assertEqual(counts, [count for count in errors["histogram"] if count])
            self.assertEqual(sum("class" in bar["attrs"] for bar in bars), beyond)

    def assert_inert(self, page):
        self.assertLessEqual(
            {element["tag"] for element in page.elements},
            {element["tag"] for element in FAILING.page.elements},
        )
        for element in page.elements:
            self.assertNotIn(element["tag"], ("script", "link", "img", "iframe", "a"))
            self.assertEqual([n for n in element["attrs"] if re.match("on|src|href", n)], [])
        self.assertNotRegex(page.texts("style")[0], r"url\(|@import")
        self.assertIn(MARKUP, page.texts("li"))
        self.assertIn(MARKUP, page.texts("dd"))

    def test_it_loads_nothing_and_foreign_text_stays_text(self):
        self.assert_inert(MARKED_UP.page)
        self.assertNotIn("\x1b", MARKED_UP.html)

    @unittest.skipUnless(CHROMIUM, "chromium is not on PATH")
    def test_chromium_reads_it_the_same_way(self):
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "report.html")
            file.write_text(MARKED_UP.html, "utf-8")
            flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run"]
            flags += ["--disable-background-networking", "--disable-component-update"]
            flags += ["--disable-sync", f"--user-data-dir={folder}/profile"]
            flags += ["--no-sandbox"] if os.geteuid() == 0 else []
            done = subprocess.run(
                [CHROMIUM, *flags, "--enable-logging=stderr", "--dump-dom", file.as_uri()],
                capture_output=True,
                encoding="utf-8",
                check=True,
            )
        page = Page(done.stdout)
        self.assert_inert(page)
        self.assertEqual(page.texts("body")[0].split(), MARKED_UP.page.texts("body")[0].split())
        # A bad SVG attribute, or a load that the page's policy refused, is logged there.
        self.assertNotIn(":CONSOLE", done.stderr)


class MarkdownTest(unittest.TestCase):
    def test_it_gives_the_verdict_and_how_to_replay(self):
        for reports in (PASSING, FAILING):
            self.assertIn(reports.json["summary"], reports.markdown.splitlines()[0])
        self.assertIn("--filter=" + FAILING.json["causes"][0]["smallest"], FAILING.markdown)
        self.assertRegex(FAILING.markdown, "(?m)^·{63}▒$")

    @unittest.skipUnless(CMARK, "cmark-gfm is not on PATH")
    def test_its_table_is_the_html_reports(self):
        row = rendered(FAILING.markdown).row("known-answers/lengths")
        self.assertEqual(
            [cell["text"] for cell in row["inside"][1:] if cell["tag"] == "td"],
            [cell["text"] for cell in FAILING.page.row("lengths")["inside"][1:]],
        )

    @unittest.skipUnless(CMARK, "cmark-gfm is not on PATH")
    def test_foreign_text_stays_text(self):
        page = rendered(MARKED_UP.markdown)
        self.assertEqual(
            {element["tag"] for element in page.elements},
            {element["tag"] for element in rendered(FAILING.markdown).elements},
        )
        self.assertIn(MARKUP, page.texts("li"))
        self.assertIn(MARKUP, page.texts("td"))
        self.assertEqual(page.texts("pre")[0].count(MARKUP), 7)


class JunitTest(unittest.TestCase):
    def test_each_case_is_there_once_and_the_totals_agree(self):
        cases = FAILING.junit.findall("testsuite/testcase")
        self.assertEqual(
            [(case.get("name"), case.find("failure") is not None) for case in cases],
            [(case["id"], case["outcome"] == "fail") for case in FAILING.json["cases"]],
        )
        for node in (FAILING.junit, *FAILING.junit):
            self.assertEqual(int(node.get("tests")), len(node.findall(".//testcase")))
            self.assertEqual(int(node.get("failures")), len(node.findall(".//failure")))
            self.assertEqual(int(node.get("errors")), 0)
            self.assertRegex(node.get("time"), r"^\d+\.\d{3}$")
        self.assertEqual(set(FAILING.junit.attrib), {"name", "tests", "failures", "errors", "time"})

    def test_a_reason_is_in_both_the_message_and_the_body(self):
        report = copy.deepcopy(FAILING.json)
        report["cases"][0].update(outcome="skipped", skip="out-of-memory", reason=MARKUP)
        junit = Reports.of(report).junit
        skipped, failure = junit.find(".//skipped"), junit.find(".//failure")
        self.assertEqual({skipped.get("message"), skipped.text}, {f"out-of-memory: {MARKUP}"})
        self.assertTrue(failure.text.startswith(failure.get("message") + "\n"))
        self.assertIn(failures(FAILING)[0]["replay"], failure.text)

    def test_the_smallest_case_of_a_cause_has_its_minimal_call(self):
        (cause,) = FAILING.json["causes"]
        told = [
            case.get("name")
            for case in FAILING.junit.iter("testcase")
            if re.search(
                r"^minimal .*^needs .*^command ", case.findtext("failure", ""), re.M | re.S
            )
        ]
        self.assertEqual(told, [cause["smallest"]])

    def test_two_backends_share_no_names(self):
        def names(reports):
            return {(c.get("classname"), c.get("name")) for c in reports.junit.iter("testcase")}

        self.assertEqual(names(PASSING) & names(FAILING), set())


class JunitRulesTest(unittest.TestCase):
    def findings(self, reports):
        return {
            test.get("name"): [part.tag for part in test if part.tag != "system-out"]
            for test in reports.rules.iter("testcase")
        }

    def test_a_rule_fails_if_any_of_its_cases_does(self):
        rules = [rule["id"] for rule in FAILING.json["rules"]]
        self.assertEqual(self.findings(PASSING), {rule: [] for rule in rules})
        self.assertEqual(self.findings(FAILING), {rule: ["failure"] for rule in rules})
        self.assertEqual(FAILING.rules.get("tests"), str(len(rules)))
        smallest = FAILING.json["causes"][0]["smallest"]
        self.assertIn(f"--filter={smallest}", FAILING.rules.find(".//failure").text)

    def test_each_failed_rule_has_the_minimal_call_of_its_cause(self):
        finding = FAILING.json["findings"][0]
        lengths = FAILING.rules.find(".//*[@name='known-answers/lengths']/failure")
        for label in ("summary", "command"):
            self.assertTrue(finding[label])
            self.assertIn(finding[label], lengths.text)
        for failure in FAILING.rules.iter("failure"):
            self.assertRegex(failure.text, r"(?m)^minimal +\{.*\n(.*\n)*command .* eval ")

    def test_only_a_rule_with_no_pass_or_with_a_gap_is_skipped(self):
        skip = {"outcome": "skipped", "skip": "missing-trait", "reason": "why"}
        for change, count, found in (
            (skip, 1, []),
            (skip, None, ["skipped"]),
            ({"outcome": "known-failure", "reason": "why"}, 1, ["skipped"]),
            ({"outcome": "not-run", "reason": "why"}, 1, ["skipped"]),
        ):
            with self.subTest(change=change, count=count):
                report = copy.deepcopy(PASSING.json)
                for case in [c for c in report["cases"] if c["rule"].endswith("lengths")][:count]:
                    case.update(change)
                findings = self.findings(Reports.of(report))
                self.assertEqual(findings["known-answers/lengths"], found)
                self.assertEqual("verdict" in findings, change["outcome"] == "not-run")

    def test_two_impls_share_no_names(self):
        names = []
        for impl in ("strict", "fast"):
            reports = Reports("run", "--backend=cuda-emulated", f"--impl={impl}", FILTERS[1])
            tests = [*reports.rules.iter("testcase"), *reports.junit.iter("testcase")]
            names += [(test.get("classname"), test.get("name")) for test in tests]
            names.append(reports.rules.find("testsuite").get("name"))
        self.assertEqual((len(names), len(set(names))), (6, 6))


class OperationsTest(unittest.TestCase):
    def test_each_format_leads_with_the_table(self):
        self.assertEqual(
            FAILING.console.splitlines()[2:8],
            [
                "           any  f32",
                "  split    ok",
                "  uniform       FAIL",
                "  normal        FAIL",
                "",
                "  1 of 3 features passed, 2 failed",
            ],
        )
        self.assertEqual(FAILING.page.texts("h2")[0], "Operations by dtype")
        cells = [cell["text"] for cell in FAILING.page.row("normal")["inside"]]
        self.assertEqual(cells, ["normal", "", "✗\xa01"])
        self.assertIn("| normal |  | **✗\xa01** |", FAILING.markdown.split("### Cause")[0])

    def test_what_a_port_lacks_is_in_that_table_and_not_among_the_rules(self):
        sample = Path(CONFORM).parents[1] / "tests/sample.so"
        flags = ["--op=uniform", "--dtype=f16,f32", "--filter=known-answers/shapes/*"]
        port = Reports("run", f"--backend={sample}", *flags, "--filter=views/outputs/*")
        self.assertRegex(port.console, r"f16  f32\n  uniform  -    ok\n")
        self.assertIn("1 of 2 features passed, 1 not listed by the backend", port.console)
        self.assertRegex(port.console, r"ok    known-answers +\d+ passed\n")
        self.assertEqual(port.page.row("uniform")["inside"][1]["text"], "○")
        titles = [cell["text"] for cell in port.page.row("known-answers")["inside"]]
        self.assertEqual(titles[1:], ["f32"])


class SavedReportTest(unittest.TestCase):
    OLD = json.loads((Path(__file__).parent / "stored/shard-1.json").read_bytes())

    def test_it_gives_what_its_run_gave(self):
        def untimed(text):
            return re.sub(r'time="[\d.]+"|in [\d.]+ s', "", text)

        for reports in (PASSING, FAILING):
            again = Reports.saved(reports.json)
            self.assertEqual(again.status, reports.status)
            self.assertEqual(untimed(again.console), untimed(reports.console))
            for kind in FORMATS:
                self.assertEqual(untimed(again.texts[kind]), untimed(reports.texts[kind]), kind)

    def test_one_of_release_0_1_keeps_its_causes(self):
        again = Reports.saved(self.OLD)
        (cause,) = self.OLD["causes"]
        self.assertEqual(again.status, 1)
        self.assertLessEqual(cause.items(), again.json["causes"][0].items())
        self.assertEqual(again.page.texts("h3"), [f"Cause 1: {cause['text']}"])
        self.assertEqual(again.rules.find(".//failure").get("message"), cause["text"])
        self.assertRegex(again.console, r"uniform +FAIL")

    def test_one_of_release_0_1_need_not_begin_with_a_failure(self):
        old = json.loads((Path(__file__).parent / "stored/shard-2.json").read_bytes())
        self.assertNotEqual(old["cases"][0]["id"], old["causes"][0]["smallest"])
        again = Reports.saved(old)
        self.assertEqual(again.status, 1)
        self.assertNotIn("worst", again.page.texts("dt"))

    def test_one_of_a_later_release_keeps_its_minimal_calls(self):
        again = Reports.saved({**FAILING.json, "suite_version": "0.2.99"})
        self.assertEqual(again.json["causes"], FAILING.json["causes"])
        self.assertEqual(again.page.texts("dl"), FAILING.page.texts("dl"))

    def test_an_edited_verdict_does_not_pass(self):
        again = Reports.saved({**FAILING.json, "verdict": "conformant"})
        self.assertEqual((again.status, again.json["verdict"]), (1, "failed"))

    def test_a_damaged_one_is_refused(self):
        for report, phrase in (
            ({**self.OLD, "causes": []}, "causes"),
            ({**self.OLD, "cases": []}, "no case that failed"),
            ({**self.OLD, "schema_version": 99}, "99"),
        ):
            with self.subTest(phrase):
                self.assertRaisesRegex(AssertionError, f"status 2.*{phrase}", Reports.saved, report)


class EveryFormatTest(unittest.TestCase):
    def test_an_unavailable_backend_is_not_green(self):
        hello = json.dumps({"status": "unavailable", "message": "no device"})
        script = ["sh", "-c", 'read -r line; echo "$0"', hello]
        reports = Reports("run", "--profile=torch-philox4x32", command=["--", *script])
        self.assertEqual(reports.status, 3)
        self.assertEqual(reports.page.texts("h1"), ["unavailable: no device"])
        self.assertIn("unavailable: no device", reports.markdown)
        for junit in (reports.junit, reports.rules):
            self.assertEqual(junit.find(".//error").get("message"), "unavailable: no device")

    def test_observations_that_differ_only_in_a_value_are_given_once(self):
        texts = ["key seed=7 is odd", "key seed=-9 is odd", "key seed=8 is even"]
        cases = [{**PASSING.json["cases"][0], "observation": text} for text in texts]
        items = Reports.of({**PASSING.json, "cases": cases}).page.texts("li")
        self.assertEqual(
            [item for item in items if item.startswith("observed")],
            [
                "observed: key seed=7 is odd (and the like in 1 more case)",
                "observed: key seed=8 is even",
            ],
        )

    def test_long_logs_stay_within_what_github_and_gitlab_take(self):
        crash = {**failures(FAILING)[0], "outcome": "crash", "symptom": "crash"}
        del crash["difference"], crash["evidence"]
        crash["log"] = ("<" * 99 + "\n") * 200
        cases = [{**crash, "id": f"a/b/{n}", "message": f"signal {n}"} for n in range(500)]
        cases += [{**PASSING.json["cases"][0], "observation": "&" * (5000 + n)} for n in range(300)]
        reports = Reports.of({**FAILING.json, "cases": cases})
        self.assertLess(len(reports.markdown.encode()), 2**20 // 4)
        self.assertIn("more remarks", reports.markdown)
        self.assertEqual(len(re.findall("(?m)^```", reports.markdown)) % 2, 0)
        self.assertLess(reports.junit_bytes, 30_000_000)
        self.assertEqual(len(reports.junit.findall(".//error")), 500)


if __name__ == "__main__":
    unittest.main()
