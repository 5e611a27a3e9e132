"""Reads a table of functions, and refuses a row that would give wrong C."""

from __future__ import annotations

import re
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import TypeVar

from .kinds import KINDS, MARKS, Kind, Mark
from .rows import Row, read_rows

FLAGS = (
    "anytime",
    "collective",
    "completes",
    "extension",
    "hot",
    "mpich_only",
    "on_null_file",
    "pure",
    "tool",
    "x_twin",
)

Meaning = TypeVar("Meaning", Kind, Mark)

SECTION = re.compile(r"\[([\w/]+\.h)\]")
DEFAULT = re.compile(r"(\w+(?:, \w+)*) = (.+)")
FUNCTION = re.compile(
    r"(?P<name>\w+)\((?P<parameters>.*)\)"
    r"(?: -> (?P<returns>\w+))?(?P<flags>(?: \w+)*)(?: = (?P<implementation>\w+))?"
)
PARAMETER = re.compile(r"(\w+)(?:: (.+))?")
TERM = re.compile(r"([\w ]+)(?:\(([\w., ]+)\))?")
OUTER_COMMA = re.compile(r", (?![^(]*\))")


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Kind
    arguments: tuple[str, ...]  # Each is a parameter's name, with perhaps ".member" after it.
    marks: tuple[tuple[Mark, tuple[str, ...]], ...]
    kind_name: str

    def needs(self) -> list[str]:
        """The parameters that its templates mention."""
        terms: list[tuple[Kind | Mark, tuple[str, ...]]] = [(self.kind, self.arguments)]
        names: list[str] = []
        for meaning, arguments in [*terms, *self.marks]:
            names += [name for name in fields(meaning) if name in ("comm", "root")]
            names += [argument.partition(".")[0] for argument in arguments]
        return names


@dataclass(frozen=True)
class Function:
    row: Row
    name: str  # Without its prefix.
    parameters: tuple[Parameter, ...]
    returns: str  # Empty if it returns an error code.
    flags: frozenset[str]
    implementation: str
    header: str
    is_large: bool = False
    # If set, this function gets the first so many arguments, and the implementation its result.
    description: tuple[str, int] | None = None

    @property
    def public_name(self) -> str:
        return f"{'MPIX' if 'extension' in self.flags else 'MPI'}_{self.name}"


def fields(meaning: Kind | Mark) -> list[str]:
    return re.findall(r"\{(\w+)\}", str(astuple(meaning)))


def read_functions(*paths: Path) -> list[Function]:
    """Every function that the files give as one table, twins included."""
    defaults: dict[str, str] = {}
    functions: dict[str, Function] = {}
    header = ""
    for row in (row for path in paths for row in read_rows(path)):
        if section := SECTION.fullmatch(row.text):
            header = section[1]
        elif default := DEFAULT.fullmatch(row.text):
            defaults.update(dict.fromkeys(default[1].split(", "), default[2]))
        else:
            forms = with_manners(parse_function(row, header, defaults, functions), defaults)
            for function in (twin for form in forms for twin in with_twins(form)):
                if function.name in functions:
                    raise row.error(f"{function.name} is defined twice")
                functions[function.name] = function
    return list(functions.values())


def with_manners(function: Function, defaults: dict[str, str]) -> list[Function]:
    """A collective also has a nonblocking and a persistent form."""
    if "collective" not in function.flags:
        return [function]

    def form(name: str, implementation: str, *more: str) -> Function:
        added = tuple(parse_parameter(function.row, text, defaults) for text in more)
        return replace(
            function,
            name=name,
            parameters=function.parameters + added,
            flags=frozenset(),
            implementation=implementation,
            description=(f"{function.implementation}_of", len(function.parameters)),
        )

    return [
        function,
        form(f"I{function.name.lower()}", "sl_operation_begin", "request"),
        form(f"{function.name}_init", "sl_operation_prepare", "info", "request"),
    ]


def with_twins(function: Function) -> list[Function]:
    if "mpich_only" in function.flags:
        return [function]
    suffixes = ["_c"] if any(parameter.kind.large for parameter in function.parameters) else []
    if "x_twin" in function.flags:
        suffixes.append("_x")
    twins = [replace(function, name=function.name + suffix, is_large=True) for suffix in suffixes]
    return [function, *twins]


def parse_function(
    row: Row, header: str, defaults: dict[str, str], earlier: dict[str, Function]
) -> Function:
    match = FUNCTION.fullmatch(row.text)
    if not match:
        raise row.error("this is not a section, a default kind or Name(parameters)")
    if not header:
        raise row.error("a function comes before any section")

    parameters: list[Parameter] = []
    for text in filter(None, OUTER_COMMA.split(match["parameters"].strip())):
        if not text.startswith("*"):
            parameters.append(parse_parameter(row, text, defaults))
        elif text[1:] in earlier:
            parameters += earlier[text[1:]].parameters
        else:
            raise row.error(f"{text} names no earlier function")
    check_names(row, parameters)

    flags = match["flags"].split()
    for flag in flags:
        if flag not in FLAGS:
            raise row.error(f"there is no flag '{flag}'")
    name, returns = match["name"], match["returns"] or ""
    if returns and any(parameter.kind.checks for parameter in parameters):
        raise row.error(f"{name} returns a value, so it cannot check its parameters")
    implementation = match["implementation"] or f"sl_{name.lower()}"
    return Function(row, name, tuple(parameters), returns, frozenset(flags), implementation, header)


def parse_parameter(row: Row, text: str, defaults: dict[str, str]) -> Parameter:
    head, *mark_texts = text.split(" @")
    match = PARAMETER.fullmatch(head)
    if not match:
        raise row.error(f"cannot read the parameter '{text}'")
    name = match[1]
    kind_text = match[2] or defaults.get(name)
    if not kind_text:
        raise row.error(f"{name} has no kind")

    kind, arguments = parse_term(row, kind_text, "kind", KINDS)
    marks = [parse_term(row, mark_text, "mark", MARKS) for mark_text in mark_texts]
    return Parameter(name, kind, arguments, tuple(marks), kind_text.partition("(")[0])


def parse_term(
    row: Row, text: str, what: str, known: dict[str, Meaning]
) -> tuple[Meaning, tuple[str, ...]]:
    match = TERM.fullmatch(text)
    if not match or match[1] not in known:
        raise row.error(f"there is no {what} '{text}'")
    meaning = known[match[1]]
    arguments = tuple(match[2].split(", ")) if match[2] else ()
    wanted = len({name for name in fields(meaning) if name.isdigit()})
    if len(arguments) != wanted:
        raise row.error(f"'{match[1]}' takes {wanted} arguments, not {len(arguments)}")
    return meaning, arguments


def check_names(row: Row, parameters: list[Parameter]) -> None:
    names = [parameter.name for parameter in parameters]
    for parameter in parameters:
        if names.count(parameter.name) > 1:
            raise row.error(f"two parameters are named {parameter.name}")
        for name in parameter.needs():
            if name not in names:
                raise row.error(f"{parameter.name} needs a parameter named {name}")
