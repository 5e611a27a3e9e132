"""How jobs end: exit statuses, blame, signals, and that nothing is left."""

import os
import signal
import time
import unittest

from launching import ACTOR, FOR_EVER, MPIEXEC, LaunchTest, mpiexec, process_status, run, state

WAITER = [ACTOR, "init", "barrier", FOR_EVER]

# Starts a daemon, runs its arguments and lingers.
WRAPPER = '#!/bin/sh\n(setsid sleep 100 & echo "daemon $!")\n"$@"\nsleep 100\n'


def parent(pid):
    return int(process_status(pid)["PPid"])


class Blame(LaunchTest):
    def test_the_failing_rank_and_no_other_is_named(self):
        for steps, status, cause in [
            (["exit=3"], 3, "rank 2 exited with status 3"),
            (["init", "exit=4"], 4, "rank 2 exited with status 4 without calling MPI_Finalize"),
            (["init"], 1, "rank 2 exited with status 0 without calling MPI_Finalize"),
            ([], 1, "rank 2 exited without calling MPI_Init"),
            (["sleep=100"], 1, "rank 2 exited without calling MPI_Init"),
            (["init", "raise=9"], 137, "rank 2 was killed by signal 9 (Killed)"),
            (["init", "abort=42"], 42, "rank 2 aborted the job with code 42"),
            (["init", "abort=256"], 1, "rank 2 aborted the job with code 256"),
            (["init", "abort=0"], 0, "rank 2 aborted the job with code 0"),
        ]:
            with self.subTest(steps):
                self.assert_fails(mpiexec("-n", 2, *WAITER, ":", ACTOR, *steps), status, cause)

    def test_a_failure_after_finalize_lets_the_others_finish(self):
        session = [ACTOR, "init", "barrier", "finalize"]
        done = mpiexec(*session, "exit=5", ":", *session, "sleep=400", "describe")
        self.assert_fails(done, 5, "rank 0 exited with status 5")
        self.assertIn("rank 1 of 2", done.stdout)

    def test_a_request_that_is_not_pmi(self):
        for request in ["echo hello", "printf %5000s x"]:
            done = mpiexec("-n", 1, "bash", "-c", f"{request} >&$PMI_FD; sleep 100")
            self.assert_fails(done, 1, "rank 0 sent a request that mpiexec does not serve")

    def test_timeout(self):
        self.assert_fails(mpiexec("--timeout", 1, "-n", 2, *WAITER), 124, "timed out after 1 s")

    def test_timeout_from_the_environment(self):
        self.assert_fails(mpiexec(*WAITER, env={"MPIEXEC_TIMEOUT": "1"}), 124, "after 1 s")


class Survivors(LaunchTest):
    def start_wrapped_job(self):
        wrapper = self.write("wrapper", WRAPPER)
        job = self.start("-n", 3, wrapper, ACTOR, "init", "pid", FOR_EVER, start_new_session=True)
        started = [job.stdout.readline().split() for _ in range(6)]
        pids = {"program": next(int(pid) for rank, pid in started if rank == "1")}
        pids["wrapper"] = parent(pids["program"])
        pids["agent"] = parent(pids["wrapper"])
        pids["front"], pids["group"] = job.pid, -job.pid
        programs = [int(pid) for name, pid in started if name != "daemon"]
        everyone = [pids["agent"], *(int(pid) for _, pid in started), *map(parent, programs)]
        return job, pids, everyone

    def test_nothing_survives_the_killing_of_any_process(self):
        for victim, status, cause in [
            ("program", 1, "the MPI program of rank 1 ended without calling MPI_Finalize"),
            ("wrapper", 137, "rank 1 was killed by signal 9"),
            ("agent", 137, "the agent of ranks 0 to 2 was killed by signal 9"),
            ("front", -9, ""),
            ("group", -9, ""),
        ]:
            with self.subTest(victim):
                job, pids, everyone = self.start_wrapped_job()
                os.kill(pids[victim], signal.SIGKILL)
                done = self.finish(job)
                self.assertEqual(done.returncode, status)
                self.assertIn(cause, done.stderr)
                self.wait_until(lambda pids=everyone: all(state(pid) == "Z" for pid in pids))

    def test_ranks_die_with_both_front_and_agent(self):
        job = self.start("-n", 1, ACTOR, "pid", FOR_EVER)
        rank = int(job.stdout.readline().split()[1])
        job.send_signal(signal.SIGSTOP)
        os.kill(parent(rank), signal.SIGKILL)
        job.kill()
        self.wait_until(lambda: state(rank) == "Z")

    def test_nothing_survives_a_job_that_went_well(self):
        done = mpiexec("-n", 1, "sh", "-c", "sleep 100 & echo $!")
        self.assertEqual((done.returncode, state(int(done.stdout))), (0, "Z"))

    def test_what_the_shell_started_in_a_group_of_its_own_is_spared(self):
        monitor = 'setsid sh -c "echo; exec sleep 100" 2>&-'
        script = f'read < <({monitor}); echo $!; exec "$0" -n 1 true'
        pid = int(run("bash", "-c", script, MPIEXEC).stdout)
        self.assertNotEqual(state(pid), "Z")
        os.kill(pid, signal.SIGKILL)

    def test_the_shells_own_filter_is_spared(self):
        script = 'exec "$0" -n 1 echo hello > >(sleep 0.3; cat)'
        self.assert_prints(run("bash", "-c", script, MPIEXEC), ["hello"])


class Signals(LaunchTest):
    def start_listeners(self):
        job = self.start("-n", 2, ACTOR, "signals", start_new_session=True)
        self.expect(job, "ready")
        return job

    def expect(self, job, line):
        self.assertEqual([job.stdout.readline(), job.stdout.readline()], 2 * [line + "\n"])

    def test_a_signal_to_the_group_reaches_each_rank_once(self):
        job = self.start_listeners()
        for number in [signal.SIGINT, signal.SIGUSR1, signal.SIGTERM, signal.SIGHUP]:
            os.killpg(job.pid, number)
            self.expect(job, f"signal {number:d}")
        job.send_signal(signal.SIGUSR2)
        self.assert_prints(self.finish(job), [])

    def test_a_second_interrupt_kills(self):
        job = self.start_listeners()
        job.send_signal(signal.SIGINT)
        self.expect(job, "signal 2")
        time.sleep(0.2)
        job.send_signal(signal.SIGINT)
        self.assert_fails(self.finish(job), 130, "the job was ended by signal 2")

    def test_no_rank_is_blamed_for_a_signal_from_outside(self):
        job = self.start("-n", 3, ACTOR, "pid", FOR_EVER)
        job.stdout.readline()
        job.terminate()
        self.assert_fails(self.finish(job), 143, "the job was ended by signal 15")

    def test_stopping_and_continuing(self):
        job = self.start("-n", 1, ACTOR, "pid", FOR_EVER)
        rank = int(job.stdout.readline().split()[1])
        job.send_signal(signal.SIGTSTP)
        self.wait_until(lambda: state(rank) == state(job.pid) == "T")
        job.send_signal(signal.SIGCONT)
        self.wait_until(lambda: state(rank) == "S")


if __name__ == "__main__":
    for inherited in [signal.SIGINT, signal.SIGHUP, signal.SIGTSTP]:
        signal.signal(inherited, signal.SIG_DFL)
    unittest.main()
