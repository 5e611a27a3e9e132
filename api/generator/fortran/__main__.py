"""The command line, which src/abi/fortran/CMakeLists.txt runs."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from ..constants import read_constants
from ..functions import read_functions
from ..rows import TableError
from .constants import fortran_constants
from .entries import entry_points
from .modules import sources
from .procedures import Table, procedures


def main() -> None:
    parser = argparse.ArgumentParser(prog="generator.fortran")
    parser.add_argument("tables", type=Path, help="the folder with the tables and templates")
    parser.add_argument("include", type=Path, help="the folder for mpif.h")
    parser.add_argument("source", type=Path, help="the folder for the modules and entry points")
    options = parser.parse_args()

    try:
        table = Table(options.tables / "fortran.txt")
        constants = fortran_constants(read_constants(options.tables / "constants.txt", "mpich"))
        every = [
            procedure
            for path in sorted(options.tables.glob("functions/*.txt"))
            for function in read_functions(options.tables / "defaults.txt", path)
            for procedure in procedures(function, table)
        ]
        table.require_all_used()
        texts = sources(options.tables / "templates/fortran", constants, every)
        texts["entries.c"] = entry_points(every)
    except (TableError, OSError) as error:
        sys.exit(str(error))
    for name, text in texts.items():
        folder = options.include if name == "mpif.h" else options.source
        folder.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
