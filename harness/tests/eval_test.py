"""conform eval, against the checkpoints of docs/spec/, which are real PyTorch's answers."""

from driver import ConformTest

CHILDREN = "77f5493b9ceaf053 5742b3d712bf50ad 53ba6cfdfcdb2127 744e06fb838f5a6e"


class Eval(ConformTest):
    def rows(self, *arguments):
        return [row.split() for row in self.conform("eval", *arguments).text.splitlines()[1:]]

    def test_checkpoints(self):
        children = CHILDREN.replace(" ", ",")
        for line, bits in (
            ("key --seed=42", "000000000000002a 0000000000000000"),
            ("split --seed=42", CHILDREN),
            ("fold_in --seed=42 --value=7", "68784c855bbd83b1 2e6b75b7172067aa"),
            ("fold_in --seed=42 --value=-1", "176438358f40bd76 d013aba56fae237c"),
            ("uniform --seed=42 --dtype=bf16", "3ea6 3e6c 3f2d 3f57"),
            ("uniform --key=0x2a,0x1 --shape=2", "3f5b2127 3f3a6cfd"),
            ("uniform --seed=42 --shape=scalar", "3f6af053"),
            ("uniform --seed=42 --shape=2 --low=-3 --high=5.5", "40999f58 40a49dce"),
            (f"uniform --key={children} --batch=2,1 --shape=2,1", "3adae800 3e089984"),
        ):
            for backend in ([], ["--backend=random123"]):
                with self.subTest(line, backend=backend):
                    rows = self.rows(*line.split(), *backend)
                    self.assertEqual([row[1] for row in rows], bits.split())

    def test_values_stand_beside_bits(self):
        rows = self.rows("normal", "--seed=42")
        for row, value in zip(rows, (-0.97019, 0.194019, -1.23562, 1.92393)):
            self.assertAlmostEqual(float(row[2]), value, places=5)
        self.assertEqual(len(rows), 4)

    def test_request_as_a_failure_shows_it(self):
        request = (
            '{"op":"uniform","key":{"shape":[2],"data":["000000000000002a","0000000000000000"]},'
            '"shape":[1],"dtype":"f32","low":0.0,"high":1.0}'
        )
        self.assertEqual(self.rows(request)[0][1], "3f6af053")

    def test_refusals(self):
        for line, *phrases in (
            ("split --num=0", "invalid"),
            ("key --seed=-1", "seed"),
            ("uniform --dtype=u8", "u8"),
            ("uniform --mean=1", "--mean"),
            ("uniform --key=0x1", "--key"),
            ("uniform --shape=2^40", "at most"),
            ("uniform --shape=2^40,2^40", "at most"),
            ("bernoulli", "torch-philox4x32"),
        ):
            with self.subTest(line):
                self.refused(["eval", *line.split()], *phrases)
