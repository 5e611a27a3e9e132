#!/usr/bin/env python3
"""Runs the measurements of unattended.c with the agent and without, in turn, and prints medians.

Example: SLUICE_TRANSPORT=tcp bench/unattended.py build/release waits cpu --rounds 5
"""

import argparse
import os
import statistics
import subprocess
from collections import defaultdict
from pathlib import Path


def measure(prefix: Path, part: str, settings: dict[str, str]) -> dict[str, float]:
    command = [f"{prefix}/bin/mpiexec", "-n", "2", f"{prefix}/libexec/sluice-bench", part]
    output = subprocess.check_output(command, env=os.environ | settings, text=True)
    lines = (line.split(maxsplit=1) for line in output.splitlines())
    return {name: float(value) for value, name in lines}


def compare(prefix: Path, part: str, rounds: int) -> None:
    on, off = defaultdict(list), defaultdict(list)
    for _ in range(rounds):
        for name, value in measure(prefix, part, {}).items():
            on[name].append(value)
        for name, value in measure(prefix, part, {"SLUICE_OFFLOAD": "none"}).items():
            off[name].append(value)
    print(f"{'# ' + part:<48}{'agent':>10}{'none':>10}{'ratio':>8}")
    for name, values in on.items():
        ours, without = statistics.median(values), statistics.median(off[name])
        print(f"{name:<48}{ours:10.3f}{without:10.3f}{ours / without:8.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="a build folder or an installation")
    parser.add_argument("parts", nargs="+", choices=["waits", "asleep", "cpu"])
    parser.add_argument("--rounds", type=int, default=3, help="jobs of each kind (3)")
    arguments = parser.parse_args()
    for part in arguments.parts:
        compare(arguments.prefix, part, arguments.rounds)


if __name__ == "__main__":
    main()
