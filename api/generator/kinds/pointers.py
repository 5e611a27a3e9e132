"""Kinds of parameter that point at neither messages nor MPI objects."""

from __future__ import annotations

from .meaning import NOT_NULL, Kind

KINDS = {
    "argc": Kind("int *{x}", argument=""),
    "argv": Kind("char ***{x}", argument=""),
    "varargs": Kind("...", argument=""),
    "pointer": Kind("void *{x}"),
    "const pointer": Kind("const void *{x}"),
    "out pointer": Kind("void *{x}", checks=(NOT_NULL,)),
    "out string": Kind("char *{x}", checks=(NOT_NULL,)),
    "user function": Kind(
        "MPI_User_function *{x}",
        "MPI_User_function_c *{x}",
        checks=("abi_require_function({name}, (abi_function *){x})",),
        argument="ABI_USER_FUNCTION({x})",
    ),
}
