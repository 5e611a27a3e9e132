"""Reads constants.txt, as one ABI sees it."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path

from .rows import Row, read_rows

ABIS = ("mpich", "standard")

SECTION = re.compile(r"\[(\w+)\]\s*(.*)")
VALUE = re.compile(r"-|-?\d+|0x[0-9a-f]+|MPI\w+")


@dataclass(frozen=True)
class Constant:
    name: str
    value: str
    ours: str  # Empty unless the bindings convert it.


@dataclass(frozen=True)
class Family:
    name: str
    c_type: str  # Empty for int.
    constants: list[Constant] = field(default_factory=list)


def read_constants(path: Path, abi: str) -> list[Family]:
    families: list[Family] = []
    names: set[str] = set()
    for row in read_rows(path):
        if section := SECTION.fullmatch(row.text):
            families.append(Family(section[1], section[2]))
            continue
        if not families:
            raise row.error("a constant comes before any section")
        constant = parse_constant(row, abi)
        if constant.name in names:
            raise row.error(f"{constant.name} is defined twice")
        names.add(constant.name)
        if constant.value != "-":
            families[-1].constants.append(constant)
    return families


def parse_constant(row: Row, abi: str) -> Constant:
    name, *columns = row.text.split()
    values, ours = columns[: len(ABIS)], columns[len(ABIS) :]
    if len(values) < len(ABIS) or len(ours) > 1:
        raise row.error(f"{name} needs a value for each ABI, then at most one name of ours")
    for value in values:
        if not VALUE.fullmatch(value):
            raise row.error(f"{name} has the value '{value}', which is not a number")
    return Constant(name, values[ABIS.index(abi)], "".join(ours))
