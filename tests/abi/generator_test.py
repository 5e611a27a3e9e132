"""The generator refuses a bad table, naming its line and the cause."""

import random
import subprocess
import sys
import tempfile
import unittest
from collections import defaultdict
from pathlib import Path

API = Path(__file__).resolve().parents[2] / "api"
sys.path.insert(0, str(API))

from generator.bindings import bindings  # noqa: E402
from generator.constants import read_constants  # noqa: E402
from generator.functions import read_functions  # noqa: E402
from generator.rows import TableError  # noqa: E402

BAD_FUNCTIONS = {
    "Send(x: int": "this is not a section, a default kind or Name(parameters)",
    "Send(x)": "x has no kind",
    "Send(x y)": "cannot read the parameter 'x y'",
    "Send(x: integer)": "there is no kind 'integer'",
    "Send(x: int @never)": "there is no mark 'never'",
    "Send(x: int) quick": "there is no flag 'quick'",
    "Send(x: ints)": "'ints' takes 1 arguments, not 0",
    "Send(x: ints(n))": "x needs a parameter named n",
    "Send(x: dest)": "x needs a parameter named comm",
    "Send(x: int, x: int)": "two parameters are named x",
    "Send(x: ints(y), y: ints(x))": "these need each other: x, y",
    "Send(*Recv)": "*Recv names no earlier function",
    "Send(x: tag) -> int": "Send returns a value, so it cannot check its parameters",
    "First_c()": "First_c is defined twice",
}

BAD_CONSTANTS = {
    "MPI_B 1": "MPI_B needs a value for each ABI, then at most one name of ours",
    "MPI_B 1 two": "MPI_B has the value 'two', which is not a number",
    "MPI_A 1 2": "MPI_A is defined twice",
}


class GeneratorTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def table(self, text, name="table.txt"):
        path = self.folder / name
        path.write_text(text)
        return path

    def test_bad_functions(self):
        for row, cause in BAD_FUNCTIONS.items():
            path = self.table(f"[a.h]\nFirst(\n    n: count)  # comment\n\n{row}\n")
            with self.subTest(row), self.assertRaises(TableError) as caught:
                bindings(read_functions(path), defaultdict(int), {})
            self.assertEqual(str(caught.exception), f"{path}:5: {cause}")

    def test_bad_constants(self):
        for row, cause in BAD_CONSTANTS.items():
            path = self.table(f"[family]\nMPI_A - 0x1\n{row}\n")
            with self.subTest(row), self.assertRaises(TableError) as caught:
                read_constants(path, "mpich")
            self.assertEqual(str(caught.exception), f"{path}:3: {cause}")

    def test_the_command_prints_one_line_and_writes_nothing(self):
        path = self.table("MPI_A 1 2\n", "constants.txt")
        output = self.folder / "output"
        command = [sys.executable, "-B", "-m", "generator", "mpich", self.folder, output, output]
        result = subprocess.run(command, cwd=API, capture_output=True, text=True)
        self.assertEqual(result.returncode, 1)
        self.assertEqual(result.stderr, f"{path}:1: a constant comes before any section\n")
        self.assertFalse(output.exists())

    def test_a_damaged_table_is_taken_or_refused_but_never_a_crash(self):
        text = (API / "defaults.txt").read_text() + (API / "functions/collectives.txt").read_text()
        text = text[: text.index("Reduce(")]
        generator = random.Random(1)
        refused = 0
        for _ in range(200):
            start = generator.randrange(len(text))
            damage = generator.choice(["", "(", ")", ", ", " @", ": ", "*", "\n", "{x}", "."])
            path = self.table(text[:start] + damage + text[start + generator.randrange(12) :])
            try:
                for hot in False, True:
                    bindings(read_functions(path), defaultdict(int), {}, hot=hot)
            except TableError as error:
                self.assertTrue(str(error).startswith(f"{path}:"))
                refused += 1
        self.assertGreater(refused, 100)


if __name__ == "__main__":
    unittest.main()
