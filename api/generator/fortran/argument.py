"""How to say what a parameter is in Fortran, and how libmpifort hands it to the C function.

The C templates call the conversions in src/abi/fortran/, and may use these fields:

    {x}      the parameter, which is always a pointer     {name}   its name, as a C string
    {owner}  the kind and handle of the call's object     code     what the C function returned
"""

from __future__ import annotations

import re
from dataclasses import dataclass

from ..functions import Function, Parameter

HANDLES = (
    "Comm", "Datatype", "Errhandler", "File", "Group", "Info", "Message", "Op", "Request",
    "Session", "Win",
)  # fmt: skip
ADDRESS = "integer(MPI_ADDRESS_KIND)"
NUMBERS = {
    "int": "integer",
    "double": "real(8)",
    "MPI_Aint": ADDRESS,
    "MPI_Count": "integer(MPI_COUNT_KIND)",
    "MPI_Offset": "integer(MPI_OFFSET_KIND)",
}
DECLARATION = re.compile(r"(const )?(\w+) (\**)\{x\}((?:\[\d?\])*)")


@dataclass(frozen=True)
class Argument:
    type: str  # Empty if Fortran has no such argument.
    declaration: str  # In C.
    value: str = "{x}"  # What the C function gets, if anything.
    intent: str = ""
    shape: str = ""
    attributes: tuple[str, ...] = ()
    before: str = ""
    after: str = ""  # These run from the last argument to the first.

    @property
    def is_text(self) -> bool:
        """If so, {x}_length follows the other arguments."""
        return self.type.startswith("character")

    @property
    def is_choice(self) -> bool:
        return self.type == "type(*)"


@dataclass(frozen=True)
class Place:
    """A parameter of a function, in mpi_f08 or in the older interfaces."""

    function: Function
    parameter: Parameter
    is_f08: bool

    @property
    def declaration(self) -> str:
        kind = self.parameter.kind
        return (self.function.is_large and kind.large) or kind.declaration

    def part(self, number: int) -> str:
        match = DECLARATION.fullmatch(self.declaration)
        return (match[number] or "") if match else ""

    @property
    def is_const(self) -> bool:
        return bool(self.part(1))

    @property
    def c_type(self) -> str:
        return self.part(2)

    @property
    def is_array(self) -> bool:
        return bool(self.part(4))

    @property
    def is_by_value(self) -> bool:
        return not (self.part(3) or self.is_array)

    @property
    def intent(self) -> str:
        if self.is_const or self.is_by_value:
            return "in"
        return "inout" if re.search("inout|kept|position", self.parameter.kind_name) else "out"

    def has(self, name: str) -> bool:
        return any(parameter.name == name for parameter in self.function.parameters)
