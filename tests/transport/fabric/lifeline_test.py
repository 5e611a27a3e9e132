"""libfabric between hosts. The launcher talks over link 0, and the ranks over link 1."""

import subprocess
import unittest

from cluster import Cluster
from launching import BUILD, MPIEXEC, LaunchTest

# For the ranks alone: a second is too short for a login on a busy machine.
IMPATIENT = ["env", "SLUICE_PEER_TIMEOUT=1"]
PAIR = [MPIEXEC, "-hosts", "host0,host1", *IMPATIENT, BUILD / "tests/bin/talker"]
SETTINGS = {"SLUICE_TRANSPORT": "fabric", "SLUICE_INTERFACES": "eth1"}


class Hosts(LaunchTest):
    @classmethod
    def setUpClass(cls):
        cls.cluster = Cluster(2, links=2, docker=True)
        cls.addClassCleanup(cls.cluster.close)
        cls.cluster.start_ssh()

    def test_a_busy_rank_lives_and_a_cut_link_ends_the_job(self):
        job = self.cluster.hosts[0].start(*PAIR, "silence", env=SETTINGS | {"FI_PROVIDER": "tcp"})
        self.assertIn("talking", job.stdout.readline() + job.stdout.readline())
        sockets = self.cluster.hosts[0].shell("ss -Htn state established '( not dport = 22 )'")
        for line in sockets.splitlines():
            self.assertRegex(line, r"10\.77\.1\.2|fd77:1::2")
        self.assertRaises(subprocess.TimeoutExpired, job.wait, 1.2)
        self.cluster.cut_off(self.cluster.hosts[0], link=1)
        done = self.finish(job)
        self.assertNotEqual(done.returncode, 0)
        self.assertRegex(done.stderr, r"lost rank (\d) on host\1: its host does not answer")


if __name__ == "__main__":
    unittest.main()
