"""Writes the bindings, which are the same text for every ABI.

Each is two C functions. The inner one checks, converts and calls, and returns at the first
failure. The outer one holds the engine and the scratch memory around it, and raises the failure.
While MPI is not running or is traced, the outer one hands the call to a twin: see abi/detour.h.
"""

from __future__ import annotations

import re
from graphlib import CycleError, TopologicalSorter

from .functions import Function, Parameter
from .headers import NOTICE, parameter_list, prototype
from .hooks import Hooks


class Binding:
    def __init__(self, function: Function, number: int) -> None:
        self.function = function
        self.number = number
        self.needs_running = not (function.returns or function.flags & {"anytime", "pure", "tool"})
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

    def arguments(self) -> list[str]:
        arguments = []
        for parameter in self.parameters:
            argument = self.of_kind(parameter.kind.argument, parameter)
            guards = self.of_marks("significant", self.ruler(parameter))
            if guards and not parameter.kind.local:
                argument = f"({' && '.join(guards)}) ? {argument} : 0"
            arguments.append(argument)
        return arguments

    def call(self) -> str:
        arguments = self.arguments()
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

    def work(self) -> list[str]:
        return [f"failure = {self.call()};"]

    def inner_name(self) -> str:
        return f"call_{self.function.name}"

    def inner(self) -> str:
        lines = ["sl_status failure;"]
        for parameter in self.parameters:
            lines += self.declaration(parameter)
        if "tool" in self.function.flags and not self.function.flags & {"anytime", "pure"}:
            lines += ["if ((failure = sl_tools_require_initialized()))", "    return failure;"]
        for parameter in self.in_checking_order():
            lines += self.checks(parameter)
        lines += [*self.work(), *self.results(), "return failure;"]

        parameters = parameter_list(self.function).removesuffix(", ...")
        if self.uses_scratch:
            parameters += ", struct abi_scratch *scratch"
        return c_function(f"ABI_INLINE sl_status {self.inner_name()}({parameters})", lines)

    def guarded_call(self) -> list[str]:
        arguments = [*self.by_name, "&scratch"] if self.uses_scratch else list(self.by_name)
        lines = [f"sl_status failure = {self.inner_name()}({', '.join(arguments)});"]
        if self.uses_scratch:
            opening = ["struct abi_scratch scratch;", "abi_scratch_open(&scratch);"]
            lines = [*opening, *lines, "abi_scratch_close(&scratch);"]
        if "pure" not in self.function.flags:
            note = f"sl_call_begin({self.number}, __builtin_return_address(0));"
            lines = ["sl_engine_enter();", note, *lines, "sl_call_end();", "sl_engine_leave();"]
        return lines

    def raising(self, failure: str) -> str:
        blames = [self.of_kind(p.kind.blame, p) for p in self.parameters if p.kind.blame]
        if "on_null_file" in self.function.flags:
            blames = ["abi_blame_null_file, 0"]
        blame = blames[0] if blames else "NULL, 0"
        if "tool" in self.function.flags:
            return f"abi_tool_error({failure})"
        return f'abi_raise("{self.function.public_name}", {failure}, {blame})'

    def ending(self) -> str:
        return f"return SL_LIKELY(!failure) ? MPI_SUCCESS : {self.raising('failure')};"

    def twin_head(self) -> str:
        parameters = parameter_list(self.function).removesuffix(", ...")
        return f"{self.function.returns or 'int'} abi_twin_{self.function.name}({parameters})"

    def text(self) -> str:
        function = self.function
        head = prototype(function, "P")
        reasons = "SL_ANY_DETOUR" if self.needs_running else "SL_DETOUR_TRACING"
        detour = [
            f"if (abi_must_detour({reasons}))",
            f"    return abi_twin_{function.name}({', '.join(self.by_name)});",
        ]
        if function.returns:
            parts = [c_function(head, [*detour, f"return ({function.returns}){self.call()};"])]
        else:
            parts = [self.inner(), c_function(head, [*detour, *self.guarded_call(), self.ending()])]
        alias = f'__attribute__((weak, alias("P{function.public_name}")))'
        return "\n\n".join([*parts, f"{prototype(function)} {alias};"])

    def twin_opening(self) -> list[str]:
        refusal = ["if (abi_require_running())", f"    return {self.raising('SL_ERR_OTHER')};"]
        return refusal if self.needs_running else []

    def twin(self) -> str:
        """Notes the call, and makes it again."""
        again = f"(P{self.function.public_name})({', '.join(self.by_name)})"
        lines = [f"return abi_end_pass({again});"]
        if returns := self.function.returns:
            lines = [f"{returns} returned = {again};", "abi_end_pass(0);", "return returned;"]
        begin = f"abi_begin_pass({self.number});"
        return c_function(self.twin_head(), [*self.twin_opening(), begin, *lines])


class DescribedBinding(Binding):
    """Its twin is a second copy, which shows the converted arguments to the trace."""

    def __init__(self, function: Function, number: int, hooks: Hooks) -> None:
        super().__init__(function, number)
        self.hooks = hooks

    def inner_name(self) -> str:
        return f"trace_{self.function.name}"

    def arguments(self) -> list[str]:
        """The trace needs a status that the program ignores."""
        return [text.rpartition("IGNORE ? NULL : ")[2] for text in super().arguments()]

    def value_of_word(self, word: re.Match[str]) -> str:
        return self.value(word[0]) if word[0] in self.by_name else word[0]

    def collective_hook(self) -> str:
        function = self.function
        describe, count = function.description or (f"{function.implementation}_of", None)
        request = self.value("request") if function.description else "NULL"
        return f"sl_trace_collective({describe}({', '.join(self.arguments()[:count])}), {request})"

    def work(self) -> list[str]:
        if self.hooks.instead:
            return [f"failure = {self.hooks.instead}({', '.join(self.arguments())});"]
        hooks = [re.sub(r"\w+", self.value_of_word, hook) for hook in self.hooks.after]
        calls = [f"    {hook};" for hook in hooks or [self.collective_hook()]]
        return [*super().work(), "if (sl_trace_applies(failure)) {", *calls, "}"]

    def twin(self) -> str:
        lines = [f"sl_trace_enter({self.number});", *self.guarded_call(), "sl_trace_leave();"]
        outer = c_function(self.twin_head(), [*self.twin_opening(), *lines, self.ending()])
        return f"{self.inner()}\n\n{outer}"


def c_function(head: str, lines: list[str]) -> str:
    return "\n".join([head, "{", *(f"    {line}" for line in lines), "}"])


def bindings(
    functions: list[Function],
    numbers: dict[str, int],
    hooks: dict[str, Hooks],
    *,
    hot: bool = False,
) -> str:
    """With `hot`, the hot bindings. Without, the others, and the twins of all."""
    functions = [function for function in functions if "hot" in function.flags or not hot]
    headers = {"abi/conversions.h", "abi/detour.h", *(function.header for function in functions)}
    headers |= {p.kind.header for f in functions for p in f.parameters if p.kind.header}
    if not hot and any(function.name in hooks for function in functions):
        headers.add("mpi/trace/hooks.h")
    includes = "\n".join(f'#include "{header}"' for header in sorted(headers))
    texts = [NOTICE, f"#define ABI_HOT\n{includes}" if hot else includes]
    for function in functions:
        number = numbers[function.public_name]
        binding = Binding(function, number)
        texts.append(f'SL_NOINLINE __attribute__((visibility("hidden"))) {binding.twin_head()};')
        if ("hot" in function.flags) == hot:
            texts.append(binding.text())
        if function.name in hooks:
            binding = DescribedBinding(function, number, hooks[function.name])
        if not hot:
            texts.append(binding.twin())
    return "\n\n".join(texts) + "\n"
