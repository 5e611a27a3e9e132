#!/usr/bin/env python3
"""Compares the run times that `sluice sim` predicts with those on rate-limited hosts.

Each program of traced.c is traced on one host, over shared memory. Ping-pong between two hosts of
tests/cluster gives the simulator its rate and latency, and nothing else is known of the network.
It needs root, as those tests do.

Example: bench/replay.py build/release --rate 50mbit
"""

import argparse
import importlib
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

PROGRAMS = ["stencil", "spectral", "farm"]
SHORT, LONG, LONGER = 8, 128 << 10, 384 << 10
PACKET_BYTES = 1448  # What TCP carries in a frame.
TRANSPORTS = ["rdma", "tcp"]


def time_on(cluster: Any, build: Path, ranks: int, *words: object) -> float:
    launcher = [build / "bin/mpiexec", "-hosts", ",".join(cluster.names), "-n", ranks]
    done = cluster.hosts[0].run(*launcher, build / "bench/traced", *words)
    if done.returncode != 0:
        sys.exit(done.stderr)
    return float(done.stdout)


def calibrate(cluster: Any, build: Path) -> list[str]:
    """The options for a switch like the cluster's."""
    short, long, longer = (time_on(cluster, build, 2, "pingpong", n) for n in (SHORT, LONG, LONGER))
    gbps = 8e-9 * (LONGER - LONG) / (longer - long)
    print(f"# ping-pong: {1e6 * short:.1f} us, {1e3 * gbps:.1f} Mb/s")
    link = [f"--rate={gbps:f}", f"--latency={1e9 * short / 2:.0f}ns", "--delay=0ns"]
    deep = "--buffer=32M"  # The cluster's queues never overflow.
    return [f"--topology=switch:{len(cluster.names)}", f"--packet={PACKET_BYTES}", *link, deep]


def predict(build: Path, ranks: int, program: str, network: list[str]) -> list[float]:
    """The seconds that it would take on the network, with each transport."""
    with tempfile.TemporaryDirectory() as trace:
        launcher = [f"{build}/bin/mpiexec", "--trace", trace, "-n", str(ranks)]
        subprocess.check_output([*launcher, f"{build}/bench/traced", program])
        command = [f"{build}/bin/sluice", "sim", "run", "--trace", trace, "--json", *network]
        runs = [subprocess.check_output([*command, "--transport", name]) for name in TRANSPORTS]
    return [json.loads(run)["run_time_ns"] / 1e9 for run in runs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder")
    parser.add_argument("--hosts", type=int, default=4, help="each with one rank (4)")
    parser.add_argument("--rate", default="100mbit", help="of each link, as tc takes it (100mbit)")
    parser.add_argument("--burst", default="4k", help="what a link may send at once (4k)")
    parser.add_argument("--rounds", type=int, default=5, help="real runs of each program (5)")
    arguments = parser.parse_args()
    build, ranks = arguments.build.resolve(), arguments.hosts

    sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/cluster"))
    with importlib.import_module("cluster").Cluster(ranks, families=(4,)) as cluster:
        cluster.start_ssh()
        cluster.limit_rate(arguments.rate, burst=arguments.burst, queue="500ms", both_ways=True)
        network = calibrate(cluster, build)
        columns = "".join(f"{name:>10}{'error':>8}" for name in TRANSPORTS)
        print(f"{'# seconds':<12}{'measured':>10}{'spread':>8}{columns}")
        for program in PROGRAMS:
            predictions = predict(build, ranks, program, network)
            times = [time_on(cluster, build, ranks, program) for _ in range(arguments.rounds)]
            real = statistics.median(times)
            spread = (max(times) - min(times)) / real
            columns = "".join(f"{time:10.3f}{time / real - 1:+8.1%}" for time in predictions)
            print(f"{program:<12}{real:10.3f}{spread:8.0%}{columns}")


if __name__ == "__main__":
    main()
