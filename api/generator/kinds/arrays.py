"""Kinds of parameter that are arrays."""

from __future__ import annotations

from dataclasses import replace

from .meaning import ARRAY_NOT_NULL, Kind, array, converted


def numbers(item: str, large_item: str, *more_checks: str) -> Kind:
    kind = array(f"const {item} {{x}}[]", "const sl_count *", "abi_numbers_in", "sizeof *{x}")
    return replace(kind, large=f"const {large_item} {{x}}[]", checks=kind.checks + more_checks)


def requests(declaration: str, nullable: str, result: str = "") -> Kind:
    kind = array(declaration, "struct sl_request **", "abi_requests_in", nullable)
    return replace(kind, result=result)


def statuses(written: str) -> Kind:
    kind = converted("MPI_Status *{x}", "struct sl_outcome *", "abi_statuses_in", "{0}", "scratch")
    return replace(kind, result=f"abi_statuses_out({{call}}, failure, {{our}}, {written}, {{x}})")


KINDS = {
    "ints": Kind("const int {x}[]", checks=(ARRAY_NOT_NULL,)),
    "out ints": Kind("int {x}[]", checks=(ARRAY_NOT_NULL,)),
    "ranges": Kind("int {x}[][3]", checks=(ARRAY_NOT_NULL,)),
    "ranks": array("const int {x}[]", "const int *", "abi_ranks_in"),
    "out ranks": Kind("int {x}[]", checks=(ARRAY_NOT_NULL,), result="abi_ranks_out({x}, {0})"),
    "counts": numbers("int", "MPI_Count", "abi_require_counts({name}, {our}, {0})"),
    "displacements": numbers("int", "MPI_Aint"),
    "byte displacements": numbers("MPI_Aint", "MPI_Aint"),
    "offsets": numbers("int", "MPI_Count"),
    "byte offsets": numbers("MPI_Aint", "MPI_Count"),
    "distributions": array(
        "const int {x}[]", "const enum sl_distribution *", "abi_distributions_in"
    ),
    "distribution arguments": array("const int {x}[]", "const int *", "abi_dargs_in"),
    "datatypes": array(
        "const MPI_Datatype {x}[]", "struct sl_datatype **", "abi_datatypes_in", "NULL"
    ),
    "block datatypes": array(
        "const MPI_Datatype {x}[]", "struct sl_datatype **", "abi_datatypes_in", "{1}"
    ),
    "nullable requests": requests("const MPI_Request {x}[]", "true"),
    "inout requests": requests("MPI_Request {x}[]", "false"),
    "inout nullable requests": requests(
        "MPI_Request {x}[]", "true", "abi_requests_out({our}, {0}, {x})"
    ),
    "out statuses": statuses("{0}"),
    "out some statuses": statuses("*{1}"),
}
