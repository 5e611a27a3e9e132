"""What SLUICE_CHECK lists at a job's end."""

import unittest

from launching import LaunchTest, mpiexec
from traces import SUBJECT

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


if __name__ == "__main__":
    unittest.main()
