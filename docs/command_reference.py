"""Writes `commands.md` from the parsers of the `tempre` command."""

import argparse
from contextlib import suppress
from pathlib import Path
from unittest import mock

from tempre.cli import main

PAGE = Path(__file__).with_name("commands.md")
HEAD = "<!-- `make docs` writes this page from the parsers in src/tempre/cli/. -->\n\n# Commands"


def page() -> str:
    (commands,) = (
        action for action in _parser()._actions if isinstance(action, argparse._SubParsersAction)
    )
    sections = [_section(each.dest, each.help or "") for each in commands._choices_actions]
    return "\n\n".join([HEAD, *sections]) + "\n"


def _parser(*command: str) -> argparse.ArgumentParser:
    """The one that answers `--help`. Its own text would differ between versions of Python."""
    with (
        mock.patch.object(argparse.ArgumentParser, "print_help", autospec=True) as print_help,
        suppress(SystemExit),
    ):
        main([*command, "--help"])
    parser: argparse.ArgumentParser = print_help.call_args.args[0]
    return parser


def _section(command: str, summary: str) -> str:
    parts = [f"## tempre {command}", f"{_cell(summary[0].upper() + summary[1:])}."]
    if command != "run":  # Its arguments are Snakemake's.
        parser = _parser(command)
        rows = [_row(action) for action in parser._actions if action.dest != "help"]
        table = "\n".join(["| Argument | Meaning |", "|---|---|", *rows])
        parts += filter(None, [parser.description, table, parser.epilog])
    return "\n\n".join(parts)


def _row(action: argparse.Action) -> str:
    value = str(action.metavar or action.dest.upper())
    if action.nargs in ("+", "*"):
        value += " ..."
    usage = ", ".join(action.option_strings)
    if action.nargs != 0:
        usage = f"{usage} {value}".strip()
    required = " (required)" if action.required else ""
    return f"| `{usage}`{required} | {_cell((action.help or '') % vars(action))} |"


def _cell(text: str) -> str:
    return text.replace("<", "&lt;").replace("|", r"\|")


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
