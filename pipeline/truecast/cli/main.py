"""The `truecast` command. Each subcommand is imported only when it is asked for."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from io import TextIOWrapper
from pathlib import Path
from typing import NoReturn

from truecast.cli.flags import add_settings, add_warehouse, settings_from
from truecast.cli.status import BAD_INPUT, FAILURE, SUCCESS, RunError
from truecast.core.errors import InputError
from truecast.core.settings import ForecastSettings, QualitySettings, ReadSettings, RunSettings
from truecast.core.settings.running import DEMO_WAREHOUSE


def main(words: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # an id may not fit the terminal's encoding
    try:
        arguments = _parser().parse_args(words)
        arguments.command(arguments)
    except (InputError, RunError) as error:
        print(error, file=sys.stderr)
        return BAD_INPUT if isinstance(error, InputError) else FAILURE
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return FAILURE
    return SUCCESS


def _run(arguments: Namespace) -> None:
    """Forecast the series in a file, backtest them, and publish it all in the warehouse."""
    settings = settings_from(arguments)
    from truecast.cli.run import run

    run(settings)


def _demo(arguments: Namespace) -> None:
    """Run on real sample data, in a warehouse of its own."""
    from truecast.cli.demo import demo

    demo(arguments.warehouse)


def _ui(arguments: Namespace) -> None:
    """Open the pipeline in Dagster, which also runs the schedule and the sensor."""
    from truecast.cli.ui import ui

    ui(arguments.warehouse, arguments.port, arguments.schedule, arguments.watch)


def _sql(arguments: Namespace) -> None:
    """Query the published warehouse, read-only."""
    from truecast.cli.sql import sql

    sql(arguments.warehouse, arguments.query, arguments.csv)


def _report(arguments: Namespace) -> None:
    """Write the report of the published results, and open it."""
    from truecast.cli.report import report

    report(arguments.warehouse, arguments.out)


def _plot(arguments: Namespace) -> None:
    """Draw one series with its forecast, backtests and residuals."""
    from truecast.cli.plot import plot

    plot(arguments.warehouse, arguments.id, arguments.out)


def _export(arguments: Namespace) -> None:
    """Write the forecasts, or another table, with your own key columns."""
    from truecast.cli.export import export

    export(arguments.warehouse, arguments.table, arguments.out)


def _inspect(arguments: Namespace) -> None:
    """Show how a file is read, without a run."""
    from truecast.cli.inspect import inspect

    settings = settings_from(arguments)
    inspect(settings.file, settings, arguments.out)


def _models(arguments: Namespace) -> None:
    """List every model, with what it suits and costs."""
    from truecast.cli.models import models

    models()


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

    run = add(_run)
    run.usage = "truecast run FILE [options]"
    add_settings(run, RunSettings, ForecastSettings, ReadSettings, QualitySettings)

    inspect = add(_inspect)
    inspect.add_argument("--out", type=Path, help="Also write the tidy table to this Parquet file.")
    add_settings(inspect, ReadSettings)

    add_warehouse(add(_demo), DEMO_WAREHOUSE)

    ui = add_warehouse(add(_ui))
    ui.add_argument("--port", type=int, default=3000, help="The port on 127.0.0.1. Default: 3000.")
    ui.add_argument("--schedule", metavar="CRON", help="Repeat the last run at these times (UTC).")
    ui.add_argument("--watch", action="store_true", help="Repeat it when its file changes.")

    sql = add_warehouse(add(_sql))
    sql.add_argument("query", metavar="QUERY", help='Such as "from leaderboard".')
    sql.add_argument("--csv", action="store_true", help="Print every row, as CSV.")

    report = add_warehouse(add(_report))
    report.add_argument("--out", type=Path, metavar="PAGE", help="Write it to this .html file.")

    plot = add_warehouse(add(_plot))
    plot.add_argument("id", metavar="ID", help="The series' unique_id.")
    plot.add_argument("--out", type=Path, metavar="FILE", help="An .html page or an .svg picture.")

    export = add_warehouse(add(_export))
    export.add_argument("--table", default="forecasts", help="Default: forecasts.")
    export.add_argument(
        "--out", type=Path, metavar="FILE", help="A .csv, .parquet or .xlsx. Default: TABLE.csv."
    )

    add(_models)
    return parser
