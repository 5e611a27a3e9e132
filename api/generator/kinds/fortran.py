"""Kinds of parameter that hold Fortran's handles and statuses, in MPICH's ABI."""

from __future__ import annotations

from .meaning import Kind

NOT_IGNORED = ("abi_require_fortran_status({name}, {x})",)

KINDS = {
    "fortran handle": Kind("MPI_Fint {x}"),
    "f status": Kind("const MPI_Fint *{x}", checks=NOT_IGNORED),
    "out f status": Kind("MPI_Fint *{x}", checks=NOT_IGNORED),
    "f08 status": Kind("const MPI_F08_status *{x}", checks=NOT_IGNORED),
    "out f08 status": Kind("MPI_F08_status *{x}", checks=NOT_IGNORED),
}
