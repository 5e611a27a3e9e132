"""The marks that may follow a parameter."""

from __future__ import annotations

from .meaning import Mark

IN_PLACE = "{.address = SL_IN_PLACE}"
MARKS = {
    "at_root": Mark("abi_is_root({root}, {comm})"),
    "unless_idle": Mark("{root} != SL_PROC_NULL"),
    "or_in_place": Mark("{x} != MPI_IN_PLACE || sl_comm_is_inter({comm})", IN_PLACE),
    "or_in_place_at_root": Mark("abi_has_own_part({x}, {root}, {comm})", IN_PLACE),
    # An alias is let through, so that rank 0 refuses it as the others do.
    "past_rank_0_or_for": Mark(
        "{comm}->rank != 0 || {0}.address == SL_IN_PLACE || ({x} && {x} == {0}.address)"
    ),
    "where_equal": Mark("{0} == {1}"),
    "if_empty_or_where_equal": Mark("{x} == MPI_GROUP_EMPTY || {0} == {1}"),
    "unless_no_op": Mark("op != MPI_NO_OP"),
    "unless_in_place": Mark("{0}.address != SL_IN_PLACE"),
    "apart_from": Mark(check="abi_require_apart({name}, {our}, {0})"),
    **{
        f"or_{noun}_null": Mark(f"{{x}} != MPI_{noun.upper()}_NULL")
        for noun in ("comm", "datatype", "win")
    },
    "if": Mark(written="*{0}"),
}
