"""Numbers the calls for src/base/call.h, and writes the table of their names."""

from __future__ import annotations

import sys
from pathlib import Path

from .functions import Function, read_functions
from .headers import NOTICE
from .rows import TableError


def read_tables(folder: Path) -> dict[str, list[Function]]:
    """The functions of all ABIs, by the name of their table."""
    paths = sorted(folder.glob("functions/*.txt"))
    return {path.stem: read_functions(folder / "defaults.txt", path) for path in paths}


def call_numbers(tables: dict[str, list[Function]]) -> dict[str, int]:
    names = sorted(function.public_name for table in tables.values() for function in table)
    return {name: number for number, name in enumerate(names, start=1)}


def names_source(numbers: dict[str, int]) -> str:
    """The names lie in place: a pointer to each would cost a relocation at start-up."""
    rows = "".join(f'    [{number}] = "{name}",\n' for name, number in numbers.items())
    return f"""{NOTICE}

#include "base/call.h"

static const char names[][{max(map(len, numbers)) + 1}] = {{
{rows}}};

const uint32_t sl_call_limit = SL_COUNT_OF(names);

const char *sl_call_name(uint32_t number)
{{
    return number != SL_NO_CALL && number < sl_call_limit ? names[number] : NULL;
}}
"""


if __name__ == "__main__":
    _, tables_folder, output = map(Path, sys.argv)
    try:
        output.write_text(names_source(call_numbers(read_tables(tables_folder))), encoding="utf-8")
    except (TableError, OSError) as error:
        sys.exit(str(error))
