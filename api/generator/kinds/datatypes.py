"""Kinds of parameter that only the calls on datatypes have."""

from __future__ import annotations

from dataclasses import replace

from .meaning import NOT_NULL, Kind, constant_kinds, not_negative, output

KINDS = {
    "constructed datatype": replace(
        output(
            "MPI_Datatype *{x}",
            "struct sl_datatype *",
            "*{x} = abi_constructed_type_out({our}, {large})",
        ),
        header="abi/decoding.h",
    ),
    "representation": Kind("const char *{x}", checks=(NOT_NULL,)),
    "external size": not_negative("MPI_Aint {x}", "SL_ERR_ARG", "MPI_Count {x}"),
    "external position": replace(
        output("MPI_Aint *{x}", "sl_count", "*{x} = {our}", "MPI_Count *{x}"),
        checks=(NOT_NULL, "abi_position_in({name}, *{x}, &{our})"),
    ),
    # How much of these is written depends on the type, so the implementation checks them.
    "decoded ints": Kind("int {x}[]"),
    "decoded addresses": Kind("MPI_Aint {x}[]"),
    "decoded counts": Kind("MPI_Count {x}[]"),
    "decoded datatypes": Kind("MPI_Datatype {x}[]"),
    "decoded length": not_negative("MPI_Count {x}", "SL_ERR_ARG"),
    "out decoded length": Kind("MPI_Count *{x}", checks=(NOT_NULL,)),
    **constant_kinds("type_class", "enum sl_type_class"),
}
