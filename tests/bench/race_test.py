"""The race and the sweep, with Sluice for a peer: what they write and refuse, never how fast."""

import os
import sys
import unittest
from pathlib import Path
from xml.etree import ElementTree

from launching import BUILD, LaunchTest, run

BENCH = Path(__file__).parents[2] / "bench"
sys.path.append(str(BENCH))
import cliffs  # noqa: E402
import libraries  # noqa: E402
import race  # noqa: E402


def run_race(*words, **options):
    return run(sys.executable, "-B", BENCH / "race.py", *words, **options)


@unittest.skipIf(os.environ["SANITIZE"], "the benchmark is built with no sanitizer")
class Jobs(LaunchTest):
    def test_every_case_gets_its_data_and_only_on_the_library_named(self):
        library = libraries.Library(BUILD, self.folder / "timer", BUILD)
        cases = [f"{case}:{length}" for case in cliffs.GROWTH for length in (0, 72, 100_000)]
        batches = library.time(3, "shm", cases, 0, 1)
        self.assertEqual([len(seconds) for seconds in batches], [1] * len(cases))
        self.assertGreater(min(batches)[0], 0)
        self.assertRegex(library.name, r"^Sluice \d")
        with self.assertRaisesRegex(libraries.Failure, "'12' is not a multiple of 8"):
            library.time(2, "shm", ["bcast:12"], 0, 1)

        self.check_page(library)

        library.prefix = self.folder
        with self.assertRaisesRegex(libraries.Failure, r"libmpi\.so.* ran in place of the Sluice"):
            library.run(2, "shm", [])

    def check_page(self, library):
        peer = type("Peer", (), {"name": "A <peer>"})()
        rounds = [{library: ours * 1e-6, peer: 4e-6} for ours in (1, 9, 2)]
        page = self.write("page.md", f"Above\n{race.BEGIN}old\n{race.END}Below\n")
        race.write_page(page, {("2 ranks", "bcast:1024"): rounds}, [library, peer])
        self.assertRegex(page.read_text(), rf"(?s)^Above\n{race.BEGIN}!.*{race.END}Below\n$")
        self.assertIn("| Broadcast, 1 KiB | 2.00 | 4.00 | 0.50 |\n", page.read_text())
        self.assertNotIn("old", page.read_text())
        self.assertIn("A <peer>", ElementTree.parse(self.folder / "race.svg").getroot().itertext())


class Refusals(LaunchTest):
    def test_a_page_with_no_section_and_a_race_with_no_peer(self):
        page = self.write("page.md", race.BEGIN)
        self.assert_fails(run_race(BUILD, BUILD, "--page", page), 1, "has no section")
        self.assertEqual(page.read_text(), race.BEGIN)
        self.assert_fails(run_race(BUILD, env={"PATH": str(self.folder)}), 1, "no other MPI")
        self.assert_fails(run_race(self.folder, BUILD), 1, "neither a prefix")


class Steps(unittest.TestCase):
    def test_time_is_set_against_work(self):
        for low, high, seconds, steepness in [
            (("bcast", 4, 1000), ("bcast", 4, 2000), 2, 1),
            (("bcast", 4, 1000), ("bcast", 4, 2000), 6, 3),
            (("bcast", 4, 1000), ("bcast", 4, 2000), 0.25, 4),
            (("bcast", 3, 8), ("bcast", 5, 8), 4, 2),
            (("alltoall", 3, 8), ("alltoall", 4, 8), 4, 2),
        ]:
            step = cliffs.Point(*low), cliffs.Point(*high)
            self.assertAlmostEqual(cliffs.steepness(step, 1, seconds), steepness)


if __name__ == "__main__":
    unittest.main()
