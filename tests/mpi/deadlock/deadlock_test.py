"""The report that each wrong program gets."""

import os
import re
import unittest
from pathlib import Path

from launching import BUILD, LaunchTest, mpiexec
from traces import needs_otf2

WRONG = BUILD / "tests/bin/deadlock_wrong"
QUICK = {"SLUICE_DEADLOCK_MS": "10"}
TRANSPORTS = ["shm", "tcp"]

# For each case of wrong.c, how many ranks are deadlocked, and what the report says.
DIAGNOSES = {
    "both_receive": [
        2,
        "rank 0 waits in MPI_Recv, for a message from rank 1 with tag 7 on",
        "rank 1 waits in MPI_Recv, for a message from rank 0 with tag 7 on",
        "the cycle: 0 -> 1 -> 0",
    ],
    "ring": [
        4,
        "ranks 0-3 wait in MPI_Recv, for a message from the previous rank with tag 0",
        "the cycle: 0 -> 3 -> 2 -> 1 -> 0",
    ],
    "from_itself": [1, "rank 3 waits in MPI_Recv, for a message from rank 3", "cycle: 3 -> 3"],
    "wildcards": [4, "ranks 0-3 wait in MPI_Recv, for a message from any rank with any tag"],
    "wrong_tag": [2, "rank 1 holds a message from rank 0 with tag 8: is the tag wrong?"],
    "wrong_comm": [2, "rank 3 holds a message from rank 2 with tag 7 on another communicator"],
    "wrong_source": [
        3,
        "rank 2 holds a message from rank 0 with tag 7: is the source wrong?",
        "the cycle: 0 -> 2 -> 1 -> 0",
    ],
    "both_send_synchronously": [
        2,
        "rank 0 waits in MPI_Ssend, for rank 1 to receive its message with tag 3",
    ],
    "both_probe": [2, "rank 1 waits in MPI_Probe, for a message from rank 0 with tag 4"],
    "shift_the_wrong_way": [
        4,
        "ranks 0-3 wait in MPI_Sendrecv, for a message from the next rank with tag 5",
        "rank 0 holds a message from rank 3 with tag 5: is the source wrong?",
    ],
    "wait_for_all": [2, "rank 0 waits in MPI_Waitall, for a message from rank 1", "and 1 more"],
    "wait_for_any": [3, "rank 2 waits in MPI_Waitany, for a message from rank 0", "one of 1 more"],
    "barrier_against_receive": [4, "rank 2 waits in MPI_Recv", "in MPI_Barrier, for rank 2 to"],
    "reduction_against_send": [2, "rank 1 waits in MPI_Ssend", "in MPI_Allreduce, for rank 1 to"],
    "communicators_out_of_order": [2, "rank 0 waits in MPI_Barrier", 'on "second"'],
    "disconnect_with_a_receive_pending": [
        2,
        "rank 0 waits in MPI_Comm_disconnect, for a message from rank 1 with tag 9",
    ],
    "flood_with_the_wrong_tag": [2, "rank 1 holds a message from rank 0 with tag 8: is the tag"],
    "nonblocking_collective": [4, "rank 3 waits in MPI_Recv", "in MPI_Wait, for rank 3 to take"],
    "split_without_all": [4, "rank 0 waits in MPI_Recv", "in MPI_Comm_split, for rank 0 to take"],
    "ranks_of_a_part": [2, "rank 2 waits in MPI_Recv, for a message from rank 3 (its rank 1)"],
    "locks_out_of_order": [2, "rank 0 waits in MPI_Win_lock, for the lock of rank 1"],
    "start_before_post": [2, "rank 1 waits in MPI_Win_start, for rank 0 to call MPI_Win_post"],
    "wait_before_complete": [2, "ranks 0-1 wait in MPI_Win_wait, for its origins to call"],
}


def line_of(file, text):
    lines = Path(__file__).with_name(file).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


class Diagnoses(LaunchTest):
    def test_each_wrong_program_gets_one_report_and_its_calls_fail(self):
        for transport in TRANSPORTS:
            settings = {**QUICK, "SLUICE_TRANSPORT": transport, "SLUICE_BUDGET": "64K"}
            done = mpiexec("-n", 4, WRONG, env=settings)
            self.assertEqual(done.returncode, 0, done.stderr)
            reports = done.stderr.split("sluice: deadlock: ")[1:]
            self.assertEqual(len(reports), len(DIAGNOSES), done.stderr)
            for case, (ranks, *phrases) in DIAGNOSES.items():
                with self.subTest(case, transport=transport):
                    (report,) = [report for report in reports if f' on "{case}"' in report]
                    for phrase in [f"{ranks} of 4 ranks can never go on", *phrases]:
                        self.assertIn(phrase, report)
            line = line_of("wrong.c", "return MPI_Recv(")
            self.assertIn(f"at wrong.c:{line} in receive\n", reports[0])


class Endings(LaunchTest):
    def report(self, case, ranks, *options, status=1, **env):
        done = mpiexec(*options, "-n", ranks, WRONG, case, "alone", env={**QUICK, **env})
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertEqual(done.stderr.count("sluice: deadlock: "), 1, done.stderr)
        return done.stderr

    def test_separate_cycles_share_a_report_and_one_rank_ends_the_job(self):
        report = self.report("pairs", 6, SLUICE_DEADLOCK_MS="300")
        self.assertIn(
            "ranks 0-5 wait in MPI_Recv, for a message from another rank (0 for 1, 1 for 0, ...) "
            "with tag 7 on MPI_COMM_WORLD",
            report,
        )
        self.assertEqual(
            re.findall(r"(?m)^sluice: rank (\d+): MPI_Recv: .*deadlock", report), ["0"]
        )

    def test_a_ring_spans_blocks_of_ranks(self):
        report = self.report("long_ring", 67)
        self.assertIn("ranks 0-66 wait in MPI_Recv, for a message from the previous rank", report)
        self.assertIn("61 -> 60 -> (59 more) -> 0", report)

    def test_a_computing_rank_0_does_not_hide_a_deadlock(self):
        self.assertIn("the cycle: 1 -> 2 -> 1", self.report("rank_0_computes", 3))

    def test_a_finalizing_rank_will_never_send(self):
        for transport in TRANSPORTS:
            report = self.report("sender_has_finalized", 2, SLUICE_TRANSPORT=transport)
            self.assertIn("rank 1 waits in MPI_Recv, for a message from rank 0", report)
            self.assertIn("rank 0 waits in MPI_Finalize, for the other ranks", report)

    @needs_otf2
    def test_a_trace_is_whole_after_a_deadlock_with_a_finalizing_rank(self):
        trace = self.folder / "trace"
        report = self.report("trace_outlives_a_deadlock", 2, "--trace", trace, status=0)
        self.assertIn("rank 0 waits in MPI_Finalize, for the other ranks", report)
        self.assertTrue((trace / "traces.otf2").exists())

    def test_a_cycle_that_may_be_revoked_is_no_proof_and_one_of_survivors_is(self):
        report = self.report("cycles_around_a_failure", 3, "--survive", status=0)
        self.assertIn("rank 0 waits in MPI_Recv, for a message from rank 1 with tag 8", report)

    def test_a_session_gives_up_a_freed_receive_that_nothing_matches(self):
        report = self.report("session_with_a_freed_receive", 2, status=0)
        self.assertIn("rank 0 waits in MPI_Session_finalize, for a message from rank 1", report)

    def test_a_wait_that_cannot_fail_ends_the_job(self):
        report = self.report("partition_never_ready", 2)
        self.assertIn("rank 1 waits in MPI_Wait, for the rest of a partitioned transfer", report)
        self.assertIn("so the job ends", report)

    def test_threads_that_all_wait_are_proof(self):
        report = self.report("all_threads_wait", 2, status=0)
        for tag in 7, 8:
            self.assertIn(f"for a message from rank 0 with tag {tag}", report)

    def test_an_open_port_is_no_proof(self):
        report = self.report("open_port", 4)
        self.assertIn("2 of 4 ranks", report)
        self.assertIn("the cycle: 2 -> 3 -> 2", report)

    def test_an_idle_thread_is_suspected_and_the_job_goes_on(self):
        env = {**os.environ, **QUICK, "SLUICE_SUSPECT_MS": "50"}
        job = self.start("-n", 2, WRONG, "idle_thread", "alone", env=env)
        self.assertIn("sluice: suspected deadlock: 2 of 2 ranks", job.stderr.readline())
        job.stdin.write("\n")
        self.assert_prints(self.finish(job), ["1 cases hold on 2 ranks"])


if __name__ == "__main__":
    unittest.main()
