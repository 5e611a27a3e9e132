"""Writes libmpifort's entry points, in C. Procedures whose code is the same share it."""

from __future__ import annotations

from itertools import product

from ..bindings import c_function
from ..headers import NOTICE
from .argument import Place
from .procedures import PREFIXES, Procedure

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


def callee(procedure: Procedure, prefix: str) -> str:
    """C's MPI_ function, so that a profiler for C sees Fortran programs too. Tools that were built
    for MPICH expect that even of the PMPI_ procedures, except for those of mpi_f08."""
    is_direct = procedure.is_f08 and procedure.callee == procedure.function.public_name
    return prefix * is_direct + procedure.callee


def body(procedure: Procedure, prefix: str) -> list[str]:
    names = [dummy.name for dummy in procedure.dummies]
    call = f"{callee(procedure, prefix)}({', '.join(expand(procedure, 'value'))})"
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


def symbols(procedure: Procedure, prefix: str) -> list[str]:
    """Every name that a compiler, or a version of MPICH's modules, may have for it."""
    name = prefix + procedure.specific
    if not procedure.is_f08:
        names = [name, f"{name}_cptr"] if procedure.returns_pointer else [name]
        lower = [name.lower() + ending for name in names for ending in ("_", "", "__")]
        return lower + [name.upper() for name in names]

    names = [name, procedure.profiling_specific] if prefix else [name]
    if procedure.function.name.endswith("_c"):  # MPICH 4.0 spelt these otherwise.
        names.append(names[-1].replace("_c_f08", "_f08") + "_large")
    found = [f"{name.lower()}_" for name in names]
    if procedure.generic in ("MPI_Status_f2f08", "MPI_Status_f082f"):
        found.append(f"__mpi_f08_types_MOD_{(prefix + procedure.generic).lower()}")
    return found


def entry_points(procedures: list[Procedure]) -> str:
    parts = [NOTICE, '#include "abi/fortran/conversions.h"']
    written: dict[tuple[str, ...], str] = {}
    for procedure, prefix in product(procedures, PREFIXES):
        parameters, lines = parameter_list(procedure), body(procedure, prefix)
        name = f"enter_{prefix}{procedure.specific}"
        shared = written.setdefault((parameters, *lines), name)
        if shared == name:
            head = f"static {procedure.function.returns or 'void'} {name}({parameters})"
            parts.append("\n" + c_function(head, lines))
        parts += [f"FORTRAN_EXPORT({shared}, {symbol});" for symbol in symbols(procedure, prefix)]
    return "\n".join(parts) + "\n"
