"""The command line, which src/abi/CMakeLists.txt runs once for each ABI."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from .bindings import bindings
from .calls import call_numbers, read_tables
from .constants import ABIS, read_constants
from .headers import conversion_lists, extensions_header, public_header
from .hooks import read_hooks
from .rows import TableError


def main() -> None:
    parser = argparse.ArgumentParser(prog="generator")
    parser.add_argument("abi", choices=ABIS)
    parser.add_argument("tables", type=Path, help="the folder with the tables and templates")
    parser.add_argument("include", type=Path, help="the folder for mpi.h")
    parser.add_argument("source", type=Path, help="the folder for the bindings")
    parser.add_argument("--trace", action="store_true", help="the library can record traces")
    options = parser.parse_args()

    try:
        families = read_constants(options.tables / "constants.txt", options.abi)
        all_tables = read_tables(options.tables)
        numbers = call_numbers(all_tables)
        tables = {
            name: [f for f in table if options.abi == "mpich" or "mpich_only" not in f.flags]
            for name, table in all_tables.items()
        }
        functions = [function for table in tables.values() for function in table]
        hooks = read_hooks(options.tables / "trace.txt", functions) if options.trace else {}
        header = public_header(options.tables / "templates", options.abi, families, functions)
        outputs = {
            options.include / "mpi.h": header,
            options.include / "mpi-ext.h": extensions_header(
                options.tables / "templates", functions
            ),
            options.source / "constants.h": conversion_lists(families),
            options.source / "hot_bindings.c": bindings(functions, numbers, hooks, hot=True),
        }
        for name, table in tables.items():
            outputs[options.source / f"{name}_bindings.c"] = bindings(table, numbers, hooks)
    except (TableError, OSError) as error:
        sys.exit(str(error))
    for path, text in outputs.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
