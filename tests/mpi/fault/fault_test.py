"""Jobs that lose ranks. For more moments: --seeds N [--first N] [--transports shm tcp udp]."""

import argparse
import random
import re
import sys
import unittest

from launching import BUILD, LaunchTest, mpiexec

CASES = BUILD / "tests/bin/fault_cases"
RANKS = 6
options = argparse.Namespace(seeds=2, first=1, transports=["shm", "tcp", "udp"])


class Faults(LaunchTest):
    def survive(self, case, victims, ranks=RANKS, program=CASES, **env):
        """The victims die, and all the others finish alike."""
        done = mpiexec("--survive", "--timeout", 30, "-n", ranks, program, case, env=env)
        deaths = re.sub(r"mpiexec: rank (\d) was killed by signal .*\n", r"\1", done.stderr)
        self.assertEqual((done.returncode, sorted(deaths)), (0, sorted(victims)), done.stderr)
        results = dict(re.findall(r"rank (\d) has finished with (\w+)", done.stdout))
        self.assertEqual(set(results), set(map(str, range(ranks))) - set(victims))
        self.assertEqual(len(set(results.values())), 1, results)

    def try_seeds(self, case, choose_victims, count):
        for transport in options.transports:
            for seed in range(options.first, options.first + count):
                victims = "".join(map(str, choose_victims(random.Random(seed))))
                env = {"SLUICE_TRANSPORT": transport, "KILL_SEED": str(seed), "KILL_RANKS": victims}
                with self.subTest(**env):
                    self.survive(case, victims, **env)

    def test_survivors_shrink_and_get_the_right_answer(self):
        def victims(lots):
            return lots.sample(range(RANKS), lots.randint(1, 3))

        self.try_seeds("survivors_shrink_and_get_the_right_answer", victims, options.seeds)

    def test_losing_one_replica_leaves_the_sum_unchanged(self):
        def victims(lots):
            return [
                rank + lots.choice([0, 3]) for rank in lots.sample(range(3), lots.randint(1, 3))
            ]

        count = -(-options.seeds // 5)
        self.try_seeds("losing_one_replica_leaves_the_sum_unchanged", victims, count)

    def test_losing_both_replicas_is_an_error(self):
        def victims(lots):
            return range(lots.randrange(3), RANKS, 3)

        self.try_seeds("losing_both_replicas_is_an_error", victims, -(-options.seeds // 5))

    def test_each_call_tells_of_a_failure(self):
        case = "each_call_tells_of_a_failure"
        self.survive(case, "23456", 7)
        self.survive(case, "23456", 7, f"{CASES}_abi", SLUICE_TRANSPORT="tcp")

    def test_revoking_and_replicas_need_no_option(self):
        for case in ["a_revocation_ends_all_that_waits", "replicas_must_fit_and_be_alike"]:
            self.assert_prints(mpiexec("-n", RANKS, CASES, case), ["1 cases hold on 6 ranks"])

    def test_a_revocation_leaves_no_copy_under_way(self):
        case = "no_peer_touches_a_buffer_that_a_revocation_has_given_back"
        self.assert_prints(mpiexec("-n", 3, CASES, case), ["1 cases hold on 3 ranks"])

    def test_a_window_cannot_lose_a_member(self):
        done = mpiexec("--survive", "-n", 2, CASES, "a_window_cannot_lose_a_member")
        self.assertEqual(done.returncode, 1)
        self.assertIn("cannot survive that while this rank shares a window", done.stderr)

    def test_a_job_with_no_survivor_fails(self):
        done = mpiexec("-disable-auto-cleanup", "-n", 2, "sh", "-c", "exit 3")
        self.assertEqual(done.returncode, 3)
        self.assertEqual(done.stderr.count("exited with status 3"), 2)
        self.assertIn("no rank has survived", done.stderr)

    def test_the_example_survives_a_rank_that_never_starts_and_one_that_dies(self):
        example = [BUILD / "examples/survive", 2]
        done = mpiexec("--survive", "-n", 1, "false", ":", "-n", 3, *example)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(done.stdout, "pi is 3.1415926536, say the 2 ranks that are left\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--seeds", type=int)
    parser.add_argument("--first", type=int)
    parser.add_argument("--transports", nargs="+")
    _, rest = parser.parse_known_args(namespace=options)
    unittest.main(argv=[sys.argv[0], *rest])
