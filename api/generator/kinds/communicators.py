"""Kinds of parameter for making communicators, and for their topologies."""

from __future__ import annotations

from dataclasses import replace

from .handles import KINDS as HANDLES
from .meaning import Kind


def comm_that_passes(check: str) -> Kind:
    kind = HANDLES["comm"]
    return replace(kind, checks=(*kind.checks, f"{check}({{name}}, {{our}})"))


KINDS = {
    "intracomm": comm_that_passes("sl_require_intracomm"),
    "intercomm": comm_that_passes("sl_require_intercomm"),
}
