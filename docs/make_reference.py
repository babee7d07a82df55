"""Write docs/reference.md from the commands' own flags: python docs/make_reference.py"""

import argparse
import contextlib
import importlib
from pathlib import Path
from unittest import mock

from egg_anaphora.display.tables import markdown_text

COMMANDS = "play", "learn", "analyse", "explore", "experiment", "sweep", "report", "to_zoo"
OPENING = """# Reference: every flag

Look up any flag here, or with a command's `--help`. `python docs/make_reference.py` writes this
page.

A flag's brackets give its default, what a world or another setting changes that to, and its range.
A flag that you give overrides them all. Flags may be shortened while they stay unambiguous
(`--vocab`), but only full names are sure to work in later releases. Under `learn` are only the
flags that differ from `play`'s. Those under "where and how" don't change which run it is, and may
differ when it is resumed.
"""


def parser_of(command: str) -> argparse.ArgumentParser:
    patch = mock.patch.object(argparse.ArgumentParser, "print_help", autospec=True)
    with patch as print_help, contextlib.suppress(SystemExit):
        importlib.import_module(f"egg_anaphora.{command}").main(["--help"])
    return print_help.call_args.args[0]


def row_of(action: argparse.Action) -> str:
    names = ", ".join(action.option_strings)
    value = " or ".join(map(str, action.choices)) if action.choices else action.metavar
    usage = " ".join(filter(None, [names, value if action.nargs != 0 else None]))
    return f"| `{usage or action.dest}` | {markdown_text(action.help or '').replace('%%', '%')} |"


def reference() -> str:
    parts, plays = [OPENING], set()
    for command in COMMANDS:
        parser = parser_of(command)
        parts.append(f"## {command}\n\n{' '.join((parser.description or '').split())}\n")
        tables: dict[str, list[str]] = {}
        for group in parser._action_groups:
            title = "" if group.title in ("options", "positional arguments") else group.title
            rows = [row_of(action) for action in group._group_actions if action.dest != "help"]
            if command == "play":
                plays.update(rows)
            new = [row for row in rows if command != "learn" or row not in plays]
            tables.setdefault(title or "", []).extend(new)
        for title, rows in tables.items():
            if rows:
                parts.append("\n".join([f"| {title.capitalize()} | |", "|---|---|", *rows, ""]))
    return "\n".join(parts)


if __name__ == "__main__":
    Path(__file__).with_name("reference.md").write_text(reference(), encoding="utf-8")
