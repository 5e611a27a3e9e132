"""The SIFT example, against VLFeat on the whole image."""

import math
import random
import struct
import unittest
import zlib

from launching import BUILD, LaunchTest, mpiexec, run

SIFT = BUILD / "examples/sift/sift"
SERIAL_SIFT = BUILD / "tests/bin/serial_sift"
YELLOW = bytes([255, 220, 0])


def paint(width, height, discs):
    greys = bytearray([128]) * (width * height)
    for x, y, radius, grey in discs:
        for row in range(max(y - radius, 0), min(y + radius + 1, height)):
            reach = math.isqrt(radius**2 - (row - y) ** 2)
            left, right = max(x - reach, 0), min(x + reach + 1, width)
            greys[row * width + left : row * width + right] = bytes([grey]) * (right - left)
    return bytes(greys)


def scattered_discs(width, height):
    """Of all sizes, so that every octave has features, and some lie on any cut."""
    draw = random.Random(1).randrange
    radii = [radius for radius in (40, 20, 10, 5, 3) for _ in range(8000 // radius**2)]
    return paint(width, height, [(draw(width), draw(height), r, draw(256)) for r in radii])


def parse(text):
    return [list(map(float, line.split())) for line in text.splitlines()]


def agree(a, b):
    """Coordinates within a tile round otherwise than those within the image."""
    places_agree = all(abs(x - y) < 0.005 for x, y in zip(a[:4], b))
    return places_agree and all(abs(x - y) <= 1 for x, y in zip(a, b)) and len(a) == len(b)


def unmatched(wanted, got):
    """The features of each list that the other lacks."""
    missing, extra = [], list(got)
    for feature in wanted:
        twin = next((f for f in extra if abs(f[0] - feature[0]) < 1 and agree(f, feature)), None)
        if twin:
            extra.remove(twin)
        else:
            missing.append(feature)
    return missing, extra


def png(width, height, greys):
    rows = b"".join(b"\0" + greys[i : i + width] for i in range(0, len(greys), width))
    header = struct.pack(">IIB4x", width, height, 8)
    chunks = b"IHDR" + header, b"IDAT" + zlib.compress(rows), b"IEND"
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )


def png_rows(content):
    """Of a small RGB picture that was written in one chunk, with no filters."""
    (width,) = struct.unpack_from(">I", content, 16)
    data = zlib.decompress(content[content.index(b"IDAT") + 4 :])
    starts = range(1, len(data), 1 + 3 * width)
    return [[data[i : i + 3] for i in range(start, start + 3 * width, 3)] for start in starts]


class SiftTest(LaunchTest):
    def setUp(self):
        super().setUp()
        self.image, self.features = self.folder / "image.png", self.folder / "features"

    def save(self, width, height, greys):
        self.image.write_bytes(png(width, height, greys))

    def extract(self, ranks, *more):
        done = mpiexec("-n", ranks, SIFT, self.image, self.features, *more)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return parse(self.features.read_text())

    def test_both_splits_give_the_serial_features_but_only_with_halos(self):
        width, height = 487, 335
        greys = scattered_discs(width, height)
        self.save(width, height, greys)
        wanted = parse(run(SERIAL_SIFT, width, height, input=greys, text=False).stdout)
        self.assertGreater(len(wanted), 300)
        self.assertGreater(max(sigma for _, _, sigma, *_ in wanted), 16)
        for ranks, split in (5, "rows"), (6, "blocks"):
            with self.subTest(split):
                self.assertEqual(unmatched(wanted, self.extract(ranks, "--split", split)), ([], []))
        missing, _ = unmatched(wanted, self.extract(4, "--halo", 0))
        self.assertGreater(len(missing), len(wanted) / 10)

    def test_the_picture_has_a_circle_round_a_disc(self):
        self.save(72, 48, paint(72, 48, [(40, 22, 8, 255)]))
        picture = self.folder / "picture.png"
        self.assertTrue(self.extract(2, picture))
        rows = png_rows(picture.read_bytes())
        self.assertEqual((len(rows[0]), len(rows), rows[0][0]), (72, 48, bytes([128] * 3)))
        drawn = [(x - 40, y - 22) for y in range(48) for x in range(72) if rows[y][x] == YELLOW]
        for axis in zip(*drawn):
            self.assertAlmostEqual(min(axis), -8, delta=1)
            self.assertAlmostEqual(max(axis), 8, delta=1)

    def test_an_image_too_small_for_an_octave_has_no_features(self):
        self.save(1, 1, b"\0")
        self.assertEqual(self.extract(2), [])

    def test_failures_name_their_cause(self):
        done = mpiexec("-n", 3, SIFT, self.image, self.features)
        self.assertEqual((done.returncode, done.stderr.count("No such file")), (1, 1))
        for content, cause in (
            (b"P5 1 1 255\n\0", "Not a PNG"),
            (png(20000, 20000, b""), "more than 2^28 pixels"),
            (png(20, 20, bytes(100)), "Not enough image data"),
        ):
            self.image.write_bytes(content)
            self.assert_fails(run(SIFT, self.image, self.features), 1, cause)
        self.save(1, 1, b"\0")
        self.assert_fails(run(SIFT, self.image, self.features, "/dev/full"), 1, "No space")
        self.assert_fails(run(SIFT, "--split=columns"), 2, "rows or blocks, not 'columns'")


if __name__ == "__main__":
    unittest.main()
