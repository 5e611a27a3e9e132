"""The mpi4py example, against a serial computation in plain Python.

MPI4PY_PYTHON names a Python that has NumPy and an mpi4py built for MPICH.
"""

import math
import os
import random
import struct
import unittest
from pathlib import Path

from launching import LaunchTest, mpiexec

PYTHON = os.environ.get("MPI4PY_PYTHON")
KMEANS = Path(__file__).resolve().parents[2] / "examples/kmeans.py"


def serial_kmeans(points, count):
    generator = random.Random(0)
    centres = generator.choices(points)
    while len(centres) < count:
        weights = [min(math.dist(point, centre) for centre in centres) ** 2 for point in points]
        centres += generator.choices(points, weights)
    labels, former = [], None
    while labels != former:
        former = labels
        labels = [min(range(count), key=lambda k: math.dist(p, centres[k])) for p in points]
        for k in range(count):
            members = [point for point, label in zip(points, labels) if label == k]
            centres[k] = [sum(axis) / len(members) for axis in zip(*members)]
    return labels, centres


@unittest.skipUnless(PYTHON, "MPI4PY_PYTHON is not set")
class KmeansTest(LaunchTest):
    def kmeans(self, ranks, points, *words):
        shape = len(points), len(points[0])
        header = repr({"descr": "<f8", "fortran_order": False, "shape": shape}).encode()
        rows = b"".join(struct.pack(f"<{shape[1]}d", *point) for point in points)
        path = self.folder / "points.npy"
        path.write_bytes(b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + rows)
        return mpiexec("-n", ranks, PYTHON, "-m", "mpi4py", KMEANS, path, *words)

    def check(self, ranks, points, count):
        path = self.write("labels.npy", "longer than the labels " * 500)
        done = self.kmeans(ranks, points, count, "--labels", path)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        labels, centres = serial_kmeans(points, count)
        rows = [list(map(float, line.split())) for line in done.stdout.splitlines()[1:]]
        self.assertEqual([row[0] for row in rows], [labels.count(k) for k in range(count)])
        self.assertLess(max(math.dist(row[1:], c) for row, c in zip(rows, centres)), 1e-9)
        header, _, body = path.read_bytes()[10:].partition(b"\n")
        self.assertIn(f"'shape': ({len(points)},)".encode(), header)
        self.assertEqual(list(memoryview(body).cast("i")), labels)

    def test_mpi4py_runs_on_sluice(self):
        code = "from mpi4py import MPI; print(MPI.Get_library_version())"
        self.assertRegex(mpiexec("-n", 1, PYTHON, "-c", code).stdout, "^Sluice ")

    def test_it_equals_a_serial_computation(self):
        gauss = random.Random(1).gauss
        self.check(3, [[gauss(i % 4, 1), gauss(i % 3, 1), gauss(0, 1)] for i in range(500)], 5)

    def test_more_ranks_than_points(self):
        self.check(4, [[0.0], [1.0], [10.0]], 2)

    def test_one_rank_reports_a_refusal(self):
        for points, cause in (
            ([[1], [2], [math.nan]], "row 2 of"),
            ([[1], [1], [1]], "fewer different points"),
        ):
            done = self.kmeans(2, points, 2)
            self.assertEqual((done.returncode, done.stderr.count(cause)), (1, 1), done.stderr)


if __name__ == "__main__":
    unittest.main()
