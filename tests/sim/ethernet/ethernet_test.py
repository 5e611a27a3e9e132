"""sluice sim with Ethernet's links, flows and their controllers."""

import json
import unittest

from launching import BUILD, LaunchTest
from simulating import run

INCAST = "--topology switch:9 --traffic incast --latency 1us --packet 4K"
LEAF_SPINE = "--topology pgft:m=4x2,w=1x2 --latency 500ns --packet 4K --warm-up 0us"
CONTROLLERS = ["none", "dctcp", "dcqcn", "swift", "mvcm", "rlcc", "hpcc", "infiniband", "qcn"]


def sim(words, *launcher):
    return run(*launcher, BUILD / "bin/sluice", "sim", *words.split())


class EthernetTest(LaunchTest):
    def document(self, words, *launcher):
        done = sim(f"{words} --json", *launcher)
        self.assertEqual(done.returncode, 0, done.stderr)
        return json.loads(done.stdout)

    def figures(self, words, *launcher):
        return self.document(f"run {words}", *launcher)

    def assert_meets_its_aims(self, experiment):
        findings = self.document(f"experiment {experiment}")["findings"]
        self.assertEqual({finding["met"] for finding in findings} - {None}, {True}, findings)
        return [finding["ours"] for finding in findings]


class Links(EthernetTest):
    def test_a_lossy_output_drops_what_it_cannot_carry(self):
        figures = self.figures(f"{INCAST} --links lossy --load 0.5 --buffer 32K --duration 2ms")
        dropped = figures["dropped_packets"] / figures["injected_packets"]
        self.assertAlmostEqual(dropped, 0.75, delta=0.02)

    def test_a_lossy_queue_is_bounded_where_packets_change_channel(self):
        for topology, target in ("dragonfly:2", 9), ("torus:8x8", 0):
            figures = self.figures(
                f"--topology {topology} --links lossy --buffer 4K --load 1 --duration 100us "
                f"--traffic incast:senders=4,to={target}"
            )
            self.assertLess(figures["packets_in_flight"], 400, topology)
            self.assertLess(figures["p99_latency_ns"], 5000, topology)

    def test_pauses_lose_nothing_with_the_least_buffer_that_is_accepted(self):
        for links in "pfc", "targeted-pfc:largest,queues=1", "targeted-pfc:sampled":
            for switch in "", "--switching store", "--queues input":
                words = (
                    f"{LEAF_SPINE} --links {links} {switch} --flows endless:24 --congestion none "
                    "--traffic hotspot:0.5 --duration 300us"
                )
                least = sim(f"run {words} --buffer 4K").stderr.split()[-3]
                figures = self.figures(f"{words} --buffer {least}")
                self.assertEqual(figures["dropped_packets"], 0, words)
                self.assertEqual(figures["reordered_fraction"], 0, words)
                self.assertGreater(figures["goodput_gbps"], 50, words)

    def test_a_ring_of_pauses_is_a_deadlock(self):
        done = sim(
            "run --topology torus:8 --routing dor:vcs=1 --traffic tornado --load 1 --links pfc "
            "--buffer 8K"
        )
        self.assertIn("the full buffers of 8 links wait for each other", done.stderr)

    def test_targeted_pauses_spare_the_victim(self):
        self.assertLess(self.assert_meets_its_aims("pfc")[0], 30)


class Outputs(EthernetTest):
    def test_adaptive_weights_restore_equal_shares(self):
        self.assert_meets_its_aims("drr-awc")

    def test_shares_and_strict_priorities(self):
        for outputs, least in ("drr:3x1", 0.25), ("drr-awc:1x9,counts=cells", 0.1), ("strict", 0):
            figures = self.figures(
                f"{INCAST} --topology switch:3 --flows endless --congestion none --links pfc "
                f"--priorities source:2 --outputs {outputs} --duration 1ms"
            )
            self.assertAlmostEqual(figures["least_accepted_load"], least, delta=0.005)


class Flows(EthernetTest):
    def test_one_alone_takes_a_round_trip_and_its_length(self):
        figures = self.figures(f"{INCAST} --flows burst:400K,count=1 --congestion hpcc")
        base_ns = 4 * 1000 + 2 * 100 + (4096 + 64) * 0.08
        self.assertAlmostEqual(figures["base_rtt_ns"], base_ns, delta=0.01)
        figures = self.figures(f"{INCAST} --flows burst:400K,count=1 --congestion none --links pfc")
        self.assertAlmostEqual(figures["mean_completion_ns"], base_ns + 99 * 4096 * 0.08, delta=1)
        self.assertAlmostEqual(figures["mean_slowdown"], 1, places=4)

    def test_one_alone_has_no_slowdown_whatever_its_size(self):
        for switching in "store", "cut-through":
            for packet, size in ("4K", 64), ("4K", 4096), ("4K", 10000), (32, 32):
                words = (
                    f"--topology mesh:8 --traffic complement --packet {packet} --congestion none "
                    f"--switching {switching} --flows burst:{size},count=1"
                )
                self.assertAlmostEqual(self.figures(words)["mean_slowdown"], 1, 4, words)

    def test_a_burst_is_measured_until_its_last_flow_is_done(self):
        figures = self.figures(f"{INCAST} --flows burst:400K,count=1 --links lossy --buffer 4M")
        self.assertAlmostEqual(figures["measured_ns"], figures["mean_completion_ns"], delta=400)
        self.assertAlmostEqual(figures["accepted_load"], figures["goodput_gbps"] / 100, places=5)

    def test_a_sweep_shows_what_flows_offer_and_get(self):
        words = f"sweep {LEAF_SPINE} --links lossy --flows pareto:16K,shape=2 --duration 2ms"
        sweep = self.document(f"{words} --load 0.1,0.4")
        light, heavy = sweep["points"]
        self.assertEqual(sweep["traffic"], "uniform")
        for point, load in (light, 0.1), (heavy, 0.4):
            self.assertEqual(point["offered_load"], load)
            self.assertAlmostEqual(point["accepted_load"], load, delta=0.1 * load)
        self.assertLess(light["mean_completion_ns"], heavy["mean_completion_ns"])
        self.assert_fails(sim("sweep --topology switch:2 --flows burst"), 2, "no load to sweep")

    def test_every_controller_finishes_through_heavy_loss(self):
        for name in CONTROLLERS:
            figures = self.figures(
                f"{INCAST} --links lossy --buffer 16K --flows burst:100K,count=32 "
                f"--congestion {name}"
            )
            self.assertEqual(figures["finished_flows"], 32, name)
            self.assertGreater(figures["dropped_packets"], 0, name)
            self.assertGreaterEqual(figures["measured_packets"], 32 * 25, name)

    def test_controllers_fill_a_link_and_keep_its_queue_short(self):
        for name in "dctcp", "swift", "rlcc", "hpcc", "qcn":
            figures = self.figures(
                f"{INCAST} --links lossy --flows endless --congestion {name} --warm-up 3ms "
                "--duration 3ms"
            )
            self.assertGreater(figures["goodput_gbps"], 90, name)
            self.assertLess(figures["mean_rtt_ns"], 4 * figures["base_rtt_ns"], name)
            self.assertEqual(figures["lost_fraction"], 0, name)

    def test_heavy_tails_offer_the_load_and_priorities_help_the_short(self):
        words = f"{LEAF_SPINE} --links pfc --flows pareto:32K,deadline=2 --load 0.4 --duration 2ms"
        plain, ranked = (self.figures(f"{words} --priorities {p}") for p in ["equal", "remaining"])
        self.assertAlmostEqual(plain["goodput_gbps"], 0.4 * 8 * 100, delta=40)
        self.assertEqual(plain["finished_flows"], plain["flows"])
        before, after = plain["by_size"][0], ranked["by_size"][0]
        self.assertLess(after["mean_slowdown"] - 1, (before["mean_slowdown"] - 1) / 2)
        self.assertLess(after["late_fraction"], before["late_fraction"] / 2)

    def test_ranks_change_nothing(self):
        for parts in [
            "--links lossy --buffer 32K --congestion qcn --routing spray --priorities sent",
            "--links targeted-pfc:sampled --buffer 64K --congestion dcqcn --outputs drr-awc",
        ]:
            words = f"{LEAF_SPINE} --flows pareto:64K --load 0.7 --duration 100us {parts}"
            self.assertEqual(
                self.figures(words), self.figures(words, BUILD / "bin/mpiexec", "-n", 2)
            )

    def test_refuses_with_the_cause(self):
        for words, cause in [
            ("--links ethernet", "choose from credit, lossy, pfc, targeted-pfc"),
            ("--links pfc --latency 1ms", "a pause would come too late"),
            ("--congestion swift", "--congestion needs flows"),
            ("--flows some", "choose from endless, burst, pareto"),
            ("--flows pareto:1 --duration 1s", "the limit is 1000000"),
            ("--flows endless --congestion reno", "choose from " + ", ".join(CONTROLLERS)),
            ("--flows endless --marking ecn:min=2K,max=1K", "max takes"),
            ("--flows endless --marking ecn:min=2K,max=2K", "max takes"),
            ("--flows endless --marking ecn:max=1K", "max needs a min"),
            ("--flows endless --marking ecn:min=1K,chance=5%", "chance needs a min and a max"),
            ("--flows endless --outputs drr:1x2", "for each level of --priorities, which has 1"),
            ("--flows burst --priorities deadline", "these flows have no deadlines"),
            ("--flows endless --then shift", "--then has no effect with --flows endless"),
            ("--flows endless:3 --load 0.5", "--load has no effect with --flows endless:3"),
            ("--flows burst --duration 1ms", "--duration has no effect with --flows burst"),
        ]:
            done = sim(f"run --topology switch:4 {words}")
            self.assertEqual(done.returncode, 2, words)
            self.assertIn(cause, done.stderr)


class Training(EthernetTest):
    def test_learns_and_repeats(self):
        paths = [self.folder / "first.c", self.folder / "again.c"]
        for path in paths:
            done = sim(f"train --updates 30 --output {path}")
            self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(paths[0].read_text(), paths[1].read_text())
        figures = {key: float(value) for key, value in map(str.split, done.stdout.splitlines())}
        self.assertLess(figures["last_signal_rms"], figures["first_signal_rms"])
        self.assertLess(figures["imitation_error_rms"], 0.05)


if __name__ == "__main__":
    unittest.main()
