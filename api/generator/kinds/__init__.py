"""What each kind of parameter means in C: the KINDS of all the modules here, together."""

from __future__ import annotations

from importlib import import_module
from pkgutil import iter_modules

from .marks import MARKS
from .meaning import Kind, Mark

__all__ = ["KINDS", "MARKS", "Kind", "Mark"]

KINDS: dict[str, Kind] = {}
for module in iter_modules(__path__):
    more = getattr(import_module(f".{module.name}", __name__), "KINDS", {})
    if repeated := KINDS.keys() & more.keys():
        raise ImportError(f"{module.name} defines these kinds again: {sorted(repeated)}")
    KINDS |= more
