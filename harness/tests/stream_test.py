"""conform stream, against a Philox that is written out here."""

import struct
import subprocess

from driver import CONFORM, FAILED, PATIENCE, ConformTest, plugin

WORD = 2**32 - 1
ROOT = (42, 0)


def block(key, index):
    seed, counter = key[0], (key[1] + index) % 2**64
    a, b, c, d = counter & WORD, counter >> 32, 0, 0
    for turn in range(10):
        left, right = a * 0xD2511F53, c * 0xCD9E8D57
        low, high = seed + turn * 0x9E3779B9, (seed >> 32) + turn * 0xBB67AE85
        a, b, c, d = (w & WORD for w in (right >> 32 ^ b ^ low, right, left >> 32 ^ d ^ high, left))
    return [a, b, c, d]


def child(key, index):
    a, b, c, d = block(key, index)
    return (b << 32 | a, d << 32 | c)


class Stream(ConformTest):
    def words(self, count, *flags, backend="cpu"):
        raw = self.conform(
            "stream", f"--backend={backend}", "--seed=42", f"--bytes={4 * count}", *flags
        ).stdout
        return list(struct.unpack(f"<{count}I", raw))

    def test_one_keys_stream_goes_on_across_requests(self):
        words = self.words(2**20 + 4)
        self.assertEqual(words[:4], [0x9CEAF053, 0x77F5493B, 0x12BF50AD, 0x5742B3D7])
        self.assertEqual(words[-8:], block(ROOT, 2**18 - 1) + block(ROOT, 2**18))

    def test_siblings_are_interleaved(self):
        streams = [block(child(ROOT, index), 0) for index in range(3)]
        self.assertEqual(
            self.words(12, "--mode=siblings", "--siblings=3"),
            [word for column in zip(*streams) for word in column],
        )

    def test_split_chain(self):
        rng, expected = ROOT, []
        for _ in range(1030):
            expected += block(child(rng, 1), 0)
            rng = child(rng, 0)
        self.assertEqual(self.words(len(expected), "--mode=split-chain"), expected)

    def test_fold_chain(self):
        key, expected = ROOT, []
        for link in range(1030):
            key = child(key, 2**30 + link)
            expected += block(key, 0)
        self.assertEqual(self.words(len(expected), "--mode=fold-chain"), expected)

    def test_backend_without_bits_gives_the_top_of_each_uniform(self):
        raw = struct.pack("<2I", *self.words(2, backend=plugin("sample")))
        self.assertEqual(list(struct.unpack("<4H", raw)), [w >> 8 & 0xFFFF for w in block(ROOT, 0)])

    def test_a_key_without_an_offset_does_not_repeat_itself(self):
        for profile in ("jax-threefry2x32", "laws"):
            with self.subTest(profile):
                words = self.words(2**20 + 8, f"--profile={profile}", backend="random123")
                self.assertNotEqual(words[:8], words[-8:])

    def test_any_number_of_bytes(self):
        self.assertEqual(len(self.conform("stream", "--backend=cpu", "--bytes=7").stdout), 7)

    def test_ends_quietly_when_the_reader_does(self):
        with subprocess.Popen(
            [CONFORM, "stream", "--backend=cpu"],
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        ) as process:
            self.assertEqual(len(process.stdout.read(100)), 100)
            process.stdout.close()
            self.assertEqual((process.wait(PATIENCE), process.stderr.read()), (0, b""))

    def test_backend_that_fails(self):
        self.refused(["stream", *self.proxy("hello_crash")], "SIGSEGV", status=FAILED)
