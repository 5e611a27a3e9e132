"""Clusters the rows of a NumPy file by k-means, with mpi4py.

    mpiexec -n 4 python -m mpi4py kmeans.py points.npy 8 --labels labels.npy

Each rank loads only its own rows. The result does not depend on the number of ranks, but for the
rounding of sums. With `-m mpi4py`, an exception on one rank ends the whole job.
"""

from __future__ import annotations

import argparse
import io
import random
import sys
from contextlib import redirect_stderr, redirect_stdout, suppress
from typing import TYPE_CHECKING

import numpy as np
from mpi4py import MPI
from numpy.typing import NDArray

if TYPE_CHECKING:
    from typing_extensions import TypeAlias

Floats: TypeAlias = NDArray[np.float64]
Labels: TypeAlias = NDArray[np.int32]

WORLD = MPI.COMM_WORLD
MOST_STEPS = 300
LARGEST_VALUE = 1e100  # Sums of squares stay finite.


class UnusableError(Exception):
    """Raised on all ranks together."""


def load_share(path: str) -> Floats:
    try:
        table = np.lib.format.open_memmap(path, mode="r")
    except (OSError, ValueError) as error:
        raise UnusableError(f"cannot read {path} as a .npy file: {error}") from None
    if table.ndim != 2 or table.size == 0 or table.dtype.kind not in "fiu":
        raise UnusableError(f"{path} is {table.shape} of {table.dtype}, not rows of real numbers")
    first, end = (len(table) * rank // WORLD.size for rank in (WORLD.rank, WORLD.rank + 1))
    points: Floats = np.array(table[first:end], dtype=np.float64)
    bad_rows = first + np.flatnonzero(~(abs(points) <= LARGEST_VALUE).all(axis=1))
    bad_row = WORLD.allreduce(min(bad_rows, default=len(table)), MPI.MIN)
    if bad_row < len(table):
        raise UnusableError(f"row {bad_row} of {path} has a NaN or a value beyond {LARGEST_VALUE}")
    return points


def squared_distances(points: Floats, centre: Floats) -> Floats:
    distances: Floats = np.square(points - centre).sum(axis=1)
    return distances


def draw_point(points: Floats, weights: Floats, chance: float) -> Floats:
    """The point at which the running sum of all ranks' weights passes `chance` of the whole."""
    running = np.cumsum(np.append(0, weights))
    bounds = np.cumsum([0, *WORLD.allgather(running[-1])])
    if bounds[-1] == 0:
        raise UnusableError("there are fewer different points than clusters")
    target = chance * bounds[-1]
    owner = int(np.searchsorted(bounds, target, side="right")) - 1
    point = np.empty(points.shape[1])
    if WORLD.rank == owner:
        point[:] = points[np.searchsorted(running[1:-1], target - bounds[owner], side="right")]
    WORLD.Bcast(point, root=owner)
    return point


def first_centres(points: Floats, count: int, seed: int) -> Floats:
    """k-means++: a point is drawn by its squared distance from the centres so far."""
    if count > WORLD.allreduce(len(points)):
        raise UnusableError("there are fewer points than clusters")
    chances = random.Random(seed)
    centres = [draw_point(points, np.ones(len(points)), chances.random())]
    weights = np.full(len(points), np.inf)
    while len(centres) < count:
        weights = np.minimum(weights, squared_distances(points, centres[-1]))
        centres.append(draw_point(points, weights, chances.random()))
    return np.array(centres)


def nearest(points: Floats, centres: Floats) -> Labels:
    labels = np.zeros(len(points), np.int32)
    least = np.full(len(points), np.inf)
    for label, centre in enumerate(centres):
        distances = squared_distances(points, centre)
        labels[distances < least] = label
        least = np.minimum(least, distances)
    return labels


def cluster(points: Floats, centres: Floats) -> tuple[Labels, Floats]:
    """Lloyd's steps, which move `centres`. Returns the points' labels and the clusters' sizes."""
    labels = np.full(len(points), -1, np.int32)
    for _ in range(MOST_STEPS):
        former, labels = labels, nearest(points, centres)
        columns = [np.ones(len(points)), *points.T]
        sums = np.array([np.bincount(labels, column, len(centres)) for column in columns], float)
        WORLD.Allreduce(MPI.IN_PLACE, sums)
        sizes = sums[0]
        centres[sizes > 0] = (sums[1:, sizes > 0] / sizes[sizes > 0]).T
        if WORLD.allreduce(np.array_equal(labels, former), MPI.LAND):
            break
    else:
        print(f"kmeans: points still move after {MOST_STEPS} steps", file=sys.stderr)
    return labels, sizes


def save_labels(path: str, labels: Labels) -> None:
    """All ranks write one .npy file, rank 0 with the header before its labels."""
    header = io.BytesIO()
    shape = (WORLD.allreduce(len(labels)),)
    if WORLD.rank == 0:
        fields = {"descr": labels.dtype.str, "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(header, fields)
    try:
        file = MPI.File.Open(WORLD, path, MPI.MODE_WRONLY | MPI.MODE_CREATE)
    except MPI.Exception as error:
        raise UnusableError(error.Get_error_string()) from None
    file.Set_errhandler(MPI.ERRORS_ARE_FATAL)  # A write may fail on some ranks only.
    file.Set_size(0)
    file.Write_ordered(header.getvalue() + labels.tobytes())
    file.Close()


def run() -> None:
    parser = argparse.ArgumentParser(prog="kmeans", description=__doc__.splitlines()[0])
    parser.epilog = "Example: mpiexec -n 4 python -m mpi4py kmeans.py points.npy 8"
    parser.add_argument("points", help="a .npy file with a row for each point")
    parser.add_argument("clusters", type=int)
    parser.add_argument("--labels", help="a .npy file to write each point's cluster to")
    parser.add_argument("--seed", type=int, default=0, help="for the first centres (0)")
    options = parser.parse_args()
    if options.clusters < 1:
        parser.error("there must be at least one cluster")

    points = load_share(options.points)
    centres = first_centres(points, options.clusters, options.seed)
    labels, sizes = cluster(points, centres)
    print("# The size and the centre of each cluster")
    for size, centre in zip(sizes, centres):
        print(int(size), *(f"{value:.12g}" for value in centre))
    if options.labels:
        save_labels(options.labels, labels)


def main() -> None:
    """All ranks would say the same, so only rank 0 is heard, and only it reports a refusal."""
    if WORLD.rank == 0:
        try:
            run()
        except UnusableError as error:
            sys.exit(f"kmeans: {error}")
    else:
        sink = io.StringIO()
        with suppress(UnusableError, SystemExit), redirect_stdout(sink), redirect_stderr(sink):
            run()


if __name__ == "__main__":
    main()
