"""Jobs that fail or hang for real, their records, and what `sluice why` says of them."""

import json
import os
import re
import shutil
import signal
import socket
import struct
import subprocess
import unittest
from pathlib import Path

from cluster import Cluster
from launching import BUILD, MPIEXEC, LaunchTest, run
from sandbox import require, unavailable

HERE = Path(__file__).resolve().parent
SLUICE = BUILD / "bin/sluice"
MISHAP = BUILD / "tests/bin/mishap"
NOBODY = 65534
os.environ["ASAN_OPTIONS"] = "handle_segv=0:allocator_may_return_null=1"


def site(remark):
    lines = (HERE / "mishap.c").read_text().splitlines()
    return next(f"mishap.c:{i + 1}" for i, line in enumerate(lines) if f"/* {remark} */" in line)


AWAITS = "waiting in MPI_Recv, for a message from rank 0 with tag 7 on MPI_COMM_WORLD, at "
AWAITS += site("awaits")


class RecordTest(LaunchTest):
    """`self.run_there` runs a command where the job is."""

    run_there = staticmethod(run)

    def setUp(self):
        super().setUp()
        self.records = self.folder / "new/records"
        self.settings = {"SLUICE_RECORDS": str(self.records)}

    def why(self, *words):
        done = self.run_there(SLUICE, "why", *words, env=self.settings)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return done.stdout

    def await_rank_1(self, *subject):
        """Returns its process id, and the words about the job, once it has noted all its queues."""
        said = []

        def has_noted():
            done = self.run_there(SLUICE, "why", "--rank", 1, *subject, env=self.settings)
            said.append(done.stdout)
            return AWAITS in done.stdout and "tag 8" in done.stdout

        self.wait_until(has_noted)
        return int(re.search(r"Rank 1, process (\d+)", said[-1])[1]), said[-1]

    def assert_recorded(self, done, rank, operation, cause, text):
        (path,) = self.records.iterdir()
        self.assertNotEqual(done.returncode, 0)
        self.assertEqual(done.stderr.count(f"sluice why {path}\n"), 1, done.stderr)
        self.assertEqual(path.stat().st_mode & 0o777, 0o600)
        record = json.loads(path.read_text())
        failure = record["failure"]
        found = (failure["rank"], failure["operation"], failure["cause"])
        self.assertEqual(found, (rank, operation, cause), failure)
        self.assertIn(text, failure["text"])
        return record


class OnOneHost(RecordTest):
    def launch(self, mishap, *words, ranks=2, **settings):
        return run(MPIEXEC, "-n", ranks, *words, MISHAP, mishap, env=self.settings | settings)

    def start_waiting(self, ranks, *options, **settings):
        env = os.environ | self.settings | settings | {"TOKEN": "confidential"}
        job = self.start(*options, "-n", ranks, MISHAP, "--key=confidential", "wait", env=env)
        return job, *self.await_rank_1(job.pid)

    def test_a_killed_rank(self):
        job, pid, _ = self.start_waiting(2, SLUICE_TRANSPORT="tcp", SLUICE_BUDGET="1M")
        os.kill(pid, signal.SIGKILL)
        job.wait()
        record = self.assert_recorded(self.finish(job), 1, "MPI_Recv", "killed", "signal 9")
        victim = record["ranks"][1]
        queues = {
            name: [(item["peer"], item["tag"], item["bytes"]) for item in queue["listed"]]
            for name, queue in victim["queues"].items()
        }
        posted = [(0, 7, 0), ("any", 5, 0)]
        self.assertEqual(queues, {"receives": posted, "kept": [(0, 8, 13)], "sends": [(0, 6, 0)]})
        (credit,) = victim["credits"]["listed"]
        self.assertEqual((credit["held_envelopes"], credit["held_bytes"]), (1, 13))
        connection = {"peer": 0, "state": "open", "unsent_bytes": 0}
        self.assertEqual(victim["connections"]["listed"], [connection])
        events = [event["event"] for event in victim["events"]]
        self.assertCountEqual(events, ["started", "connected", "message_offered"])
        self.assertEqual(victim["settings"]["SLUICE_BUDGET"], "1M")
        self.assertNotRegex(json.dumps(record), "confidential|[0-9a-f]{32}")
        said = self.why(self.records)
        self.assertIn(f"in MPI_Recv at {site('awaits')}:\n  it was killed by signal 9", said)
        self.assertIn(f"rank 1: dead; last seen {AWAITS}", said)

    def test_a_crash(self):
        record = self.assert_recorded(self.launch("crash"), 0, "MPI_Send", "crash", "signal 11")
        self.assertEqual(record["failure"]["site"], site("crash"))

    def test_a_crash_outside_mpi_after_a_fork(self):
        record = self.assert_recorded(self.launch("fork"), 0, None, "crash", "signal 6")
        self.assertEqual(record["failure"]["site"], site("last call"))

    def test_a_corrupt_frame(self):
        done = self.launch("garble", SLUICE_TRANSPORT="tcp")
        record = self.assert_recorded(done, 1, "MPI_Recv", "corrupt_frame", "a corrupt frame")
        self.assertEqual(record["failure"]["peer"], 0)

    def test_a_hard_memory_limit(self):
        text = "cannot allocate 8388608 bytes, under a limit of"
        self.assert_recorded(self.launch("starve"), 1, "MPI_Recv", "out_of_memory", text)

    def test_a_hard_limit_on_the_budget(self):
        done = self.launch("starve", SLUICE_BUDGET="64K", SLUICE_BUDGET_LIMIT="4M")
        record = self.assert_recorded(done, 1, "MPI_Recv", "out_of_memory", "BUDGET_LIMIT=4M")
        self.assertEqual(record["failure"]["peer"], 0)

    def test_a_deadlock_is_recorded_if_the_job_then_fails(self):
        env = self.settings | {"SLUICE_DEADLOCK_MS": "50"}
        self.assertEqual(run(MPIEXEC, "-n", 2, MISHAP, "deadlock", env=env).returncode, 0)
        self.assertFalse(self.records.exists())
        done = run(MPIEXEC, "-n", 2, MISHAP, "and fail", "deadlock", env=env)
        record = self.assert_recorded(done, 1, "MPI_Recv", "deadlock", "would wait for ever")
        self.assertEqual(record["failure"]["site"], site("ring"))

    def test_a_death_that_is_survived_for_a_while_comes_first(self):
        job, pid, _ = self.start_waiting(2, "--survive")
        os.kill(pid, signal.SIGKILL)
        self.wait_until(lambda: "rank 1: dead" in self.why(job.pid))
        print(file=job.stdin, flush=True)
        self.assert_recorded(self.finish(job), 1, "MPI_Recv", "killed", "signal 9")
        said = self.why(self.records, "--rank=0")
        self.assertIn("In the end mpiexec said: rank 0 aborted the job", said)
        self.assertIn("rank_failed, peer 1", said)

    def test_a_fatal_error(self):
        self.assert_recorded(self.launch("misuse"), 0, "MPI_Send", "error", "99")

    def test_an_exit_behind_a_wrapper(self):
        # A slow wrapper's status would come after the other rank's diagnosis.
        done = self.launch("exit", "sh", "-c", '"$0" "$1"; exit $?', SLUICE_DEADLOCK_MS="0")
        self.assert_recorded(done, 0, None, "exit", "status 3 without calling MPI_Finalize")

    def test_a_job_that_is_told_to_end_shows_what_it_waited_for(self):
        job, _, _ = self.start_waiting(2)
        job.terminate()
        job.wait()
        self.assert_recorded(self.finish(job), None, None, "signal", "signal 15")
        self.assertIn(AWAITS, self.why(self.records))

    def test_a_live_job_is_explained_and_then_succeeds_without_a_trace(self):
        home = {"HOME": str(self.folder), "XDG_STATE_HOME": "", "SLUICE_RECORDS": "auto"}
        job, pid, _ = self.start_waiting(5, **home)
        outside = f"rank 0: outside MPI, after the call at {site('last call')}\n"
        self.wait_until(lambda: outside in self.why(job.pid))
        self.wait_until(lambda: "ranks 2-4: waiting in MPI_Barrier" in self.why(job.pid))
        os.kill(pid, signal.SIGSTOP)
        self.wait_until(lambda: f"rank 1: stopped; {AWAITS}" in self.why(job.pid))
        os.kill(pid, signal.SIGCONT)
        print(file=job.stdin, flush=True)
        self.assert_prints(self.finish(job), [])
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_another_user_gets_no_answer_and_ctrl_c_is_no_failure(self):
        if os.geteuid() != 0:
            unavailable("being another user takes root's privileges")
        job, _, _ = self.start_waiting(2)
        header = (HERE / "../../src/launch/link.h").read_text()
        ask = re.findall(r"^    (SL_\w+)", header, re.MULTILINE).index("SL_ASK")
        for user in [0, NOBODY]:
            with socket.socket(socket.AF_UNIX) as caller:
                os.seteuid(user)
                try:
                    caller.connect(f"\0sluice-job-0-{job.pid}")
                finally:
                    os.seteuid(0)
                try:
                    caller.send(struct.pack("4i", ask, 0, 0, 0))
                    answer = caller.recv(1)
                except ConnectionError:
                    answer = b""
                self.assertEqual(len(answer), user == 0)
        job.send_signal(signal.SIGINT)
        job.wait()
        self.assert_fails(self.finish(job), 130, "signal 2")
        self.assertFalse(self.records.exists())

    def test_a_folder_that_cannot_be_written_is_named(self):
        blocked = self.write("file", "kept") / "records"
        done = self.launch("abort", ranks=1, SLUICE_RECORDS=str(blocked))
        self.assertEqual(done.returncode, 3)
        self.assertIn(f"not recorded: cannot make the folder {blocked}: Not a dir", done.stderr)

    def test_wrong_words_and_files_are_refused(self):
        sample = HERE / "version_1.json"
        newer = self.write("newer", sample.read_text().replace('"version": 1', '"version": 2'))
        for words, status, cause in [
            ([newer], 1, "has version 2, and this Sluice reads up to 1"),
            ([self.write("cut", sample.read_text()[:300])], 1, "damaged at line"),
            ([self.folder], 1, "holds no failure record"),
            ([self.folder / "absent"], 1, "No such file"),
            ([sample, "--rank=4"], 2, "last rank is 3"),
            ([sample, "--rank"], 2, "--rank takes a rank"),
            ([sample, sample], 2, "does not take"),
        ]:
            self.assert_fails(run(SLUICE, "why", *words), status, cause)

    def test_a_record_of_version_1_is_read_whole(self):
        self.assertEqual(self.why(HERE / "version_1.json"), (HERE / "version_1.txt").read_text())

    def test_a_record_is_read_as_an_editor_saves_it_and_beside_what_is_none(self):
        saved = self.folder / f"failure-{1:016x}.json"
        saved.write_text((HERE / "version_1.json").read_text(), "utf-8-sig", newline="\r\n")
        os.utime(saved, (1, 1))
        os.mkfifo(self.folder / f"failure-{2:016x}.json")
        self.assertIn((HERE / "version_1.txt").read_text(), self.why(self.folder))

    def test_a_record_cannot_steer_the_terminal(self):
        sample = (HERE / "version_1.json").read_text()
        hostile = self.write("hostile", sample.replace("node7", r"\u001b[2J\u009b2J\u00e9"))
        self.assertIn("rank 1 on ?[2J?2J\u00e9, in", self.why(hostile))


class OnHosts(RecordTest):
    """The jobs are the only ones in their cluster, so `sluice why` needs no argument."""

    @classmethod
    def setUpClass(cls):
        cls.cluster = Cluster(2, links=2, families=[4])
        cls.addClassCleanup(cls.cluster.close)
        cls.cluster.start_ssh()
        cls.far, cls.near = cls.cluster.hosts
        cls.run_there = staticmethod(cls.near.run)

    def start_waiting(self, *launcher, **settings):
        settings |= self.settings
        job = self.near.start(*launcher, MISHAP, "wait", env=settings, stdin=subprocess.PIPE)
        self.addCleanup(job.kill)
        return job, self.await_rank_1()[0]

    def outcome(self, job):
        job.wait()
        return self.finish(job)

    def cut(self, link):
        hasty = {"SLUICE_PEER_TIMEOUT": "3", "SLUICE_INTERFACES": "eth1"}
        job, _ = self.start_waiting(MPIEXEC, "-H", "host0,host1", **hasty)
        self.addCleanup(self.cluster.heal)
        self.cluster.cut_off(self.far, link=link)
        return self.outcome(job)

    def test_a_cut_link_between_ranks(self):
        record = self.assert_recorded(self.cut(1), 1, "MPI_Recv", "lost_peer", "does not answer")
        self.assertEqual(record["failure"]["peer"], 0)
        self.assertEqual([rank["host"] for rank in record["ranks"]], ["host0", "host1"])

    def test_a_cut_link_to_the_launcher(self):
        self.assert_recorded(self.cut(0), 1, "MPI_Recv", "lost_peer", "host")
        said = self.why(self.records)
        self.assertRegex(said, "it lost rank 0: .*(has stopped answering|has lost its host too)")
        self.assertIn("rank 0: not heard from", said)

    def kill_on_far_host(self, memory_kills):
        """The kernel's count of kills for memory is 5 when the job starts."""
        count = "echo oom_kill {} | tee memory.events >memory/memory.oom_control"
        self.far.shell(
            f"""mount -t tmpfs groups /sys/fs/cgroup; cd /sys/fs/cgroup; mkdir memory
                echo 1073741824 | tee memory.max >memory/memory.limit_in_bytes
                {count.format(5)}"""
        )
        job, pid = self.start_waiting(MPIEXEC, "-H", "host1,host0")
        self.far.shell(f"cd /sys/fs/cgroup; {count.format(memory_kills)}; kill -9 {pid}")
        return self.outcome(job)

    def test_a_kill_for_memory_on_another_host(self):
        done = self.kill_on_far_host(memory_kills=6)
        self.assert_recorded(done, 1, "MPI_Recv", "out_of_memory", "limit is 1G")
        self.assertIn("rank 1 on host0, in MPI_Recv", self.why(self.records))

    def test_a_kill_for_memory_before_the_job_is_not_blamed(self):
        done = self.kill_on_far_host(memory_kills=5)
        self.assert_recorded(done, 1, "MPI_Recv", "killed", "signal 9")

    def test_under_another_launcher_a_kept_rank_is_killed(self):
        require("mpiexec.hydra")
        job, pid = self.start_waiting("mpiexec.hydra", "-n", 2, SLUICE, "run", "--record")
        self.near.shell(f"kill -9 {pid}")
        record = self.assert_recorded(self.outcome(job), 1, "MPI_Recv", "killed", "signal 9")
        self.assertEqual(len(record["ranks"]), 2)

    def test_under_another_launcher_many_aborts_leave_one_record(self):
        require("mpiexec.hydra")
        done = self.near.run("mpiexec.hydra", "-n", 4, MISHAP, "abort", env=self.settings)
        self.assertEqual(done.returncode, 3)
        self.wait_until(lambda: all(path.stat().st_size for path in self.records.iterdir()))
        (path,) = self.records.iterdir()
        self.assertIn("the program called MPI_Abort with code 3", self.why(path))

    def test_with_no_launcher_and_no_setting_only_the_newest_records_are_kept(self):
        kept = self.folder / ".local/state/sluice"
        kept.mkdir(parents=True)
        for number in range(100):
            old = shutil.copy(HERE / "version_1.json", kept / f"failure-{number:016x}.json")
            os.utime(old, (number, number))
        (kept / "notes.json").touch()
        self.settings = {"HOME": str(self.folder), "XDG_STATE_HOME": "", "SLUICE_RECORDS": ""}
        self.assertEqual(self.near.run(MISHAP, "abort", env=self.settings).returncode, 3)
        self.assertEqual(len(list(kept.iterdir())), 101)
        self.assertFalse((kept / f"failure-{0:016x}.json").exists())
        self.wait_until(lambda: "MPI_Abort with code 3" in self.why())


if __name__ == "__main__":
    unittest.main()
