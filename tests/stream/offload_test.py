"""What each offload layout takes over, where the agent runs, and the layouts that are refused."""

import os
import unittest

from launching import BUILD, MPIEXEC, LaunchTest, mpiexec, run

SCENARIO = BUILD / "tests/bin/offload_scenario"
HELD = "1 cases hold on 2 ranks"
CPUS = sorted(os.sched_getaffinity(0))[:2]


def on_two_cpus(case, layout, **env):
    pinned = ["taskset", "--cpu-list", ",".join(map(str, CPUS)), MPIEXEC, "--bind-to", "hwthread"]
    return run(*pinned, "-n", 2, SCENARIO, case, env={"SLUICE_OFFLOAD": layout} | env)


class Pieces(LaunchTest):
    def test_each_layout_takes_over_its_pieces_and_no_others(self):
        for layout, finished in [
            ("none", []),
            ("data", ["send"]),
            (" Matching @ own ", ["send", "receive"]),
            ("", ["send", "receive", "sum"]),
        ]:
            with self.subTest(layout):
                env = {"SLUICE_OFFLOAD": layout, "PATIENT": " ".join(finished)}
                env["SLUICE_ALGORITHM"] = "allreduce=ring"
                self.assert_prints(mpiexec("-n", 2, SCENARIO, "pieces", env=env), [*finished, HELD])


@unittest.skipIf(len(CPUS) < 2, "needs two CPUs")
class Places(LaunchTest):
    def test_a_waiting_rank_copies_for_a_busy_one_unless_the_kernel_forbids_it(self):
        for case in ["errands", "denied_errands"]:
            self.assert_prints(on_two_cpus(case, "collectives"), [HELD])

    def test_finalize_sees_an_errand_through(self):
        self.assert_prints(on_two_cpus("freed_errand", "collectives"), ["whole", "whole"])

    def test_a_binding_traps_the_agent_only_on_request(self):
        for place, count in [("auto", 2), ("own", 1), (str(CPUS[0]), 1)]:
            done = on_two_cpus("seats", f"data@{place}", PATIENT="send")
            self.assert_prints(done, ["send", "program 1", f"agent {count}", HELD])

    def test_names_the_conflict_in_a_layout_that_cannot_hold(self):
        for layout, cause in [
            ("everything", "must begin with none, data, matching or collectives"),
            ("none@own", "no agent to place"),
            ("data@cache", "the host's ranks are bound to all such cores"),
            ("data@1000", "CPU 1000, which this job may not use"),
        ]:
            done = on_two_cpus("seats", layout)
            self.assertNotEqual(done.returncode, 0)
            self.assertIn(cause, done.stderr)


if __name__ == "__main__":
    unittest.main()
