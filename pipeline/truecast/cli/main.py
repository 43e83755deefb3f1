"""The `truecast` command. Each subcommand is imported only when it is asked for."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

from truecast.cli.flags import add_settings, settings_from
from truecast.errors import InputError
from truecast.settings import ReadSettings

SUCCESS, FAILURE, BAD_INPUT = 0, 1, 2


def main(words: Sequence[str] | None = None) -> int:
    try:
        arguments = _parser().parse_args(words)
        arguments.command(arguments)
    except InputError as error:
        print(error, file=sys.stderr)
        return BAD_INPUT
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return FAILURE
    return SUCCESS


def _inspect(arguments: Namespace) -> None:
    """Show how a file is read, without a run."""
    from truecast.cli.inspect import inspect

    settings = settings_from(arguments)
    inspect(settings.file, settings, arguments.out)


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{self.prog}: {message}. See `{self.prog} --help`.")


def _parser() -> ArgumentParser:
    parser = _Parser(prog="truecast")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def add(command: Callable[[Namespace], None]) -> ArgumentParser:
        name, text = command.__name__.lstrip("_"), command.__doc__
        subparser = commands.add_parser(name, help=text, description=text, allow_abbrev=False)
        subparser.set_defaults(command=command)
        return subparser

    inspect = add(_inspect)
    inspect.add_argument("--out", type=Path, help="Also write the tidy table to this Parquet file.")
    add_settings(inspect, ReadSettings)
    return parser
