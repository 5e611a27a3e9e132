"""Kinds of parameter that are one number."""

from __future__ import annotations

from dataclasses import replace

from .meaning import NOT_NULL, Kind, constant_kinds, converted, not_negative, output

KINDS = {
    "int": Kind("int {x}"),
    "natural": not_negative("int {x}", "SL_ERR_ARG"),
    "length": not_negative("int {x}", "SL_ERR_COUNT"),
    "count": not_negative("int {x}", "SL_ERR_COUNT", "MPI_Count {x}"),
    "size": not_negative("int {x}", "SL_ERR_ARG", "MPI_Count {x}"),
    "memory size": not_negative("MPI_Aint {x}", "SL_ERR_ARG"),
    "stride": Kind("int {x}", "MPI_Count {x}"),
    "byte offset": Kind("MPI_Aint {x}", "MPI_Count {x}"),
    "address": Kind("MPI_Aint {x}"),
    "dest": converted("int {x}", "int", "abi_dest_in", "{comm}"),
    "source": converted("int {x}", "int", "abi_source_in", "{comm}"),
    "root": converted("int {x}", "int", "abi_root_in", "{comm}"),
    "tag": not_negative("int {x}", "SL_ERR_TAG"),
    "any tag": converted("int {x}", "int", "abi_any_tag_in"),
    "error code": Kind("int {x}", argument="abi_error_code_in({x})"),
    "out int": Kind("int *{x}", checks=(NOT_NULL,)),
    "inout int": Kind("int *{x}", checks=(NOT_NULL,)),
    "out bool": output("int *{x}", "bool", "*{x} = {our}"),
    "out count": output(
        "int *{x}", "sl_count", "*{x} = abi_count_out({our}, sizeof *{x})", "MPI_Count *{x}"
    ),
    "out byte offset": output("MPI_Aint *{x}", "sl_count", "*{x} = {our}", "MPI_Count *{x}"),
    "out address": output("MPI_Aint *{x}", "sl_count", "*{x} = {our}"),
    "position": replace(
        output("int *{x}", "sl_count", "*{x} = {our}", "MPI_Count *{x}"),
        checks=(NOT_NULL, "abi_position_in({name}, *{x}, &{our})"),
    ),
    **constant_kinds("comparison", "enum sl_comparison"),
    **constant_kinds("order", "enum sl_order"),
    **constant_kinds("thread_level", "enum sl_thread_level"),
}
