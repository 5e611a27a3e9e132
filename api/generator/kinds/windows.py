"""Kinds of parameter for one-sided communication."""

from __future__ import annotations

from dataclasses import replace

from .buffers import buffer_kinds
from .meaning import Kind, converted, not_negative, output, raising_kinds

COUNT = not_negative("int {x}", "SL_ERR_COUNT", "MPI_Count {x}")
ELEMENTS = buffer_kinds("buffer", "1", "{0}")

KINDS = {
    **raising_kinds("win", "abi/windows.h"),
    "in element": ELEMENTS["in buffer"],
    "out element": ELEMENTS["out buffer"],
    "window size": not_negative("MPI_Aint {x}", "SL_ERR_SIZE"),
    "displacement unit": Kind("int {x}", "MPI_Aint {x}", checks=("abi_require_unit({name}, {x})",)),
    "out displacement unit": output(
        "int *{x}", "sl_count", "*{x} = abi_count_out({our}, sizeof *{x})", "MPI_Aint *{x}"
    ),
    "window rank": converted("int {x}", "int", "abi_window_rank_in", "{0}"),
    "window assertion": converted("int {x}", "int", "abi_window_assertion_in"),
    "lock type": converted("int {x}", "enum sl_lock_type", "abi_lock_type_in"),
    "target count": replace(COUNT, checks=(*COUNT.checks, "abi_require_size({name}, {x}, {0})")),
}
