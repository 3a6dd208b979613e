"""Files are read the same however an editor saved them."""

import json

from driver import FAILED, FEW, LENGTHS, ConformTest, plugin, with_outcome
from program_files import draw, program

FORMS = {
    "BOM": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "blank lines": lambda text: "\n\n" + text.replace("\n", "\n \n") + "\n\n",
    "tabs": lambda text: text.replace("  ", "\t"),
    "all": lambda text: "\ufeff\r\n" + text.replace("\n", "\r\n\r\n"),
}
NAME = "mes données/café au lait.json"
MANIFEST = {"schema_version": 1, "plugin": str(plugin("sample")), "impl": "crash"}
KNOWN = {"schema_version": 1, "known_failures": [{"cases": f"{LENGTHS}5", "reason": "déjà vu"}]}


def with_key(*words, bits="3f6af053"):
    return program(
        draw("x", shape=[1]),
        arguments={"k": {"shape": [2], "data": words}},
        expected=[{"output": "x", "expect": {"exact": [bits]}}],
    )


class SavedFiles(ConformTest):
    def each_form(self, content, check):
        for form, change in FORMS.items():
            with self.subTest(form):
                check(self.write(NAME, change(json.dumps(content, indent=2, ensure_ascii=False))))

    def test_manifest(self):
        def check(file):
            report = self.report("run", f"--backend={file}", FEW, status=FAILED)
            self.assertEqual(len(with_outcome(report, "crash")), 1)

        self.each_form(MANIFEST, check)

    def test_known_failures(self):
        backend = f"--backend={self.write('mine.json', MANIFEST)}"

        def check(file):
            report = self.report("run", backend, FEW, f"--known-failures={file}")
            self.assertEqual(with_outcome(report, "known-failure")[0]["reason"], "déjà vu")

        self.each_form(KNOWN, check)

    def test_program(self):
        self.each_form(
            with_key("000000000000002a", "0000000000000000"),
            lambda file: self.says(self.conform("program", "run", file).text, "1 passed"),
        )

    def test_report(self):
        self.conform("run", "--backend=cpu", FEW, "--shard=1/1", "--json=shard.json")
        self.each_form(
            self.read("shard.json"),
            lambda file: self.says(self.conform("merge", file).text, "10 passed"),
        )

    def test_hex_in_upper_case_or_with_0x(self):
        for seed, bits in (("000000000000002A", "3F6AF053"), ("0x2a", "0X3f6af053")):
            with self.subTest(seed):
                file = self.write("p.json", with_key(seed, "0x0", bits=bits))
                self.says(self.conform("program", "run", file).text, "1 passed")

    def test_short_word_without_0x_could_be_decimal(self):
        file = self.write("p.json", with_key("42", "0"))
        self.refused(["program", "run", file], "data[0]", "42")

    def test_rounded_64_bit_number_is_refused_by_name(self):
        for number in ("18446744073709552000", "1.8446744073709552e+19", "9007199254740993"):
            with self.subTest(number):
                file = self.write("p.json", f'{{"schema_version":1,"seed":{number},"main":[]}}')
                self.refused(["program", "thread", file], "seed", "rounded", "string")

    def test_what_cannot_be_read_is_named(self):
        text = json.dumps(KNOWN, indent=2)
        for content, phrase in (
            (text.encode("utf-16"), "UTF-8"),
            (json.dumps(KNOWN, ensure_ascii=False).encode("latin-1"), "UTF-8"),
            (text.replace("}\n  ]", "},\n  ]"), "line 8"),
            ("", "empty"),
            ("[]", "object"),
        ):
            with self.subTest(phrase):
                file = self.write("known.json", content)
                self.refused(["run", "--backend=cpu", f"--known-failures={file}"], file, phrase)

    def test_member_given_twice_is_not_dropped_silently(self):
        text = json.dumps(KNOWN)[:-1] + ', "known_failures": []}'
        file = self.write("known.json", text)
        self.refused(["run", "--backend=cpu", FEW, f"--known-failures={file}"], "twice")

    def test_extension_in_upper_case(self):
        file = self.write("port/MINE.JSON", {"schema_version": 1, "extends": "cpu"})
        self.says(self.conform("run", f"--backend={file}", FEW).text, "10 passed")
