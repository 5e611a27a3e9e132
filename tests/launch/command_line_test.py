"""mpiexec's options, and what it says to bad ones."""

import os
import resource
import unittest

from launching import ACTOR, BUILD, MPIEXEC, LaunchTest, mpiexec, run

SHOW_CPUS = ["grep", "Cpus_allowed_list", "/proc/self/status"]
CPUS = sorted(os.sched_getaffinity(0))
TWO_CORES = {"HWLOC_SYNTHETIC": "core:2 pu:1"}


class Options(LaunchTest):
    def test_rank_counts_in_each_spelling(self):
        for words in [["-n", 2], ["-np", 2], ["--np=2"], ["--oversubscribe", "-n", 2, "--"]]:
            done = mpiexec("--allow-run-as-root", *words, "printenv", "PMI_RANK")
            self.assert_prints(done, ["0", "1"])

    def test_mpirun_is_mpiexec(self):
        self.assert_prints(run(BUILD / "bin/mpirun", "-n", 1, "echo", "hello"), ["hello"])

    def test_arguments_arrive_as_typed(self):
        words = ["-n", "", "a b", "$HOME", "'\"", "*", "x:y"]
        done = mpiexec("-n", 1, "printf", "<%s>\\n", *words)
        self.assert_prints(done, [f"<{word}>" for word in words])

    def test_variables_for_one_program_win_over_those_for_all(self):
        show = ["sh", "-c", 'echo "$A $B $C $D"']
        first = ["-env", "A", "own", "-genv", "A", "all", "-x", "B=x=y", "-x", "C", *show]
        done = mpiexec(*first, ":", "-env", "D=1 2", *show, env={"A": "outer", "C": "outer"})
        self.assert_prints(done, ["own x=y outer ", "all x=y outer 1 2"])

    def test_the_working_directory(self):
        self.write("here", "#!/bin/sh\npwd\n")
        there = self.write("sub/there", "#!/bin/sh\npwd\n").parent
        for program in ["./here", "./there", "there"]:
            done = mpiexec("-wdir", "sub", program, ":", "here", cwd=self.folder)
            self.assert_prints(done, [str(there), str(self.folder)])

    def test_help_and_version(self):
        self.assertIn("mpiexec -n 4 ", mpiexec("--help").stdout)
        self.assertRegex(mpiexec("--version").stdout, r"^mpiexec \(Sluice\) \d+\.\d+")

    def test_bad_command_lines(self):
        for words, cause in [
            ([], "no program to run"),
            (["true", ":"], "no program to run after ':'"),
            (["-n"], "-n needs N"),
            (["-n", "true"], "not 'true'"),
            (["-n", 0, "true"], "from 1 to 16384, not '0'"),
            (["-n", 2**32 + 1, "true"], "from 1 to 16384"),
            (["-n", 16384, "true", ":", "true"], "at most 16384 ranks"),
            (["--fast", "true"], "unknown option '--fast'"),
            (["--a\nb", "true"], "unknown option '--a?b'"),
            (["-", "true"], "unknown option '-'"),
            (["-env", "A"], "a variable's name and its value"),
            (["--timeout", "1h", "true"], "seconds from 1"),
            (["--bind-to", "moon", "true"], "not 'moon'"),
            (["-hosts", "-v", "true"], "-hosts, entry 1: '-v' is no host's name"),
            (["-H", "localhost", "-f", "hosts", "true"], "one list of hosts or one hostfile"),
            (["-f", self.folder / "none", "true"], "none: No such file"),
            (["-f", self.folder, "true"], "Is a directory"),
            (["-f", "/dev/zero", "true"], "longer than a hostfile may be"),
            (["--map-by", "ppr:2:socket", "true"], "not 'ppr:2:socket'"),
            (["--map-by", "ppr:0:node", "true"], "from 1 to 16384, not '0'"),
            (["-wdir", self.folder / "none", "true"], "cannot work in"),
            (["true", ":", "-env", "SLUICE_BUDGET", "lots", "true"], "SLUICE_BUDGET is 'lots'"),
        ]:
            with self.subTest(cause):
                self.assert_fails(mpiexec(*words), 2, cause)

    def test_a_bad_setting_that_is_overridden_does_no_harm(self):
        done = mpiexec("-x", "SLUICE_BUDGET=1M", "true", env={"SLUICE_BUDGET": "lots"})
        self.assert_prints(done, [])

    def test_programs_that_cannot_run(self):
        for program, status, cause in [
            ("no-such-program", 127, "'no-such-program': No such file"),
            ("", 127, "name is empty"),
            (self.folder, 126, "Is a directory"),
            (self.write("plain", "", 0o644), 126, "Permission denied"),
            (self.write("garbage", "\1\2"), 126, "neither a program"),
            (self.write("crlf", "#!/bin/sh\r\n"), 127, "its interpreter is missing"),
        ]:
            with self.subTest(cause):
                self.assert_fails(mpiexec("-n", 4, program), status, cause)

    def test_more_ranks_than_open_files(self):
        def limit_files():
            resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))

        done = mpiexec("-n", 100, ACTOR, "init", "exchange", "finalize", preexec_fn=limit_files)
        self.assert_prints(done, [])

    def test_ranks_inherit_no_signal_mask_and_no_stray_descriptor(self):
        show = ["grep", "SigBlk", "/proc/self/status"]
        self.assert_prints(mpiexec("-n", 1, *show), run(*show).stdout.splitlines())
        # The standard three, the PMI socket, and the folder that ls is reading.
        self.assertEqual(len(mpiexec("-n", 3, "ls", "/proc/self/fd").stdout.split()), 3 * 5)

    def test_a_rank_may_run_a_job(self):
        inner = [MPIEXEC, "-n", 2, ACTOR, "init", "describe", "finalize"]
        lines = [f"rank {rank} of 2, program 0, 1 host" for rank in (0, 1)]
        self.assert_prints(mpiexec("-n", 3, *inner), 3 * lines)


@unittest.skipUnless(CPUS[:2] == [0, 1], "needs CPUs 0 and 1")
class Binding(LaunchTest):
    def cpus(self, *words, allowed=(0, 1)):
        def confine():
            os.sched_setaffinity(0, allowed)

        done = mpiexec("-l", *words, *SHOW_CPUS, env=TWO_CORES, preexec_fn=confine)
        return [line.split()[-1] for line in sorted(done.stdout.splitlines())]

    def test_ranks_share_the_cores_if_they_fit(self):
        self.assertEqual(self.cpus("-n", 1), ["0-1"])
        self.assertEqual(self.cpus("-n", 2), ["0", "1"])
        self.assertEqual(self.cpus("-n", 3), 3 * ["0-1"])
        self.assertEqual(self.cpus("-n", 2, "--bind-to", "none"), 2 * ["0-1"])

    def test_the_default_is_a_rank_for_each_allowed_core(self):
        self.assertEqual(self.cpus(), ["0", "1"])
        self.assertEqual(self.cpus(allowed=[1]), ["1"])

    def test_two_jobs_bound_to_cores_keep_apart(self):
        words = ["-n", 1, "--bind-to", "core"]
        hold = ["sh", "-c", " ".join(SHOW_CPUS) + "; cat"]
        job = self.start(*words, *hold, env=os.environ | TWO_CORES)
        first = job.stdout.readline().split()[-1]
        self.assertEqual(sorted([first, *self.cpus(*words)]), ["0", "1"])

    def test_binding_to_what_the_machine_lacks(self):
        done = mpiexec("--bind-to", "l3cache", "true", env=TWO_CORES)
        self.assert_fails(done, 2, "--bind-to")


if __name__ == "__main__":
    unittest.main()
