"""Writes the interface blocks of the modules mpi and mpi_f08."""

from __future__ import annotations

import re
from dataclasses import replace
from textwrap import indent, wrap

from .argument import NUMBERS
from .procedures import PREFIXES, Dummy, Procedure


def declaration(dummy: Dummy, is_f08: bool) -> list[str]:
    """The older interfaces state no intents, as programs for them pass whatever they have."""
    argument = dummy.argument
    words = [argument.type, *(a for a in argument.attributes if is_f08 or a != "optional")]
    if is_f08 and argument.intent:
        words.append(f"intent({argument.intent})")
    lines = [f"{', '.join(words)} :: {dummy.keyword}{argument.shape}"]
    if argument.is_choice and not is_f08:
        lines.append(f"!GCC$ ATTRIBUTES NO_ARG_CHECK :: {dummy.keyword}")
    return lines


def interface_body(name: str, procedure: Procedure) -> str:
    returns = procedure.function.returns
    noun = "function" if returns else "subroutine"
    head = f"{noun} {name}({', '.join(dummy.keyword for dummy in procedure.visible)})"
    lines = ["import", *([f"{NUMBERS[returns]} :: {name}"] if returns else [])]
    for dummy in procedure.visible:
        lines += declaration(dummy, procedure.is_f08)
    return "\n".join([" &\n".join(wrap(head, 90)), *(f"  {line}" for line in lines), f"end {noun}"])


def signature(procedure: Procedure) -> list[str]:
    """What tells overloads apart. All the named kinds of integer are the same."""
    return [re.sub(r"MPI_\w+_KIND", "8", dummy.argument.type) for dummy in procedure.visible]


def with_c_pointer(procedure: Procedure) -> Procedure:
    dummies = [
        replace(d, argument=replace(d.argument, type="type(c_ptr)")) if d.name == "baseptr" else d
        for d in procedure.dummies
    ]
    return replace(procedure, dummies=tuple(dummies))


def interface_block(prefix: str, overloads: list[Procedure]) -> str:
    first = overloads[0]
    forms = {
        form.profiling_specific if prefix else form.specific: form
        for form in overloads
        if form is first or signature(form) != signature(first)
    }
    if first.returns_pointer and not first.is_f08:
        forms[f"{prefix}{first.specific}_cptr"] = with_c_pointer(first)
    generic = f" {prefix}{first.generic}" if first.is_f08 or len(forms) > 1 else ""
    bodies = [indent(interface_body(name, form), "  ") for name, form in forms.items()]
    return "\n".join([f"interface{generic}", *bodies, "end interface"])


def interfaces(procedures: list[Procedure], *, is_f08: bool) -> str:
    by_generic: dict[str, list[Procedure]] = {}
    for procedure in procedures:
        if procedure.is_f08 == is_f08:
            by_generic.setdefault(procedure.generic, []).append(procedure)
    return "\n".join(
        interface_block(prefix, overloads)
        for overloads in by_generic.values()
        for prefix in PREFIXES
    )
