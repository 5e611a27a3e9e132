"""What SLUICE_CHECK lists at a job's end, and what mpiexec --trace records."""

import re
import unittest
from collections import Counter

from launching import LaunchTest, mpiexec, run
from traces import SUBJECT, events, needs_otf2, printed

WORLD = 'Communicator: "MPI_COMM_WORLD"'
CHECK = {"SLUICE_CHECK": "1"}


class Leaks(LaunchTest):
    def test_each_leak_is_described(self):
        done = mpiexec("-n", 3, SUBJECT, "leak", env=CHECK)
        solver = "a communicator of size 3 named 'solver'"
        leaks = [
            "a request, still pending, for a receive of 4 bytes from rank 1 with tag 7 "
            f"on {solver}",
            f"a message, never received, of 8 bytes from rank 1 with tag 8 on {solver}",
            solver,
            "a group of size 3",
            *["a contiguous type of 12 bytes"] * 5,
            "2 more datatypes",
        ]
        self.assertEqual(done.stderr.splitlines(), [f"sluice: rank 0: leaked: {x}" for x in leaks])
        self.assertEqual(done.returncode, 0)

    def test_a_tidy_program_hears_nothing(self):
        self.assert_prints(mpiexec("-n", 3, SUBJECT, "tour", env=CHECK), [])


@needs_otf2
class Traces(LaunchTest):
    def record(self, scene, program=SUBJECT):
        done = mpiexec("--trace", "new/t", "-wdir", "/", "-n", 3, program, scene, cwd=self.folder)
        return done, self.folder / "new/t"

    def assert_has_in_order(self, trace, location, wanted):
        lines = (f"{event.kind} {event.text}" for event in trace if event.location == location)
        for pattern in wanted:
            self.assertTrue(any(re.match(pattern, line) for line in lines), pattern)

    def assert_is_consistent(self, trace):
        """Calls nest, messages pair up, and each request that begins also ends."""
        calls, sent, received, requests = {}, Counter(), Counter(), Counter()
        for event in trace:
            if event.kind == "ENTER":
                calls.setdefault(event.location, []).append(event.text)
            elif event.kind == "LEAVE":
                self.assertEqual(calls[event.location].pop(), event.text)
            if found := re.match(r"(Receiver|Sender): (\d), (.*Length: \d+)", event.text):
                peer = int(found[2])
                if found[1] == "Receiver":
                    sent[event.location, peer, found[3]] += 1
                else:
                    received[peer, event.location, found[3]] += 1
            if found := re.search(r"Request: (\d+)", event.text):
                requests[event.location, found[1]] += 1
        self.assertEqual(set(map(len, calls.values())), {0})
        self.assertEqual((sum(sent.values()), sent), (18, received))
        self.assertEqual(set(requests.values()), {2})

    def test_a_tour_in_each_abi(self):
        for abi in ["mpi", "mpi_abi"]:
            self.setUp()
            done, directory = self.record("tour", SUBJECT.with_name(f"subject_{abi}"))
            self.assert_prints(done, [])
            trace = events(self, directory)
            self.assert_is_consistent(trace)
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
