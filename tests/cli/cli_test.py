"""The sluice command. The benchmarks must run and give figures; how fast is not checked here."""

import os
import re
import unittest
from pathlib import Path

from launching import BUILD, LaunchTest, run

SLUICE = BUILD / "bin/sluice"
REFERENCE = Path(__file__).parents[2] / "docs/settings.md"


def figures(output):
    rows = (line.replace("%", "").split() for line in output.splitlines())
    return [[float(word) for word in row] for row in rows if row[0].isdigit()]


class Info(LaunchTest):
    def test_shows_the_values_that_a_job_would_have(self):
        output = run(SLUICE, "info", env={"SLUICE_BUDGET": "2048 kb"}).stdout
        self.assertRegex(output, r"\ASluice \d+\.\d+\.\d+\n")
        self.assertRegex(output, "\nTransports: shm tcp udp( fabric)?\n")
        for line in ["SLUICE_BUDGET=2M", "SLUICE_CREDITS=on-demand"]:
            self.assertIn(line, output.splitlines())

    def test_the_reference_page_has_the_table_of_settings(self):
        pattern = r"(SLUICE_\w+)=.*\n +(.*)\n +Takes (.*)\. The default is (.*)\."
        settings = re.findall(pattern, run(SLUICE, "info").stdout)
        rows = [
            f"| `{name}` | `{default}` | {takes} | {text} |"
            for name, text, takes, default in settings
        ]
        written = [line for line in REFERENCE.read_text().splitlines() if line.startswith("| `SL")]
        self.assertGreater(len(rows), 0)
        self.assertEqual(written, rows)


class CommandLine(LaunchTest):
    def test_a_mistake_is_one_line(self):
        self.assert_fails(run(SLUICE, "tune-up"), 2, "no command 'tune-up'")
        self.assert_fails(run(SLUICE, "bench", "speed"), 2, "no benchmark or option 'speed'")
        self.assert_fails(run(SLUICE, "bench", "-n", "1"), 2, "from 2 to")
        self.assert_fails(run(SLUICE, "bench", "-n"), 2, "from 2 to")
        self.assert_fails(run(SLUICE, "bench", "-n", "16385"), 2, "from 2 to 16384")
        self.assert_fails(run(SLUICE, "info", env={"SLUICE_SWAP": "2"}), 2, "on or off")


class Run(LaunchTest):
    def test_becomes_the_program_with_the_swap(self):
        script = 'printf "<%s>\\n" $PPID "$LD_AUDIT" "$@"; exit 7'
        done = run(SLUICE, "run", "sh", "-c", script, "sh", "--help", "", "a $b")
        words = [os.getpid(), BUILD / "lib/libsluice_swap.so", "--help", "", "a $b"]
        self.assertEqual(done.stdout.splitlines(), [f"<{word}>" for word in words])
        self.assertEqual(done.returncode, 7)

    def test_the_swap_can_be_off(self):
        done = run(SLUICE, "run", "--", "printenv", "LD_AUDIT", env={"SLUICE_SWAP": "off"})
        self.assertEqual((done.returncode, done.stdout, done.stderr), (1, "", ""))

    def test_what_cannot_run(self):
        self.assert_fails(run(SLUICE, "run"), 2, "no program to run")
        self.assert_fails(run(SLUICE, "run", "-n", 2, "true"), 2, "takes no option")
        self.assert_fails(run(SLUICE, "run", "no-such-program"), 127, "No such file")
        self.assert_fails(run(SLUICE, "run", self.write("garbage", "\1")), 126, "neither a program")


class Bench(LaunchTest):
    def check(self, words, first_column):
        done = run(SLUICE, "bench", *words)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        rows = figures(done.stdout)
        self.assertEqual([row[0] for row in rows], first_column)
        self.assertGreater(min(rows[-1]), 0)

    def test_a_pair_within_a_larger_job(self):
        self.check(["rate", "-n", 3], [0, 4, 16, 64, 256, 1024])

    def test_collectives(self):
        self.check(["collectives"], [8**power for power in range(1, 8)])

    def test_one_sided(self):
        self.check(["one-sided"], [8 * 64**power for power in range(4)])

    def test_layers(self):
        self.check(["layers"], [4**power for power in range(2, 12)])

    def test_credits(self):
        self.check(["credits", "-n", 3], [2])


if __name__ == "__main__":
    unittest.main()
