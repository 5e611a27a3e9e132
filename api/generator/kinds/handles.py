"""Kinds of parameter that are handles."""

from __future__ import annotations

from dataclasses import replace

from .meaning import NOT_NULL, Kind, converted, handle_kinds, raising_kinds

PLAIN_NOUNS = ("datatype", "errhandler", "group", "info", "message", "op", "request")

KINDS = {name: kind for noun in PLAIN_NOUNS for name, kind in handle_kinds(noun).items()}
KINDS |= {
    **raising_kinds("comm"),
    "raising errhandler": replace(KINDS["errhandler"], blame="abi_blame_errhandler, ABI_BITS({x})"),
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
    "info object": KINDS["info"],
    "info": converted("MPI_Info {x}", "struct sl_info *", "abi_nullable_info_in"),
}
KINDS |= {
    f"raw {noun}": Kind(f"MPI_{noun.capitalize()} {{x}}", argument="(intptr_t){x}")
    for noun in (*PLAIN_NOUNS, "comm", "file", "session", "win")
}
