"""The library as a guest in its process, and what it says about settings and budgets."""

import unittest

from launching import BUILD, MPIEXEC, PATIENCE_S, LaunchTest, mpiexec, run, state
from traces import needs_otf2

PROGRAMS = BUILD / "tests/bin"
SCENARIO = PROGRAMS / "scenario"


def held(ranks):
    return f"1 cases hold on {ranks} ranks"


class Guest(LaunchTest):
    def test_leaves_no_trace_in_the_process(self):
        self.assert_prints(mpiexec("-n", 2, SCENARIO, "guest"), [held(2)])

    def test_is_a_job_of_one_without_a_launcher(self):
        self.assert_prints(run(SCENARIO, "guest"), [held(1)])

    def test_leaves_closed_streams_closed(self):
        script = 'exec "$0" closed_streams_stay_closed <&- >&-'
        done = mpiexec("-n", 2, "sh", "-c", script, SCENARIO, env={"SLUICE_TRANSPORT": "tcp"})
        self.assert_prints(done, [])

    def test_aborts_though_other_threads_wait_for_input(self):
        job = self.start("-n", 1, SCENARIO, "abort_amid_readers")
        self.assertEqual((job.wait(PATIENCE_S), job.stdout.read().strip()), (7, "last words"))

    def test_starts_only_once(self):
        self.assert_prints(run(SCENARIO, "init_again"), [held(1)])

    def test_has_an_agent_only_for_unfinished_work_and_if_allowed(self):
        for offload, more in [("collectives", 1), ("none", 0)]:
            done = mpiexec("-n", 2, SCENARIO, "threads", env={"SLUICE_OFFLOAD": offload})
            self.assertEqual(done.stdout.splitlines()[0], f"1 then {1 + more}")

    def test_sleeps_while_it_waits(self):
        job = self.start("-n", 2, SCENARIO, "idle")
        waiter = int(job.stdout.readline())
        self.wait_until(lambda: state(waiter) == "S")
        job.stdin.write("\n")
        self.assert_prints(self.finish(job), [held(2)])

    def test_finishes_freed_requests(self):
        done = mpiexec("-n", 2, SCENARIO, "freed_until_the_end", env={"SLUICE_OFFLOAD": "none"})
        self.assert_prints(done, [held(2), "whole", "whole"])

    def test_works_without_membarrier(self):
        for program in ["stream_threads", "stream_agent"]:
            done = run(PROGRAMS / "without_membarrier", MPIEXEC, "-n", 2, PROGRAMS / program)
            self.assertEqual((done.returncode, done.stderr), (0, ""))


class Lives(LaunchTest):
    def live(self, steps, ranks=3, **env):
        return mpiexec("-n", ranks, PROGRAMS / "life", *steps.split(), env=env)

    def assert_lives(self, steps, **env):
        self.assert_prints(self.live(steps, **env), [])

    def test_sessions_come_and_go_on_any_ranks(self):
        self.assert_lives("bad_level open open close close 0:open 0:alone 0:close open talk close")

    def test_a_session_may_outlast_the_world_model(self):
        self.assert_lives("open talk close init world open finalize talk close")

    def test_one_ranks_session_keeps_all_in_the_job(self):
        self.assert_lives("init 0:open 0:close finalize open talk close", SLUICE_TRANSPORT="tcp")

    def test_a_first_session_may_follow_finalize(self):
        for transport in ["auto", "tcp"]:
            self.assert_lives("init world finalize open talk close", SLUICE_TRANSPORT=transport)

    def test_closing_a_session_finishes_its_freed_requests(self):
        self.assert_lives("open close_with_freed_requests", SLUICE_OFFLOAD="none")

    def test_closing_a_session_drops_a_freed_receive_that_a_death_holds_up(self):
        done = mpiexec("--survive", "-n", 2, PROGRAMS / "life", "open", "close_after_a_death")
        self.assertEqual((done.returncode, done.stdout), (0, "closed\n"), done.stderr)

    @needs_otf2
    def test_two_threads_may_open_the_first_session_though_the_start_waits(self):
        self.assert_lives("open_two_at_once talk close close", SLUICE_TRACE=str(self.folder / "t"))

    def test_finalize_gives_back_the_attached_buffer_though_sessions_follow(self):
        self.assert_lives("open close init attach finalize open attach close")

    def test_both_groups_of_an_intercommunicator_are_its_sessions(self):
        self.assert_prints(self.live("open sides close", ranks=2), [])

    def test_a_child_does_not_part_from_the_job(self):
        self.assert_lives("open close 0:fork open talk close")

    def test_the_last_session_may_close_in_an_exit_handler(self):
        self.assert_lives("close_at_exit open open talk close", SLUICE_TRANSPORT="tcp")

    def test_the_handler_of_a_session_that_closes_last_is_no_leak(self):
        self.assert_lives("close_at_exit open_with_handler open close", SLUICE_CHECK="1")

    def test_a_session_is_not_the_world_model(self):
        done = self.live("open state init state finalize state close", ranks=1)
        self.assert_prints(done, ["00 10 11 "])

    def test_finalize_first_deletes_the_attributes_of_self(self):
        done = self.live("init attributes finalize", ranks=1)
        self.assert_prints(done, ["last 10 first 10 world 10 "])

    def test_mistakes_are_named(self):
        for steps, cause in [
            ("open", "without calling MPI_Finalize"),
            ("open finalize", "not been initialized by MPI_Init"),
            ("open close world", "called with no session open"),
        ]:
            done = self.live(steps, ranks=1)
            self.assertNotEqual(done.returncode, 0)
            self.assertIn(cause, done.stderr)


class Settings(LaunchTest):
    def test_a_bad_value_stops_a_lone_process(self):
        done = run(SCENARIO, "guest", env={"SLUICE_BUDGET": "plenty"})
        self.assertNotEqual(done.returncode, 0)
        self.assertRegex(done.stderr, r"\A[^\n]*SLUICE_BUDGET is 'plenty'[^\n]*\n\Z")

    def test_an_unknown_name_is_one_warning(self):
        done = mpiexec("-n", 3, SCENARIO, "guest", env={"SLUICE_BUGDET": "1M"})
        self.assert_fails(done, 0, "SLUICE_BUGDET is not a setting")
        self.assertTrue(done.stderr.endswith("the nearest is SLUICE_BUDGET\n"))

    def test_ranks_must_agree_on_the_layout_of_memory(self):
        other = ["-n", 1, "-env", "SLUICE_CREDITS", "static", SCENARIO, "guest"]
        done = mpiexec("-n", 1, SCENARIO, "guest", ":", *other)
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("differ in SLUICE_CREDITS", done.stderr)

    def test_ranks_must_agree_on_the_transport(self):
        one = ["-n", 1, "-env", "SLUICE_TRANSPORT", "tcp", SCENARIO, "guest"]
        other = ["-n", 1, "-env", "SLUICE_TRANSPORT", "udp", SCENARIO, "guest"]
        done = mpiexec(*one, ":", *other)
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("do the ranks differ in SLUICE_TRANSPORT?", done.stderr)


class Budget(LaunchTest):
    def test_the_ceiling_is_one_warning_and_nothing_is_lost(self):
        limits = ["-genv", "SLUICE_BUDGET", "1M", "-genv", "SLUICE_BUDGET_CEILING", "4M"]
        job = self.start("-n", 2, *limits, SCENARIO, "flood")
        self.assertRegex(job.stderr.readline(), "ceiling of 4M.*raise SLUICE_BUDGET_CEILING")
        job.stdin.write("\n")
        self.assert_prints(self.finish(job), [held(2)])

    def test_a_cycle_passes_the_ceiling_with_one_warning(self):
        limits = {"SLUICE_BUDGET": "64K", "SLUICE_BUDGET_CEILING": "64K"}
        done = mpiexec("-n", 2, SCENARIO, "last_first", env=limits)
        self.assert_fails(done, 0, "this rank waits for rank 1")

    def test_a_cycle_passes_the_ceiling_only_as_far_as_the_limit(self):
        limits = {"SLUICE_BUDGET": "64K", "SLUICE_BUDGET_CEILING": "64K"}
        words = "-n", 2, SCENARIO, "last_first"
        done = mpiexec(*words, env=limits | {"SLUICE_BUDGET_LIMIT": "12M"})
        self.assertEqual(done.returncode, 0)
        done = mpiexec(*words, env=limits | {"SLUICE_BUDGET_LIMIT": "4M"})
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("do not fit SLUICE_BUDGET_LIMIT=4M", done.stderr)


if __name__ == "__main__":
    unittest.main()
