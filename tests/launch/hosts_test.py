"""mpiexec on several hosts, through a real sshd and a real Slurm. It is started on host0."""

import json
import random
import shutil
import signal
import subprocess
import sys
import time
import unittest

from cluster import Cluster
from launching import ACTOR, BUILD, FOR_EVER, MPIEXEC, LaunchTest, state
from traces import SUBJECT, events, needs_otf2, printed

WHERE = ["sh", "-c", "echo $PMI_RANK $(hostname)"]
# The rank has a child, and neither ends by itself.
LINGER = ["sh", "-c", "sleep 1000 & echo ready; wait"]
AWKWARD = ["", "a  b", "$HOME", "`id`", "'\"", "\\", "*", "x;y", "two\nlines", "-n", "é"]
IMPATIENT = {"SLUICE_PEER_TIMEOUT": "3"}


class OnHosts(LaunchTest):
    @classmethod
    def setUpClass(cls):
        cls.cluster = Cluster(3)
        cls.addClassCleanup(cls.cluster.close)
        cls.hosts = cls.cluster.hosts

    def command(self, words):
        return [MPIEXEC, *words]

    def mpiexec(self, *words, **options):
        return self.hosts[0].run(*self.command(words), **options)

    def start_ready(self, count, *words, **options):
        job = self.hosts[0].start(*self.command(["-n", count, *words]), **options)
        self.addCleanup(job.kill)
        for _ in range(count):
            self.assertEqual(job.stdout.readline(), "ready\n")
        return job

    def find(self, host, command_line):
        """The ids of a host's processes that have this name or command line."""
        search = f"pgrep --ns $$ --nslist uts -x '{command_line}'"
        return host.shell(f"{search} || {search} -f || true").split()

    def assert_nothing_is_left(self):
        for host in self.hosts:
            for name in ["sleep 1000", "sluice-agent", "sluice-relay", "ssh", "srun"]:
                self.wait_until(lambda host=host, name=name: not self.find(host, name))

    def check_that_everything_arrives_exactly(self, *hosts):
        folder = self.folder / "a '$b' \"c\""
        folder.mkdir()
        show = (
            "import json, os, sys; print(json.dumps([sys.argv[1:], os.getcwd(), {**os.environ}]))"
        )
        variables = {f"V{i}": word for i, word in enumerate(AWKWARD)}
        words = [*hosts, "-genv", "G", "$g '", "-env", "E", '"e\n', sys.executable, "-c", show]
        done = self.mpiexec(*words, *AWKWARD, cwd=folder, env=variables | {"HOSTNAME": "host0"})
        self.assertEqual(done.stderr, "")
        arguments, directory, environment = json.loads(done.stdout)
        self.assertEqual((arguments, directory), (AWKWARD, str(folder)))
        for name, value in (variables | {"G": "$g '", "E": '"e\n'}).items():
            self.assertEqual(environment[name], value)
        self.assertIn("libsluice_swap.so", environment["LD_AUDIT"])

    def check_that_any_bytes_go_in_and_out(self, *hosts):
        data = random.Random(1).randbytes(2**20)
        done = self.mpiexec(*hosts, "cat", input=data, text=False)
        self.assertEqual((done.returncode, done.stderr), (0, b""))
        self.assertTrue(done.stdout == data)


class ThroughSsh(OnHosts):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.cluster.start_ssh()

    @needs_otf2
    def test_a_trace_aligns_the_clocks_of_hosts(self):
        skew = ["sh", "-c", 'exec unshare --monotonic $((PMI_RANK * 1000)) --time "$@"', "sh"]
        hosts = ["-hosts", "host0,host1,host2", "-ppn", 1]
        self.assert_prints(self.mpiexec(*hosts, "--trace", self.folder, *skew, SUBJECT, "tour"), [])
        times = [event.time for event in events(self, self.folder) if event.kind == "MPI_SEND"]
        self.assertEqual(len(times), 3)
        self.assertLess(max(times) - min(times), 10e9)
        definitions = printed(self, self.folder, "-G")
        self.assertRegex(definitions, r'Name: "rank 2", Type: PROCESS, Parent: "node::host2"')

    def at_login(self, script):
        self.hosts[0].write("/run/home/.ssh/rc", script)
        self.addCleanup(self.hosts[0].shell, "rm /run/home/.ssh/rc")

    def hide(self, host, path):
        host.shell(f"touch /run/empty; mount --bind /run/empty {path}")
        self.addCleanup(host.shell, f"umount --lazy {path}")

    def test_a_hostfile_places_the_ranks(self):
        text = "\ufeff# rack\r\nhost1:2\r\n\r\nhost0 slots=1\r\nfd77::3\r\n"
        done = self.mpiexec("-f", self.write("hosts", text), *WHERE)
        self.assert_prints(done, ["0 host1", "1 host1", "2 host0", "3 host2"])

    def test_only_other_hosts_need_ssh(self):
        without_ssh = ["env", "PATH=/nowhere", MPIEXEC, "-x", "PATH=/bin", "-H"]
        done = self.hosts[0].run(*without_ssh, "host0,10.77.0.1", *WHERE)
        self.assert_prints(done, ["0 host0", "1 host0"])
        self.assert_fails(self.hosts[0].run(*without_ssh, "host1", *WHERE), 1, "cannot run ssh")

    def test_everything_arrives_exactly(self):
        self.check_that_everything_arrives_exactly("-H", "host1")

    def test_any_bytes_go_in_and_out(self):
        self.check_that_any_bytes_go_in_and_out("-H", "host1")

    def test_ranks_share_a_store_and_learn_their_hosts(self):
        steps = ["init", "exchange", "hosts", "finalize"]
        done = self.mpiexec("-H", "host1:2,host0,host2", "-n", 6, ACTOR, *steps)
        self.assert_prints(done, 6 * ["hosts 0 0 1 2 0 0"])

    def test_a_mapping_too_long_for_one_value_and_several_agents_on_a_host(self):
        hosts = [0, *random.Random(1).choices([0, 1], k=299)]
        hostfile = self.write("hosts", "".join(f"host{host}\n" for host in hosts))
        done = self.mpiexec("-f", hostfile, ACTOR, "init", "hosts", "finalize")
        self.assert_prints(done, 300 * [" ".join(map(str, ["hosts", *hosts]))])

    def test_each_host_binds_its_own_ranks(self):
        show = ["grep", "Cpus_allowed_list", "/proc/self/status"]
        alone = self.mpiexec("-n", 2, *show).stdout.splitlines()
        self.assert_prints(self.mpiexec("-H", "host0,host1", "-n", 4, *show), 2 * alone)

    def test_what_a_host_lacks_is_named(self):
        self.hosts[0].shell("mkdir /run/tmp/only && cp /bin/true /run/tmp/only")
        done = self.mpiexec("-H", "host0,host1", "/run/tmp/only/true")
        self.assert_fails(done, 127, "host host1: cannot run '/run/tmp/only/true'")
        inside = ["env", "--chdir=/run/tmp/only", MPIEXEC, "-H", "host1"]
        self.assert_fails(self.hosts[0].run(*inside, "pwd"), 2, "host host1: cannot work in")
        self.assert_prints(self.hosts[0].run(*inside, "-wdir", "/usr", "pwd"), ["/usr"])

    def test_a_failed_login_is_one_line(self):
        self.hide(self.hosts[1], "/run/ssh/user_key.pub")
        for host, cause in [
            ("nowhere", "host nowhere: rank 1 not started: ssh: Could not resolve hostname"),
            ("host1", "Permission denied (publickey)"),
        ]:
            self.assert_fails(self.mpiexec("-H", f"host2,{host}", "sleep", 1000), 1, cause)
        self.assert_nothing_is_left()

    def test_ssh_asks_no_question(self):
        self.hide(self.hosts[0], "/etc/ssh/ssh_config")
        self.hide(self.hosts[0], "/etc/ssh/ssh_known_hosts")
        asker = self.write("asker", "#!/bin/sh\nsleep 1000\n")
        eager = {"SSH_ASKPASS": str(asker), "SSH_ASKPASS_REQUIRE": "force"}
        done = self.mpiexec("-H", "host1", "true", env=eager)
        self.assert_fails(done, 1, "Host key verification failed")

    def test_a_login_that_hangs_can_be_interrupted(self):
        self.at_login("touch /run/tmp/here; until [ -e /run/tmp/done ]; do sleep 0.05; done")
        self.addCleanup(self.hosts[1].shell, "touch /run/tmp/done")
        job = self.hosts[0].start(MPIEXEC, "-H", "host1", "true")
        self.wait_until(lambda: self.hosts[1].run("test", "-e", "/run/tmp/here").returncode == 0)
        job.send_signal(signal.SIGINT)
        self.assert_fails(self.finish(job), 130, "ended by signal 2")

    def test_sluice_may_be_installed_anywhere(self):
        prefix = self.folder / "it's $HOME; `id`"
        for file in ["bin/mpiexec", "lib/libsluice_swap.so"]:
            (prefix / file).parent.mkdir(parents=True)
            shutil.copy(BUILD / file, prefix / file)
        done = self.hosts[0].run(
            prefix / "bin/mpiexec", "-H", "host1", "-x", "SLUICE_SWAP=off", *WHERE
        )
        self.assert_prints(done, ["0 host1"])

    def test_a_host_without_sluice_or_with_another(self):
        self.hosts[1].shell(f"mount -t tmpfs none {BUILD}/bin")
        self.addCleanup(self.hosts[1].shell, f"umount --lazy {BUILD}/bin")
        self.assert_fails(self.mpiexec("-H", "host1", "true"), 1, "Sluice is not installed")
        other = self.write("other", "#!/bin/sh\nprintf '\\1sluice-relay 0.0.1/0\\n'; cat\n")
        self.hosts[1].shell(f"cp {other} {MPIEXEC}")
        self.assert_fails(self.mpiexec("-H", "host1", "true"), 1, "sluice-relay 0.0.1/0")

    def test_a_noisy_login_does_no_harm(self):
        self.at_login("echo Welcome; echo Quota >&2; seq 50000; printf 'no newline \\1'")
        self.assert_prints(self.mpiexec("-H", "host1", *WHERE), ["0 host1"])

    def test_noise_in_the_middle_of_a_job_is_named(self):
        self.at_login("(until [ -e /run/tmp/go ]; do sleep 0.05; done; echo You have new mail) &")
        job = self.start_ready(1, "-H", "host1", *LINGER)
        self.hosts[1].shell("touch /run/tmp/go")
        self.assert_fails(self.finish(job), 1, "You have new mail")
        self.assert_nothing_is_left()

    def test_a_dead_rank_is_named_with_its_host(self):
        steps = ["-H", "host0,host2,host1", "-n", 2, ACTOR, FOR_EVER, ":", ACTOR, "raise=9"]
        self.assert_fails(self.mpiexec(*steps), 137, "rank 2 on host1 was killed by signal 9")

    def test_a_dead_agent_or_relay_ends_the_job(self):
        for name, status, cause in [
            ("sluice-agent", 137, "host host1: the agent of ranks 1, 3 was killed by signal 9"),
            ("sluice-relay", 1, "host host1: ranks 1, 3 lost"),
        ]:
            job = self.start_ready(4, "-H", "host0,host1", *LINGER)
            self.hosts[1].shell(f"kill -9 {self.find(self.hosts[1], name)[0]}")
            self.assert_fails(self.finish(job), status, cause)
            self.assert_nothing_is_left()

    def test_nothing_outlives_mpiexec(self):
        self.start_ready(2, "-H", "host1,host2", *LINGER).kill()
        self.assert_nothing_is_left()

    def test_both_sides_of_a_partition_end(self):
        job = self.start_ready(6, "-H", "host0,host1,host2", "-ppn", 2, *LINGER, env=IMPATIENT)
        self.addCleanup(self.cluster.heal)
        self.cluster.cut_off(self.hosts[2])
        self.assert_fails(self.finish(job), 1, "host host2: ranks 4 to 5 lost")
        self.assert_nothing_is_left()
        done = self.mpiexec("-H", "host2", "true", env=IMPATIENT)
        self.assert_fails(done, 1, "host host2: rank 0 not started")

    def test_a_job_can_survive_a_lost_host(self):
        cases = [BUILD / "tests/bin/fault_cases", "survivors_go_on_without_a_silent_host"]
        job = self.start_ready(4, "--survive", "-H", "host0:2,host2:2", *cases, env=IMPATIENT)
        self.addCleanup(self.cluster.heal)
        self.cluster.cut_off(self.hosts[2])
        done = self.finish(job)
        self.assert_fails(done, 0, "ranks 2 to 3 lost")
        expected = [f"rank {rank} has finished with 2" for rank in range(2)]
        self.assertEqual(sorted(done.stdout.splitlines()), expected)
        self.assert_nothing_is_left()

    def test_a_slow_reader_and_busy_ranks_are_no_lost_host(self):
        script = "echo ready; timeout 3.5 sh -c 'while :; do :; done' & yes | head -n 8000000; wait"
        job = self.start_ready(1, "-H", "host1", "sh", "-c", script, env=IMPATIENT)
        time.sleep(3.5)
        self.assertEqual((len(job.stdout.read()), job.stderr.read(), job.wait()), (16000000, "", 0))

    def test_signals_arrive_and_a_stopped_job_is_not_lost(self):
        job = self.start_ready(1, "-H", "host1", ACTOR, "signals", env=IMPATIENT)
        job.send_signal(signal.SIGTSTP)
        self.wait_until(lambda: state(job.pid) == "T")
        time.sleep(3.5)
        job.send_signal(signal.SIGCONT)
        for number in [signal.SIGTSTP, signal.SIGCONT]:
            self.assertEqual(job.stdout.readline(), f"signal {number:d}\n")
        job.send_signal(signal.SIGINT)
        self.assertEqual(job.stdout.readline(), f"signal {signal.SIGINT:d}\n")
        job.send_signal(signal.SIGUSR2)
        self.assert_prints(self.finish(job), [])


class InAnAllocation(OnHosts):
    """There is no sshd here."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.cluster.start_slurm()

    def command(self, words):
        return ["salloc", "--quiet", "--nodes=3", "--ntasks=5", MPIEXEC, *words]

    def test_its_tasks_are_the_default_ranks(self):
        done = self.mpiexec(*WHERE, env={"SLURM_LABELIO": "1", "SLURM_GPUS": "6"})
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        hosts = [line.split()[1] for line in sorted(done.stdout.splitlines())]
        self.assertEqual((len(hosts), sorted(hosts)), (5, hosts))
        self.assertEqual(set(hosts), set(self.cluster.names))

    def test_ranks_share_a_store_and_learn_their_hosts(self):
        done = self.mpiexec("-ppn", 2, ACTOR, "init", "exchange", "hosts", "finalize")
        self.assert_prints(done, 6 * ["hosts 0 0 1 1 2 2"])

    def test_everything_arrives_exactly(self):
        self.check_that_everything_arrives_exactly("-H", "host1")

    def test_any_bytes_go_in_and_out(self):
        self.check_that_any_bytes_go_in_and_out("-H", "host1")

    def test_a_host_outside_it_is_named(self):
        self.assert_fails(self.mpiexec("-H", "host9", "true"), 1, "host9: rank 0 not started: srun")

    def test_with_a_partition_both_sides_end(self):
        job = self.start_ready(3, "-ppn", 1, *LINGER, env=IMPATIENT, stderr=subprocess.STDOUT)
        self.addCleanup(self.cluster.heal)
        self.cluster.cut_off(self.hosts[2])
        self.assertIn("host host2: rank 2 lost", job.stdout.readline())
        self.assert_nothing_is_left()


if __name__ == "__main__":
    unittest.main()
