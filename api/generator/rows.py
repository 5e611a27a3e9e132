"""The rows of a table, each knowing where it stands, so that an error can say so."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path


class TableError(Exception):
    """A table says something that the generator cannot follow."""


@dataclass(frozen=True)
class Row:
    path: Path
    line: int
    text: str

    def error(self, cause: str) -> TableError:
        return TableError(f"{self.path}:{self.line}: {cause}")


def read_rows(path: Path) -> list[Row]:
    """Drops comments and blank lines. An indented line goes on with the row before it."""
    rows: list[Row] = []
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), start=1):
        text = line.partition("#")[0].strip()
        if not text:
            continue
        if line[0].isspace() and rows:
            rows[-1] = Row(path, rows[-1].line, f"{rows[-1].text} {text}")
        else:
            rows.append(Row(path, number, text))
    return rows
