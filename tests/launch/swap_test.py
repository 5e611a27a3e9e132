"""The swap, on a copy of mpiexec among stand-in libraries that say whose they are."""

import os
import shutil
import unittest
from ctypes.util import find_library

from launching import BUILD, MPIEXEC, LaunchTest, mpiexec, run

LIBRARY = """#include <stdio.h>
__attribute__((constructor)) static void loaded(void) { puts(WHOSE); }
"""
PROGRAM = """#include <dlfcn.h>
int main(int argc, char **argv) {
    while (--argc) dlopen(*++argv, RTLD_NOW);
    return 0;
}
"""
AUDITOR = """#include <unistd.h>
unsigned la_version(unsigned version) { return write(1, "audited\\n", 8) == 8 ? version : 0; }
"""
MPI_PROGRAM = """#include <mpi.h>
#include <stdio.h>
#include <string.h>
int main(void) {
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length, one = 1, sum;
    MPI_Init(0, 0);
    MPI_Get_library_version(version, &length);
    MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    printf("%s %d\\n", strtok(version, " "), sum);
    return MPI_Finalize();
}
"""
THREADS = """#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
static void *fill(void *bytes) {
    volatile char used[(size_t)bytes];
    for (size_t i = sizeof used; i > 0; i--) used[i - 1] = 1;
    return bytes;
}
int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        size_t kib = atoi(argv[i]);
        pthread_t thread;
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        if (pthread_attr_setstacksize(&attributes, kib << 10)) return 1;
        if (pthread_create(&thread, &attributes, fill, (void *)((kib - 12) << 10))) return 2;
        pthread_join(thread, 0);
        puts(argv[i]);
    }
    return 0;
}
"""
OPENMP = """#include <stdio.h>
int omp_get_thread_num(void);
int main(void) {
    #pragma omp parallel num_threads(2)
    {
        volatile char used[480 << 10];
        for (size_t i = sizeof used; i > 0; i--) used[i - 1] = omp_get_thread_num();
        printf("%d\\n", used[0]);
    }
    return 0;
}
"""
LEAST_STACK_BYTES = os.sysconf("SC_THREAD_STACK_MIN")
THREAD_SANITIZED = "thread" in os.environ["SANITIZE"]
MPICH = [f"-I{BUILD}/include", "-l:libmpich.so.12"]


class SwapTest(LaunchTest):
    def compile(self, name, source, *flags):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        done = run(os.environ["CC"], "-xc", "-", "-xnone", "-o", path, *flags, input=source)
        self.assertEqual(done.returncode, 0, done.stderr)
        return path


class StandIns(SwapTest):
    def setUp(self):
        super().setUp()
        self.prefix = self.folder / "moved here"
        for part in ["bin/mpiexec", "lib/libsluice_swap.so"]:
            (self.prefix / part).parent.mkdir(parents=True)
            shutil.copy(BUILD / part, self.prefix / part)
        self.library("moved here/lib", "libmpi.so.12", "ours")

    def library(self, folder, soname, whose):
        flags = ["-shared", "-fPIC", f'-DWHOSE="{whose}"', f"-Wl,-soname,{soname}"]
        return self.compile(f"{folder}/{soname}", LIBRARY, *flags)

    def program(self, *sonames, flags=()):
        """Has an RPATH to a peer's libraries, as conda's programs do."""
        libraries = [self.library("peer", soname, "theirs") for soname in sonames]
        link = f"-Wl,--no-as-needed,--disable-new-dtags,-rpath,{self.folder}/peer"
        return self.compile("program", PROGRAM, link, *libraries, "-ldl", *flags)

    def launch(self, *words, ranks=1, **options):
        return run(self.prefix / "bin/mpiexec", "-n", ranks, *words, **options)

    def test_it_wins_over_an_rpath_unless_switched_off(self):
        self.library("moved here/lib", "libmpi_abi.so.1", "ours, standard")
        self.library("moved here/lib", "libmpifort.so.12", "ours, Fortran")
        self.library("moved here/lib", "libmpicxx.so.12", "ours, C++")
        for soname, ours in [
            ("libmpi.so.12", "ours"),
            ("libmpich.so.12", "ours"),
            ("libmpifort.so.12", "ours, Fortran"),
            ("libmpichfort.so.12", "ours, Fortran"),
            ("libmpicxx.so.12", "ours, C++"),
            ("libmpichcxx.so.12", "ours, C++"),
            ("libmpi_abi.so.1", "ours, standard"),
        ]:
            program = self.program(soname)
            self.assert_prints(self.launch(program), [ours])
            self.assert_prints(self.launch(program, env={"SLUICE_SWAP": "off"}), ["theirs"])

    def test_every_way_to_name_it_loads_one_copy(self):
        program = self.program("libmpi.so.12", "libmpich.so.12")
        paths = [self.library("peer", name, "theirs") for name in ["libmpi.so", "libmpi.so.12.4"]]
        self.assert_prints(self.launch(program, "libmpich.so.12", *paths), ["ours"])

    def test_dlopen_by_path(self):
        path = self.library("peer", "libmpich.so.12", "theirs")
        self.assert_prints(self.launch(self.program(), path), ["ours"])

    def test_similar_names_are_left_alone(self):
        program = self.program("libmpi.so.120", "libmpiP.so.12")
        self.assert_prints(self.launch(program), ["theirs", "theirs"])

    def test_an_inner_mpiexec_replaces_the_swap_of_an_outer(self):
        inner = [self.prefix / "bin/mpiexec", "-n", 1]
        program = self.program("libmpi.so.12")
        self.assert_prints(run(MPIEXEC, "-n", 1, *inner, program), ["ours"])
        self.assert_prints(mpiexec("-n", 1, *inner, "-x", "SLUICE_SWAP=0", program), ["theirs"])

    def test_open_mpi_is_refused_in_one_line(self):
        program = self.program("libmpi.so.40")
        for _installed in [True, False]:
            done = self.launch(program, ranks=4)
            self.assert_fails(done, 1, "built for Open MPI (libmpi.so.40)")
            self.assertEqual(done.stdout, "")
            (self.folder / "peer/libmpi.so.40").unlink(missing_ok=True)

    def test_open_mpi_may_be_probed_for_but_not_loaded(self):
        program, path = self.program(), self.folder / "peer/libmpi.so.20"
        self.assert_prints(self.launch(program, path), [])
        self.library("peer", path.name, "theirs")
        self.assert_fails(self.launch(program, path), 1, "built for Open MPI (libmpi.so.20)")

    def test_the_users_auditor_and_tunables_stay(self):
        auditor = self.compile("auditor.so", AUDITOR, "-shared", "-fPIC")
        done = self.launch("-x", f"LD_AUDIT={auditor}", self.program("libmpi.so.12"))
        self.assert_prints(done, ["audited", "ours"])
        done = self.launch(
            "-x", "GLIBC_TUNABLES=glibc.malloc.perturb=1", "printenv", "GLIBC_TUNABLES"
        )
        reserve = f"glibc.rtld.optional_static_tls={1048576 if THREAD_SANITIZED else 4096}"
        self.assert_prints(done, [f"glibc.malloc.perturb=1:{reserve}"])
        own = "glibc.rtld.optional_static_tls=40960"
        done = self.launch("-x", f"GLIBC_TUNABLES={own}", "printenv", "GLIBC_TUNABLES")
        self.assert_prints(done, [own])

    @unittest.skipIf(THREAD_SANITIZED, "this build always takes the large reserve")
    def test_threads_keep_their_stacks(self):
        sizes = [str(kib) for kib in [16, 64, 512, 2048] if kib << 10 >= LEAST_STACK_BYTES]
        program = self.compile("threads", THREADS, "-pthread", "-fno-plt")
        self.assert_prints(self.launch(program, *sizes), sizes)
        program = self.compile("openmp", OPENMP, "-fopenmp")
        self.assert_prints(self.launch(program, env={"OMP_STACKSIZE": "512K"}), ["0", "1"])

    def test_arguments_that_are_no_programs_do_no_harm(self):
        os.mkfifo(self.folder / "fifo", 0o755)
        whole = self.program().read_bytes()
        damaged = [whole[:40], whole[:100], whole[:1000], whole[:1000] + 20000 * b"\xff"]
        for number, content in enumerate(damaged):
            self.write(str(number), "").write_bytes(content)
        done = self.launch("-wdir", self.folder, "true", "fifo", "", *range(len(damaged)))
        self.assert_prints(done, [])

    def test_sanitized_programs_start(self):
        for sanitizer in ["address", "leak", "thread"]:
            with self.subTest(sanitizer):
                program = self.program("libmpi.so.12", flags=[f"-fsanitize={sanitizer}"])
                if run(program).returncode != 0:
                    self.skipTest("this sanitizer does not run on this kernel")
                self.assert_prints(self.launch(program, ranks=2), ["ours", "ours"])
                self.assert_prints(self.launch("-wdir", self.folder, "env", "./program"), ["ours"])
                inner = f"'{self.prefix}/bin/mpiexec' -n 1 '{program}'"
                self.assert_prints(self.launch("sh", "-c", inner), ["ours"])

    def test_a_prefix_that_the_loader_would_split_is_refused(self):
        self.prefix = self.prefix.rename(self.folder / "a:b")
        self.assert_fails(self.launch("true"), 1, "cannot swap Sluice in")


@unittest.skipUnless(find_library("mpich") == "libmpich.so.12", "MPICH is not installed")
class RealMpich(SwapTest):
    def test_its_program_runs_on_sluice(self):
        sanitize = [f"-fsanitize={os.environ['SANITIZE']}"] if os.environ["SANITIZE"] else []
        as_by_mpicxx = ["-Wl,--no-as-needed,-z,now", "-l:libmpichcxx.so.12"]
        program = self.compile("program", MPI_PROGRAM, *sanitize, *as_by_mpicxx, *MPICH)
        self.assert_prints(mpiexec("-n", 3, program), 3 * ["Sluice 3"])

    def test_its_library_can_use_our_pmi_server(self):
        program = self.compile("program", MPI_PROGRAM, *MPICH)
        done = mpiexec("-n", 2, "-x", "SLUICE_SWAP=off", program)
        self.assertEqual((done.returncode, done.stdout), (0, 2 * "MPICH 2\n"))


if __name__ == "__main__":
    unittest.main()
