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
# On so slow a link, acknowledgements would otherwise wait long behind a host's data.
SHORT_QUEUES = """ip link set eth0 gso_max_segs 1
sysctl -w net.ipv4.tcp_congestion_control=reno net.ipv4.tcp_limit_output_bytes=4096"""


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
    return [f"--topology=switch:{len(cluster.names)}", f"--packet={PACKET_BYTES}", *link]


def predict(build: Path, ranks: int, program: str, network: list[str]) -> tuple[float, float]:
    """The seconds that it took when it was traced, and that it would take on the network."""
    with tempfile.TemporaryDirectory() as trace:
        launcher = [f"{build}/bin/mpiexec", "--trace", trace, "-n", str(ranks)]
        subprocess.check_output([*launcher, f"{build}/bench/traced", program])
        command = [f"{build}/bin/sluice", "sim", "run", "--trace", trace, "--json", *network]
        (job,) = json.loads(subprocess.check_output(command))["jobs"]
    return job["recorded_ns"] / 1e9, job["run_time_ns"] / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder")
    parser.add_argument("--hosts", type=int, default=4, help="each with one rank (4)")
    parser.add_argument("--rate", default="20mbit", help="of each link, as tc takes it (20mbit)")
    parser.add_argument("--rounds", type=int, default=3, help="real runs of each program (3)")
    parser.add_argument("--long-queues", action="store_true", help="leave the hosts' TCP as it is")
    arguments = parser.parse_args()
    build, ranks = arguments.build.resolve(), arguments.hosts

    sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/cluster"))
    with importlib.import_module("cluster").Cluster(ranks, families=(4,)) as cluster:
        cluster.start_ssh()
        cluster.limit_rate(arguments.rate, burst="4k", queue="500ms", both_ways=True)
        if not arguments.long_queues:
            for host in cluster.hosts:
                host.shell(SHORT_QUEUES)
        network = calibrate(cluster, build)
        print(f"{'# seconds':<12}{'traced':>10}{'predicted':>10}{'measured':>10}{'error':>8}")
        for program in PROGRAMS:
            traced, predicted = predict(build, ranks, program, network)
            times = [time_on(cluster, build, ranks, program) for _ in range(arguments.rounds)]
            real = statistics.median(times)
            error = predicted / real - 1
            print(f"{program:<12}{traced:10.3f}{predicted:10.3f}{real:10.3f}{error:+8.1%}")


if __name__ == "__main__":
    main()
