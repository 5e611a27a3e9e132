#!/usr/bin/env python3
"""Sweeps lengths and rank counts, and names each step whose time is out of line with its work.

Every point is timed briefly. The two ends of a suspect step are then timed again, in turn, and the
step is named if it is as steep in all turns but one. A drop is named too: what comes before it is
too slow. Expect a step where the buffers outgrow the last cache.

Example: bench/cliffs.py build/release lengths --ranks 2 5 --transports tcp --cases allreduce
"""

from __future__ import annotations

import argparse
import statistics
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from libraries import CPUS, Failure, Library, show_bytes, show_figure

KIB, MIB = 1 << 10, 1 << 20
PAIR_CASES = ["ping-pong", "strided", "stream"]
# The power of the rank count with which all ranks' work grows.
GROWTH = dict.fromkeys(PAIR_CASES, 0)
GROWTH |= dict.fromkeys(["shift", "neighbors", "barrier", "bcast", "reduce", "allreduce"], 1)
GROWTH |= dict.fromkeys(["scan", "gather", "gatherv", "scatter", "scatterv"], 1)
GROWTH |= dict.fromkeys(["allgather", "allgatherv", "alltoall", "reduce-scatter"], 2)
RANK_COUNTS = [*range(1, 10), 12, 15, 16, 17, 24, 31, 32, 33, 48, 63, 64]
MOST_WORK_BYTES = 128 * MIB
LEAST_STEP_SECONDS = 0.2e-6
TURNS = 4
# After long transfers, a crowded host's ranks sleep in their waits for some tens of milliseconds.
SETTLING_CASES = 12


class Point(NamedTuple):
    case: str
    ranks: int
    length: int

    def copies(self) -> int:
        """How many blocks move."""
        return int(max(self.ranks - 1, 1) * self.ranks ** max(GROWTH[self.case] - 1, 0))


Step = tuple[Point, Point]


def lengths_for(ranks: int) -> list[int]:
    """The library's thresholds are powers of two, what fits a cache line beside a header, and
    powers of two that all ranks, or all others, share. Each gets a length on both sides."""
    edges = {1 << power for power in range(3, 21)} | {48, 48 * KIB}
    edges |= {total * KIB // count for total in (8, 64, 1024) for count in (ranks, ranks - 1 or 1)}
    near = {edge // 8 * 8 + offset for edge in edges for offset in (-8, 0, 8)}
    return sorted(near | {1 << power for power in range(21, 27)})


def steps_along(points: Iterable[Point]) -> list[Step]:
    line = [point for point in points if point.length * point.copies() <= MOST_WORK_BYTES]
    return list(zip(line, line[1:]))


def length_steps(case: str, ranks: int) -> list[Step]:
    if case == "barrier" or (case in PAIR_CASES and ranks != 2):
        return []
    return steps_along(Point(case, ranks, length) for length in lengths_for(ranks))


def rank_steps(case: str, length: int) -> list[Step]:
    if case in PAIR_CASES:
        return []
    return steps_along(Point(case, n, 0 if case == "barrier" else length) for n in RANK_COUNTS)


def is_expected(step: Step) -> bool:
    """The first byte to move, the first other rank, and the first rank without a CPU."""
    low, high = step
    return low.length == 0 < high.length or (low.ranks in (1, CPUS) and low.ranks < high.ranks)


def steepness(step: Step, low_seconds: float, high_seconds: float) -> float:
    """By what factor the time is out of line: more than the work explains, or less than before."""
    low, high = step
    if abs(high_seconds - low_seconds) < LEAST_STEP_SECONDS:
        return 1
    work = max(high.length, 1) * high.copies() / (max(low.length, 1) * low.copies())
    return max(high_seconds / low_seconds / work, low_seconds / high_seconds)


def measure(
    library: Library, transport: str, points: list[Point], batch_seconds: float
) -> dict[Point, float]:
    """One job for each rank count. Its first cases make the connections and touch the
    library's buffers, and so do the long lengths for the short."""
    by_ranks = defaultdict(list)
    for point in sorted(set(points), reverse=True):
        by_ranks[point.ranks].append(point)
    seconds: dict[Point, float] = {}
    for ranks, own in by_ranks.items():
        cases = [f"alltoall:{64 * KIB // ranks * 8}"] * 2 + ["barrier:0"] * SETTLING_CASES
        cases += [f"{point.case}:{point.length}" for point in own]
        batches = library.time(ranks, transport, cases, batch_seconds, 2)
        seconds |= {point: min(times) for point, times in zip(own, batches[-len(own) :])}
    return seconds


def describe(step: Step) -> str:
    low, high = step
    if low.ranks == high.ranks:
        lengths = f"{show_bytes(low.length)} to {show_bytes(high.length)}"
        return f"{low.case} on {low.ranks} ranks, {lengths}"
    return f"{low.case} of {show_bytes(low.length)}, {low.ranks} to {high.ranks} ranks"


def sweep(library: Library, transport: str, steps: list[Step], options: argparse.Namespace) -> None:
    def is_steep(step: Step, seconds: dict[Point, float]) -> bool:
        return bool(steepness(step, seconds[step[0]], seconds[step[1]]) > options.factor)

    first = measure(library, transport, [point for step in steps for point in step], 0.0003)
    if options.all:
        for point, seconds in sorted(first.items()):
            print(transport, *point, f"{1e6 * seconds:.3f}")
    suspects = [step for step in steps if not is_expected(step) and is_steep(step, first)]
    turns: list[dict[Point, float]] = []
    for _ in range(TURNS):
        turns.append(measure(library, transport, [p for step in suspects for p in step], 0.002))
        suspects = [step for step in suspects if sum(not is_steep(step, t) for t in turns) < 2]
    for step in suspects:
        low, high = (show_figure(1e6 * statistics.median(t[p] for t in turns)) for p in step)
        print(f"{transport}: {describe(step)}: {low} to {high} us")
    print(f"# {transport}: {len(suspects)} of {len(steps)} steps are steep", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("prefix", type=Path, help="a build folder or an installation")
    parser.add_argument("along", choices=["lengths", "ranks"], help="what grows")
    parser.add_argument("--transports", nargs="+", choices=["shm", "tcp"], default=["shm", "tcp"])
    parser.add_argument("--cases", nargs="+", choices=GROWTH, default=list(GROWTH), metavar="CASE")
    parser.add_argument("--ranks", nargs="+", type=int, default=[2, 3, 16], help="(2 3 16)")
    parser.add_argument("--lengths", nargs="+", type=int, default=[8, 2048], help="(8 2048)")
    parser.add_argument("--factor", type=float, default=1.5, help="that makes a step steep (1.5)")
    parser.add_argument("--all", action="store_true", help="print each point's microseconds too")
    options = parser.parse_args()
    if options.along == "lengths":
        steps = [s for case in options.cases for n in options.ranks for s in length_steps(case, n)]
    else:
        steps = [s for case in options.cases for n in options.lengths for s in rank_steps(case, n)]
    steps = list(dict.fromkeys(steps))
    with tempfile.TemporaryDirectory() as folder:
        library = Library(options.prefix, Path(folder) / "timer", options.prefix)
        for transport in options.transports:
            sweep(library, transport, steps, options)


if __name__ == "__main__":
    try:
        main()
    except Failure as failure:
        sys.exit(f"cliffs.py: {failure}")
