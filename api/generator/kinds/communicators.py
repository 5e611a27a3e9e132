"""Kinds of parameter for making communicators, and for their topologies."""

from __future__ import annotations

from dataclasses import replace

from .handles import KINDS as HANDLES
from .meaning import ARRAY_NOT_NULL, NOT_NULL, Kind, converted, not_negative, output


def comm_that_passes(check: str) -> Kind:
    kind = HANDLES["comm"]
    return replace(kind, checks=(*kind.checks, check))


def neighbors(count: str) -> Kind:
    """Has room for {0} ranks, of which the topology's `count` at most are written."""
    result = f"abi_ranks_out({{x}}, SL_MIN({{0}}, {{comm}}->topology->{count}))"
    return Kind("int {x}[]", checks=(ARRAY_NOT_NULL,), result=result)


CONVERTED = {
    "out comm or null": replace(HANDLES["out comm"], checks=(NOT_NULL, "abi_clear_comm({x})")),
    "string tag": Kind("const char *{x}", checks=(NOT_NULL, "abi_require_string_tag({name}, {x})")),
    "split type": converted("int {x}", "enum sl_split_type", "abi_split_type_in"),
    "out topology kind": output(
        "int *{x}", "enum sl_topology_kind", "*{x} = abi_topology_kind_out({our})"
    ),
    "node": Kind("int {x}", checks=("abi_require_member({name}, {x}, {comm})",)),
    # Declared as arrays, they would make gcc warn of every call with MPI_UNWEIGHTED.
    "weights": Kind("const int *{x}", argument="abi_weights_in({x})"),
    "out weights": Kind("int *{x}", argument="abi_weights_in({x})"),
}
KINDS = {
    "intracomm": comm_that_passes("sl_require_intracomm({name}, {our})"),
    "intercomm": comm_that_passes("sl_require_intercomm({name}, {our})"),
    "cart comm": comm_that_passes("sl_require_topology({our}, SL_CART)"),
    "topological comm": comm_that_passes("sl_require_neighbors({name}, {our})"),
    "graph comm": comm_that_passes("sl_require_topology({our}, SL_GRAPH)"),
    "dist graph comm": comm_that_passes("sl_require_topology({our}, SL_DIST_GRAPH)"),
    "dimension count": not_negative("int {x}", "SL_ERR_DIMS"),
    "ignored int": Kind("int {x}", argument=""),
    "grid ints": Kind(
        "const int {x}[]",
        checks=("abi_require_array({name}, {x}, {comm}->topology->grid.dimension_count)",),
    ),
    "edges": Kind("const int {x}[]"),
    "out neighbor": output("int *{x}", "int", "*{x} = abi_rank_out({our})"),
    "out sources": neighbors("source_count"),
    "out destinations": neighbors("dest_count"),
}
KINDS |= {name: replace(kind, header="abi/communicators.h") for name, kind in CONVERTED.items()}
