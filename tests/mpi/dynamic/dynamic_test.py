"""Jobs that spawn and connect to others. family.c has the parts."""

import os
import socket
import subprocess
import unittest

from cluster import Cluster
from launching import BUILD, MPIEXEC, LaunchTest, mpiexec, run, state

FAMILY = str(BUILD / "tests/bin/family")
MET = ["parent"] * 2 + ["child"] * 2


class Spawning(LaunchTest):
    def test_children_meet_ranks_that_have_never_heard_of_them(self):
        for env in [{}, {"SLUICE_TRANSPORT": "tcp"}, {"SLUICE_TRANSPORT": "udp"}]:
            done = mpiexec("-n", 2, FAMILY, "strangers", cwd=self.folder, env=env)
            self.assert_prints(done, MET)

    def test_a_singleton_spawns_several_programs_with_their_exact_arguments(self):
        # They stay on its host, and so the allocation's nodes are never read.
        done = run(FAMILY, "several", env={"SLURM_JOB_ID": "1", "SLURM_JOB_NODELIST": "["})
        self.assert_prints(done, ["0 of 0: :", "1 of 0: :", "2 of 1: $a 'b'"])

    def test_every_parent_is_told_why_a_spawn_failed(self):
        for program, cause in [
            ("./absent", "cannot run './absent': No such file"),
            ("false", "spawned rank 0 exited with status 1"),
            ("true", "without calling MPI_Init"),
        ]:
            done = mpiexec("-n", 2, FAMILY, "barren", program)
            self.assertEqual((done.returncode, done.stdout.count(cause)), (0, 2), done)

    def test_a_connected_childs_abort_ends_its_parent(self):
        done = mpiexec("-n", 1, FAMILY, "host", "fail_connected")
        self.assertEqual(done.returncode, 1)
        self.assertIn("spawned rank 0 aborted the job with code 3", done.stderr)
        self.assertIn("lost rank 0 of a connected job", done.stderr)

    def test_a_disconnected_child_fails_alone(self):
        self.assert_fails(run(FAMILY, "host", "fail_apart"), 0, "killed by signal 9")

    def test_children_run_on_after_their_parent_has_finalized(self):
        hasty = os.environ | {"SLUICE_PEER_TIMEOUT": "1"}
        late = self.start("-n", 1, FAMILY, "bequeath", env=hasty)
        self.assert_prints(mpiexec("-n", 1, FAMILY, "host_until_exit", "linger"), ["still here"])
        self.assert_prints(self.finish(late), ["all there"] * 2)

    def test_children_do_not_outlive_a_killed_singleton(self):
        with subprocess.Popen([FAMILY, "host", "hang"], stdout=subprocess.PIPE) as parent:
            child = int(parent.stdout.readline())
            parent.kill()
            self.wait_until(lambda: state(child) == "Z")

    def test_cycles_leave_no_files_open(self):
        done = run(FAMILY, "cycles", 12)
        files = [int(line.split()[0]) for line in done.stdout.splitlines()]
        self.assertEqual((done.returncode, done.stderr, len(files)), (0, "", 12))
        self.assertLess(min(files[-4:]), files[0] + 8)

    def test_across_hosts(self):
        with Cluster(2, docker=True) as cluster:
            cluster.start_ssh()
            host, name = cluster.hosts[0], "service"
            pair = [MPIEXEC, "-wdir", self.folder, "-H", "host0,host1", FAMILY]
            self.assert_prints(host.run(*pair, "strangers", "host", "host1,host0"), MET)
            server = host.start(*pair, "serve", name)
            self.assertIn("10.77.0.1", server.stdout.readline())
            client = host.run(MPIEXEC, "-wdir", self.folder, "-n", 1, FAMILY, "call", name)
            self.assert_prints(client, [])
            self.assert_prints(self.finish(server), [])


class Connecting(LaunchTest):
    def assert_refused(self, port, cause):
        done = run(FAMILY, "call_in_vain", port)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        self.assertIn(cause, done.stdout)

    def test_only_who_knows_the_name_gets_in_and_only_while_it_is_open(self):
        name = f"a service of {os.getpid()}"
        server = self.start("-n", 2, FAMILY, "serve", name, cwd=self.folder)
        port = server.stdout.readline()
        contact = port.strip().split(":", 2)[2]
        address = ("127.0.0.1", int(contact.split(",")[0]))
        with socket.create_connection(address), socket.create_connection(address) as noisy:
            noisy.sendall(b"GET / HTTP/1.1\r\n" * 8)
            self.assert_refused(f"sluice:{'0' * 64}:{contact}", "another port")
            self.assert_prints(run(FAMILY, "call", name, cwd=self.folder), [])
        self.assert_prints(self.finish(server), [])
        self.assert_refused(port, "it has been closed")
        self.assertIn("no port is published", run(FAMILY, "call", name).stderr)

    def test_a_forked_child_does_not_keep_a_name_taken(self):
        self.assert_prints(run(FAMILY, "publish_around_a_fork", f"a name of {os.getpid()}"), [])

    def test_jobs_that_force_different_algorithms_work_together(self):
        name = f"a choosy service of {os.getpid()}"
        flat = ["-env", "SLUICE_ALGORITHM", "flat"]
        server = self.start("-n", 2, *flat, FAMILY, "serve", name, cwd=self.folder)
        server.stdout.readline()
        env = {"SLUICE_ALGORITHM": "dissemination"}
        self.assert_prints(run(FAMILY, "call", name, cwd=self.folder, env=env), [])
        self.assert_prints(self.finish(server), [])

    def test_singletons_join_over_a_socket(self):
        ours, theirs = socket.socketpair()
        with ours, theirs, subprocess.Popen([FAMILY, "join"], stdin=theirs, cwd=self.folder) as one:
            self.assert_prints(run(FAMILY, "join", stdin=ours, cwd=self.folder), [])
        self.assertEqual(one.returncode, 0)


if __name__ == "__main__":
    unittest.main()
