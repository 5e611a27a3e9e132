"""What mpifort builds, and what a program that was built for MPICH needs of libmpifort."""

import os
import re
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


class WrappersTest(LaunchTest):
    def build_and_run(self, wrapper, name, text, *flags):
        if sanitizers := os.environ["SANITIZE"]:
            flags += (f"-fsanitize={sanitizers}",)
        built = run(BUILD / "bin" / wrapper, *flags, self.write(name, text), cwd=self.folder)
        self.assertEqual(built.returncode, 0, built.stderr)
        return mpiexec("-n", 1, self.folder / "a.out")

    def test_fixed_form_with_buffers_of_two_types(self):
        done = self.build_and_run("mpif77", "legacy.f", LEGACY, "-no-pie")
        self.assert_prints(done, ["1681915906 1711276042 -1946157055 254 5 3 5"])

    def test_a_nonblocking_receive_survives_the_optimiser(self):
        for module, request in (("mpi", "integer"), ("mpi_f08", "type(MPI_Request)")):
            with self.subTest(module):
                text = OPTIMISED.format(module=module, request=request)
                done = self.build_and_run("mpifort", "a.f90", text, "-O3", "-std=f2018")
                self.assert_prints(done, ["42"])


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
