"""What each kind of parameter, and each mark on one, means in C.

The templates call the conversions in src/abi/, and may use these fields:

    {x}             the parameter          {name}          its name, as a C string
    {our}           the converted value    {call}          the function's name, as a C string
    {0}, {1}, ...   the converted values of the kind's or mark's arguments
    {comm}, {root}  the converted values of the parameters with those names
"""

from __future__ import annotations

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Kind:
    declaration: str
    large: str = ""  # The declaration in the large-count twin, if it differs.
    local: str = ""  # The type of {our}. Without one, {our} is the parameter itself.
    checks: tuple[str, ...] = ()  # Each gives an sl_status. Together they set an input's {our}.
    argument: str = "{our}"  # What the implementation gets, if anything.
    result: str = ""  # Hands an output to the caller.
    comm: str = ""  # The communicator whose error handler gets a failure.
    is_buffer: bool = False


@dataclass(frozen=True)
class Mark:
    significant: str = ""  # Where this is false, the parameter is not looked at...
    otherwise: str = ""  # ...and {our} is this, or else zero.
    check: str = ""
    written: str = ""  # Where this is false, the output is not handed over.


NOT_NULL = "abi_require_pointer({name}, {x})"
ARRAY_NOT_NULL = "abi_require_array({name}, {x}, {0})"


def output(declaration: str, local: str, result: str, large: str = "") -> Kind:
    return Kind(declaration, large, local, (NOT_NULL,), "&{our}", result)


def not_negative(declaration: str, error_class: str, large: str = "") -> Kind:
    check = f"abi_require_not_negative({{name}}, {{x}}, {error_class})"
    return Kind(declaration, large, checks=(check,))


def converted(declaration: str, local: str, conversion: str, *arguments: str) -> Kind:
    check = f"{conversion}({', '.join(['{name}', '{x}', *arguments, '&{our}'])})"
    return Kind(declaration, local=local, checks=(check,))


def array(declaration: str, local: str, conversion: str, *arguments: str) -> Kind:
    """An array of {0} items, whose converted copy lasts until the call returns."""
    kind = converted(declaration, local, conversion, "{0}", *arguments, "scratch")
    return replace(kind, checks=(ARRAY_NOT_NULL, *kind.checks))


def numbers(item: str, large_item: str, *more_checks: str) -> Kind:
    kind = array(f"const {item} {{x}}[]", "const sl_count *", "abi_numbers_in", "sizeof *{x}")
    return replace(kind, large=f"const {large_item} {{x}}[]", checks=kind.checks + more_checks)


def handle_kinds(noun: str) -> dict[str, Kind]:
    """`inout` is for a call that may store NULL; `kept` passes the object itself."""
    c_type, local = f"MPI_{noun.capitalize()}", f"struct sl_{noun} *"
    null = f"MPI_{noun.upper()}_NULL"
    checks = (NOT_NULL, f"abi_{noun}_in({{name}}, *{{x}}, &{{our}})")
    kept = Kind(f"{c_type} *{{x}}", local=local, checks=checks)
    handle_out = f"*{{x}} = ABI_HANDLE({c_type}, abi_handle_out(&abi_{noun}_kind, {{our}}))"
    return {
        noun: converted(f"{c_type} {{x}}", local, f"abi_{noun}_in"),
        f"raw {noun}": Kind(f"{c_type} {{x}}", argument="(intptr_t){x}"),
        f"out {noun}": output(kept.declaration, local, handle_out),
        f"kept {noun}": kept,
        f"inout {noun}": replace(kept, argument="&{our}", result=f"if (!{{our}}) *{{x}} = {null}"),
    }


def constant_kinds(family: str, local: str) -> dict[str, Kind]:
    noun = family.replace("_", " ")
    result = f"*{{x}} = abi_constant_out(abi_{family}_constants, {{our}})"
    return {
        noun: converted("int {x}", local, f"abi_{family}_in"),
        f"out {noun}": output("int *{x}", local, result),
    }


def buffer_kinds(noun: str, *arguments: str) -> dict[str, Kind]:
    conversion = f"abi_{noun.replace(' ', '_')}_in"
    kind = converted("void *{x}", "struct abi_buffer", conversion, *arguments)
    kind = replace(kind, argument="{our}.address", is_buffer=True)
    return {f"in {noun}": replace(kind, declaration="const void *{x}"), f"out {noun}": kind}


def requests(declaration: str, nullable: str, result: str = "") -> Kind:
    kind = array(declaration, "struct sl_request **", "abi_requests_in", nullable)
    return replace(kind, result=result)


def statuses(written: str) -> Kind:
    kind = converted("MPI_Status *{x}", "struct sl_outcome *", "abi_statuses_in", "{0}", "scratch")
    return replace(kind, result=f"abi_statuses_out({{call}}, failure, {{our}}, {written}, {{x}})")


NUMBERS = {
    "int": Kind("int {x}"),
    "natural": not_negative("int {x}", "SL_ERR_ARG"),
    "length": not_negative("int {x}", "SL_ERR_COUNT"),
    "count": not_negative("int {x}", "SL_ERR_COUNT", "MPI_Count {x}"),
    "size": not_negative("int {x}", "SL_ERR_ARG", "MPI_Count {x}"),
    "memory size": not_negative("MPI_Aint {x}", "SL_ERR_ARG"),
    "stride": Kind("int {x}", "MPI_Count {x}"),
    "byte offset": Kind("MPI_Aint {x}", "MPI_Count {x}"),
    "address": Kind("MPI_Aint {x}"),
    "dest": converted("int {x}", "int", "abi_dest_in", "{comm}"),
    "source": converted("int {x}", "int", "abi_source_in", "{comm}"),
    "root": Kind("int {x}", checks=("abi_require_root({name}, {x}, {comm})",)),
    "tag": not_negative("int {x}", "SL_ERR_TAG"),
    "any tag": converted("int {x}", "int", "abi_any_tag_in"),
    "error code": Kind("int {x}", argument="abi_error_code_in({x})"),
    "out int": Kind("int *{x}", checks=(NOT_NULL,)),
    "out bool": output("int *{x}", "bool", "*{x} = {our}"),
    "out count": output(
        "int *{x}", "sl_count", "*{x} = abi_count_out({our}, sizeof *{x})", "MPI_Count *{x}"
    ),
    "out byte offset": output("MPI_Aint *{x}", "sl_count", "*{x} = {our}", "MPI_Count *{x}"),
    "out address": output("MPI_Aint *{x}", "sl_count", "*{x} = {our}"),
    "position": replace(
        output("int *{x}", "sl_count", "*{x} = {our}", "MPI_Count *{x}"),
        checks=(NOT_NULL, "abi_position_in({name}, *{x}, &{our})"),
    ),
    **constant_kinds("comparison", "enum sl_comparison"),
    **constant_kinds("error_class", "sl_status"),
    **constant_kinds("keyval", "enum sl_attribute"),
    **constant_kinds("order", "enum sl_order"),
    **constant_kinds("thread_level", "enum sl_thread_level"),
}

ARRAYS = {
    "ints": Kind("const int {x}[]", checks=(ARRAY_NOT_NULL,)),
    "out ints": Kind("int {x}[]", checks=(ARRAY_NOT_NULL,)),
    "ranges": Kind("int {x}[][3]", checks=(ARRAY_NOT_NULL,)),
    "ranks": array("const int {x}[]", "const int *", "abi_ranks_in"),
    "out ranks": Kind("int {x}[]", checks=(ARRAY_NOT_NULL,), result="abi_ranks_out({x}, {0})"),
    "counts": numbers("int", "MPI_Count", "abi_require_counts({name}, {our}, {0})"),
    "displacements": numbers("int", "MPI_Aint"),
    "offsets": numbers("int", "MPI_Count"),
    "byte offsets": numbers("MPI_Aint", "MPI_Count"),
    "distributions": array(
        "const int {x}[]", "const enum sl_distribution *", "abi_distributions_in"
    ),
    "distribution arguments": array("const int {x}[]", "const int *", "abi_dargs_in"),
    "datatypes": array(
        "const MPI_Datatype {x}[]", "struct sl_datatype **", "abi_datatypes_in", "NULL"
    ),
    "block datatypes": array(
        "const MPI_Datatype {x}[]", "struct sl_datatype **", "abi_datatypes_in", "{1}"
    ),
    "nullable requests": requests("const MPI_Request {x}[]", "true"),
    "inout requests": requests("MPI_Request {x}[]", "false"),
    "inout nullable requests": requests(
        "MPI_Request {x}[]", "true", "abi_requests_out({our}, {0}, {x})"
    ),
    "out statuses": statuses("{0}"),
    "out some statuses": statuses("*{1}"),
}

BUFFERS = {
    **buffer_kinds("bytes", "{0}"),
    **buffer_kinds("buffer", "{0}", "{1}"),
    **buffer_kinds("blocks", "{0}", "{1}", "{comm}"),
    **buffer_kinds("placed blocks", "{0}", "{1}", "{2}", "{comm}"),
    **buffer_kinds("typed blocks", "{0}", "{1}", "{2}", "{comm}"),
    **buffer_kinds("shares", "{0}", "{1}", "{comm}"),
    **buffer_kinds("share", "{0}", "{1}", "{2}", "{comm}"),
    "attached buffer": converted("void *{x}", "void *", "abi_attached_buffer_in", "{0}"),
    "detached buffer": output("void *{x}", "void *", "abi_detached_buffer_out({our}, {x})"),
}

HANDLES = {
    name: kind
    for noun in ("comm", "datatype", "errhandler", "group", "message", "op", "request")
    for name, kind in handle_kinds(noun).items()
}
HANDLES |= {
    "comm": replace(HANDLES["comm"], comm="{x}"),
    "inout comm": replace(HANDLES["inout comm"], comm="{x} ? *{x} : MPI_COMM_NULL"),
    "committed datatype": converted(
        "MPI_Datatype {x}", "struct sl_datatype *", "abi_committed_datatype_in"
    ),
    "type of": converted("MPI_Datatype {x}", "struct sl_datatype *", "abi_type_of_in", "{0}"),
    "reduction": replace(HANDLES["op"], checks=(*HANDLES["op"].checks, "sl_op_check({our}, {0})")),
    "nullable request": converted(
        "MPI_Request {x}", "struct sl_request *", "abi_nullable_request_in"
    ),
    "inout nullable request": replace(
        HANDLES["inout request"], checks=(NOT_NULL, "abi_nullable_request_in({name}, *{x}, &{our})")
    ),
    "info": Kind("MPI_Info {x}", checks=("abi_require_info({name}, {x})",), argument=""),
    "raw info": Kind("MPI_Info {x}", argument="(intptr_t){x}"),
}

STATUS = replace(
    converted("const MPI_Status *{x}", "struct sl_outcome", "abi_status_in"), argument="&{our}"
)
STATUSES = {
    "status": STATUS,
    "inout status": replace(
        STATUS, declaration="MPI_Status *{x}", result="abi_store_hidden(&{our}, {x})"
    ),
    "out status": Kind(
        "MPI_Status *{x}",
        local="struct sl_outcome",
        checks=("abi_require_status_or_ignore({name}, {x})",),
        argument="{x} == MPI_STATUS_IGNORE ? NULL : &{our}",
        result="if ({x} != MPI_STATUS_IGNORE) abi_status_out(&{our}, {x})",
    ),
    "raw status": Kind("const MPI_Status *{x}", checks=("abi_require_status({name}, {x})",)),
    "inout raw status": Kind("MPI_Status *{x}", checks=("abi_require_status({name}, {x})",)),
}

OTHERS = {
    "argc": Kind("int *{x}", argument=""),
    "argv": Kind("char ***{x}", argument=""),
    "varargs": Kind("...", argument=""),
    "pointer": Kind("void *{x}"),
    "const pointer": Kind("const void *{x}"),
    "out pointer": Kind("void *{x}", checks=(NOT_NULL,)),
    "out string": Kind("char *{x}", checks=(NOT_NULL,)),
    "out attribute": output("void *{x}", "int", "abi_attribute_out({0}, {our}, {x})"),
    "user function": Kind(
        "MPI_User_function *{x}",
        "MPI_User_function_c *{x}",
        checks=("abi_require_function({name}, (abi_function *){x})",),
        argument="ABI_USER_FUNCTION({x})",
    ),
    "error callback": Kind(
        "MPI_Comm_errhandler_function *{x}",
        checks=("abi_require_function({name}, (abi_function *){x})",),
        argument="abi_error_callback({x})",
    ),
}

KINDS = NUMBERS | ARRAYS | BUFFERS | HANDLES | STATUSES | OTHERS

IN_PLACE = "{.address = SL_IN_PLACE}"
MARKS = {
    "at_root": Mark("{comm}->rank == {root}"),
    "or_in_place": Mark("{x} != MPI_IN_PLACE", IN_PLACE),
    "or_in_place_at_root": Mark("{x} != MPI_IN_PLACE || {comm}->rank != {root}", IN_PLACE),
    "past_rank_0_or_for": Mark("{comm}->rank != 0 || {0}.address == SL_IN_PLACE"),
    "apart_from": Mark(check="abi_require_apart({name}, {our}, {0})"),
    "if": Mark(written="*{0}"),
}
