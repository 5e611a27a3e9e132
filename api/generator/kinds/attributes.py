"""Kinds of parameter that belong to attributes and names."""

from __future__ import annotations

from dataclasses import replace

from .handles import KINDS as HANDLES
from .meaning import NOT_NULL, Kind, converted, output
from .windows import KINDS as WINDOWS

HEADER = "abi/attributes.h"
KEYVAL = "struct sl_keyval *"


def kinds_for(noun: str, handle: Kind, name: str) -> dict[str, Kind]:
    """For objects with such a handle, which keep their name in the member `name`."""
    kind, prefix = f"SL_{noun.upper()}_OBJECT", f"MPI_{noun.capitalize()}"
    keyval = replace(converted("int {x}", KEYVAL, "abi_keyval_in", kind), header=HEADER)
    own = replace(keyval, checks=(*keyval.checks, "abi_require_own_keyval({name}, {our})"))
    function = "(abi_function *){x}"
    return {
        f"{noun} attributes": replace(handle, argument="&{our}->attributes"),
        f"{noun} and attributes": replace(handle, argument="&{our}->attributes, {our}"),
        f"{noun} name": replace(handle, argument=f"&{{our}}->{name}"),
        f"{noun} keyval": keyval,
        f"own {noun} keyval": own,
        f"inout {noun} keyval": replace(
            own,
            declaration="int *{x}",
            checks=(NOT_NULL, *(check.replace("{x}", "*{x}") for check in own.checks)),
            argument="&{our}",
            result="*{x} = MPI_KEYVAL_INVALID",
        ),
        f"{noun} copy callback": Kind(
            f"{prefix}_copy_attr_function *{{x}}", argument=f"{kind}, {function}"
        ),
        f"{noun} delete callback": Kind(f"{prefix}_delete_attr_function *{{x}}", argument=function),
    }


KINDS = {
    **kinds_for("comm", HANDLES["comm"], "name"),
    **kinds_for("type", HANDLES["datatype"], "given_name"),
    **kinds_for("win", WINDOWS["win"], "name"),
    "out keyval": output("int *{x}", KEYVAL, "*{x} = abi_keyval_out({our})"),
}
