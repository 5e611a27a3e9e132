"""A job over four hosts, under each launcher that clusters already have."""

import os
import shutil
import subprocess
import unittest
from pathlib import Path

from cluster import Cluster
from launching import ACTOR, BUILD, FOR_EVER
from sandbox import require
from swap_test import MPI_PROGRAM, MPICH, SwapTest

ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "PRTE_ALLOW_RUN_AS_ROOT": "1",
    "PRTE_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
}
LEAKS = Path(__file__).resolve().with_name("leaks.supp")
WRONG = BUILD / "tests/bin/deadlock_wrong"
SLOTS = "host0:2,host1:2,host2:2,host3:2"


class UnderLauncher:
    """What holds under every launcher. `launcher` starts 6 ranks, dealt to the hosts in turn."""

    abort_status = 7

    @classmethod
    def setUpClass(cls):
        require(cls.launcher[0])
        cls.cluster = Cluster(4)
        cls.addClassCleanup(cls.cluster.close)
        if cls.launcher[0] == "srun":
            cls.cluster.start_slurm(cpus=2)
        else:
            cls.cluster.start_ssh()

    def launch(self, *program):
        # From its full path, Open MPI finds its daemon on the other hosts.
        path = shutil.which(self.launcher[0])
        rank = ["env", f"LSAN_OPTIONS=suppressions='{LEAKS}'", *program]
        return self.cluster.hosts[0].run(path, *self.launcher[1:], *rank, env=ENVIRONMENT)

    def test_ranks_learn_their_places_and_share_values(self):
        child = f"system={ACTOR} init describe finalize"
        done = self.launch(ACTOR, "init", "describe", "hosts", child, "exchange", "finalize")
        places = [f"rank {rank} of 6, program 0, 4 host" for rank in range(6)]
        alone = "rank 0 of 1, program 0, 1 host"
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertCountEqual(done.stdout.splitlines(), places + 6 * ["hosts 0 1 2 3 0 1", alone])

    def test_a_program_built_for_mpich_runs_on_sluice(self):
        require("mpiexec.hydra")
        sanitize = [f"-fsanitize={os.environ['SANITIZE']}"] if os.environ["SANITIZE"] else []
        program = self.compile("program", MPI_PROGRAM, *sanitize, *MPICH)
        done = self.launch(BUILD / "bin/sluice", "run", program)
        self.assertEqual((done.returncode, done.stdout), (0, 6 * "Sluice 6\n"), done.stderr)

    def test_an_abort_ends_the_job(self):
        last = f'[ "$(hostname)" = host3 ] && step=abort=7 || step={FOR_EVER}'
        done = self.launch("sh", "-c", f'{last}; exec "$0" init barrier $step', ACTOR)
        self.assertEqual(done.returncode, self.abort_status, done.stderr)

    def test_a_deadlock_is_proven_despite_the_launchers_threads(self):
        done = self.launch(WRONG, "long_ring", "alone")
        self.assertNotEqual(done.returncode, 0)
        self.assertEqual(done.stderr.count("sluice: deadlock: 6 of 6 ranks"), 1, done.stderr)


class Spawning(UnderLauncher):
    def test_ranks_spawn_others(self):
        done = self.launch(BUILD / "tests/bin/family", "several")
        self.assertEqual((done.returncode, len(done.stdout.splitlines())), (0, 3), done.stderr)


class Hydra(Spawning, SwapTest):
    launcher = ("mpiexec.hydra", "-hosts", "host0,host1,host2,host3", "-n", 6)


class OpenMpi(UnderLauncher, SwapTest):
    launcher = ("mpirun.openmpi", "-H", SLOTS, "--map-by", "node", "--bind-to", "none", "-n", 6)


class Prrte(UnderLauncher, SwapTest):
    launcher = ("prterun", *OpenMpi.launcher[1:])

    def test_a_host_that_is_cut_off_before_the_first_message_is_named(self):
        host = self.cluster.hosts[0]
        words = [shutil.which("prterun"), "-H", "host0,host1", BUILD / "tests/bin/talker"]
        settings = ENVIRONMENT | {"SLUICE_PEER_TIMEOUT": "1"}
        job = host.start(*words, "late_hello", env=settings, stdin=subprocess.PIPE)
        self.addCleanup(job.kill)
        self.assertIn("talking", job.stdout.readline())
        self.assertIn("talking", job.stdout.readline())
        # Of the rank's threads, libpmix's among them, only the program's own takes signals.
        threads = "/proc/$(pgrep --ns $$ --nslist uts -x talker)/task/*/status"
        self.assertEqual(host.shell(f"cat {threads} | grep -c '^SigBlk:.0*$'"), "1\n")
        self.addCleanup(self.cluster.heal)
        self.cluster.cut_off(self.cluster.hosts[1])
        print(file=job.stdin, flush=True)
        self.assertTrue(any("lost rank 1 on host1: " in line for line in job.stderr))


class SlurmPmix(Spawning, SwapTest):
    launcher = ("srun", "--mpi=pmix", "--nodes=4", "--ntasks=6", "--distribution=cyclic")


class SlurmPmi2(UnderLauncher, SwapTest):
    launcher = ("srun", "--mpi=pmi2", *SlurmPmix.launcher[2:])
    abort_status = 137  # srun reports the ranks that it kills.

    def test_a_rank_that_exits_is_named_although_slurm_lets_it(self):
        words = ["--mpi=pmi2", "--nodes=1", "--ntasks=2", WRONG, "sender_has_exited", "alone"]
        done = self.cluster.hosts[0].run("srun", *words)
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("rank 1, which has exited without calling MPI_Finalize", done.stderr)

    def test_srun_and_mpiexec_follow_a_placement(self):
        self.cluster.start_ssh()
        host, hostfile = self.cluster.hosts[0], self.folder / "hosts"
        job = "--topology switch:4 --names host[0-3] --traffic stencil:2x4,wrap=no --ppn 2"
        host.run(BUILD / "bin/sluice", "sim", "place", *job.split(), "--output", hostfile)
        want = [f"{rank} {name}" for rank, name in enumerate(hostfile.read_text().split())]
        self.assertEqual(len(want), 8)
        for launcher in [
            ("env", f"SLURM_HOSTFILE={hostfile}", *self.launcher[:2], "--distribution=arbitrary"),
            (BUILD / "bin/mpiexec", "-f", hostfile),
        ]:
            done = host.run(*launcher, "-n", 8, "sh", "-c", "echo $PMI_RANK $(hostname)")
            self.assertCountEqual(done.stdout.splitlines(), want, done.stderr)

    def test_a_step_without_pmi_is_refused(self):
        done = self.cluster.hosts[0].run("srun", "--mpi=none", "--nodes=4", ACTOR, "init")
        self.assertEqual((done.returncode, done.stdout), (1, ""))
        self.assertIn("neither a PMI-1 socket nor PMIx (SLURM_STEP_NUM_TASKS=4)", done.stderr)


if __name__ == "__main__":
    unittest.main()
