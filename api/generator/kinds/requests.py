"""Kinds of parameter for generalized requests and partitioned communication."""

from __future__ import annotations

from .meaning import Kind, not_negative

KINDS = {
    f"{verb} callback": Kind(
        f"MPI_Grequest_{verb}_function *{{x}}",
        checks=("abi_require_function({name}, (abi_function *){x})",),
        argument=f"abi_{verb}_callback({{x}})",
        header="abi/requests.h",
    )
    for verb in ("query", "free", "cancel")
}
KINDS["partition count"] = not_negative("MPI_Count {x}", "SL_ERR_COUNT")
