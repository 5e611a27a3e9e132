"""Reads fortran.txt, and gives the Fortran procedures of each function."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from ..functions import Function
from ..rows import Row, read_rows
from .argument import Argument, Place
from .roles import ROLES, default_role

SECTION = re.compile(r"\[(.+)\]")
PREFIXES = ("", "P")  # The second gives the profiling name.
IERROR = Argument("integer", "int *{x}", "", "out", attributes=("optional",))


class Table:
    def __init__(self, path: Path) -> None:
        self.sections: dict[str, list[Row]] = {}
        self.unused: list[Row] = []
        rows: list[Row] = []
        for row in read_rows(path):
            if section := SECTION.fullmatch(row.text):
                rows = self.sections.setdefault(section[1], [])
            else:
                rows.append(row)
                self.unused.append(row)

    def find(self, section: str, function: Function, *names: str) -> Row | None:
        wanted = [function.name.removesuffix("_c"), *names]
        for row in self.sections.get(section, []):
            if all(map(re.fullmatch, row.text.split(), wanted)):
                if row in self.unused:
                    self.unused.remove(row)
                return row
        return None

    def require_all_used(self) -> None:
        if self.unused:
            raise self.unused[0].error("this row applies to nothing")


def last_column(row: Row) -> str:
    return " ".join(row.text.split()[2:])


@dataclass(frozen=True)
class Dummy:
    name: str  # In C.
    keyword: str
    argument: Argument


@dataclass(frozen=True)
class Procedure:
    function: Function
    is_f08: bool
    generic: str  # What programs call.
    callee: str  # In C.
    dummies: tuple[Dummy, ...]  # Also those that only C has.

    @property
    def visible(self) -> list[Dummy]:
        return [dummy for dummy in self.dummies if dummy.argument.type]

    @property
    def returns_pointer(self) -> bool:
        """If so, the module mpi has a second form of it, which gives a TYPE(C_PTR)."""
        return any(dummy.name == "baseptr" for dummy in self.dummies)

    @property
    def suffix(self) -> str:
        """The standard's, which tells a profiler how the arguments are passed."""
        if not self.is_f08:
            return ""
        return "_f08ts" if any(dummy.argument.is_choice for dummy in self.dummies) else "_f08"

    @property
    def specific(self) -> str:
        return self.function.public_name + self.suffix

    @property
    def profiling_specific(self) -> str:
        """As in MPICH, those of mpi_f08 begin with PMPIR_."""
        return "P" + (self.specific.replace("_", "R_", 1) if self.is_f08 else self.specific)


def dummy_at(place: Place, table: Table) -> Dummy:
    name = place.parameter.name
    role = default_role(place)
    if row := table.find("roles", place.function, name):
        if last_column(row) not in ROLES:
            raise row.error(f"there is no role '{last_column(row)}'")
        role = ROLES[last_column(row)]
    renaming = table.find("keywords", place.function, name)
    return Dummy(name, last_column(renaming) if renaming else name, role(place))


def make_procedure(function: Function, table: Table, is_f08: bool) -> Procedure:
    dummies = [dummy_at(Place(function, p, is_f08), table) for p in function.parameters]
    if not function.returns and (is_f08 or function.name != "Pcontrol"):
        dummies.append(Dummy("ierror", "ierror", IERROR))
    generic = callee = function.public_name
    if not table.find("named twins", function):
        generic = generic.removesuffix("_c")
    if table.find("calls", function):
        callee = f"fortran_{function.name.lower()}"
    return Procedure(function, is_f08, generic, callee, tuple(dummies))


def procedures(function: Function, table: Table) -> list[Procedure]:
    """That of mpif.h and the module mpi, then that of mpi_f08, where there are such."""
    if "tool" in function.flags or table.find("absent", function):
        return []
    if "extension" in function.flags and not table.find("extensions", function):
        return []
    forms = [] if function.name.endswith("_c") else [False]
    if not table.find("absent from mpi_f08", function):
        forms.append(True)
    return [make_procedure(function, table, is_f08) for is_f08 in forms]
