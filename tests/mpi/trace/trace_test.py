"""What mpiexec --trace records, as otf2-print reads it."""

import re
import unittest
from collections import Counter

from launching import LaunchTest, mpiexec, run
from traces import SUBJECT, events, needs_otf2, printed

WORLD = 'Communicator: "MPI_COMM_WORLD"'
REPLAYED = SUBJECT.with_name("replayed")


@needs_otf2
class Traces(LaunchTest):
    def record(self, scene, program=SUBJECT):
        done = mpiexec("--trace", "new/t", "-wdir", "/", "-n", 3, program, scene, cwd=self.folder)
        return done, self.folder / "new/t"

    def assert_has_in_order(self, trace, location, wanted):
        lines = (f"{event.kind} {event.text}" for event in trace if event.location == location)
        for pattern in wanted:
            self.assertTrue(any(re.match(pattern, line) for line in lines), pattern)

    def assert_is_consistent(self, trace, message_count):
        """Calls nest, messages pair up, and each request that begins also ends."""
        calls, sent, received, requests = {}, Counter(), Counter(), Counter()
        for event in trace:
            if event.kind == "ENTER":
                calls.setdefault(event.location, []).append(event.text)
            elif event.kind == "LEAVE":
                self.assertEqual(calls[event.location].pop(), event.text)
            rank = event.location & 0xFFFFFFFF
            if found := re.match(r"(Receiver|Sender): (\d), (.*Length: \d+)", event.text):
                peer = int(found[2])
                if found[1] == "Receiver":
                    sent[rank, peer, found[3]] += 1
                else:
                    received[peer, rank, found[3]] += 1
            if found := re.search(r"Request: (\d+)", event.text):
                requests[rank, found[1]] += 1
        self.assertEqual(set(map(len, calls.values())), {0})
        self.assertEqual((sum(sent.values()), sent), (message_count, received))
        self.assertEqual(set(requests.values()), {2})

    def test_a_tour_in_each_abi(self):
        for abi in ["mpi", "mpi_abi"]:
            self.setUp()
            done, directory = self.record("tour", SUBJECT.with_name(f"subject_{abi}"))
            self.assert_prints(done, [])
            trace = events(self, directory)
            self.assert_is_consistent(trace, 18)
            self.assert_has_in_order(trace, 2, TOUR_OF_RANK_2)
            self.assert_has_in_order(trace, 1 << 32, ['ENTER Region: "MPI_Wtime"'] * 3)
        definitions = printed(self, directory, "-G")
        self.assertEqual(definitions.count("\nLOCATION "), 6)
        self.assertRegex(definitions, r"COMM_GROUP.* 2 Members: 2, 0\n")

    def test_a_long_trace_is_written_as_it_grows(self):
        done, directory = self.record("babble")
        self.assert_prints(done, [])
        self.assertRegex(printed(self, directory, "-G"), r"\nLOCATION +1 .*# Events: 5000\d\d")
        printed(self, directory, "--silent")

    def test_the_setting_needs_no_launcher(self):
        self.assert_prints(run(SUBJECT, env={"SLUICE_TRACE": "t"}, cwd=self.folder), [])
        calls = [event.text for event in events(self, self.folder / "t") if event.kind == "ENTER"]
        names = ["Init_thread", "Comm_rank", "Finalize"]
        self.assertEqual(calls, [f'Region: "MPI_{name}"' for name in names])

    def test_rank_0_decides_whether_and_where(self):
        def job(first, others):
            words = ["-n", 1, "-env", "SLUICE_TRACE", first, SUBJECT, ":"]
            words += ["-n", 2, "-env", "SLUICE_TRACE", others, "-wdir", self.folder / "b", SUBJECT]
            self.assert_prints(mpiexec(*words, cwd=self.folder), [])

        (self.folder / "b").mkdir()
        job("off", "unwanted")
        for name, others in [("t", "t"), ("u", "off")]:
            job(name, others)
            self.assertEqual({e.location for e in events(self, self.folder / name)}, {0, 1, 2})
        self.assertEqual(list((self.folder / "b").iterdir()), [])

    def test_a_replay_finds_modes_and_uneven_blocks(self):
        done, directory = self.record("uneven", REPLAYED)
        self.assert_prints(done, [])
        trace = events(self, directory)
        self.assert_has_in_order(trace, 1, UNEVEN_OF_RANK_1)
        ties = [e.text for e in trace if e.location == 1 and "persistent request" in e.text]
        self.assertEqual(ties, [ties[0], ties[1], ties[1], ties[0]])
        self.assertNotEqual(ties[0], ties[1])

    def test_threads_that_share_requests_lose_no_event(self):
        done, directory = self.record("threads", REPLAYED)
        self.assert_prints(done, [])
        self.assert_is_consistent(events(self, directory), 3 * 4 * 50)

    def test_a_deadlock_with_a_finalizing_rank_is_named(self):
        words = ["--trace", self.folder, "-n", 3, REPLAYED, "stuck"]
        done = mpiexec(*words, env={"SLUICE_DEADLOCK_MS": "50"})
        self.assertRegex(done.stderr, "(?s)deadlock.*MPI_Finalize")
        self.assertNotRegex(done.stderr, "abi_twin|_bindings")

    def test_a_lost_rank_costs_only_the_trace(self):
        done = mpiexec("--survive", "--trace", self.folder, "-n", 3, REPLAYED, "loss")
        self.assertIn("the trace is incomplete", done.stderr)
        self.assertEqual(done.returncode, 0)

    def test_nothing_is_overwritten(self):
        for name in ["traces.otf2", "traces.def", "traces"]:
            self.setUp()
            kept = self.write(f"t/{name}", "mine")
            done = mpiexec("--trace", kept.parent, "-n", 2, SUBJECT)
            self.assertIn(f"'{kept}' exists", done.stderr)
            self.assertEqual(done.returncode, 1)
            self.assertEqual([path.read_text() for path in kept.parent.iterdir()], ["mine"])
        self.assertIn("Not a directory", mpiexec("--trace", kept, "-n", 1, SUBJECT).stderr)

    def test_a_full_disk_costs_only_the_trace(self):
        done, directory = self.record("fill_disk")
        self.assertIn("rank 1: cannot write the trace: File is too large", done.stderr)
        self.assertIn("the trace is incomplete", done.stderr)
        self.assertEqual(done.returncode, 0)
        self.assertFalse((directory / "traces.otf2").exists())


UNEVEN_OF_RANK_1 = [
    'ENTER Region: "MPI_Ssend_init"',
    'PARAMETER_UINT64 Parameter: "persistent request"',
    'LEAVE Region: "MPI_Ssend_init"',
    "MPI_COLLECTIVE_END Operation: GATHERV.* Root: 2, Sent: 2, Received: 0",
    "MPI_COLLECTIVE_END Operation: SCATTERV.* Root: 2, Sent: 0, Received: 2",
    "MPI_COLLECTIVE_END Operation: ALLGATHERV.* Sent: 6, Received: 7",
    "MPI_COLLECTIVE_END Operation: REDUCE_SCATTER.* Sent: 7, Received: 6",
]
TOUR_OF_RANK_2 = [
    'ENTER Region: "MPI_Init_thread"',
    f"MPI_SEND Receiver: 0, {WORLD}, Tag: 1, Length: 4",
    f"MPI_RECV Sender: 1, {WORLD}, Tag: 1, Length: 4",
    'ENTER Region: "MPI_Isend_c"',
    f"MPI_IRECV Sender: 1, {WORLD}, Tag: 3, Length: 12",
    'ENTER Region: "MPI_Issend"',
    f"MPI_RECV Sender: 1, {WORLD}, Tag: 5, Length: 20",
    "MPI_REQUEST_CANCELLED",
    f"MPI_COLLECTIVE_END Operation: BCAST, {WORLD}, Root: 2, Sent: 60, Received: 20",
    'PARAMETER_UINT64 Parameter: "peer", Value: 2',
    'PARAMETER_UINT64 Parameter: "bytes to peer", Value: 8',
    "MPI_COLLECTIVE_END Operation: ALLTOALLV.* Sent: 12, Received: 24",
    f"MPI_COLLECTIVE_END Operation: CREATE_HANDLE, {WORLD}",
    'NON_BLOCKING_COLLECTIVE_COMPLETE Operation: REDUCE, Communicator: "pair", Root: 0, Sent: 12',
    "NON_BLOCKING_COLLECTIVE_COMPLETE Operation: BARRIER",
    "MPI_COLLECTIVE_END Operation: BCAST.* Root: SELF, Sent: 4",
    "RMA_WIN_CREATE",
    "RMA_PUT .* Remote: 0, Bytes: 24",
    "RMA_OP_COMPLETE_NON_BLOCKING",
    "RMA_COLLECTIVE_END Operation: BARRIER",
    "RMA_ACQUIRE_LOCK .* Remote: 0.* SHARED",
    "RMA_GET .* Remote: 0, Bytes: 8",
    "RMA_ATOMIC .* FETCH_AND_ACCUMULATE, Sent: 4, Received: 4",
    "RMA_RELEASE_LOCK",
    *["RMA_GROUP_SYNC"] * 4,
    "RMA_WIN_DESTROY",
    'LEAVE Region: "MPI_Finalize"',
]

if __name__ == "__main__":
    unittest.main()
