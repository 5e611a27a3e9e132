"""Reads trace.txt, which says what the traced twin of a binding calls."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from .functions import Function
from .rows import read_rows

ROW = re.compile(r"(?P<names>\w+(?:, \w+)*)(?:: (?P<after>\w+\([\w, ]+\))| = (?P<instead>\w+))")


@dataclass
class Hooks:
    after: list[str] = field(default_factory=list)  # Calls, with parameters by their names.
    instead: str = ""


def read_hooks(path: Path, functions: list[Function]) -> dict[str, Hooks]:
    """By name, for each function of which a trace shows more than that it was called."""
    hooks: dict[str, Hooks] = defaultdict(Hooks)
    names = {function.name for function in functions}
    for row in read_rows(path):
        match = ROW.fullmatch(row.text)
        if not match:
            raise row.error("this is neither 'Names: function(arguments)' nor 'Names = function'")
        for name in match["names"].split(", "):
            if name not in names:
                raise row.error(f"there is no function {name}")
            for twin in {name, f"{name}_c"} & names:
                hooks[twin].after += filter(None, [match["after"]])
                hooks[twin].instead = match["instead"] or hooks[twin].instead
    collectives = (f.name for f in functions if f.description or "collective" in f.flags)
    return {**{name: Hooks() for name in collectives}, **hooks}
