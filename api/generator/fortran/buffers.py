"""Choice buffers. mpi_f08 passes a descriptor, of an array section that may have gaps."""

from __future__ import annotations

from dataclasses import replace

from .argument import Argument, Place


def outlives_call(place: Place) -> bool:
    """Whether MPI may touch the buffer after the call, of which the optimiser must be told."""
    name = place.function.name.removesuffix("_c")
    return (
        place.has("request")
        or place.has("win")
        or name.endswith(("_begin", "_end", "_attach", "_attach_buffer", "ddress"))
    )


def choice(place: Place, value: str, before: str = "") -> Argument:
    """`value` and `before` are for mpi_f08. The older interfaces pass just an address."""
    attributes = ("asynchronous", "target") if outlives_call(place) else ()
    if not place.is_f08:
        return Argument("type(*)", "void *{x}", "fortran_buffer({x})", "", "(*)", attributes[1:])
    intent = "in" if place.is_const and place.parameter.name != "location" else ""
    declaration = "const struct fortran_array *{x}"
    return Argument("type(*)", declaration, value, intent, "(..)", attributes, before)


def address(place: Place) -> Argument:
    """Only the first element counts."""
    return choice(place, "fortran_first({x})")


def whole_array(place: Place) -> Argument:
    """May have no gaps."""
    return choice(place, "{x}_c", "void *{x}_c = fortran_whole(&held, {name}, {x});")


def is_message(place: Place) -> bool:
    """Whether a count and a datatype of its own say all that the call does with the buffer."""
    function = place.function
    is_collective = "collective" in function.flags or function.description
    is_reduced = any(p.kind_name == "reduction" for p in function.parameters)
    is_shared_out = is_collective or is_reduced or place.has("partitions")
    return len(place.parameter.arguments) == 2 and not is_shared_out


def data(place: Place) -> Argument:
    """A section with gaps gets a datatype that fits it, or where that cannot be, a copy."""
    if is_message(place):
        count, datatype = place.parameter.arguments
        message = f"fortran_message(&held, {{name}}, {{x}}, *{count}, *{datatype})"
        return choice(place, "{x}_c.address", f"struct abi_message {{x}}_c = {message};")
    use = "ABI_READ" if place.is_const else "ABI_WRITTEN"
    return choice(place, "{x}_c", f"void *{{x}}_c = fortran_contiguous(&held, {{x}}, {use});")


def of_message(place: Place, argument: Argument) -> Argument:
    """The count and datatype of a message are those that came with its address."""
    for parameter in place.function.parameters if place.is_f08 else ():
        if parameter.kind.is_buffer and is_message(replace(place, parameter=parameter)):
            for name, member in zip(parameter.arguments, ("count", "type")):
                if name == place.parameter.name:
                    return replace(argument, value=f"{parameter.name}_c.{member}")
    return argument


def detached(place: Place) -> Argument:
    """Only mpi_f08 returns the address."""
    before = "void *{x}_c = NULL;"
    if not place.is_f08:
        return replace(address(place), value="&{x}_c", before=f"{before} (void){{x}};")
    after = "*{x} = fortran_detached({x}_c);"
    return Argument("type(c_ptr)", "void **{x}", "&{x}_c", "out", before=before, after=after)
