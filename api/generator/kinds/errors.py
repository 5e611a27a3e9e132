"""Kinds of parameter that belong to error handling."""

from __future__ import annotations

from .meaning import Kind, output

KINDS = {
    f"{noun} error callback": Kind(
        f"MPI_{noun.capitalize()}_errhandler_function *{{x}}",
        checks=("abi_require_function({name}, (abi_function *){x})",),
        argument=f"abi_error_callback(SL_{noun.upper()}_OBJECT, (abi_function *){{x}})",
        header="abi/errhandlers.h",
    )
    for noun in ("comm", "file", "session", "win")
}
KINDS["out added error"] = output(
    "int *{x}", "struct sl_added_error *", "*{x} = abi_added_error_out({our})"
)
