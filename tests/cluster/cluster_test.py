"""The cluster itself: the faults that other tests ask of it are real, and it leaves nothing."""

import os
import subprocess
import sys
import time
import unittest
from pathlib import Path

from cluster import Cluster
from launching import LaunchTest, state

LISTENER = """
import socket
listener = socket.create_server(("::", 7000), family=socket.AF_INET6, dualstack_ipv6=True)
print(flush=True)
while True:
    with listener.accept()[0] as peer:
        peer.makefile("rb").read()
"""
SENDER = """
import socket, sys
with socket.create_connection((sys.argv[1], 7000), timeout=float(sys.argv[3])) as peer:
    peer.sendall(bytes(int(sys.argv[2])))
    peer.shutdown(socket.SHUT_WR)
    peer.recv(1)
"""
OWNER = """
import time
from cluster import Cluster
cluster = Cluster(1)
print(cluster.hosts[0].start("sleep", "100").pid, flush=True)
time.sleep(100)
"""


class Network(LaunchTest):
    def setUp(self):
        self.cluster = Cluster(3, links=2, docker=True, dead_link=True, loopback_names=True)
        self.addCleanup(self.cluster.close)
        self.a, self.b, self.c = self.cluster.hosts
        self.b.start(sys.executable, "-c", LISTENER).stdout.readline()

    def assert_reaches(self, host, address, size=0):
        self.assert_prints(host.run(sys.executable, "-c", SENDER, address, size, 30), [])

    def assert_misses(self, host, address):
        self.assertIn("timed out", host.run(sys.executable, "-c", SENDER, address, 0, 0.2).stderr)

    def test_hosts_have_names_and_links(self):
        self.assertEqual(self.b.shell("hostname; hostname -i"), "host1\n127.0.1.1\n")
        for address in ["host1", self.b.address(1), self.b.address(1, family=6)]:
            self.assert_reaches(self.a, address)
        self.assert_misses(self.a, "10.76.0.2")

    def test_faults_come_and_go(self):
        self.cluster.cut_off(self.b, self.c, link=0)
        self.assert_misses(self.a, self.b.address(0))
        self.assert_reaches(self.a, self.b.address(1))
        self.assert_reaches(self.c, self.b.address(0))
        self.cluster.lose(100)
        self.assert_misses(self.c, self.b.address(0))
        self.cluster.heal()
        self.assert_reaches(self.c, self.b.address(0))

    def test_a_rate_limit_holds(self):
        self.cluster.limit_rate("16mbit")
        start = time.monotonic()
        self.assert_reaches(self.a, "host1", size=1_200_000)
        self.assertGreater(time.monotonic() - start, 0.5)


class Lifetime(LaunchTest):
    def test_two_clusters_leave_each_other_and_the_machine_alone(self):
        def machine():
            files = ["/etc/hosts", "/etc/passwd", "/proc/self/mounts", "/proc/sys/kernel/hostname"]
            return [Path(file).read_text() for file in files], os.listdir("/sys/class/net")

        before = machine()
        with Cluster(2) as one, Cluster(2, families=[6]) as other:
            one.start_ssh()
            other.start_ssh()
            one.cut_off(one.hosts[1])
            self.assert_prints(other.hosts[0].run("ssh", "host1", "hostname"), ["host1"])
            self.assertEqual(machine(), before)

    def test_all_ends_with_a_test_that_is_killed(self):
        Cluster(1).close()
        with subprocess.Popen([sys.executable, "-Bc", OWNER], stdout=subprocess.PIPE) as owner:
            sleeper = int(owner.stdout.readline())
            self.assertNotEqual(state(sleeper), "Z")
            owner.kill()
        self.wait_until(lambda: state(sleeper) == "Z")


if __name__ == "__main__":
    unittest.main()
