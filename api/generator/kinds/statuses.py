"""Kinds of parameter that are one MPI_Status."""

from __future__ import annotations

from dataclasses import replace

from .meaning import Kind, converted

STATUS = replace(
    converted("const MPI_Status *{x}", "struct sl_outcome", "abi_status_in"), argument="&{our}"
)
KINDS = {
    "status": STATUS,
    "inout status": replace(
        STATUS, declaration="MPI_Status *{x}", result="abi_store_hidden(&{our}, {x})"
    ),
    "out status": Kind(
        "MPI_Status *{x}",
        local="struct sl_outcome",
        checks=("abi_require_status_or_ignore({name}, {x})",),
        argument="{x} == MPI_STATUS_IGNORE ? NULL : &{our}",
        result="if ({x} != MPI_STATUS_IGNORE) abi_status_out(&{our}, {x})",
    ),
    "raw status": Kind("const MPI_Status *{x}", checks=("abi_require_status({name}, {x})",)),
    "inout raw status": Kind("MPI_Status *{x}", checks=("abi_require_status({name}, {x})",)),
}
