"""The role of each parameter in Fortran: from fortran.txt, else its kind, else its type in C."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Callable

from . import buffers
from .argument import ADDRESS, HANDLES, NUMBERS, Argument, Place

Role = Callable[[Place], Argument]

TEXT = "character(len=*)"


def plain(place: Place) -> Argument:
    """A number or handle, or an array of them, which has the same bits in both languages."""
    if place.c_type.removeprefix("MPI_") in HANDLES:
        fortran, c_type = f"type({place.c_type})" if place.is_f08 else "integer", "int"
    elif place.c_type in NUMBERS:
        fortran, c_type = NUMBERS[place.c_type], place.c_type
    else:
        raise place.function.row.error(f"{place.parameter.name} needs a role in fortran.txt")
    declaration = f"{'const ' * (place.intent == 'in')}{c_type} *{{x}}"
    value = "*{x}" if place.is_by_value else "{x}"
    argument = Argument(fortran, declaration, value, place.intent, "(*)" * place.is_array)
    return buffers.of_message(place, argument)


def plain_but(**changes: Any) -> Role:
    return lambda place: replace(plain(place), **changes)


def always(argument: Argument) -> Role:
    return lambda _: argument


def file(place: Place) -> Argument:
    """The one handle that is a pointer in C."""
    if place.is_by_value:
        return replace(plain(place), value="PMPI_File_f2c(*{x})")
    initial = "MPI_FILE_NULL" if place.intent == "out" else "PMPI_File_f2c(*{x})"
    before, after = f"MPI_File {{x}}_c = {initial};", "*{x} = PMPI_File_c2f({x}_c);"
    return replace(plain(place), value="&{x}_c", before=before, after=after)


def status(place: Place) -> Argument:
    many = place.parameter.kind_name.endswith("statuses")
    intent = "" if place.intent == "out" else place.intent
    argument = Argument(
        "type(MPI_Status)", "void *{x}", "fortran_status({x})", intent, "(*)" * many
    )
    if place.is_f08:
        return argument
    return replace(argument, type="integer", shape=f"(MPI_STATUS_SIZE{', *' * many})")


def status_of_type(fortran: str, shape: str = "") -> Role:
    return lambda place: Argument(fortran, "void *{x}", intent=place.intent, shape=shape)


def ignorable(conversion: str) -> Role:
    """An array in whose place there may be a sentinel."""
    return lambda place: Argument(
        "integer", "int *{x}", f"{conversion}({{x}})", "in" * place.is_const, "(*)"
    )


def procedure(place: Place) -> Argument:
    fortran = f"procedure({place.c_type})" if place.is_f08 else "external"
    return Argument(fortran, place.declaration)


def text(conversion: str) -> Argument:
    before = f"char *{{x}}_c = {conversion}({{x}}, {{x}}_length);"
    return Argument(TEXT, "const char *{x}", "{x}_c", "in", before=before, after="free({x}_c);")


def when_found(place: Place, *more: str) -> str:
    return f"if ({' && '.join(['!code', *['*flag'] * place.has('flag'), *more])})"


def out_text(place: Place) -> Argument:
    guard = when_found(place, *(f"*{room} > 0" for room in place.parameter.arguments))
    after = f"{guard} fortran_text_out({{x}}_c, {{x}}, {{x}}_length);"
    before = "char {x}_c[FORTRAN_TEXT_ROOM];"
    return Argument(TEXT, "char *{x}", "{x}_c", "out", before=before, after=after)


def text_length(place: Place) -> Argument:
    """C counts the NUL, and Fortran does not."""
    before = "int {x}_c = fortran_room(*{x}) + (*{x} > 0);"
    after = f"{when_found(place)} *{{x}} = {{x}}_c - 1;"
    return replace(plain(place), value="&{x}_c", before=before, after=after)


def out_pointer(place: Place) -> Argument:
    return Argument("type(c_ptr)" if place.is_f08 else ADDRESS, "void *{x}", intent="out")


def out_attribute(fortran: str, c_type: str) -> Role:
    def role(place: Place) -> Argument:
        after = f"{when_found(place)} *{{x}} = fortran_attribute({{owner}}, *keyval, {{x}}_c);"
        return Argument(fortran, f"{c_type} *{{x}}", "&{x}_c", "out", "", (), "void *{x}_c;", after)

    return role


def out_narrow(value: str) -> Argument:
    before, after = "MPI_Aint {x}_c;", f"if (!code) *{{x}} = {value};"
    return Argument("integer", "int *{x}", "&{x}_c", "out", before=before, after=after)


STATE = Argument(ADDRESS, "const MPI_Aint *{x}", "(void *)*{x}", "in")
NARROW_STATE = Argument("integer", "const int *{x}", "(void *)(MPI_Aint)*{x}", "in")
MARK_INTEGER = "if (!code) sluice_fortran_bridge.mark_integer({owner}, *keyval);"
ADOPT = "if (!code) sluice_fortran_bridge.adopt_keyval(*{x}, %s);"
STRINGS = Argument(TEXT, "const char *{x}", "(struct fortran_strings){{{x}, {x}_length}}", "in")

ROLES: dict[str, Role] = {
    "dropped": always(Argument("", "", "0")),
    "unchanged": plain_but(intent="in"),
    "updated": plain_but(intent="inout"),
    # gfortran's .TRUE. is 1, as is C's.
    "logical": plain_but(type="logical"),
    "in logical": always(Argument("logical", "void *{x}", intent="in")),
    "out logical": always(Argument("logical", "void *{x}", intent="out")),
    "index": plain_but(
        before="int {x}_c = MPI_UNDEFINED;", value="&{x}_c", after="*{x} = {x}_c + ({x}_c >= 0);"
    ),
    "indices": plain_but(
        after="if (!code || code == MPI_ERR_IN_STATUS) fortran_count_from_1({x}, *outcount);"
    ),
    "name": always(text("fortran_name")),
    "room": plain_but(value="fortran_room(*{x})"),
    "strings": always(replace(STRINGS, shape="(*)")),
    "table of strings": always(replace(STRINGS, shape="(count, *)")),
    "address": buffers.address,
    "whole array": buffers.whole_array,
    "out pointer": out_pointer,
    "state": always(STATE),
    "narrow state": always(NARROW_STATE),
    "state in place": always(
        Argument(ADDRESS, "MPI_Aint *{x}", intent="in", attributes=("target",))
    ),
    "attribute": always(replace(STATE, after=MARK_INTEGER)),
    "narrow attribute": always(replace(NARROW_STATE, after=MARK_INTEGER)),
    "out attribute": out_attribute(ADDRESS, "MPI_Aint"),
    "out narrow attribute": out_attribute("integer", "int"),
    "out narrow keyval": plain_but(after=ADOPT % "true"),
    "narrow": always(Argument("integer", "const int *{x}", "*{x}", "in")),
    "out narrow": always(out_narrow("{x}_c == (int){x}_c ? {x}_c : MPI_UNDEFINED")),
    "out low bits": always(out_narrow("(int){x}_c")),
    "narrow array": plain_but(
        type="integer",
        declaration="const int *{x}",
        value="{x}_c",
        before="MPI_Aint *{x}_c = fortran_widen({x}, *count);",
        after="free({x}_c);",
    ),
}

BY_KIND: dict[str, Role] = {
    "argc": ROLES["dropped"],
    "argv": ROLES["dropped"],
    "varargs": always(Argument("", "", "")),
    "in element": buffers.address,
    "out element": buffers.address,
    "data read": buffers.address,
    "data written": buffers.address,
    "attached buffer": buffers.whole_array,
    "detached buffer": buffers.detached,
    "inout length": text_length,
    "out keyval": plain_but(after=ADOPT % "false"),
    "ranges": plain_but(intent="in", shape="(3, *)", declaration="int (*{x})[3]"),
    "weights": ignorable("fortran_weights"),
    "out weights": ignorable("fortran_weights"),
    "out spawn codes": ignorable("fortran_error_codes"),
    "f status": status_of_type("integer", "(MPI_STATUS_SIZE)"),
    "out f status": status_of_type("integer", "(MPI_STATUS_SIZE)"),
    "f08 status": status_of_type("type(MPI_Status)"),
    "out f08 status": status_of_type("type(MPI_Status)"),
}


def default_role(place: Place) -> Role:
    kind = place.parameter.kind_name
    if kind in BY_KIND:
        return BY_KIND[kind]
    if place.parameter.kind.is_buffer:
        return buffers.data
    if kind.endswith("keyval") and place.is_by_value:
        return plain_but(value="fortran_keyval(*{x})")
    if "_function" in place.c_type:
        return procedure
    if place.c_type == "char":
        return always(text("fortran_text")) if place.is_const else out_text
    return {"MPI_File": file, "MPI_Status": status}.get(place.c_type, plain)
