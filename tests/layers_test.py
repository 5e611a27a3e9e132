"""Includes point down the layers, whose order is given by the tables of folders in the docs."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).parents[1]
TABLE = re.compile(r"^\| Folder of `(.*)` \|.*\n\|-.*\n((?:\|.*\n)+)", re.MULTILINE)


def read_heights():
    """For each folder that has a table, the height of each folder within it."""
    heights = {}
    for page in (ROOT / "docs").glob("*.md"):
        for parent, rows in TABLE.findall(page.read_text()):
            heights[ROOT / parent] = {
                name: height
                for height, row in enumerate(reversed(rows.splitlines()))
                for name in re.findall(r"`(\w+)`", row.split("|")[1])
            }
    return heights


HEIGHTS = read_heights()


def folder_within(parent, path):
    """None for a file that lies in the parent itself."""
    return next(iter(path.parent.relative_to(parent).parts), None)


def height_within(parent, path):
    """A file that lies in the parent itself is below all its folders."""
    return HEIGHTS[parent].get(folder_within(parent, path), -1)


def includes(folder):
    for path in folder.rglob("*.[ch]"):
        for name in re.findall(r'^# *include ["<](.*)[">]', path.read_text(), re.MULTILINE):
            yield path, name


class Layers(unittest.TestCase):
    def test_the_tables_have_every_folder(self):
        self.assertEqual({parent.name for parent in HEIGHTS}, {"src", "mpi", "sim"})
        for parent, heights in HEIGHTS.items():
            folders = {path.relative_to(parent).parts[0] for path in parent.glob("*/**/*.*")}
            self.assertEqual(set(heights), folders)

    def test_an_include_of_another_folder_points_down(self):
        strays = [
            f"{path.relative_to(ROOT)} includes {name}"
            for parent in HEIGHTS
            for path, name in includes(parent)
            if (included := ROOT / "src" / name).is_relative_to(parent)
            and folder_within(parent, included) != folder_within(parent, path)
            and height_within(parent, included) >= height_within(parent, path)
        ]
        self.assertEqual(strays, [])

    def test_no_include_goes_round_by_a_relative_path(self):
        self.assertEqual([path for path, name in includes(ROOT / "src") if ".." in name], [])

    def test_only_the_bindings_see_mpi_h(self):
        users = {path for path, name in includes(ROOT / "src") if name in {"mpi.h", "mpi-ext.h"}}
        self.assertEqual({path.relative_to(ROOT).parts[1] for path in users}, {"abi"})


if __name__ == "__main__":
    unittest.main()
