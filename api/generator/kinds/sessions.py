"""Kinds of parameter that are sessions."""

from __future__ import annotations

from .meaning import raising_kinds

KINDS = raising_kinds("session", "abi/sessions.h")
