"""The constants that Fortran has, with the values that MPICH gives them there."""

from __future__ import annotations

from dataclasses import dataclass

from ..constants import Constant, Family
from .argument import HANDLES, NUMBERS

KINDS = {"MPI_INTEGER_KIND": 4, "MPI_ADDRESS_KIND": 8, "MPI_COUNT_KIND": 8, "MPI_OFFSET_KIND": 8}


@dataclass(frozen=True)
class Parameter:
    name: str
    value: int
    type: str = "integer"
    handle: str = ""  # Its type in mpi_f08, if it is a handle.


def in_fortran(family: Family, constant: Constant) -> Parameter:
    name, value = constant.name, int(constant.value, 0)
    if value >= 2**31:
        value -= 2**32
    if name.startswith("MPI_F_"):  # Subscripts start at 1.
        return Parameter(name.replace("_F_", "_"), value + (name != "MPI_F_STATUS_SIZE"))
    if name.startswith("MPI_MAX_"):  # Strings have no NUL.
        return Parameter(name, value - 1)
    if family.name == "keyval" and constant.ours:  # See fortran_keyval.
        return Parameter(name, value + 1)
    if family.c_type in NUMBERS:
        return Parameter(name, value, NUMBERS[family.c_type])
    return Parameter(name, value, handle=family.c_type)


def fortran_constants(families: list[Family]) -> list[Parameter]:
    return [Parameter(name, value) for name, value in KINDS.items()] + [
        in_fortran(family, constant)
        for family in families
        if family.c_type in ("", *NUMBERS) or family.c_type.removeprefix("MPI_") in HANDLES
        for constant in family.constants
        if not constant.name.startswith("MPI_T_")
    ]
