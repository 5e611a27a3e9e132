"""How to say what a kind of parameter, or a mark on one, means in C.

The templates call the conversions in src/abi/, and may use these fields:

    {x}             the parameter          {name}          its name, as a C string
    {our}           the converted value    {call}          the function's name, as a C string
    {0}, {1}, ...   the converted values of the kind's or mark's arguments
    {comm}, {root}  the converted values of the parameters with those names
    {large}         whether this is a large-count twin: true or false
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
    blame: str = ""  # For abi_raise: the object whose error handler gets a failure.
    refusal: str = ""  # Tells the other ranks of `failure` in another parameter, and gives it.
    is_buffer: bool = False
    header: str = ""  # Declares its conversions, unless abi/conversions.h does.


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


def handle_kinds(noun: str) -> dict[str, Kind]:
    """`inout` is for a call that may store NULL; `kept` passes the object itself."""
    c_type, local = f"MPI_{noun.capitalize()}", f"struct sl_{noun} *"
    null = f"MPI_{noun.upper()}_NULL"
    checks = (NOT_NULL, f"abi_{noun}_in({{name}}, *{{x}}, &{{our}})")
    kept = Kind(f"{c_type} *{{x}}", local=local, checks=checks)
    handle_out = f"*{{x}} = ABI_HANDLE({c_type}, abi_handle_out(&abi_{noun}_kind, {{our}}))"
    return {
        noun: converted(f"{c_type} {{x}}", local, f"abi_{noun}_in"),
        f"out {noun}": output(kept.declaration, local, handle_out),
        f"kept {noun}": kept,
        f"inout {noun}": replace(kept, argument="&{our}", result=f"if (!{{our}}) *{{x}} = {null}"),
    }


def raising_kinds(noun: str, header: str = "") -> dict[str, Kind]:
    """The handle kinds of an object that has an error handler. They need abi_blame_<noun>."""
    kinds = {name: replace(kind, header=header) for name, kind in handle_kinds(noun).items()}
    blame, inout = f"abi_blame_{noun}", f"inout {noun}"
    kinds[noun] = replace(kinds[noun], blame=f"{blame}, ABI_BITS({{x}})")
    kinds[inout] = replace(kinds[inout], blame=f"{blame}, {{x}} ? ABI_BITS(*{{x}}) : 0")
    kinds[f"{noun} errors"] = replace(kinds[noun], argument="&{our}->errors")
    return kinds


def constant_kinds(family: str, local: str) -> dict[str, Kind]:
    noun = family.replace("_", " ")
    result = f"*{{x}} = abi_constant_out(abi_{family}_constants, {{our}})"
    return {
        noun: converted("int {x}", local, f"abi_{family}_in"),
        f"out {noun}": output("int *{x}", local, result),
    }
