"""Kinds of parameter that hold the data of messages."""

from __future__ import annotations

from dataclasses import replace

from .meaning import Kind, converted, output


def buffer_kinds(noun: str, *arguments: str) -> dict[str, Kind]:
    conversion = f"abi_{noun.replace(' ', '_')}_in"
    kind = converted("void *{x}", "struct abi_buffer", conversion, *arguments)
    kind = replace(kind, argument="{our}.address", is_buffer=True)
    return {f"in {noun}": replace(kind, declaration="const void *{x}"), f"out {noun}": kind}


KINDS = {
    **buffer_kinds("bytes", "{0}"),
    **buffer_kinds("buffer", "{0}", "{1}"),
    **buffer_kinds("blocks", "{0}", "{1}", "{2}", "{comm}"),
    **buffer_kinds("placed blocks", "{0}", "{1}", "{2}", "{3}", "{comm}"),
    **buffer_kinds("typed blocks", "{0}", "{1}", "{2}", "{3}", "{comm}"),
    **buffer_kinds("shares", "{0}", "{1}", "{comm}"),
    **buffer_kinds("share", "{0}", "{1}", "{2}", "{comm}"),
    "attached buffer": converted("void *{x}", "void *", "abi_attached_buffer_in", "{0}"),
    "detached buffer": output("void *{x}", "void *", "abi_detached_buffer_out({our}, {x})"),
}
