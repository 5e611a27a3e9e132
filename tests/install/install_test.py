"""An installation that has been moved builds and runs programs in each of the usual ways.

Usage: install_test.py CMAKE BUILD_FOLDER [FLAG...], with the flags that programs need in order
to link with this build.
"""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CMAKE, BUILD, *FLAGS = sys.argv[1:]
CONSUMER = Path(__file__).resolve().parent / "consumer"
SOURCE = CONSUMER / "sum.c"
STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror"]
HAS_FORTRAN = Path(BUILD, "bin/mpifort").exists()

builds_a_project = unittest.skipIf(FLAGS, "it takes seconds, and a sanitizer would see nothing new")


def run(*command, **variables):
    environment = {**os.environ, **{name: str(value) for name, value in variables.items()}}
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    if result.returncode != 0:
        raise AssertionError(f"{command} gave {result.returncode}:\n{result.stdout}{result.stderr}")
    return result.stdout


class InstallTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name).resolve()
        run(CMAKE, "--install", BUILD, "--prefix", cls.folder / "first")
        cls.prefix = (cls.folder / "first").rename(cls.folder / "moved here")
        cls.bin = cls.prefix / "bin"

    def setUp(self):
        self.program = self.folder / self._testMethodName

    def check_job(self, abi=-1):
        # Alone, only the program's own run path can lead it to the library.
        self.assertEqual(run(self.program), f"0 from Sluice, ABI {abi}\n")
        output = run(self.bin / "mpiexec", "-n", "3", self.program)
        self.assertEqual(output, f"3 from Sluice, ABI {abi}\n")

    def test_mpicc_in_two_steps(self):
        compiled = self.folder / "sum.o"
        run(self.bin / "mpicc", "-c", SOURCE, "-o", compiled)
        run(self.bin / "mpicc", *FLAGS, compiled, "-o", self.program)
        self.check_job()

    def test_mpicc_abi(self):
        run(self.bin / "mpicc_abi", *FLAGS, SOURCE, "-o", self.program)
        self.check_job(abi=1)

    def test_mpicxx_through_a_link(self):
        link = self.folder / "link"
        link.symlink_to("moved here/bin/mpicxx")
        run(link, *FLAGS, "-x", "c++", SOURCE, "-o", self.program)
        self.check_job()

    def test_pkg_config(self):
        for package, abi in ("sluice", -1), ("sluice-abi", 1):
            path = self.prefix / "lib/pkgconfig"
            flags = run("pkg-config", "--cflags", "--libs", package, PKG_CONFIG_PATH=path)
            run("cc", *FLAGS, SOURCE, *shlex.split(flags), "-o", self.program)
            self.check_job(abi)

    def check_consumers(self, build):
        for name in ["sum", "sum_cxx", *(["sum_fortran"] if HAS_FORTRAN else [])]:
            with self.subTest(name):
                self.program = build / name
                self.check_job()

    def path_with_a_rival(self):
        """Sluice comes first, but another MPI has every wrapper, as on many machines."""
        rival = self.folder / "rival"
        rival.mkdir(exist_ok=True)
        for name in "mpicc", "mpicxx", "mpic++", "mpiCC", "mpifort", "mpif90", "mpif77", "mpiexec":
            (rival / name).write_text("#!/bin/sh\necho -lrival-4.1.0\n")
            (rival / name).chmod(0o755)
        return f"{self.bin}:{rival}:{os.environ['PATH']}"

    @builds_a_project
    def test_find_mpi(self):
        build = self.folder / "by cmake"
        options = ["-GNinja", f"-DMPI_HOME={self.prefix}", f"-DWITH_FORTRAN={HAS_FORTRAN}"]
        run(CMAKE, "-S", CONSUMER, "-B", build, *options)
        run(CMAKE, "--build", build)
        self.check_consumers(build)

    @builds_a_project
    @unittest.skipUnless(shutil.which("meson"), "Meson is not installed")
    def test_meson(self):
        build = self.folder / "by meson"
        # Old versions would rather take Open MPI's pkg-config files, where those are installed.
        variables = {"PATH": self.path_with_a_rival(), "PKG_CONFIG_LIBDIR": self.folder}
        run("meson", "setup", f"-Dfortran={str(HAS_FORTRAN).lower()}", build, CONSUMER, **variables)
        run("ninja", "-C", build)
        self.check_consumers(build)

    @builds_a_project
    @unittest.skipUnless(shutil.which("autoconf"), "Autoconf is not installed")
    def test_configure(self):
        build, path = shutil.copytree(CONSUMER, self.folder / "by-make"), self.path_with_a_rival()
        run("sh", "-c", 'cd "$0" && autoconf && CC=mpicc ./configure && make', build, PATH=path)
        self.program = build / "sum"
        self.check_job()

    @unittest.skipUnless(HAS_FORTRAN, "this build has no Fortran")
    def test_pkg_config_for_fortran(self):
        path = self.prefix / "lib/pkgconfig"
        flags = run("pkg-config", "--cflags", "--libs", "sluice-fort", PKG_CONFIG_PATH=path)
        run("gfortran", *FLAGS, CONSUMER / "sum.f90", *shlex.split(flags), "-o", self.program)
        self.check_job()

    def test_a_program_may_name_the_library_of_the_cxx_bindings(self):
        flags = ["-Wl,--no-as-needed", "-l:libmpicxx.so.12"]
        run(self.bin / "mpicc", *FLAGS, SOURCE, *flags, "-o", self.program)
        self.assertIn(f"{self.prefix}/lib/libmpicxx.so.12", run("ldd", self.program))
        self.check_job()

    def test_what_show_prints_is_a_command_that_works_from_any_prefix(self):
        odd = self.prefix.rename(self.folder / "it's \"odd\", `isn't` $it \\ *")
        self.addCleanup(odd.rename, self.prefix)
        command = run(odd / "bin/mpicc", "-show", *FLAGS, SOURCE, "-o", self.program)
        run("sh", "-c", command)
        self.assertEqual(run(self.program), "0 from Sluice, ABI -1\n")

    def compiler_arguments(self, *arguments, wrapper="mpicc", variable="MPICH_CC"):
        return run(self.bin / wrapper, *arguments, **{variable: r"printf %s\0"}).split("\0")[:-1]

    def test_arguments_reach_the_compiler_as_they_are(self):
        include = f"-I{self.prefix}/include"
        arguments = ["-c", "", "a b", '-DX="it\'s $HOME `id`"', "*", "\\", "line\n", "-o", "-show"]
        self.assertEqual(self.compiler_arguments(*arguments), [include, *arguments])
        self.assertEqual(
            self.compiler_arguments("-E", "a.cc", wrapper="mpicxx", variable="MPICH_CXX"),
            [include, "-E", "a.cc"],
        )
        shown = run(self.bin / "mpicc", "-show", *arguments, MPICH_CC=r"printf %s\0")
        self.assertEqual(run("sh", "-c", shown).split("\0")[:-1], [include, *arguments])

    def test_the_library_is_added_only_to_a_link(self):
        for arguments in ["-v"], ["-S", "a.c"], ["-MM", "a.c"]:
            self.assertNotIn("-lmpi", self.compiler_arguments(*arguments))
        for arguments in ["a.o"], ["-MD", "a.c"], ["-Xlinker", "-E", "a.o"], ["-xc", "-"]:
            self.assertEqual(self.compiler_arguments(*arguments)[-1], "-lmpi")

    def test_queries(self):
        def ask(query):
            return shlex.split(run(self.bin / "mpicc", query, MPICH_CC=""))

        compiling, linking = ask("--showme:compile"), ask("--showme:link")
        self.assertEqual(compiling, [f"-I{self.prefix}/include"])
        self.assertEqual((linking[0], linking[-1]), (f"-L{self.prefix}/lib", "-lmpi"))
        self.assertEqual(ask("-compile_info"), ["cc", *compiling])
        self.assertEqual(ask("-link-info"), ["cc", *compiling, *linking])
        self.assertRegex(" ".join(ask("--showme:version")), r"^Sluice \d+\.\d+\.\d+$")

    def test_the_headers_suit_old_and_new_languages(self):
        for wrapper in "mpicc", "mpicc_abi":
            for language, standard in (
                ("c", "c89"),
                ("c", "c2x"),
                ("c++", "c++98"),
                ("c++", "c++20"),
            ):
                dialect = ["-x", language, f"-std={standard}"]
                run(self.bin / wrapper, *STRICT, *dialect, "-fsyntax-only", SOURCE)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
