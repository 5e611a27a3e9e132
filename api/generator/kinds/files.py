"""Kinds of parameter of the calls on files."""

from __future__ import annotations

from dataclasses import replace

from . import buffers, handles, numbers
from .meaning import NOT_NULL, Kind, converted, not_negative, output, raising_kinds


def data(buffer: str, way: str) -> Kind:
    """One argument stands for the buffer, its count, its datatype and the way that it goes."""
    members = f"{way}, {{our}}.address, {{0}}, {{1}}"
    return replace(buffers.KINDS[buffer], argument=f"(struct sl_file_data){{{{{members}}}}}")


KINDS = raising_kinds("file")
KINDS |= {
    "file errors": replace(
        converted("MPI_File {x}", "struct sl_errors *", "abi_file_errors_in"),
        blame=KINDS["file"].blame,
    ),
    "data to read": data("out buffer", "SL_READING"),
    "data to write": data("in buffer", "SL_WRITING"),
    "data count": replace(numbers.KINDS["count"], argument=""),
    "data type": replace(handles.KINDS["committed datatype"], argument=""),
    "data read": Kind("void *{x}", argument="((void){x}, SL_READING)"),
    "data written": Kind("const void *{x}", argument="((void){x}, SL_WRITING)"),
    "file name": Kind("const char *{x}", checks=("abi_require_file_name({name}, {x})",)),
    "datarep": Kind("const char *{x}", checks=(NOT_NULL,)),
    "file mode": converted("int {x}", "int", "abi_file_mode_in"),
    "out file mode": output("int *{x}", "int", "*{x} = abi_file_mode_out({our})"),
    "whence": converted("int {x}", "enum sl_whence", "abi_whence_in"),
    "file offset": Kind("MPI_Offset {x}"),
    "file size": not_negative("MPI_Offset {x}", "SL_ERR_ARG"),
    "view displacement": converted("MPI_Offset {x}", "sl_count", "abi_view_displacement_in"),
    "out file offset": output("MPI_Offset *{x}", "sl_count", "*{x} = {our}"),
    "converter": Kind(
        "MPI_Datarep_conversion_function *{x}",
        "MPI_Datarep_conversion_function_c *{x}",
        argument="ABI_CONVERTER({x})",
    ),
    "sizer": Kind(
        "MPI_Datarep_extent_function *{x}",
        checks=("abi_require_function({name}, (abi_function *){x})",),
        argument="abi_sizer({x})",
    ),
}
KINDS = {name: replace(kind, header="abi/files.h") for name, kind in KINDS.items()}
