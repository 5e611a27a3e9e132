"""Kinds of parameter that are strings, or the room for one."""

from __future__ import annotations

from .meaning import NOT_NULL, Kind

KINDS = {
    "string": Kind("const char *{x}", checks=(NOT_NULL,)),
    "strings or null": Kind("char *{x}[]"),
    "inout length": Kind(
        "int *{x}", checks=(NOT_NULL, "abi_require_not_negative({name}, *{x}, SL_ERR_ARG)")
    ),
    "out string in": Kind("char *{x}", checks=("abi_require_array({name}, {x}, *{0})",)),
}
