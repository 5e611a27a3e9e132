"""Writes the bindings, which are the same text for every ABI.

Each is two C functions. The inner one checks, converts and calls, and returns at the first
failure. The outer one holds the engine and the scratch memory around it, and raises the failure.
"""

from __future__ import annotations

from graphlib import CycleError, TopologicalSorter

from .functions import Function, Parameter
from .headers import NOTICE, parameter_list, prototype


class Binding:
    def __init__(self, function: Function, number: int) -> None:
        self.function = function
        self.number = number
        self.by_name = {p.name: p for p in function.parameters if p.kind.declaration != "..."}
        self.parameters = list(self.by_name.values())
        self.uses_scratch = any("scratch" in c for p in self.parameters for c in p.kind.checks)

    def value(self, reference: str) -> str:
        name, *members = reference.split(".")
        return "->".join([f"our_{name}" if self.by_name[name].kind.local else name, *members])

    def expand(self, template: str, parameter: Parameter, arguments: tuple[str, ...]) -> str:
        return template.format(
            *map(self.value, arguments),
            x=parameter.name,
            our=self.value(parameter.name),
            name=f'"{parameter.name}"',
            call=f'"{self.function.public_name}"',
            large=str(self.function.is_large).lower(),
            **{name: self.value(name) for name in ("comm", "root") if name in self.by_name},
        )

    def of_kind(self, template: str, parameter: Parameter) -> str:
        return self.expand(template, parameter, parameter.arguments)

    def of_marks(self, field: str, parameter: Parameter) -> list[str]:
        templates = [(getattr(mark, field), arguments) for mark, arguments in parameter.marks]
        return [self.expand(text, parameter, arguments) for text, arguments in templates if text]

    def ruler(self, parameter: Parameter) -> Parameter:
        """Whose marks say where this is significant: the one buffer it describes, or its own."""
        described = [
            p for p in self.parameters if p.kind.is_buffer and parameter.name in p.arguments
        ]
        return described[0] if len(described) == 1 and not parameter.kind.is_buffer else parameter

    def in_checking_order(self) -> list[Parameter]:
        """Each after those that it needs, and after the communicator and the root."""
        leaders = [name for name in ("comm", "root") if name in self.by_name]
        needs = {
            p.name: p.needs() + ([] if p.name in leaders else leaders) for p in self.parameters
        }
        try:
            return [self.by_name[name] for name in TopologicalSorter(needs).static_order()]
        except CycleError as error:
            cycle = ", ".join(sorted(set(error.args[1])))
            raise self.function.row.error(f"these need each other: {cycle}") from None

    def declaration(self, parameter: Parameter) -> list[str]:
        if not parameter.kind.local:
            unused = not (parameter.kind.argument or parameter.kind.checks)
            return [f"(void){parameter.name};"] if unused else []
        text = f"{parameter.kind.local} our_{parameter.name}".replace("* ", "*")
        if self.of_marks("significant", self.ruler(parameter)):
            text += " = " + ("".join(mark.otherwise for mark, _ in parameter.marks) or "{0}")
        return [text + ";"]

    def checks(self, parameter: Parameter) -> list[str]:
        guards = [f"({text})" for text in self.of_marks("significant", self.ruler(parameter))]
        calls = [self.of_kind(check, parameter) for check in parameter.kind.checks]
        tellers = [p for p in self.parameters if p.kind.refusal and p is not parameter]
        refusal = self.of_kind(tellers[0].kind.refusal, tellers[0]) if tellers else "failure"
        lines = []
        for call in calls + self.of_marks("check", parameter):
            lines += [
                f"if ({' && '.join([*guards, f'(failure = {call})'])})",
                f"    return {refusal};",
            ]
        return lines

    def call(self) -> str:
        arguments = []
        for parameter in self.parameters:
            argument = self.of_kind(parameter.kind.argument, parameter)
            guards = self.of_marks("significant", self.ruler(parameter))
            if guards and not parameter.kind.local:
                argument = f"({' && '.join(guards)}) ? {argument} : 0"
            arguments.append(argument)
        if self.function.description:
            describe, count = self.function.description
            arguments[:count] = [f"{describe}({', '.join(arguments[:count])})"]
        return f"{self.function.implementation}({', '.join(filter(None, arguments))})"

    def results(self) -> list[str]:
        lines = []
        for parameter in self.parameters:
            if parameter.kind.result:
                guards = [f"if ({text}) " for text in self.of_marks("written", parameter)]
                lines.append(f"{''.join(guards)}{self.of_kind(parameter.kind.result, parameter)};")
        if lines and "completes" not in self.function.flags:
            return ["if (failure)", "    return failure;", *lines]
        return lines

    def inner(self) -> str:
        lines = ["sl_status failure;"]
        for parameter in self.parameters:
            lines += self.declaration(parameter)
        if not self.function.flags & {"anytime", "pure"}:
            is_tool = "tool" in self.function.flags
            require = "sl_tools_require_initialized" if is_tool else "abi_require_running"
            lines += [f"if ((failure = {require}()))", "    return failure;"]
        for parameter in self.in_checking_order():
            lines += self.checks(parameter)
        lines += [f"failure = {self.call()};", *self.results(), "return failure;"]

        parameters = parameter_list(self.function).removesuffix(", ...")
        if self.uses_scratch:
            parameters += ", struct abi_scratch *scratch"
        return c_function(f"SL_INLINE sl_status call_{self.function.name}({parameters})", lines)

    def outer_body(self) -> list[str]:
        name = self.function.name
        arguments = [*self.by_name, "&scratch"] if self.uses_scratch else list(self.by_name)
        lines = [f"sl_status failure = call_{name}({', '.join(arguments)});"]
        if self.uses_scratch:
            opening = ["struct abi_scratch scratch;", "abi_scratch_open(&scratch);"]
            lines = [*opening, *lines, "abi_scratch_close(&scratch);"]
        if "pure" not in self.function.flags:
            note = f"sl_call_begin({self.number}, __builtin_return_address(0));"
            lines = ["sl_engine_enter();", note, *lines, "sl_call_end();", "sl_engine_leave();"]
        blames = [self.of_kind(p.kind.blame, p) for p in self.parameters if p.kind.blame]
        if "on_null_file" in self.function.flags:
            blames = ["abi_blame_null_file, 0"]
        blame = blames[0] if blames else "NULL, 0"
        raise_it = f'abi_raise("{self.function.public_name}", failure, {blame})'
        if "tool" in self.function.flags:
            raise_it = "abi_tool_error(failure)"
        return [*lines, f"return SL_LIKELY(!failure) ? MPI_SUCCESS : {raise_it};"]

    def text(self) -> str:
        function = self.function
        head = prototype(function, "P")
        if function.returns:
            parts = [c_function(head, [f"return ({function.returns}){self.call()};"])]
        else:
            parts = [self.inner(), c_function(head, self.outer_body())]
        alias = f'__attribute__((weak, alias("P{function.public_name}")))'
        return "\n\n".join([*parts, f"{prototype(function)} {alias};"])


def c_function(head: str, lines: list[str]) -> str:
    return "\n".join([head, "{", *(f"    {line}" for line in lines), "}"])


def bindings(functions: list[Function], numbers: dict[str, int], *, hot: bool = False) -> str:
    functions = [function for function in functions if ("hot" in function.flags) == hot]
    headers = {"abi/conversions.h", *(function.header for function in functions)}
    headers |= {p.kind.header for f in functions for p in f.parameters if p.kind.header}
    includes = "\n".join(f'#include "{header}"' for header in sorted(headers))
    if hot:
        includes = f"#define ABI_HOT\n{includes}"
    texts = [Binding(function, numbers[function.public_name]).text() for function in functions]
    return "\n\n".join([NOTICE, includes, *texts]) + "\n"
