"""sluice sim run and experiment: what they print and refuse, alone and under mpiexec."""

import json
import unittest

from launching import BUILD, LaunchTest
from simulating import run

SLUICE = BUILD / "bin/sluice"
BRIEFLY = "--warm-up 3us --duration 5us"


def sim(words, ranks=None):
    launcher = [BUILD / "bin/mpiexec", "-n", str(ranks)] if ranks else []
    return run(*launcher, SLUICE, "sim", *words.split())


class SimTest(LaunchTest):
    def output(self, words, ranks=None):
        done = sim(words, ranks)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return done.stdout

    def figures(self, words, ranks=None):
        return json.loads(self.output(f"run {BRIEFLY} {words} --json", ranks))


class Run(SimTest):
    def test_prints_its_figures(self):
        figures = self.figures("--topology mesh:8x8 --routing dor --traffic uniform --load 0.2")
        self.assertEqual((figures["format"], figures["version"]), ("sluice-sim-run", 1))
        self.assertAlmostEqual(figures["accepted_load"], 0.2, delta=0.01)
        self.assertAlmostEqual(figures["mean_hops"], 5.25, delta=0.15)
        self.assertLess(figures["mean_latency_ns"], figures["p99_latency_ns"])
        self.assertEqual(
            figures["injected_packets"], figures["delivered_packets"] + figures["packets_in_flight"]
        )
        self.assertRegex(self.output(f"run --topology switch:2 {BRIEFLY}"), r"\nmean_hops +0\n")

    def test_the_seed_decides(self):
        first, again, other = (self.figures(f"--topology mesh:4x4 --seed {n}") for n in [1, 1, 2])
        self.assertEqual(first, again)
        self.assertNotEqual(first["mean_latency_ns"], other["mean_latency_ns"])

    def test_reads_options_as_people_type_them(self):
        self.assertEqual(
            self.figures("--topology mesh:4x4 --load=30% --rate 25000Mbps --latency 0.1US"),
            self.figures("--topology mesh:4x4 --load .3 --rate 25 --latency 100ns"),
        )

    def test_the_timeline_shows_a_change_of_traffic(self):
        words = "--topology mesh:4 --traffic shift:0 --then complement --load 0.4 --timeline 8"
        hops = [interval["mean_hops"] for interval in self.figures(words)["timeline"]]
        self.assertEqual(hops[:3], [0, 0, 0])
        self.assertAlmostEqual(hops[-1], 2, delta=0.2)

    def test_the_loads_are_of_the_measured_patterns_senders(self):
        words = "--topology switch:16 --load 0.2 --then incast:senders=2 --duration 200us"
        figures = self.figures(words)
        self.assertEqual(figures["traffic"], "incast:senders=2")
        self.assertAlmostEqual(figures["least_accepted_load"], 0.2, delta=0.02)
        self.assertEqual(self.figures(words, 2), figures)

    def test_a_sender_counts_though_it_draws_no_packet(self):
        for traffic in "", "--traffic incast:1 --then uniform", "--flows pareto:256,shape=100":
            figures = self.figures(f"--topology switch:2000 --load 0.001 {traffic}")
            self.assertAlmostEqual(figures["accepted_load"], 0.001, delta=0.00015, msg=traffic)

    def test_refuses_with_the_cause(self):
        for words, cause in [
            ("", "name a network"),
            ("--topology ring:8", "choose from switch, pgft, dragonfly, mesh, torus"),
            ("--topology mesh:8x0", "size takes a whole number from 1"),
            ("--topology mesh:99999x99999x99999", "too large"),
            ("--topology dragonfly:p=4,q=8", "no parameter 'q'; it takes h, p, a"),
            ("--topology dragonfly:h=4,h=2", "h is given twice"),
            ("--topology pgft:m=4x4,w=2", "a number for each level"),
            ("--topology mesh:4 --routing ugal", "for meshes and tori, choose from dor"),
            ("--topology mesh:4 --routing xy", "there is no routing 'xy'; choose from dmodk"),
            ("--topology mesh:4 --traffic adv:1", "needs a dragonfly"),
            ("--topology mesh:4x2 --traffic transpose", "a square number"),
            ("--topology switch:8 --traffic io", "--node-types"),
            ("--topology switch:8 --node-types 3-8", "from 3 to 7, not '8'"),
            ("--topology mesh:4 --load 30", "--load takes a number"),
            ("--topology mesh:4 --load nan", "--load takes a number"),
            ("--topology mesh:4 --latency 50", "with its unit"),
            ("--topology mesh:4 --rate 12.5GB/s", "gigabits"),
            ("--topology mesh:4 --buffer 100", "cannot hold a packet of 256"),
            ("--topology mesh:4 --global-latency 1us", "--global-latency needs a dragonfly"),
            ("--topology mesh:4 --local-rate 10", "--local-rate needs a --trace"),
            ("--topology mesh:4 --PPN=2", "--ppn needs a --trace"),
            ("--topology mesh:4 --trace t --load 0.1", "--load has no effect with --trace"),
            ("--topology mesh:4 --trace t --traffic io", "--traffic has no effect with --trace"),
            ("--topology mesh:4 --trace t --flows burst", "--flows has no effect with --trace"),
            ("--topology mesh:4 --trace t --warm-up 1us", "--warm-up has no effect with --trace"),
            ("--topology mesh:4 --trace t --trace u", "with commas between the jobs"),
            ("--topology mesh:4 --report=", "a file whose name is empty"),
            ("--topolgy mesh:4", "did you mean --topology?"),
            ("--topology --json", "--topology needs a value"),
        ]:
            with self.subTest(words):
                done = sim(f"run {words}")
                self.assertEqual((done.returncode, done.stdout), (2, ""))
                self.assertIn(cause, done.stderr)


class Ranks(SimTest):
    def test_give_the_same_result(self):
        for words, ranks in [
            ("--topology dragonfly:2 --routing piggyback --traffic adv:1 --load 0.6", 2),
            ("--topology dragonfly:2 --routing qcn-switch --load 1", 3),
            ("--topology pgft:m=4x4,w=2x2 --routing flowlet --load 0.9", 3),
            ("--topology torus:4x4 --queues input --load 1 --timeline 4", 4),
            ("--topology switch:2", 2),
        ]:
            with self.subTest(words):
                self.assertEqual(self.figures(words, ranks), self.figures(words))

    def test_report_the_same_deadlock_once(self):
        words = "run --topology torus:8 --routing dor:vcs=1 --traffic tornado --load 1"
        alone, shared = sim(words), sim(words, 3)
        self.assertEqual((alone.returncode, shared.returncode), (1, 1))
        self.assertRegex(alone.stderr, r"in deadlock by .*: the full buffers of 8 links")
        self.assertEqual(shared.stderr.count(alone.stderr), 1)


class Experiments(SimTest):
    def test_the_trees_agree_with_arithmetic(self):
        for name in ["dmodk", "gdmodk"]:
            findings = json.loads(self.output(f"experiment {name} --json"))["findings"]
            self.assertEqual({finding["met"] for finding in findings}, {True, None})

    def test_a_wrong_name_lists_the_right_ones(self):
        self.assertIn("choose from dmodk, gdmodk", sim("experiment 13").stderr)
        self.assertIn("  acor ", self.output("experiment --help"))


if __name__ == "__main__":
    unittest.main()
