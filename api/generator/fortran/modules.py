"""Fills in the templates of mpif.h and the modules.

A program refers to a module's procedures and handles by the module's name and their own, so those
names are the ones in MPICH's modules.
"""

from __future__ import annotations

from pathlib import Path
from string import Template
from textwrap import indent

from .argument import HANDLES
from .constants import Parameter
from .interfaces import interfaces
from .procedures import Procedure

# For each way to compare two handles: its name, and which of them are integers.
COMPARISONS = {"mpi_{type}_{op}": "", "mpi_{type}_f08_{op}_f": "b", "mpi_{type}_f_{op}_f08": "a"}
OLD_COMPARISONS = {"{type}{op}": ""}

SIZED = {
    "character": "character",
    "logical": "logical",
    **{f"xint{8 * kind}": f"integer({kind})" for kind in (1, 2, 4, 8, 16)},
    **{f"x{noun}{8 * k}": f"{noun}({k})" for noun in ("real", "complex") for k in (4, 8, 16)},
}
OLD_SIZED = {
    1: "ch ch1 i1",
    2: "i2",
    4: "i i4 l l4 r r4",
    8: "d r8 i8 cx cx8",
    16: "cx16",
}


class Templates:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def fill(self, template: str, /, **fields: object) -> str:
        text = (self.folder / f"{template}.in").read_text(encoding="utf-8")
        return Template(text).substitute(fields)

    def handles(self, comparisons: dict[str, str]) -> tuple[str, str]:
        """The handles' types and operators, and the functions behind those."""
        declarations, functions = [], []
        for noun in HANDLES:
            declarations.append(self.fill("handle.f90", noun=noun))
            for op, operator in (("eq", "=="), ("neq", "/=")):
                for pattern, integers in comparisons.items():
                    fields = {"name": pattern.format(type=noun.lower(), op=op), "op": operator}
                    for side in "ab":
                        is_integer = side in integers
                        fields[f"{side}_type"] = "integer" if is_integer else f"type(MPI_{noun})"
                        fields[side] = side if is_integer else f"{side}%MPI_VAL"
                    declaration, function = self.fill("comparison.f90", **fields).split("\n\n")
                    declarations.append(declaration + "\n")
                    functions.append(function)
        return "".join(declarations), "".join(functions)

    def sizes(self) -> str:
        return "".join(
            self.fill("sizeof.f90", name=name, x=f"{x} :: x(..)", bytes="storage_size(x) / 8")
            for name, x in SIZED.items()
        )

    def old_sizes(self) -> str:
        return "".join(
            self.fill("sizeof.f90", name=name + shape, x="type(*) :: x", bytes=size)
            for size, names in OLD_SIZED.items()
            for name in names.split()
            for shape in ("", "v")
        )

    def callbacks(self) -> str:
        kinds = {"Comm": "Comm", "Type": "Datatype", "Win": "Win"}
        parts = [self.fill("keyval.f90", kind=k, KIND=k.upper(), noun=n) for k, n in kinds.items()]
        parts += [self.fill("errhandler.f90", noun=n) for n in ("Comm", "File", "Session", "Win")]
        for suffix, count in (("", "integer"), ("_c", "integer(MPI_COUNT_KIND)")):
            parts.append(self.fill("counted.f90", c=suffix, count=count))
        return "".join(parts)


def fixed_form(constant: Parameter) -> str:
    declaration = f"{constant.type.upper()} {constant.name}"
    return indent(f"{declaration}\nPARAMETER ({constant.name}={constant.value})", 6 * " ")


def in_f08(constant: Parameter) -> str:
    if not constant.handle:
        return f"  {constant.type}, parameter :: {constant.name} = {constant.value}"
    value = f"{constant.handle}({constant.value})"
    return f"  type({constant.handle}), parameter :: {constant.name} = {value}"


def sources(folder: Path, constants: list[Parameter], every: list[Procedure]) -> dict[str, str]:
    templates = Templates(folder)
    shared = templates.fill("constants.h", constants="\n".join(map(fixed_form, constants)))
    handles, comparisons = templates.handles(COMPARISONS)
    old_handles, old_comparisons = templates.handles(OLD_COMPARISONS)
    return {
        "mpif.h": templates.fill("mpif.h", constants=shared),
        "mpi.f90": templates.fill(
            "mpi.f90", constants=shared, interfaces=indent(interfaces(every, is_f08=False), "  ")
        ),
        "mpi_f08.f90": templates.fill(
            "mpi_f08.f90",
            callbacks=templates.callbacks(),
            interfaces=indent(interfaces(every, is_f08=True), "  "),
        ),
        "types.f90": templates.fill(
            "types.f90",
            handles=handles,
            comparisons=comparisons,
            size_names=", &\n      ".join(f"mpi_sizeof_{name}" for name in SIZED),
            sizes=templates.sizes(),
            constants="\n".join(map(in_f08, constants)),
            old_handles=old_handles,
            old_comparisons=old_comparisons,
            old_sizes=templates.old_sizes(),
        ),
    }
