"""The UDP transport, on networks that lose, filter and change. With --full, also the MPI tests
under loss and through a partition, and a rank that is away for a minute.

The launcher talks over link 0 and the ranks over link 1, and faults hit only what the ranks send.
"""

import re
import subprocess
import sys
import time
import unittest
from pathlib import Path

from cluster import Cluster
from launching import BUILD, MPIEXEC, LaunchTest, mpiexec

BIN = BUILD / "tests/bin"
CASES, TALKER = BIN / "udp_cases", BIN / "talker"
UDP = {"SLUICE_TRANSPORT": "udp"}
MULTICAST = {"SLUICE_ALGORITHM": "bcast=multicast"}
# For the ranks alone: a second is too short for a login on a busy machine.
IMPATIENT = ["env", "SLUICE_PEER_TIMEOUT=1"]
MIB = 1 << 20
IS_FULL = "--full" in sys.argv


class UdpTest(LaunchTest):
    def assert_holds(self, done):
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn("cases hold", done.stdout)

    def counted(self, done):
        self.assert_holds(done)
        return int(re.search(r"counted (\d+)", done.stdout)[1])


class OneHost(UdpTest):
    def test_mpi_works(self):
        self.assert_holds(mpiexec("-n", 2, BIN / "p2p_request", env=UDP))
        self.assert_holds(mpiexec("-n", 2, TALKER, "burst_then_away", env=UDP))
        self.assert_holds(mpiexec("-n", 3, TALKER, "first_send_to_an_absent_rank", env=UDP))
        hasty = UDP | {"SLUICE_DEADLOCK_MS": "1"}
        self.assert_holds(mpiexec("-n", 4, BIN / "deadlock_right", env=hasty))

    def test_ranks_must_agree_on_what_is_authenticated(self):
        script = f'[ "$PMI_RANK" = 0 ] && export SLUICE_AUTHENTICATE=all; exec {TALKER} hello'
        done = mpiexec("-n", 2, "sh", "-c", script, env=UDP)
        self.assertIn("it has another SLUICE_AUTHENTICATE", done.stderr)


class OnCluster(UdpTest):
    @classmethod
    def setUpClass(cls):
        cls.cluster = Cluster(3, links=2, docker=True, dead_link=True)
        cls.addClassCleanup(cls.cluster.close)
        cls.cluster.start_ssh()
        cls.cluster.set_mtu(9000)
        cls.cluster.send_single_frames()

    def setUp(self):
        self.addCleanup(self.cluster.heal)

    def launch(self, ranks, *command, **settings):
        hosts = ",".join(self.cluster.names[:ranks])
        words = [MPIEXEC, "-hosts", hosts, "-ppn", -(-ranks // 3), "-n", ranks, *command]
        env = UDP | {"SLUICE_INTERFACES": "eth1"} | settings
        return self.cluster.hosts[0].start(*words, env=env, stdin=subprocess.PIPE)

    def job(self, ranks, *command, **settings):
        return self.finish(self.launch(ranks, *command, **settings))

    def lose(self, percent):
        self.cluster.drop(f"meta l4proto udp numgen random mod 100 offset 1 le {percent}")

    def resume(self, job):
        print(file=job.stdin, flush=True)

    def await_pause(self, job):
        self.assertEqual(job.stdout.readline(), "paused\n")

    def transfer(self, change, **settings):
        """Calls `change` halfway through. Returns how many packets were sent again."""
        job = self.launch(2, CASES, "transfers_around_a_pause", **settings)
        self.await_pause(job)
        change()
        job.stdin.write("\n\n")
        return self.counted(self.finish(job))


class Network(OnCluster):
    def test_messages_survive_loss(self):
        self.lose(5)
        self.assert_holds(self.job(3, BIN / "p2p_transfer"))
        self.assert_holds(self.job(2, CASES, "queued_messages_of_all_lengths"))
        self.assertGreater(self.transfer(lambda: None, SLUICE_AUTHENTICATE="all"), 0)

    def test_useless_addresses_and_ipv6(self):
        self.assert_holds(self.job(2, TALKER, "bulk", SLUICE_INTERFACES="all"))
        self.assert_holds(self.job(2, TALKER, "hello", SLUICE_INTERFACES="fd77:1::/64"))

    def test_a_lost_last_packet_is_resent_while_its_sender_is_away(self):
        job = self.launch(2, CASES, "last_word")
        self.await_pause(job)
        self.lose(100)
        self.resume(job)
        self.await_pause(job)
        self.cluster.heal()
        self.assertEqual(job.stdout.readline(), "received\n")
        self.resume(job)
        self.assert_holds(self.finish(job))

    def test_jumbo_frames_are_used_until_they_vanish(self):
        self.cluster.count(jumbo="udp length 8980", full="udp length 1480")
        resent = self.transfer(lambda: self.cluster.drop("meta length gt 1500"))
        self.assertGreater(resent, 0)
        self.assertGreater(self.cluster.counts()["jumbo"], 2 * MIB)
        self.assertGreater(self.cluster.counts()["full"], 0)

    def test_each_controller_works_through_marks(self):
        self.cluster.mark("meta l4proto udp numgen random mod 100 lt 5")
        self.cluster.count(marked="ip ecn ce")
        for controller in "dctcp", "dcqcn", "mvcm":
            before = self.cluster.counts()["marked"]
            self.transfer(lambda: None, SLUICE_CONGESTION=controller)
            self.assertGreater(self.cluster.counts()["marked"], before)

    def test_the_learned_controller_works_through_loss(self):
        every_hundredth = "meta l4proto udp meta length gt 1000 numgen inc mod 100 eq 50"
        resent = self.transfer(lambda: self.cluster.drop(every_hundredth), SLUICE_CONGESTION="rlcc")
        self.assertGreater(resent, 0)

    def test_priorities_are_marked_and_keep_the_order(self):
        self.cluster.count(low="udp length gt 0 ip dscp cs1", high="udp length gt 0 ip dscp af41")
        self.assert_holds(self.job(2, CASES, "priorities"))
        self.assertGreater(min(self.cluster.counts().values()), MIB)

    def test_a_short_message_passes_a_long_one(self):
        self.addCleanup(self.cluster.switch.shell, "tc qdisc del dev h1eth1 root")
        self.cluster.limit_port(self.cluster.hosts[1], "100mbit", 64 << 10, link=1)
        self.assert_holds(self.job(2, CASES, "a_short_message_passes_a_long_one"))

    def test_replayed_and_changed_packets_do_nothing(self):
        script = Path(__file__).with_name("replay.py")
        tap = self.cluster.hosts[1].start(sys.executable, script, stdin=subprocess.PIPE)
        tap.stdout.readline()

        def replay():
            self.assertGreater(int(tap.communicate("\n")[0]), 20)

        self.transfer(replay, SLUICE_INTERFACES="10.77.0.0/24")

    def test_multicast_is_used_only_where_it_arrives(self):
        self.lose(2)
        self.cluster.count(cast="ip daddr 239.192.0.0/14")
        mixed = MULTICAST | {"SLUICE_TRANSPORT": "shm+udp"}
        self.assertGreater(self.counted(self.job(6, CASES, "broadcasts", 2 * MIB, **mixed)), MIB)
        self.assertGreater(self.cluster.counts()["cast"], MIB)
        self.cluster.drop("ip daddr 239.192.0.0/14")
        self.assertEqual(self.counted(self.job(3, CASES, "broadcasts", 0, **MULTICAST)), 0)

    def test_a_busy_rank_is_not_taken_for_lost(self):
        self.assert_holds(self.job(2, *IMPATIENT, CASES, "away", 3, SLUICE_OFFLOAD="none"))

    def test_a_cut_link_ends_the_job_and_names_the_host(self):
        job = self.launch(2, *IMPATIENT, TALKER, "chatter")
        self.assertIn("talking", job.stdout.readline() + job.stdout.readline())
        self.cluster.cut_off(self.cluster.hosts[0], link=1)
        self.assertRegex(self.finish(job).stderr, r"lost rank (\d) on host\1: ")

    def test_a_firewall_is_named(self):
        self.lose(100)
        done = self.job(2, *IMPATIENT, TALKER, "hello")
        self.assertIn("it answers over TCP, but not on its UDP port", done.stderr)


class Full(OnCluster):
    def test_mpi_works_with_loss_and_through_a_partition(self):
        programs = [f"p2p_{name}" for name in ("transfer", "request", "tasks", "traffic")]
        for program in [*programs, "collectives_test", "rma_test"]:
            with self.subTest(program):
                self.lose(5)
                self.cluster.count(all="meta l4proto udp")
                job = self.launch(3, BIN / program)
                self.wait_until(lambda: self.cluster.counts()["all"] > 0)
                self.cluster.cut_off(self.cluster.hosts[1], link=1)
                self.assertIsNone(job.poll())
                time.sleep(2)
                self.cluster.heal()
                self.lose(5)
                output, errors = job.communicate(timeout=200)
                self.cluster.heal()
                self.assert_holds(subprocess.CompletedProcess([], job.returncode, output, errors))

    def test_a_rank_that_is_away_for_a_minute_is_not_lost(self):
        jobs = [
            self.launch(2, CASES, "away", 60, SLUICE_OFFLOAD=o) for o in ("none", "collectives")
        ]
        for job in jobs:
            self.assertIn("cases hold", job.communicate(timeout=100)[0])


if __name__ == "__main__":
    arguments = [word for word in sys.argv if word != "--full"]
    unittest.main(argv=arguments, defaultTest=["OneHost", "Network"] + ["Full"] * IS_FULL)
