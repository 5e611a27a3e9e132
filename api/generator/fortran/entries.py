"""Writes libmpifort's entry points, in C. Procedures whose code is the same share it."""

from __future__ import annotations

from ..bindings import c_function
from ..headers import NOTICE
from .argument import Place
from .procedures import Procedure

OWNERS = {
    "MPI_Comm": "SL_COMM_OBJECT",
    "MPI_File": "SL_FILE_OBJECT",
    "MPI_Session": "SL_SESSION_OBJECT",
    "MPI_Win": "SL_WIN_OBJECT",
    "MPI_Datatype": "SL_TYPE_OBJECT",
}


def owner(procedure: Procedure) -> str:
    """The object that has the call's attribute or error handler. A datatype has no handler."""
    places = [Place(procedure.function, p, False) for p in procedure.function.parameters]
    for c_type, kind in OWNERS.items():
        for place in places:
            if place.c_type == c_type and place.is_by_value:
                return f"{kind}, *{place.parameter.name}"
    return "SL_TYPE_OBJECT, 0"


def expand(procedure: Procedure, field: str) -> list[str]:
    templates = [(dummy.name, getattr(dummy.argument, field)) for dummy in procedure.dummies]
    return [
        template.format(x=name, name=f'"{name}"', owner="{owner}")
        for name, template in templates
        if template
    ]


def parameter_list(procedure: Procedure) -> str:
    lengths = [f"size_t {d.name}_length" for d in procedure.dummies if d.argument.is_text]
    return ", ".join(expand(procedure, "declaration") + lengths) or "void"


def body(procedure: Procedure) -> list[str]:
    names = [dummy.name for dummy in procedure.dummies]
    call = f"{procedure.callee}({', '.join(expand(procedure, 'value'))})"
    if procedure.function.returns:
        return [f"return {call};"]
    if "ierror" not in names:
        return [f"{call};"]

    lines = expand(procedure, "before")
    if any("&held" in line for line in lines):
        request = "request" if "request" in names else "NULL"
        ending = f'"{procedure.function.public_name}", {{owner}}, {request}'
        lines = [
            "struct abi_held held = {0};",
            *lines,
            f"int code = held.failure ? MPI_SUCCESS : {call};",
            "if (SL_UNLIKELY(held.failure || held.first))",
            f"    code = sluice_fortran_bridge.let_go(&held, code, {ending});",
        ]
    else:
        lines.append(f"int code = {call};")
    lines += [*reversed(expand(procedure, "after")), "if (ierror)", "    *ierror = code;"]
    return [line.replace("{owner}", owner(procedure)) for line in lines]


def symbols(procedure: Procedure) -> list[str]:
    """Every name that a compiler, or a version of MPICH's modules, may have for it."""
    name = procedure.specific
    if not procedure.is_f08:
        names = [name, f"{name}_cptr"] if procedure.returns_pointer else [name]
        names += [f"P{name}" for name in names]
        lower = [name.lower() + ending for name in names for ending in ("_", "", "__")]
        return lower + [name.upper() for name in names]

    names = [name, f"P{name}", procedure.profiling_specific]
    if procedure.function.name.endswith("_c"):  # MPICH 4.0 spelt these otherwise.
        names += [f"{name.replace('_c_f08', '_f08')}_large" for name in names[::2]]
    found = [f"{name.lower()}_" for name in names]
    if procedure.generic in ("MPI_Status_f2f08", "MPI_Status_f082f"):
        found += [f"__mpi_f08_types_MOD_{p}{procedure.generic.lower()}" for p in ("", "p")]
    return found


def entry_points(procedures: list[Procedure]) -> str:
    parts = [NOTICE, '#include "abi/fortran/conversions.h"']
    written: dict[tuple[str, ...], str] = {}
    for procedure in procedures:
        parameters, lines = parameter_list(procedure), body(procedure)
        name = f"enter_{procedure.specific}"
        shared = written.setdefault((parameters, *lines), name)
        if shared == name:
            head = f"static {procedure.function.returns or 'void'} {name}({parameters})"
            parts.append("\n" + c_function(head, lines))
        parts += [f"FORTRAN_EXPORT({shared}, {symbol});" for symbol in symbols(procedure)]
    return "\n".join(parts) + "\n"
