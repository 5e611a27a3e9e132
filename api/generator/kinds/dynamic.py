"""Kinds of parameter for spawning and connecting. The root checks its own, and tells the others."""

from __future__ import annotations

from .meaning import Kind, converted

KINDS = {
    "root string": Kind("const char *{x}"),
    "root ints": Kind("const int {x}[]"),
    "argument lists": Kind("char **{x}[]"),
    "infos": converted(
        "const MPI_Info {x}[]", "struct sl_info **", "abi_infos_in", "{0}", "scratch"
    ),
    "out spawn codes": Kind("int {x}[]", argument="{x}, MPI_ERR_SPAWN"),
}
