"""Writes the public mpi.h and mpi-ext.h, and the lists of constants that src/abi/ converts."""

from __future__ import annotations

from pathlib import Path
from string import Template

from .constants import Family
from .functions import Function

NOTICE = "/* Generated from the tables in api/. */"


def parameter_list(function: Function) -> str:
    declarations = [
        ((function.is_large and p.kind.large) or p.kind.declaration).format(x=p.name)
        for p in function.parameters
    ]
    return ", ".join(declarations) or "void"


def prototype(function: Function, prefix: str = "") -> str:
    name = prefix + function.public_name
    # MPICH's ABI has macros of these names too, which parentheses keep from expanding.
    if function.returns and name.endswith(("_c2f", "_f2c")):
        name = f"({name})"
    return f"{function.returns or 'int'} {name}({parameter_list(function)})"


def prototypes(functions: list[Function], *, extensions: bool) -> dict[str, str]:
    """What a header's template calls $functions and $profiling_functions."""
    chosen = [function for function in functions if ("extension" in function.flags) == extensions]
    return {
        field: "\n".join(f"{prototype(function, prefix)};" for function in chosen)
        for field, prefix in (("functions", ""), ("profiling_functions", "P"))
    }


def define_family(family: Family) -> str:
    if family.c_type.startswith("enum "):
        members = ",\n".join(f"    {c.name} = {c.value}" for c in family.constants)
        return f"typedef {family.c_type} {{\n{members}\n}} {family.c_type.split()[1]};"
    lines = []
    for constant in family.constants:
        value = f"({family.c_type}){constant.value}" if family.c_type else constant.value
        lines.append(f"#define {constant.name} {value if value.isalnum() else f'({value})'}")
    return "\n".join(lines)


def public_header(
    templates: Path, abi: str, families: list[Family], functions: list[Function]
) -> str:
    return Template((templates / "mpi.h.in").read_text(encoding="utf-8")).substitute(
        types=(templates / f"{abi}.h.in").read_text(encoding="utf-8").strip(),
        constants="\n\n".join(define_family(family) for family in families if family.constants),
        **prototypes(functions, extensions=False),
    )


def extensions_header(templates: Path, functions: list[Function]) -> str:
    template = Template((templates / "mpi-ext.h.in").read_text(encoding="utf-8"))
    return template.substitute(prototypes(functions, extensions=True))


def conversion_lists(families: list[Family]) -> str:
    """For each family that is converted, ABI_EACH_<FAMILY>(X) gives X(number, ours) for each."""
    parts = [NOTICE]
    for family in families:
        pairs = [f"    X({c.value}, {c.ours})" for c in family.constants if c.ours]
        if pairs:
            parts.append(" \\\n".join([f"#define ABI_EACH_{family.name.upper()}(X)", *pairs]))
    return "\n\n".join(parts) + "\n"
