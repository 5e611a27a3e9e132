"""Each library exports exactly what its headers declare, which is all that the standard lists."""

import re
import subprocess
import sys
import unittest
from pathlib import Path

COMPILER, NM, BUILD = sys.argv[1], sys.argv[2], Path(sys.argv[3])
LIBRARIES = {"libmpi.so.12": BUILD / "include", "libmpi_abi.so.1": BUILD / "include/mpi_abi"}
PUBLIC_NAME = r"(?:P?MPI[RX]?|sluice)_\w+"
FOR_LIBMPIFORT = {"sluice_fortran_bridge"}

NAMES = (Path(__file__).parent / "standard_functions.txt").read_text().splitlines()
STANDARD = {name for name in NAMES if not name.startswith("#")}
# The standard ABI has no MPI_Fint, and so none of these.
FORTRAN = {name for name in STANDARD if re.search(r"_(c|f|f08)2(c|f|f08)$", name)}


def run(*command, text=""):
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def declared(folder):
    """The functions and variables of all the public headers, as the compiler sees them."""
    headers = ["mpi.h", *(path.name for path in (BUILD / "include").glob("*.h"))]
    headers = [header for header in headers if header != "mpif.h"]
    source = "".join(f"#include <{header}>\n" for header in headers)
    text = run(COMPILER, "-E", "-P", f"-I{folder}", f"-I{BUILD}/include", "-xc", "-", text=source)
    pattern = re.compile(rf"\b({PUBLIC_NAME})\)?\(|extern .*\b({PUBLIC_NAME})$")
    matches = [pattern.search(part) for part in text.split(";") if "typedef" not in part]
    return {match[1] or match[2] for match in matches if match}


def exported(library):
    """Each symbol's name, with its type letter and address."""
    lines = run(NM, "-DP", "--defined-only", BUILD / "lib" / library).splitlines()
    return {name: (letter, address) for name, letter, address, *_ in map(str.split, lines)}


def functions(library):
    return {name for name, (letter, _) in exported(library).items() if letter in "TW"}


class ExportsTest(unittest.TestCase):
    def test_each_library_exports_exactly_what_its_headers_declare(self):
        for library, folder in LIBRARIES.items():
            with self.subTest(library):
                self.assertEqual(set(exported(library)) - FOR_LIBMPIFORT, declared(folder))

    def test_each_function_has_a_profiling_name_for_the_same_code(self):
        for library in LIBRARIES:
            symbols, names = exported(library), functions(library)
            plain = {name for name in names if name.startswith(("MPI_", "MPIX_"))}
            with self.subTest(library):
                self.assertIn("MPI_Send_c", plain)
                self.assertEqual({name[1:] for name in names if name.startswith("P")}, plain)
                self.assertEqual([n for n in plain if symbols[n][1] != symbols[f"P{n}"][1]], [])

    def test_the_libraries_have_every_function_of_the_standard(self):
        self.assertEqual(STANDARD - functions("libmpi.so.12"), set())
        names = {name for name in functions("libmpi_abi.so.1") if name.startswith("MPI_")}
        self.assertEqual(names, STANDARD - FORTRAN)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
