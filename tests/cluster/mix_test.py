"""The point-to-point and collective programs on shared memory and TCP at once, over four hosts."""

import json
import os
import unittest

from cluster import Cluster
from launching import BUILD, MPIEXEC, LaunchTest

BLOCKS = ["-hosts", "host0:2,host1:3,host2:2,host3:2", "-n", 9]
DEALT = ["-hosts", "host0,host1,host2,host3", "--map-by", "node", "-n", 8]


class Mix(LaunchTest):
    @classmethod
    def setUpClass(cls):
        # Ranks that count a CPU each would spin while the other hosts wait for those CPUs.
        os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
        cls.cluster = Cluster(4)
        cls.addClassCleanup(cls.cluster.close)
        cls.cluster.start_ssh()

    def assert_holds(self, program, layout, **settings):
        path = BUILD / "tests/bin" / program
        done = self.cluster.hosts[0].run(MPIEXEC, *layout, path, env=settings)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn(f"cases hold on {layout[-1]} ranks", done.stdout)

    def test_transfers(self):
        self.assert_holds("p2p_transfer", BLOCKS)

    def test_requests(self):
        self.assert_holds("p2p_request", BLOCKS)

    def test_stalls(self):
        self.assert_holds("p2p_stall", DEALT, SLUICE_BUDGET="1M")

    def test_traffic(self):
        self.assert_holds("p2p_traffic", DEALT)

    def test_traffic_on_a_small_budget(self):
        self.assert_holds("p2p_traffic", BLOCKS, SLUICE_BUDGET="64K")

    def test_constructors(self):
        self.assert_holds("constructors_test", BLOCKS)

    def test_windows(self):
        self.assert_holds("rma_test", ["-hosts", "host0:2,host1:2", "-n", 4])

    def test_deadlocks_and_what_only_looks_like_one(self):
        layout = ["-hosts", "host0:2,host1:1,host2:1", "-n", 4]
        self.assert_holds("deadlock_right", layout, SLUICE_DEADLOCK_MS="1", SLUICE_BUDGET="64K")
        self.assert_holds("deadlock_wrong", layout, SLUICE_DEADLOCK_MS="10")

    def test_collectives(self):
        self.assert_holds("collectives_test", BLOCKS)

    def test_collectives_on_ranks_dealt_in_turn(self):
        self.assert_holds("collectives_test", DEALT)

    def test_reproducible_sums_whatever_the_placement(self):
        for layout in BLOCKS, DEALT:
            self.assert_holds("coll_reproducible", layout, SLUICE_REPRODUCIBLE="1")

    def test_a_report_has_the_hosts_and_their_ports(self):
        words = ["--report", self.folder / "r.html", *BLOCKS, BUILD / "tests/bin/traffic_job"]
        done = self.cluster.hosts[0].run(MPIEXEC, *words, "incast")
        report = json.loads((self.folder / "r.json").read_text())
        booked = sum(int(line.split()[2]) for line in done.stdout.splitlines())
        self.assertEqual(report["bytes"]["total"], booked)
        self.assertEqual([host["name"] for host in report["hosts"]], [f"host{i}" for i in range(4)])
        by_time = report["timeline"]["hosts"]
        for host in 1, 2, 3:
            carried = sum(port["sent_bytes"] for port in report["hosts"][host]["ports"])
            self.assertEqual(sum(by_time["ports"]["sent_bytes"][host]), carried)
            self.assertAlmostEqual(carried / sum(by_time["moved_bytes"][host]), 1, delta=0.15)


if __name__ == "__main__":
    unittest.main()
