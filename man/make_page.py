"""Makes a manual page from a template and the --help of a command and its subcommands.

Usage: make_page.py TEMPLATE VERSION PROGRAM PAGE

A help has paragraphs: the usage, prose, indented tables of terms, and examples.
"""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

TABLE_ROW = re.compile(r"^  (\S.*?)(?:\s{2,}|\Z)(.*?)(?=\n  \S|\Z)", re.MULTILINE | re.DOTALL)


def read_help(program: Path, words: list[str]) -> str:
    # The builder's settings and launcher are not the program's business.
    environment = {name: os.environ.get(name, "") for name in ("PATH", "LD_LIBRARY_PATH")}
    command = [str(program), *words, "--help"]
    text = subprocess.check_output(command, env=environment, text=True)
    # A wrapper's help follows its compiler's.
    return text[text.rindex("Usage: ") :].rstrip()


def subcommands(program: Path, words: list[str], text: str) -> Iterator[tuple[list[str], str]]:
    """The terms of a help that have a help of their own, each with that, depth first."""
    for term in re.findall(r"^  ([a-z][a-z-]*)  ", text, re.MULTILINE):
        its_text = read_help(program, [*words, term])
        if its_text != text:
            yield [*words, term], its_text
            yield from subcommands(program, [*words, term], its_text)


def escape(text: str) -> str:
    """Options and quotes stay as they are typed, and no line becomes a request."""
    names = {"\\": r"\e", "-": r"\-", "'": r"\(aq", "`": r"\(ga", "~": r"\(ti", "^": r"\(ha"}
    return re.sub(r"^[.]", r"\\&.", "".join(names.get(c, c) for c in text), flags=re.MULTILINE)


def set_paragraph(paragraph: str) -> str:
    if paragraph.startswith("  "):
        return "".join(
            f".TP\n\\fB{escape(term)}\\fR\n{escape(' '.join(meaning.split()))}\n"
            for term, meaning in TABLE_ROW.findall(paragraph)
        )
    if paragraph.startswith(("Usage", "Example")):
        return f".PP\n.EX\n{escape(paragraph)}\n.EE\n"
    return f".PP\n{escape(paragraph)}\n"


def set_text(text: str) -> str:
    return "".join(map(set_paragraph, text.split("\n\n")))


def set_help(program: Path) -> str:
    text = read_help(program, [])
    usage, rest = text.removeprefix("Usage: ").split("\n", 1)
    page = f".SH SYNOPSIS\n{escape(usage)}\n.SH DESCRIPTION\n" + set_text(rest.lstrip("\n"))
    for words, its_text in subcommands(program, [], text):
        page += f".SS {program.name} {' '.join(words)}\n{set_text(its_text)}"
    return page


def main() -> None:
    template, version, program, page = sys.argv[1:]
    text = Path(template).read_text().replace("@VERSION@", version)
    Path(page).write_text(text.replace("@HELP@\n", set_help(Path(program))))


if __name__ == "__main__":
    main()
