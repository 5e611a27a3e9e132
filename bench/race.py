#!/usr/bin/env python3
"""Races Sluice against other MPI libraries, and prints a table in Markdown.

A peer is a prefix, such as a conda environment, or a wrapper such as /usr/bin/mpicc.mpich. With
none named, the peers are those whose wrappers are on PATH. Run nothing else meanwhile.

Example: bench/race.py build/release ~/envs/mpich /opt/openmpi --page docs/performance.md
"""

from __future__ import annotations

import argparse
import fcntl
import os
import platform
import re
import socket
import statistics
import struct
import sys
import tempfile
import textwrap
import time
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import race_plot
from libraries import CPUS, Failure, Library, family_of, show_bytes, show_figure

BATCH_SECONDS, BATCHES = 0.008, 5
PLOT_NAME = "race.svg"
BEGIN, END = "<!-- make bench: begin -->\n", "<!-- make bench: end -->\n"
WHOLE_JOB = "start and stop"


class Arena(NamedTuple):
    ranks: int
    transport: str
    cases: list[str]

    def title(self) -> str:
        return f"{self.ranks} ranks, {'TCP' if self.transport == 'tcp' else 'shared memory'}"


WIRE = ["ping-pong:8", "ping-pong:32768", "ping-pong:1048576", "stream:8", "stream:65536"]
WIRE += ["allreduce:8", "allreduce:1048576"]
CROWD = ["allreduce:8", "alltoall:1024", "bcast:65536", "allreduce:65536", WHOLE_JOB]
ARENAS = [
    Arena(2, "shm", [*WIRE, "strided:262144", "bcast:1048576", "alltoall:1024"]),
    Arena(2, "tcp", WIRE),
    Arena(4 * CPUS, "shm", CROWD),
]

# By arena's title and case: for each round, each library's seconds.
Results = dict[tuple[str, str], list[dict[Library, float]]]


def installed_peers() -> list[Path]:
    """Several names may lead to one library, and one of them to Sluice."""
    launchers: dict[Path, Path] = {}
    for folder in os.get_exec_path():
        for wrapper in sorted(Path(folder).glob("mpicc*"), reverse=True):
            launcher = wrapper.with_name(wrapper.name.replace("mpicc", "mpiexec"))
            if launcher.exists() and family_of(launcher, {}).name != "Sluice":
                launchers.setdefault(launcher.resolve(), wrapper)
    return sorted(launchers.values())


def build_all(prefix: Path, places: list[Path], folder: Path, may_skip: bool) -> list[Library]:
    """Sluice comes first. Debian installs a wrapper even where its headers are absent."""
    libraries = [Library(prefix, folder / "sluice", prefix)]
    if libraries[0].family.name != "Sluice":
        raise Failure(f"{prefix} holds {libraries[0].name}, and not Sluice")
    for number, place in enumerate(places):
        try:
            libraries.append(Library(place, folder / f"peer{number}", prefix))
        except Failure as failure:
            if not may_skip:
                raise
            cause = re.search("error: (.*)", str(failure))
            print(f"leaving out {place}: {cause[1] if cause else failure}", file=sys.stderr)
    if len(libraries) == 1:
        raise Failure("no other MPI can build a program")
    return libraries


def time_arena(library: Library, arena: Arena) -> dict[str, float]:
    cases = [case for case in arena.cases if case != WHOLE_JOB]
    batches = library.time(arena.ranks, arena.transport, cases, BATCH_SECONDS, BATCHES)
    seconds = {case: statistics.median(times) for case, times in zip(cases, batches)}
    if WHOLE_JOB in arena.cases:
        started = time.perf_counter()
        library.run(arena.ranks, arena.transport, [])
        seconds[WHOLE_JOB] = time.perf_counter() - started
    return seconds


def race(libraries: list[Library], rounds: int) -> Results:
    """Another library goes first in each round."""
    results: Results = defaultdict(lambda: [{} for _ in range(rounds)])
    for number in range(rounds):
        print(f"round {number + 1} of {rounds}", file=sys.stderr)
        first = number % len(libraries)
        for arena in ARENAS:
            for library in libraries[first:] + libraries[:first]:
                for case, seconds in time_arena(library, arena).items():
                    results[arena.title(), case][number][library] = seconds
    return results


def case_title(case: str) -> str:
    name, _, length = case.capitalize().replace("Alltoall", "All-to-all").partition(":")
    name = name.replace("Bcast", "Broadcast")
    return f"{name}, {show_bytes(int(length))}" if length else name


def tabulate(results: Results, libraries: list[Library]) -> str:
    sluice, *peers = libraries
    lines = [["µs", *(library.name for library in libraries), "Ratio"]]
    lines.append(["---", *["--:"] * (len(libraries) + 1)])
    heading = None
    for (arena, case), rounds in results.items():
        if arena != heading:
            lines.append([f"**{arena}**"])
            heading = arena
        times = (statistics.median(r[library] for r in rounds) for library in libraries)
        ratio = statistics.median(r[sluice] / min(r[peer] for peer in peers) for r in rounds)
        shown = f"{ratio:.2f}" if ratio >= 0.01 else "< 0.01"
        lines.append([case_title(case), *(show_figure(1e6 * t) for t in times), shown])
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def plot(results: Results, libraries: list[Library]) -> str:
    sluice, *peers = libraries
    groups: dict[str, dict[str, list[float]]] = defaultdict(dict)
    for (arena, case), rounds in results.items():
        ratios = [statistics.median(r[peer] / r[sluice] for r in rounds) for peer in peers]
        groups[arena][case_title(case)] = ratios
    return race_plot.draw(groups, [peer.name for peer in peers])


def loopback_mtu() -> int:
    """/sys may be of another network namespace."""
    get_mtu, request = 0x8921, struct.Struct("16si20x")
    with socket.socket() as any_socket:
        return int(request.unpack(fcntl.ioctl(any_socket, get_mtu, request.pack(b"lo", 0)))[1])


def describe_method(rounds: int) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    text = (
        f"Measured on {CPUS} CPUs ({model[1] if model else platform.machine()}), with TCP on "
        f"loopback at MTU {loopback_mtu()}. A time is the median of {rounds} rounds. A ratio is "
        "the median of Sluice's time over the best peer's in the same round, so a machine whose "
        "speed varies raises it."
    )
    return textwrap.fill(text, 110)


def split_page(page: Path) -> tuple[str, str]:
    """What lies before the marked section, and after it."""
    before, _, rest = page.read_text(encoding="utf-8").partition(BEGIN)
    _, end, after = rest.partition(END)
    if not end:
        raise Failure(f"{page} has no section from {BEGIN.strip()} to {END.strip()}")
    return before + BEGIN, END + after


def write_page(page: Path, results: Results, libraries: list[Library]) -> None:
    before, after = split_page(page)
    picture = f"![Each peer's time over Sluice's, case by case]({PLOT_NAME})\n"
    rounds = len(next(iter(results.values())))
    section = "\n".join([picture, tabulate(results, libraries), describe_method(rounds), ""])
    page.with_name(PLOT_NAME).write_text(plot(results, libraries), encoding="utf-8")
    page.write_text(before + section + after, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("prefix", type=Path, help="Sluice's build folder or installation")
    parser.add_argument("peers", nargs="*", type=lambda text: Path(text).expanduser())
    parser.add_argument("--rounds", type=int, default=5, help="(5)")
    parser.add_argument("--page", type=Path, help=f"gets the table, with {PLOT_NAME} beside it")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds takes 1 or more")
    if options.page:
        split_page(options.page)
    places = options.peers or installed_peers()
    if not places:
        raise Failure("no other MPI has an mpicc on PATH; install one, or name its prefix")
    with tempfile.TemporaryDirectory() as folder:
        libraries = build_all(options.prefix, places, Path(folder), may_skip=not options.peers)
        results = race(libraries, options.rounds)
    print(tabulate(results, libraries), end="")
    if options.page:
        write_page(options.page, results, libraries)


if __name__ == "__main__":
    try:
        main()
    except (Failure, OSError) as failure:
        sys.exit(f"race.py: {failure}")
