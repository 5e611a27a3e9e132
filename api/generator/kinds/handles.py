"""Kinds of parameter that are handles."""

from __future__ import annotations

from dataclasses import replace

from .meaning import NOT_NULL, Kind, converted, handle_kinds

KINDS = {
    name: kind
    for noun in ("comm", "datatype", "errhandler", "group", "message", "op", "request")
    for name, kind in handle_kinds(noun).items()
}
KINDS |= {
    "comm": replace(KINDS["comm"], comm="{x}"),
    "inout comm": replace(KINDS["inout comm"], comm="{x} ? *{x} : MPI_COMM_NULL"),
    "committed datatype": converted(
        "MPI_Datatype {x}", "struct sl_datatype *", "abi_committed_datatype_in"
    ),
    "type of": converted("MPI_Datatype {x}", "struct sl_datatype *", "abi_type_of_in", "{0}"),
    "reduction": replace(KINDS["op"], checks=(*KINDS["op"].checks, "sl_op_check({our}, {0})")),
    "nullable request": converted(
        "MPI_Request {x}", "struct sl_request *", "abi_nullable_request_in"
    ),
    "inout nullable request": replace(
        KINDS["inout request"], checks=(NOT_NULL, "abi_nullable_request_in({name}, *{x}, &{our})")
    ),
    "info": Kind("MPI_Info {x}", checks=("abi_require_info({name}, {x})",), argument=""),
    "raw info": Kind("MPI_Info {x}", argument="(intptr_t){x}"),
}
