"""What mpifort builds, and what a program that was built for MPICH needs of libmpifort."""

import os
import re
import shutil
import sys
import unittest
from pathlib import Path

from launching import BUILD, LaunchTest, mpiexec, run

API = Path(__file__).resolve().parents[3] / "api"
sys.path.insert(0, str(API))

from generator.fortran.procedures import Table, procedures  # noqa: E402
from generator.functions import read_functions  # noqa: E402
from generator.rows import TableError  # noqa: E402

LIBRARY = BUILD / "lib/libmpifort.so.12"
MPICH = next(Path("/usr/lib").glob("*/libmpichfort.so.12"), None)
MPICH_WRAPPER = any(Path("/usr/include").glob("*/mpich/mpif.h")) and shutil.which("mpif90.mpich")
SANITIZERS = os.environ["SANITIZE"]
STANDARD = re.findall(r"^MPI_\w+", (API / "../tests/abi/standard_functions.txt").read_text(), re.M)
ONLY_IN_C = r"MPI_T_.*|.*_(c2f|f2c|c2f08|f082c|toint|fromint)"

# Buffers of two types, and the values that MPICH's binaries have compiled in.
LEGACY = """\
      program legacy
      include 'mpif.h'
      call MPI_INIT(ierr)
      call MPI_BCAST(i, 0, MPI_INTEGER, 0, MPI_COMM_WORLD, ierr)
      call MPI_BCAST(x, 0, MPI_REAL, 0, MPI_COMM_WORLD, ierr)
      print '(*(i0, :, 1x))', MPI_TAG_UB, MPI_WIN_MODEL, MPI_DOUBLE_INT,
     &    MPI_MAX_INFO_KEY, MPI_STATUS_SIZE, MPI_SOURCE, MPI_ERROR
      call MPI_FINALIZE(ierr)
      end
"""

# The optimiser must not move the use of a buffer ahead of its wait.
OPTIMISED = """\
program optimised
  use {module}
  implicit none
  {request} :: request
  integer :: got, ierror
  call MPI_Init(ierror)
  call MPI_Irecv(got, 1, MPI_INTEGER, 0, 0, MPI_COMM_SELF, request, ierror)
  if (got == 42) got = 0
  call MPI_Send(42, 1, MPI_INTEGER, 0, 0, MPI_COMM_SELF, ierror)
  call MPI_Wait(request, MPI_STATUS_IGNORE, ierror)
  print '(i0)', got
  call MPI_Finalize(ierror)
end program
"""

# A profiler replaces a procedure by its specific name.
PROFILED = """\
subroutine MPI_Comm_size_f08(comm, size, ierror)
  use mpi_f08, only: MPI_Comm, PMPI_Comm_size
  type(MPI_Comm) :: comm
  integer, optional :: ierror
  integer :: size
  call PMPI_Comm_size(comm, size, ierror)
  size = -size
end subroutine

use mpi_f08
call MPI_Init()
call MPI_Comm_size(MPI_COMM_WORLD, n)
print '(i0)', n
call MPI_Finalize()
end
"""

DEADLOCKED = """\
use mpi_f08
call MPI_Init()
call MPI_Barrier(MPI_COMM_WORLD)
call MPI_Recv(i, 1, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
call MPI_Finalize()
end
"""

ABORTED = """\
use mpi_f08
character(9) :: text
call MPI_Init()
write (text, "(a)") "bad input"
open (10, file="log")
write (10, "(a)") text
call MPI_Abort(MPI_COMM_WORLD, 5)
end
"""

# If the library took MPI_IN_PLACE for a buffer, the sum would be 0.
IN_PLACE = """\
subroutine add_up()
  include 'mpif.h'
  logical :: is_running
  call MPI_Initialized(is_running, ierror)
  if (.not. is_running) call MPI_Init(ierror)
  n = 7
  call MPI_Allreduce(MPI_IN_PLACE, n, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, ierror)
  print '(i0)', n
  flush (6)
  if (is_running) call MPI_Finalize(ierror)
end subroutine
"""


def symbols(library):
    """Each name, with its size."""
    lines = run("nm", "-DP", "--defined-only", library, check=True).stdout.splitlines()
    return {name: int(rest[-1], 16) for name, _, *rest in map(str.split, lines)}


class SymbolsTest(unittest.TestCase):
    def test_every_function_of_the_standard_has_all_its_names(self):
        ours = symbols(LIBRARY)
        for name in (n.lower() for n in STANDARD if not re.fullmatch(ONLY_IN_C, n)):
            for prefix in ("", "p"):
                if not name.endswith("_c"):
                    self.assertIn(f"{prefix}{name}_", ours)
                if not name.startswith(("mpi_attr_", "mpi_keyval_")):
                    forms = {f"{prefix}{name}_f08_", f"{prefix}{name}_f08ts_"}
                    self.assertEqual(len(forms & ours.keys()), 1, name)

    def test_common_blocks_have_the_sizes_of_mpich(self):
        blocks = {n: size for n, size in symbols(LIBRARY).items() if re.match("mpi(priv|fcmb)", n)}
        small = dict.fromkeys(["mpifcmb5_", "mpifcmb9_", "mpifcmba_"], 4)
        self.assertEqual(blocks, {"mpipriv1_": 28, "mpipriv2_": 24, "mpiprivc_": 2} | small)

    @unittest.skipUnless(MPICH, "needs MPICH")
    def test_it_has_what_the_modules_of_mpich_refer_to(self):
        public = re.compile(r"p?mpir?_\w+_|__mpi_(f08_\w+|constants|sizeofs)_MOD_\w+")
        internal = re.compile(r"_f2c$|_c2f|_f082c|_assign_|mpix|stream|_delete_error")
        theirs = {n for n in symbols(MPICH) if public.fullmatch(n) and not internal.search(n)}
        self.assertIn("mpi_send_f08ts_", theirs)
        self.assertEqual(theirs - symbols(LIBRARY).keys(), set())


class ProgramsTest(LaunchTest):
    def build(self, wrapper, *words):
        """`wrapper` is Sluice's, unless it is a whole path."""
        if SANITIZERS:
            words += (f"-fsanitize={SANITIZERS}",)
        built = run(BUILD / "bin" / wrapper, *words, cwd=self.folder)
        self.assertEqual(built.returncode, 0, built.stderr)
        return self.folder / "a.out"

    def build_and_run(self, wrapper, name, text, *flags):
        return mpiexec("-n", 1, self.build(wrapper, *flags, self.write(name, text)))

    def test_fixed_form_with_buffers_of_two_types(self):
        done = self.build_and_run("mpif77", "legacy.f", LEGACY, "-no-pie")
        self.assert_prints(done, ["1681915906 1711276042 -1946157055 254 5 3 5"])

    def test_a_nonblocking_receive_survives_the_optimiser(self):
        for module, request in (("mpi", "integer"), ("mpi_f08", "type(MPI_Request)")):
            with self.subTest(module):
                text = OPTIMISED.format(module=module, request=request)
                done = self.build_and_run("mpifort", "a.f90", text, "-O3", "-std=f2018")
                self.assert_prints(done, ["42"])

    def test_an_abort_flushes_the_units(self):
        program = self.build("mpifort", self.write("a.f90", ABORTED))
        self.assertEqual(mpiexec("-n", 1, program, cwd=self.folder).returncode, 5)
        self.assertEqual((self.folder / "log").read_text(), "bad input\n")

    def test_a_profiler_in_fortran(self):
        self.assert_prints(self.build_and_run("mpifort", "a.f90", PROFILED), ["-1"])

    @unittest.skipUnless(shutil.which("addr2line"), "needs addr2line")
    def test_a_deadlock_report_names_the_line_in_fortran(self):
        program = self.build("mpifort", "-g", self.write("stuck.f90", DEADLOCKED))
        done = mpiexec("-n", 1, program, env={"SLUICE_DEADLOCK_MS": "20"})
        self.assertRegex(done.stderr, r"waits in MPI_Recv, .* at stuck\.f90:4 ")

    @unittest.skipIf(SANITIZERS, "Python cannot load a library that has a sanitizer")
    def test_plugins_that_do_not_see_each_other_share_the_common_blocks(self):
        first = self.build("mpifort", "-shared", "-fPIC", self.write("a.f90", IN_PLACE))
        second = shutil.copy(first, self.folder / "b.out")
        host = "import ctypes, sys\nfor path in sys.argv[1:]: ctypes.CDLL(path).add_up_()"
        self.assert_prints(mpiexec("-n", 2, sys.executable, "-c", host, first, second), 4 * ["14"])

    @unittest.skipUnless(MPICH_WRAPPER, "needs MPICH's headers")
    def test_the_common_blocks_of_a_program_built_for_mpich(self):
        source = self.write("a.f90", IN_PLACE + "call add_up()\ncall add_up()\nend\n")
        self.assert_prints(mpiexec("-n", 2, self.build(MPICH_WRAPPER, source)), 4 * ["14"])

    @unittest.skipUnless(MPICH_WRAPPER, "needs MPICH's headers")
    def test_the_example_built_with_the_modules_of_mpich(self):
        program = self.build(MPICH_WRAPPER, API / "../examples/halo.f90")
        done = mpiexec("-n", 4, program, env={"LD_DEBUG": "libs"})
        self.assertIn(f"init: {LIBRARY}", done.stderr)
        self.assertRegex(done.stdout, "on 4 ranks, .*: correct")


class TableTest(LaunchTest):
    def test_a_bad_row_is_refused_with_its_line(self):
        rows = self.write("rows.txt", "[a.h]\nSend(x: int, y: pointer)\n")
        (function,) = read_functions(rows)
        for text, cause in {
            "[roles]\nSend x odd": ":2: there is no role 'odd'",
            "[roles]\nSend y state\nRecv y state": ":3: this row applies to nothing",
            "[roles]": "rows.txt:2: y needs a role in fortran.txt",
        }.items():
            with self.subTest(text), self.assertRaisesRegex(TableError, cause):
                table = Table(self.write("fortran.txt", text))
                procedures(function, table)
                table.require_all_used()


if __name__ == "__main__":
    unittest.main()
