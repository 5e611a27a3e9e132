#!/usr/bin/env python3
"""Runs ethernet.c on hosts of tests/cluster, through a slow switch port with a shallow buffer.

    incast     16 ranks on 4 hosts each send 64 KiB at once, round after round
    crowd      the same, but each sends again as soon as its block has arrived
    beside     8-byte round trips, while a third host sends bulk through the same port
    within     8-byte round trips between the two ranks that exchange the bulk
    stream     the bulk alone
    broadcast  1 MiB to 8 hosts, whose links are all as slow as that port, with deep buffers

An entrant is tcp, openmpi, or a controller of the UDP transport. SLUICE_ALGORITHM chooses the
broadcast. It needs root.
Example: bench/ethernet.py build/release incast beside --entrants swift tcp openmpi --openmpi /usr
"""

import argparse
import importlib
import os
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
SLOTS = {"incast": [1, 4, 4, 4, 4], "crowd": [1, 4, 4, 4, 4], "beside": [1, 1, 1]}
SLOTS |= {"within": [1, 1], "stream": [1, 1], "broadcast": [1] * 8}
ENTRANTS = ["swift", "dctcp", "dcqcn", "mvcm", "rlcc", "none", "tcp", "openmpi"]
COLUMNS = ["mbit_s", "fairness", "median_ms", "p99_ms"]
MARKING_SHARE = 0.95  # No queue here can mark, so a meter does, just below the port's rate.


def build(prefix: Path, program: Path) -> None:
    command = [f"{prefix}/bin/mpicc", "-O2", f"{HERE}/ethernet.c", "-o", str(program)]
    subprocess.run(command, check=True, env=os.environ | {"OMPI_CC": "cc"})


def launcher(options: argparse.Namespace, entrant: str, slots: list[int]) -> list[str]:
    hosts = ["-H", ",".join(f"host{i}:{count}" for i, count in enumerate(slots))]
    hosts += ["-n", str(sum(slots)), "--bind-to", "none"]
    if entrant == "openmpi":
        tuning = {"pml": "ob1", "btl": "tcp,self", "mpi_yield_when_idle": "1"}
        words = [word for pair in tuning.items() for word in ("--mca", *pair)]
        start = [f"{options.openmpi}/bin/mpiexec", "--prefix", str(options.openmpi)]
        return [*start, "--allow-run-as-root", *words, *hosts]
    settings = ["SLUICE_TRANSPORT=udp", f"SLUICE_CONGESTION={entrant}"]
    if entrant == "tcp":
        settings = ["SLUICE_TRANSPORT=tcp"]
    return ["env", *settings, f"{options.prefix}/bin/mpiexec", *hosts]


def shape(cluster: Any, options: argparse.Namespace, part: str) -> None:
    cluster.set_mtu(options.mtu)
    if options.megabits and part == "broadcast":
        cluster.limit_rate(f"{options.megabits}mbit", burst="16k", both_ways=True)
    elif options.megabits:
        cluster.limit_port(cluster.hosts[0], f"{options.megabits}mbit", options.buffer_kib << 10)
    if options.marks:
        rate = round(options.megabits * 125_000 * MARKING_SHARE)
        burst = (options.buffer_kib << 10) // 4
        cluster.send_single_frames()
        cluster.mark(f"oifname h0eth0 limit rate over {rate} bytes/second burst {burst} bytes")


def measure(cluster: Any, command: list[str], rounds: int) -> dict[str, float]:
    figures = defaultdict(list)
    for _ in range(rounds):
        done = cluster.hosts[0].run(*command)
        if done.returncode != 0:
            sys.exit(f"{' '.join(command)}\n{done.stderr}")
        for name, value in map(str.split, done.stdout.splitlines()):
            figures[name].append(float(value))
    return {name: statistics.median(values) for name, values in figures.items()}


def compare(cluster: Any, options: argparse.Namespace, part: str, folder: Path) -> None:
    print(f"{'# ' + part:<12}" + "".join(f"{name:>12}" for name in COLUMNS))
    for entrant in options.entrants:
        program = folder / ("openmpi" if entrant == "openmpi" else "sluice")
        command = [*launcher(options, entrant, SLOTS[part]), str(program), part]
        figures = measure(cluster, [*command, str(options.seconds)], options.rounds)
        cells = (f"{figures[name]:12.3f}" if name in figures else " " * 12 for name in COLUMNS)
        print(f"{entrant:<12}" + "".join(cells), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("prefix", type=lambda text: Path(text).resolve(), help="Sluice's")
    parser.add_argument("parts", nargs="+", choices=SLOTS)
    parser.add_argument("--entrants", nargs="+", choices=ENTRANTS, default=ENTRANTS[:-1])
    parser.add_argument("--openmpi", type=Path, default=Path("/usr"), help="its prefix (/usr)")
    parser.add_argument("--megabits", type=int, default=500, help="of the port; 0 for any (500)")
    parser.add_argument("--buffer-kib", type=int, default=64, help="of the port (64)")
    parser.add_argument("--mtu", type=int, default=1500, help="of all links (1500)")
    parser.add_argument("--marks", action="store_true", help="have the port set ECN's mark")
    parser.add_argument("--seconds", type=float, default=2, help="of each job (2)")
    parser.add_argument("--rounds", type=int, default=3, help="jobs for each median (3)")
    options = parser.parse_args()
    sys.path.append(str(HERE.parent / "tests/cluster"))
    cluster_of = importlib.import_module("cluster").Cluster
    with tempfile.TemporaryDirectory() as folder:
        build(options.prefix, Path(folder, "sluice"))
        if "openmpi" in options.entrants:
            build(options.openmpi, Path(folder, "openmpi"))
        for part in options.parts:
            with cluster_of(len(SLOTS[part]), families=[4]) as cluster:
                cluster.start_ssh()
                shape(cluster, options, part)
                compare(cluster, options, part, Path(folder))


if __name__ == "__main__":
    main()
