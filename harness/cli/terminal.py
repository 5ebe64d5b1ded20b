"""What the terminal shows. Users' text is never read as markup or as control codes."""

import logging
import re
import sys

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from harness.evaluation.wording import Table
from harness.outputs.secrets import redact

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_UNLIMITED = 400  # columns; a figure cut short to fit would be worse than a long line


def printable(text: str) -> str:
    encoding = sys.stdout.encoding or "utf-8"
    visible = _CONTROL.sub(lambda match: f"\\x{ord(match[0]):02x}", text)
    return visible.encode(encoding, "backslashreplace").decode(encoding)


def say(*lines: str) -> None:
    print(printable("\n".join(lines)), flush=True)


def show_table(table: Table) -> None:
    drawn = RichTable(box=box.SIMPLE_HEAD, pad_edge=False)
    for position, name in enumerate(table.header):
        drawn.add_column(Text(printable(name)), justify="left" if position < table.labels else "right")
    for row in table.rows:
        drawn.add_row(*(Text(printable(cell)) for cell in row))
    say("", table.title)
    Console(width=_UNLIMITED).print(drawn)
    if table.notes:
        say(*table.notes)


class ConsoleFormatter(logging.Formatter):
    """One line for each message. Tracebacks go to the log file alone."""

    def format(self, record: logging.LogRecord) -> str:
        prefix = f"{record.levelname.lower()}: " if record.levelno >= logging.WARNING else ""
        return printable(redact(prefix + record.getMessage()))
