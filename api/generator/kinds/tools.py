"""Kinds of parameter that belong to MPI_T. An `optional` output may be NULL."""

from __future__ import annotations

from dataclasses import replace

from .meaning import NOT_NULL, Kind, converted, output

HANDLES = {
    "enumeration": "MPI_T_enum",
    "cvar_handle": "MPI_T_cvar_handle",
    "pvar_session": "MPI_T_pvar_session",
    "registration": "MPI_T_event_registration",
    "event_instance": "MPI_T_event_instance",
}


def optional(c_type: str, local: str, value: str) -> Kind:
    """Without a `local`, the implementation has no say in the value."""
    argument = "&{our}" if local else ""
    result = f"if ({{x}}) *{{x}} = {value}"
    return Kind(f"{c_type} *{{x}}", local=local, argument=argument, result=result)


def optional_constant(family: str, local: str) -> Kind:
    return optional("int", local, f"abi_constant_out(abi_{family}_constants, {{our}})")


def handle_out(noun: str, c_type: str) -> str:
    return f"ABI_HANDLE({c_type}, abi_handle_out(&abi_{noun}_kind, {{our}}))"


def tool_handle_kinds(noun: str, c_type: str, check: str) -> dict[str, Kind]:
    """`check` sets {our} from HANDLE."""
    local, name = f"struct sl_{noun} *", noun.replace("_", " ")
    out = output(f"{c_type} *{{x}}", local, f"*{{x}} = {handle_out(noun, c_type)}")
    return {
        name: Kind(f"{c_type} {{x}}", local=local, checks=(check.replace("HANDLE", "{x}"),)),
        f"out {name}": out,
        f"inout {name}": replace(out, checks=(NOT_NULL, check.replace("HANDLE", "*{x}"))),
    }


def callback(c_type: str, conversion: str) -> Kind:
    return Kind(f"{c_type} *{{x}}", argument=f"{conversion}({{x}})")


KINDS = {
    "tool name": Kind("const char *{x}", checks=(NOT_NULL,)),
    "tool value": Kind("const void *{x}", checks=(NOT_NULL,)),
    "tool object": Kind("void *{x}", argument=""),
    "tool hints": replace(
        converted("MPI_Info {x}", "struct sl_info *", "abi_nullable_info_in"), argument=""
    ),
    "pvar class": Kind("int {x}", argument="abi_constant_in(abi_pvar_class_constants, {x})"),
    "safety": converted("MPI_T_cb_safety {x}", "enum sl_safety", "abi_callback_safety_in"),
    "event callback": callback("MPI_T_event_cb_function", "abi_event_callback"),
    "event free callback": callback("MPI_T_event_free_cb_function", "abi_event_free_callback"),
    "event dropped callback": callback(
        "MPI_T_event_dropped_cb_function", "abi_event_dropped_callback"
    ),
    "out ticks": output("MPI_Count *{x}", "sl_count", "*{x} = {our}"),
    "room": Kind("int *{x}", argument=""),
    "optional text": Kind(
        "char *{x}",
        local="const char *",
        argument="&{our}",
        result="abi_tool_text_out({our}, {x}, {0})",
    ),
    "element datatypes": Kind("MPI_Datatype {x}[]", argument=""),
    "element displacements": Kind("MPI_Aint {x}[]", argument=""),
    "element count": Kind(
        "int *{x}",
        local="int",
        argument="&{our}",
        result="abi_event_layout_out({our}, {0}, {1}, {x})",
    ),
    "optional int": optional("int", "int", "{our}"),
    "optional ticks": optional("MPI_Count", "sl_count", "{our}"),
    "optional datatype": optional(
        "MPI_Datatype", "struct sl_datatype *", handle_out("datatype", "MPI_Datatype")
    ),
    "optional enumeration": optional(
        "MPI_T_enum", "struct sl_enumeration *", handle_out("enumeration", "MPI_T_enum")
    ),
    "optional verbosity": optional_constant("verbosity", "enum sl_verbosity"),
    "optional scope": optional_constant("scope", "enum sl_scope"),
    "optional pvar class": optional_constant("pvar_class", "enum sl_counter_kind"),
    "optional binding": optional("int", "", "MPI_T_BIND_NO_OBJECT"),
    "optional ordering": optional("MPI_T_source_order", "", "MPI_T_SOURCE_ORDERED"),
    "optional hints": optional("MPI_Info", "", "abi_no_hints()"),
}
for noun, c_type in HANDLES.items():
    kind = f"&abi_{noun}_kind"
    found = f"{{our}} = abi_tool_object({kind}, HANDLE)"
    KINDS |= tool_handle_kinds(noun, c_type, f"abi_require_tool_object({kind}, {found})")

PVAR_HANDLE_IN = "abi_pvar_handle_in(HANDLE, {0}, false, &{our})"
KINDS |= tool_handle_kinds("pvar_handle", "MPI_T_pvar_handle", PVAR_HANDLE_IN)
KINDS["pvar handles"] = replace(
    KINDS["pvar handle"], checks=("abi_pvar_handle_in({x}, {0}, true, &{our})",)
)

# For calls that check these, but have no use for them.
KINDS |= {
    f"checked {name}": replace(KINDS[name], argument="")
    for name in ("pvar session", "registration", "safety")
}
KINDS = {name: replace(kind, header="abi/tools.h") for name, kind in KINDS.items()}
