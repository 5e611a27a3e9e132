"""TCP between hosts: finding the network, using its links, and losing it.

The launcher talks over link 0. A test that breaks a link confines the ranks to link 1 and breaks
that, so that it is the library which must notice.
"""

import unittest

from cluster import Cluster
from launching import BUILD, MPIEXEC, LaunchTest

TALKER = BUILD / "tests/bin/talker"
PAIR = [MPIEXEC, "-hosts", "host0,host1", "-n", 2, TALKER]
HELD = ["1 cases hold on 2 ranks"]
MIB = 1 << 20
ON_LINK_1 = {"SLUICE_INTERFACES": "eth1", "SLUICE_PEER_TIMEOUT": "3"}
# An inquiry into a long wait may ask any rank.
UNINQUIRING = {"SLUICE_DEADLOCK_MS": "0"}


class Network(LaunchTest):
    def make(self, count=2, **options):
        self.cluster = Cluster(count, **options)
        self.addCleanup(self.cluster.close)
        self.cluster.start_ssh()
        self.host = self.cluster.hosts[0]

    def sent_bytes(self, interface):
        for line in self.host.shell("cat /proc/net/dev").splitlines():
            name, _, counters = line.partition(":")
            if name.strip() == interface:
                return int(counters.split()[8])
        raise KeyError(interface)

    def test_useless_addresses_do_no_harm(self):
        self.make(docker=True, dead_link=True, loopback_names=True)
        self.assert_prints(self.host.run(*PAIR, "bulk"), HELD)

    def test_a_host_may_be_listed_under_two_names(self):
        self.make()
        self.assert_prints(self.host.run(MPIEXEC, "-H", "host1,fd77::2", TALKER, "hello"), HELD)

    def test_ipv6_alone(self):
        self.make(families=(6,))
        self.assert_prints(self.host.run(*PAIR, "hello"), HELD)

    def test_interfaces_are_chosen_by_name_or_subnet(self):
        self.make(links=2)
        for choice in ["eth1", " ib0, ETH1 ", "10.77.1.0/24", "fd77:1::/47,fd00::1"]:
            before = self.sent_bytes("eth1")
            self.assert_prints(
                self.host.run(*PAIR, "hello", env={"SLUICE_INTERFACES": choice}), HELD
            )
            self.assertGreater(self.sent_bytes("eth1") - before, MIB)
        self.assertLess(self.sent_bytes("eth0"), MIB)
        for choice, cause in [
            ("ib0", "no running network interface"),
            ("10.0.0.0/33", "not a subnet"),
        ]:
            done = self.host.run(*PAIR, "hello", env={"SLUICE_INTERFACES": choice})
            self.assertNotEqual(done.returncode, 0)
            self.assertIn(cause, done.stderr)

    def test_long_messages_use_all_equal_links(self):
        self.make(links=3)
        self.assert_prints(self.host.run(*PAIR, "bulk"), HELD)
        for interface in ["eth0", "eth1", "eth2"]:
            self.assertGreater(self.sent_bytes(interface), 5 * MIB)

    def test_a_ring_connects_neighbours_only(self):
        # With two addresses, a slow handshake would have a rival for a while.
        self.make(4, families=(4,))
        hosts = ",".join(f"{name}:3" for name in self.cluster.names)
        done = self.host.run(MPIEXEC, "-hosts", hosts, "-n", 12, TALKER, "ring", env=UNINQUIRING)
        self.assert_prints(
            done, ["1 cases hold on 12 ranks"] + 8 * ["sockets 1"] + 4 * ["sockets 0"]
        )

    def test_finalizing_connects_neighbours_only(self):
        self.make(4)
        hosts = "host0:2,host1:3,host2,host0,host3:2,host1"
        self.assert_prints(
            self.host.run(MPIEXEC, "-H", hosts, TALKER, "finalize_at_once", env=UNINQUIRING), []
        )
        known = self.cluster.hosts[3].shell("ip -4 neighbour | cut -d ' ' -f 1").split()
        self.assertEqual(known, [self.host.address()])

    def test_a_busy_rank_is_not_taken_for_lost(self):
        self.make(links=2)
        settings = ON_LINK_1 | {"SLUICE_OFFLOAD": "none"}
        self.assert_prints(self.host.run(*PAIR, "busy", env=settings), HELD)

    def test_an_unreachable_peer_has_its_addresses_listed(self):
        self.make(links=2)
        self.cluster.cut_off(self.host, link=1)
        done = self.host.run(*PAIR, "hello", env=ON_LINK_1 | UNINQUIRING)
        self.assertNotEqual(done.returncode, 0)
        self.assertRegex(done.stderr, r"lost rank 1 on host1: .* 10\.77\.1\.2 \(.*\), fd77:1::2 \(")

    def test_a_cut_link_ends_the_job_and_names_the_host(self):
        self.make(links=2)
        for case in ["chatter", "silence"]:
            job = self.host.start(*PAIR, case, env=ON_LINK_1)
            self.assertIn("talking", job.stdout.readline() + job.stdout.readline())
            self.cluster.cut_off(self.host, link=1)
            done = self.finish(job)
            self.assertNotEqual(done.returncode, 0)
            self.assertRegex(done.stderr, r"lost rank (\d) on host\1: its host does not answer")
            self.cluster.heal()


if __name__ == "__main__":
    unittest.main()
