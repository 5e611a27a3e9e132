"""The PMI client: alone, under mpiexec, under Hydra, and under launchers that it must refuse."""

import shlex
import shutil
import socket
import sys
import unittest

from launching import ACTOR, LaunchTest, mpiexec, run

SESSION = [ACTOR, "init", "exchange", "miss", "describe", "finalize"]
ALONE = "rank 0 of 1, program 0, 1 host"
THREE = [f"rank {rank} of 3, program {rank // 2}, 1 host" for rank in range(3)]
HYDRA = shutil.which("mpiexec.hydra")


class Boot(LaunchTest):
    def test_without_a_launcher_the_job_has_one_rank(self):
        self.assert_prints(run(*SESSION), [ALONE])

    def test_under_mpiexec(self):
        self.assert_prints(mpiexec("-n", 2, *SESSION, ":", "-n", 1, *SESSION), THREE)

    @unittest.skipUnless(HYDRA, "MPICH is not installed")
    def test_under_hydra(self):
        hydra = [HYDRA, "-launcher", "fork"]
        self.assert_prints(run(*hydra, "-n", 2, *SESSION, ":", "-n", 1, *SESSION), THREE)

    def test_a_script_may_run_programs_in_turn(self):
        script = shlex.join([ACTOR, "init", "describe", "barrier", "finalize"])
        done = mpiexec("-n", 2, "sh", "-c", f"{script} && {script}")
        self.assert_prints(done, 2 * [f"rank {rank} of 2, program 0, 1 host" for rank in (0, 1)])

    def test_what_a_rank_starts_is_a_job_of_its_own(self):
        steps = ["init", f"system={shlex.join(SESSION)}", "exchange", "finalize"]
        done = mpiexec("-n", 2, ACTOR, *steps, env={"SLURM_STEP_NUM_TASKS": "2"})
        self.assert_prints(done, [ALONE, ALONE])

    def test_what_a_rank_starts_inherits_no_socket(self):
        done = mpiexec("-n", 1, ACTOR, "init", "system=ls -l /proc/self/fd", "finalize")
        self.assertIn("pipe:", done.stdout)
        self.assertNotIn("socket:", done.stdout)

    def test_a_wrapper_that_closes_the_socket_is_named(self):
        wrapper = "import subprocess, sys; sys.exit(subprocess.call(sys.argv[1:]))"
        done = mpiexec("-n", 1, sys.executable, "-c", wrapper, *SESSION)
        self.assertEqual((done.returncode, done.stdout), (1, ""))
        self.assertIn("a wrapper must leave it open", done.stderr)

    def test_a_foreign_launcher_is_refused(self):
        for name, value in [
            ("PMIX_RANK", "0"),
            ("OMPI_COMM_WORLD_SIZE", "2"),
            ("SLURM_STEP_NUM_TASKS", "4"),
            ("PMI_SIZE", "2"),
            ("PMI_PORT", "unused"),
        ]:
            with self.subTest(name):
                self.assert_fails(run(*SESSION, env={name: value}), 1, f"({name}={value})")

    def test_a_pmix_launcher_that_does_not_answer_is_named(self):
        done = run(*SESSION, env={"PMIX_NAMESPACE": "gone", "PMIX_RANK": "0"})
        self.assertEqual((done.returncode, done.stdout), (1, ""))
        self.assertRegex(done.stderr, "sluice: .*launcher.* PMIx")

    def test_a_launcher_that_a_rank_starts_is_not_taken_for_the_first(self):
        step = f"system=SLURM_STEP_ID=new SLURM_STEP_NUM_TASKS=2 {ACTOR} init"
        done = mpiexec("-n", 1, ACTOR, "init", step, "finalize")
        self.assertIn("(SLURM_STEP_NUM_TASKS=2)", done.stderr)

    def test_one_task_or_a_batch_script_is_no_foreign_job(self):
        for env in [{"SLURM_NTASKS": "4"}, {"PMIX_RANK": "0", "OMPI_COMM_WORLD_SIZE": "1"}]:
            self.assert_prints(run(*SESSION, env=env), [ALONE])

    def test_a_place_outside_the_job_is_refused(self):
        env = {"PMI_FD": "0", "PMI_RANK": "2", "PMI_SIZE": "2"}
        self.assert_fails(run(*SESSION, env=env), 1, "do not describe a rank")

    def assert_hosts(self, replies, hosts):
        """Rank 0 of 4 finds these hosts, if its launcher gives these replies in turn."""
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with ours, theirs:
            for reply in replies:
                ours.send(f"cmd={reply}\n".encode())
            env = {"PMI_FD": str(theirs.fileno()), "PMI_RANK": "0", "PMI_SIZE": "4"}
            done = run(ACTOR, "init", "hosts", env=env, pass_fds=[theirs.fileno()])
        self.assert_prints(done, [f"hosts {hosts}"])

    def test_hosts_come_from_the_mapping_or_else_from_their_names(self):
        opening = ["response_to_init", "appnum", "universe_size", "my_kvsname kvsname=job"]
        names = ["put_result", "barrier_out", *(f"get_result value={name}" for name in "baac")]
        self.assert_hosts([*opening, "get_result value=(vector,(3,1,1),(0,1,2))"], "0 1 1 0")
        self.assert_hosts([*opening, "get_result value=(matrix)", *names], "0 1 1 2")
        self.assert_hosts([*opening, "get_result rc=-1", *names], "0 1 1 2")

    def test_a_long_mapping_comes_in_pieces(self):
        results = ["rc=-1", "value=(vector,(0,1", "value=,1),(1,1,3))", "rc=-1"]
        replies = [f"get_result {result}" for result in results]
        self.assert_hosts(["response_to_init sluice_hosts=2 kvsname=job", *replies], "0 1 1 1")

    def test_a_broken_launcher_is_named(self):
        for reply, cause in [
            (b"", "the launcher has gone"),
            (b"hello\n", "not PMI-1"),
            (b"x" * 5000, "not PMI-1"),
            (b"cmd=response_to_init rc=-1\n", "refused 'cmd=init"),
        ]:
            ours, theirs = socket.socketpair()
            with self.subTest(cause), ours, theirs:
                ours.sendall(reply)
                ours.shutdown(socket.SHUT_WR)
                env = {"PMI_FD": str(theirs.fileno()), "PMI_RANK": "0", "PMI_SIZE": "1"}
                self.assert_fails(run(*SESSION, env=env, pass_fds=[theirs.fileno()]), 1, cause)


if __name__ == "__main__":
    unittest.main()
