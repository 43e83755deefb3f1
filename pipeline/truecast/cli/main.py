"""The `truecast` command. Each subcommand is imported only when it is asked for."""

import atexit
import gc
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from io import TextIOWrapper
from pathlib import Path
from pkgutil import resolve_name
from typing import NoReturn

from truecast.cli.flags import add_settings, add_warehouse, settings_from
from truecast.core.errors import InputError, RunError
from truecast.core.settings import ForecastSettings, QualitySettings, ReadSettings, RunSettings
from truecast.core.settings.running import DEMO_WAREHOUSE
from truecast.core.urls import without_secrets

SUCCESS, FAILURE, BAD_INPUT = 0, 1, 2


def main(words: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # an id may not fit the terminal's encoding
    # Walking all that the libraries load, over and over, would be a fifth of a small run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        _call(_parser().parse_args(words))
    except (InputError, RunError) as error:
        print(error, file=sys.stderr)
        return BAD_INPUT if isinstance(error, InputError) else FAILURE
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return FAILURE
    return SUCCESS


def _call(arguments: Namespace) -> None:
    """The function of the command's name, in the module of its name. Settings are checked first."""
    given = {name: x for name, x in vars(arguments).items() if name != "command"}
    if "config" in given:
        own = {"out": given["out"]} if "out" in given else {}
        given = {"settings": settings_from(arguments), **own}
    resolve_name(f"truecast.cli.{arguments.command}:{arguments.command}")(**given)


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{self.prog}: {without_secrets(message)}. See `{self.prog} --help`.")


def _parser() -> ArgumentParser:
    parser = _Parser(prog="truecast")
    commands = parser.add_subparsers(
        title="commands", dest="command", metavar="COMMAND", required=True
    )

    def add(name: str, text: str) -> ArgumentParser:
        return commands.add_parser(name, help=text, description=text, allow_abbrev=False)

    run = add("run", "Forecast the series in a file or a database, backtest them, and publish.")
    run.usage = "truecast run SOURCE [options]"
    add_settings(run, RunSettings, ForecastSettings, ReadSettings, QualitySettings)

    inspect = add("inspect", "Show how a file is read, without a run.")
    inspect.add_argument("--out", type=Path, help="Also write the tidy table to this Parquet file.")
    add_settings(inspect, ReadSettings)

    add_warehouse(
        add("demo", "Run on real sample data, in a warehouse of its own."), DEMO_WAREHOUSE
    )

    ui = add("ui", "Open the pipeline in Dagster, with its schedule and sensor.")
    several = "The folder that holds truecast.duckdb, or several. Default: warehouse."
    ui.add_argument(
        "--warehouse", dest="folders", metavar="DIR", action="extend", nargs="+", help=several
    )
    ui.add_argument("--port", type=int, default=3000, help="The port on 127.0.0.1. Default: 3000.")
    ui.add_argument("--schedule", metavar="CRON", help="Repeat the last run at these times (UTC).")
    ui.add_argument("--watch", action="store_true", help="Repeat it when new data arrives.")

    sql = add_warehouse(add("sql", "Query the published warehouse, read-only."))
    sql.add_argument("query", metavar="QUERY", help='Such as "from leaderboard".')
    sql.add_argument("--csv", dest="as_csv", action="store_true", help="Print every row as CSV.")

    report = add_warehouse(add("report", "Write the report of the results, and open it."))
    report.add_argument("--out", type=Path, metavar="PAGE", help="Write it to this .html file.")
    report.add_argument("--serve", action="store_true", help="Serve it, with every series' page.")
    report.add_argument("--port", type=int, default=8000, help="On 127.0.0.1. Default: 8000.")

    whatif = add_warehouse(
        add("whatif", "Forecast other prices or promotions, publishing nothing.")
    )
    whatif.add_argument("plan", metavar="PLAN", help="Series, dates and covariates.")
    whatif.add_argument("--out", type=Path, metavar="FILE", help="A .csv, .parquet or .xlsx.")

    plot = add_warehouse(add("plot", "Draw a series with its forecast, backtests and residuals."))
    plot.add_argument("unique_id", metavar="ID", help="The series' unique_id.")
    plot.add_argument("--out", type=Path, metavar="FILE", help="An .html page or an .svg picture.")

    export = add_warehouse(
        add("export", "Write the forecasts, or another table, with your own keys.")
    )
    export.add_argument("--table", default="forecasts", help="Default: forecasts.")
    export.add_argument(
        "--out", type=Path, metavar="FILE", help="A .csv, .parquet or .xlsx. Default: TABLE.csv."
    )

    sink = add_warehouse(add("sink", "Write the published tables to a database or object store."))
    sink.add_argument("urls", metavar="URL", nargs="*", help="Default: the published run's sinks.")
    sink.add_argument("--tables", metavar="A,B", help="Default: those that the run named.")

    add("models", "List every model, with what it suits and costs.")
    return parser
