"""Kinds of parameter for the MPIX_ extensions."""

from __future__ import annotations

from dataclasses import replace

from .communicators import KINDS as COMMUNICATORS
from .meaning import ARRAY_NOT_NULL, Kind, not_negative

KINDS = {
    "large count": not_negative("MPI_Count {x}", "SL_ERR_COUNT"),
    "sparse indices": Kind("const int64_t {x}[]", checks=(ARRAY_NOT_NULL,)),
    "census comm": replace(
        COMMUNICATORS["intracomm"],
        refusal="sl_census_refuse(failure, {our})",
        header="mpi/sparse/census.h",
    ),
}
